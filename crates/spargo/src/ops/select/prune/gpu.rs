//! Pruning on a GPU. `count` marks each entry with a bit and reads the row offsets off the bits;
//! `fill` gives each block a long segment to compact, and finds where that goes from the offsets.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Kernel, Program, kernel_args};

use super::Keep;
use crate::algo::scan::scan;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Vector};
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{CsrView, PatternArg};
use crate::kernel::{
    CoefficientArg, IndexTypes, ValueType, flag, grid_of_tiles, grid_striding, program,
};

const BLOCK: u32 = 256;
/// The bytes of values that a thread holds.
const THREAD_BYTES: usize = 64;
/// Each segment may count part of a row twice, and the memory prefers few streams to many. So they
/// are as few as will keep the card busy.
const SEGMENTS_PER_MULTIPROCESSOR: usize = 3;
/// The blocks that share the counting of such a part, which may be a whole segment.
const TAIL_BLOCKS: usize = 6;

static PRUNE: Program<Args> = program!(
    "prune",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh", "block.cuh"],
    ["prune.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        values: Address as "const Value*",
        /// A bit for each entry that stays, and a word more.
        marks: Address as "Mask*",
        /// For each word of marks: how many its tile has before it.
        within: Address as "u16*",
        /// For each tile: how many marks it has, and after a scan how many are before it.
        kept: Address as "Offset*",
        tails: Address as "Tail*",
        to_offsets: Address as "Offset*",
        to_columns: Address as "Column*",
        to_values: Address as "Value*",
        threshold: CoefficientArg as "Coefficient<Real>",
        floor: CoefficientArg as "Coefficient<Real>",
        segment: usize,
        to_base: usize,
    }
}

impl Args {
    fn reading<T: Scalar, X: Indices>(a: CsrView<'_, T, X>, keep: Keep<'_, T::Real>) -> Self {
        Self {
            a: a.pattern.into(),
            values: a.values.address(),
            threshold: keep.threshold.into(),
            floor: Coefficient::Host(keep.floor).into(),
            ..Self::default()
        }
    }
}

/// The entries that a thread takes.
fn items<T>() -> usize {
    THREAD_BYTES / size_of::<T>().max(8)
}

fn kernel<T: Scalar, X: Indices>(
    gpu: &Gpu,
    keep: Keep<'_, T::Real>,
    entry: &'static str,
) -> Result<Kernel<Args>> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        flag("NAN_STAYS", keep.nan_stays),
        Define::Int("BLOCK", BLOCK),
        Define::Int("TAIL_BLOCKS", TAIL_BLOCKS as u32),
        Define::Int("ITEMS", items::<T>() as u32),
    ];
    Ok(gpu.kernel(&PRUNE, &defines, entry)?)
}

pub fn count<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    let warp = gpu.info().warp_width as usize;
    let words = a.nnz() / warp + 1;
    let marks = gpu.allocate::<u8>(words * warp / 8)?;
    let within = gpu.allocate::<u16>(words)?;
    let tiles = (a.nnz() + 1).div_ceil(BLOCK as usize * items::<T>());
    let mut kept = Vector::<X::Offset>::unwritten(a.device(), tiles + 1)?;
    let args = Args {
        marks: marks.address(),
        within: within.address(),
        kept: kept.as_slice().address(),
        to_offsets: out.offsets.address(),
        ..Args::reading(a, keep)
    };
    // SAFETY: the pattern is valid, the scratch has a word for each position in it, and the offsets were checked.
    unsafe {
        gpu.launch(kernel::<T, X>(gpu, keep, "mark")?, grid_of_tiles(tiles, BLOCK), &args)?;
        let look_back = scan(gpu, kept.as_mut_slice(), out.base as usize)?;
        gpu.launch(
            kernel::<T, X>(gpu, keep, "read_offsets")?,
            grid_striding(gpu, out.offsets.len(), BLOCK),
            &args,
        )?;
        Ok(Count::queued(gpu, look_back, out.base))
    }
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let most_segments = gpu.info().multiprocessors as usize * SEGMENTS_PER_MULTIPROCESSOR;
    let segment =
        a.nnz().div_ceil(most_segments).next_multiple_of(128).max(BLOCK as usize * items::<T>());
    let segments = a.nnz().div_ceil(segment);
    let (tails, (to_columns, to_values)) =
        (gpu.allocate::<[i64; 2]>(segments * TAIL_BLOCKS)?, target.addresses());
    let (to_offsets, to_base) = (target.offsets.address(), target.base as usize);
    let args = Args {
        tails: tails.address(),
        to_offsets,
        to_columns,
        to_values,
        segment,
        to_base,
        ..Args::reading(a, keep)
    };
    // SAFETY: the caller vouches that the target's offsets and room are those of the entries that stay.
    unsafe {
        gpu.launch(
            kernel::<T, X>(gpu, keep, "count_tails")?,
            grid_of_tiles(segments.saturating_sub(1) * TAIL_BLOCKS, BLOCK),
            &args,
        )?;
        gpu.launch(kernel::<T, X>(gpu, keep, "compact")?, grid_of_tiles(segments, BLOCK), &args)?;
    }
    Ok(())
}

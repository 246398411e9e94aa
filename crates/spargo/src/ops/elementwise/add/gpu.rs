//! Addition on a GPU, along the merge path that `merge.cuh` describes.
//!
//! The unsafe functions need canonical patterns, and outputs with the room that their count asks for.
#![allow(clippy::missing_safety_doc)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Kernel, Program, kernel_args};

use super::Term;
use super::sources::{Group, Scaled};
use crate::algo::scan::LookBack;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{PatternArg, PatternView};
use crate::kernel::{
    CoefficientArg, IndexTypes, ValueType, grid_of_threads, grid_of_tiles, program,
};

const BLOCK: u32 = 256;
/// The items that a thread merges. An odd number spreads the threads over shared memory's banks.
const ITEMS: u32 = 15;
/// The entries that a thread takes in a plan's run.
const REPLAYED: u32 = 2;

static PATTERN: Program<PatternArgs> = program!(
    "add pattern",
    ["portable.cuh", "pattern.cuh", "search.cuh", "warp.cuh", "block.cuh", "look_back.cuh"],
    ["merge.cuh", "pattern.cu"]
);
static VALUES: Program<ValueArgs> = program!(
    "add values",
    [
        "portable.cuh",
        "scalar.cuh",
        "pattern.cuh",
        "search.cuh",
        "warp.cuh",
        "block.cuh",
        "look_back.cuh"
    ],
    ["merge.cuh", "values.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct MergeArg as Merge {
        a: PatternArg,
        b: PatternArg,
        /// For each tile, and one more.
        cuts: Address as "Cut<i64>*",
        tiles: usize,
        look_back: Address as "LookBack",
    }

    #[derive(Default)]
    struct PatternArgs as Args {
        merge: MergeArg,
        offsets: Address as "Offset*",
        columns: Address as "Column*",
        groups: Address as "Group*",
        base: usize,
    }

    #[derive(Default)]
    struct ValueArgs as Args {
        merge: MergeArg,
        values: [Address; 2] as "const Value*[2]",
        factors: [CoefficientArg; 2] as "Coefficient<Value>[2]",
        groups: Address as "const Group*",
        columns: Address as "Column*",
        sums: Address as "Value*",
        base: usize,
        len: usize,
    }
}

impl ValueArgs {
    fn reading<T: Scalar>(terms: Scaled<'_, T>) -> Self {
        Self {
            values: terms.map(|term| term.1.address()),
            factors: terms.map(|term| term.0.into()),
            ..Self::default()
        }
    }
}

fn merge_defines<X: Indices>() -> [Define; 4] {
    let index = IndexTypes::of::<X>();
    [index.offset, index.column, Define::Int("BLOCK", BLOCK), Define::Int("ITEMS", ITEMS)]
}

fn pattern_kernel<X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<PatternArgs>> {
    Ok(gpu.kernel(&PATTERN, &merge_defines::<X>(), entry)?)
}

fn value_kernel<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
) -> Result<Kernel<ValueArgs>> {
    let (value, [offset, column, block, items]) = (ValueType::of::<T>(), merge_defines::<X>());
    Ok(gpu.kernel(
        &VALUES,
        &[
            value.real,
            value.complex,
            offset,
            column,
            block,
            items,
            Define::Int("REPLAYED", REPLAYED),
        ],
        entry,
    )?)
}

/// Two patterns cut into tiles, ready for one launch.
struct Merge {
    arg: MergeArg,
    grid: Grid,
    look_back: LookBack,
    _cuts: Buffer,
}

impl Merge {
    fn new<X: Indices>(gpu: &Gpu, a: PatternView<'_, X>, b: PatternView<'_, X>) -> Result<Self> {
        // With no rows there is still a first offset to write.
        let tiles = (a.shape.0 + a.nnz() + b.nnz()).div_ceil((BLOCK * ITEMS - 1) as usize).max(1);
        let (cuts, look_back) = (gpu.allocate::<[i64; 3]>(tiles + 1)?, LookBack::new(gpu, tiles)?);
        let arg = MergeArg {
            a: a.into(),
            b: b.into(),
            cuts: cuts.address(),
            tiles,
            look_back: look_back.address(),
        };
        let args = PatternArgs { merge: arg, ..PatternArgs::default() };
        // SAFETY: the patterns are valid and of one shape, and there is room for each cut.
        unsafe {
            gpu.launch(
                pattern_kernel::<X>(gpu, "partition")?,
                grid_of_threads(tiles + 1, BLOCK),
                &args,
            )
        }?;
        Ok(Self { arg, grid: grid_of_tiles(tiles, BLOCK), look_back, _cuts: cuts })
    }
}

pub unsafe fn count<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    let merge = Merge::new(gpu, a, b)?;
    let args = PatternArgs {
        merge: merge.arg,
        offsets: out.offsets.address(),
        base: out.base as usize,
        ..PatternArgs::default()
    };
    // SAFETY: see the module's contract.
    unsafe { gpu.launch(pattern_kernel::<X>(gpu, "count")?, merge.grid, &args) }?;
    Ok(Count::queued(gpu, merge.look_back, out.base))
}

pub unsafe fn fill<T: Scalar, X: Indices>(
    gpu: &Gpu,
    (alpha, a): Term<'_, T, X>,
    (beta, b): Term<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let (merge, (columns, sums)) = (Merge::new(gpu, a.pattern, b.pattern)?, target.addresses());
    let args = ValueArgs {
        merge: merge.arg,
        columns,
        sums,
        base: target.base as usize,
        ..ValueArgs::reading([(alpha, a.values), (beta, b.values)])
    };
    // SAFETY: see the module's contract.
    Ok(unsafe { gpu.launch(value_kernel::<T, X>(gpu, "fill")?, merge.grid, &args) }?)
}

/// Writes the columns of the sum, with A's base, and its zeroed groups.
pub unsafe fn record<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    columns: SliceMut<'_, X::Column>,
    groups: SliceMut<'_, Group>,
) -> Result<()> {
    let merge = Merge::new(gpu, a, b)?;
    let args = PatternArgs {
        merge: merge.arg,
        offsets: 0,
        columns: columns.address(),
        groups: groups.address(),
        base: a.base as usize,
    };
    // SAFETY: see the module's contract.
    Ok(unsafe { gpu.launch(pattern_kernel::<X>(gpu, "record")?, merge.grid, &args) }?)
}

pub unsafe fn replay<T: Scalar, X: Indices>(
    gpu: &Gpu,
    groups: Slice<'_, Group>,
    terms: Scaled<'_, T>,
    sums: SliceMut<'_, T>,
) -> Result<()> {
    let args = ValueArgs {
        groups: groups.address(),
        sums: sums.address(),
        len: sums.len(),
        ..ValueArgs::reading(terms)
    };
    let grid = grid_of_tiles(sums.len().div_ceil((BLOCK * REPLAYED) as usize), BLOCK);
    // SAFETY: see the module's contract.
    Ok(unsafe { gpu.launch(value_kernel::<T, X>(gpu, "replay")?, grid, &args) }?)
}

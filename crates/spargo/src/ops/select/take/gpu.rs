//! Taking runs on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Window;
use super::picked::{Findings, Picked};
use crate::algo::scan::scan;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::phases::{Arrays, Count};
use crate::format::{Blocking, Blocks, BlocksArg, CsrView, PatternArg, PatternView, Walk};
use crate::kernel::{IndexTypes, counters, grid_striding, program};

const WALK: Walk = Walk { items: 4 };
const BLOCK: u32 = 256;

static MEASURE: Program<MeasureArgs> =
    program!("measure runs", ["portable.cuh", "pattern.cuh", "search.cuh"], ["measure.cu"]);
static COPY: Program<CopyArgs> = program!(
    "copy runs",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["copy.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct MeasureArgs as Args {
        a: PatternArg,
        /// A list as it was given, and as it is checked. Where one is null, `first` and `step` stand for it.
        given: Address as "const i64*",
        list: Address as "Column*",
        first: usize,
        step: isize,
        len: usize,
        /// What the indices must be less than.
        count: usize,
        /// How far the first stray is from the list's end, and whether an index fails to ascend.
        findings: Address as "u64*",
        is_whole: u64,
        from: isize,
        to: isize,
        slope: isize,
        /// Where each run starts, unless this is null, and how long it is.
        starts: Address as "Offset*",
        lengths: Address as "Offset*",
    }

    struct CopyArgs as Args {
        result: BlocksArg,
        starts: Address as "const Offset*",
        columns: Address as "const Column*",
        values: Address as "const Value*",
        to_values: Address as "Value*",
        shift: usize,
    }
}

/// # Safety
///
/// The arrays are those that the kernel uses, each of `len` items, and a list to measure is inside `a`.
unsafe fn measure<X: Indices>(gpu: &Gpu, entry: &'static str, args: MeasureArgs) -> Result<()> {
    let index = IndexTypes::of::<X>();
    let defines = [index.offset, index.column, Define::Int("BLOCK", BLOCK)];
    let kernel = gpu.kernel(&MEASURE, &defines, entry)?;
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, args.len, BLOCK), &args) }?)
}

/// As [`super::cpu::resolve`].
pub fn resolve<X: Indices>(
    gpu: &Gpu,
    given: Option<Slice<'_, i64>>,
    (first, step): (usize, isize),
    count: usize,
    indices: SliceMut<'_, X::Column>,
) -> Result<Findings> {
    let (given, list, len) = (given.map_or(0, |it| it.address()), indices.address(), indices.len());
    let args = MeasureArgs { given, list, first, step, len, count, ..MeasureArgs::default() };
    // SAFETY: both lists have this length.
    let look = |findings| unsafe { measure::<X>(gpu, "resolve", MeasureArgs { findings, ..args }) };
    let [from_end, falls] = counters(gpu, look)?;
    Ok(((from_end > 0).then(|| len - from_end), falls == 0))
}

pub fn row_lengths<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    lengths: SliceMut<'_, X::Offset>,
) -> Result<()> {
    let (len, lengths) = (lengths.len(), lengths.address());
    let args = MeasureArgs { a: a.into(), len, is_whole: 1, lengths, ..MeasureArgs::default() };
    // SAFETY: there is a length for each row.
    unsafe { measure::<X>(gpu, "measure", args) }
}

pub fn runs<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    rows: &Picked<X>,
    window: Window,
) -> Result<Arrays<T, X>> {
    let (device, base, len) = (a.device(), a.pattern.base, rows.len());
    let (list, first) = match rows {
        Picked::Range(range) => (0, range.start),
        Picked::List(list) => (list.indices.as_slice().address(), 0),
    };
    let mut starts = Vector::<X::Offset>::unwritten(device, len)?;
    let mut offsets = Vector::unwritten(device, len + 1)?;
    let starts = starts.as_mut_slice().address();
    let args = MeasureArgs {
        a: a.pattern.into(),
        list,
        first,
        len,
        is_whole: window.is_whole().into(),
        from: window.from as isize,
        to: window.to as isize,
        slope: window.slope as isize,
        starts,
        lengths: offsets.as_mut_slice().address(),
        ..MeasureArgs::default()
    };
    // SAFETY: the rows were checked.
    unsafe { measure::<X>(gpu, "measure", args) }?;
    let counted = scan(gpu, offsets.as_mut_slice(), base as usize)?;
    let nnz = Count::<X>::queued(gpu, counted, base).wait()?;

    let (mut columns, mut values) =
        (Vector::unwritten(device, nnz)?, Vector::unwritten(device, nnz)?);
    let result = Blocks::<X> {
        blocking: Blocking::entries((len, a.shape().1)),
        base,
        offsets: offsets.as_slice(),
        columns: columns.as_mut_slice().as_mut_ptr(),
        count: Some(nnz),
    };
    let args = CopyArgs {
        result: result.into(),
        starts,
        columns: a.pattern.columns.address(),
        values: a.values.address(),
        to_values: values.as_mut_slice().address(),
        shift: window.shift,
    };
    let kernel = gpu.kernel(&COPY, &WALK.defines::<T, X>(), "copy_runs")?;
    // SAFETY: the result is sized by the runs, each of which is inside a row of the matrix.
    unsafe { gpu.launch(kernel, WALK.grid(gpu, nnz), &args) }?;
    Ok(Arrays { offsets, columns, values })
}

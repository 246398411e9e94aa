//! Locating entries on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::{Blocking, Blocks, BlocksArg, PatternArg, PatternView, Walk};
use crate::kernel::{counters, program};

/// A thread's searches advance in step, so this many loads are in flight.
const WALK: Walk = Walk { items: 4 };

static LOCATE: Program<Args> = program!(
    "locate",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["locate.cu"]
);

kernel_args! {
    struct Args {
        /// The pattern whose entries are visited.
        a: BlocksArg,
        /// The one that is searched.
        b: PatternArg,
        arrays: Arrays,
    }

    #[derive(Default)]
    struct Arrays {
        rows: Address as "Column*",
        columns: Address as "Column*",
        positions: Address as "Offset*",
        from: Address as "const Value*",
        to: Address as "Value*",
        misses: Address as "u64*",
        len: usize,
        width: usize,
        /// What a row and a column are multiplied by. They are 0 along a side that broadcasts.
        strides: [usize; 2] as "i64[2]",
    }
}

/// Launches over `len` items. A kernel that moves no values is compiled for `f64` alone.
///
/// # Safety
///
/// The arrays are those that the kernel uses, of the lengths that `locate.cu` states.
unsafe fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    [a, b]: [PatternView<'_, X>; 2],
    arrays: Arrays,
) -> Result<()> {
    let kernel = gpu.kernel(&LOCATE, &WALK.defines::<T, X>(), entry)?;
    let args = Args { a: Blocks::new(Blocking::entries(a.shape), a).into(), b: b.into(), arrays };
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(kernel, WALK.grid(gpu, arrays.len), &args) }?)
}

/// # Safety
///
/// As for [`super::find`].
pub unsafe fn find<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    rows: Slice<'_, X::Column>,
    columns: Slice<'_, X::Column>,
    positions: SliceMut<'_, X::Offset>,
) -> Result<bool> {
    let (len, rows, columns) = (rows.len(), rows.address(), columns.address());
    let arrays = Arrays { rows, columns, positions: positions.address(), len, ..Arrays::default() };
    // SAFETY: the caller vouches for the places.
    let search =
        |misses| unsafe { launch::<f64, X>(gpu, "find", [a; 2], Arrays { misses, ..arrays }) };
    Ok(counters(gpu, search)? == [0])
}

pub fn find_entries<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    positions: SliceMut<'_, X::Offset>,
) -> Result<()> {
    let strides = [b.shape.0, b.shape.1].map(|side| usize::from(side != 1));
    let arrays =
        Arrays { positions: positions.address(), len: a.nnz(), strides, ..Arrays::default() };
    // SAFETY: the shapes were checked, and there is a position for each entry.
    unsafe { launch::<f64, X>(gpu, "find_entries", [a, b], arrays) }
}

pub fn sample<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    dense: Slice<'_, T>,
    strides: [usize; 2],
    items: SliceMut<'_, T>,
) -> Result<()> {
    let (from, to) = (dense.address(), items.address());
    let arrays = Arrays { from, to, len: a.nnz(), strides, ..Arrays::default() };
    // SAFETY: the shapes were checked, and there is an item for each entry.
    unsafe { launch::<T, X>(gpu, "sample", [a; 2], arrays) }
}

pub fn places<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    width: usize,
    rows: SliceMut<'_, X::Column>,
    columns: SliceMut<'_, X::Column>,
) -> Result<()> {
    let (rows, columns) = (rows.address(), columns.address());
    let arrays = Arrays { rows, columns, len: a.nnz(), width, ..Arrays::default() };
    // SAFETY: there is a row and a column for each entry.
    unsafe { launch::<f64, X>(gpu, "places", [a; 2], arrays) }
}

/// Runs `fetch` or `store`.
///
/// # Safety
///
/// As for the function of that name.
pub unsafe fn transfer<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    (a, positions): (PatternView<'_, X>, Slice<'_, X::Offset>),
    from: Slice<'_, T>,
    to: SliceMut<'_, T>,
) -> Result<()> {
    let (len, positions, from, to) =
        (positions.len(), positions.address(), from.address(), to.address());
    let arrays = Arrays { positions, from, to, len, ..Arrays::default() };
    // SAFETY: the caller vouches for the positions.
    unsafe { launch::<T, X>(gpu, entry, [a; 2], arrays) }
}

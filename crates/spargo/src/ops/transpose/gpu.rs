//! Transposition on a GPU: a radix sort by column, in which rows and values travel along.
#![allow(unsafe_code)]

use bytemuck::{NoUninit, Pod};
use spargo_gpu::{Address, Define, Gpu, Program};

use crate::primitives::launch::{IndexTypes, PatternArg, ValueType, grid_striding, program};
use crate::primitives::phases::Tally;
use crate::primitives::rank::{offsets_of_rows, rows_of_entries};
use crate::primitives::sort::sort;
use crate::{Indices, PatternView, Result, Scalar, Slice, SliceMut, Vector};

const BLOCK: u32 = 256;

static VALUES: Program<Args> = program!(
    "transposed values",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh"],
    ["values.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    pattern: PatternArg,
    values: Address,
    len: usize,
}

pub fn transpose<L: Pod, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    loads: Slice<'_, L>,
    tally: Tally<'_, X>,
    columns: SliceMut<'_, X::Column>,
    to_loads: SliceMut<'_, L>,
) -> Result<()> {
    let rows = rows_of_entries(gpu, a, tally.base)?;
    let mut to_rows = Vector::unwritten(a.device(), a.nnz())?;
    sort::<X::Offset, _, _>(
        gpu,
        a.shape.1 + a.base as usize,
        (a.columns, rows.as_slice(), loads),
        (to_rows.as_slice_mut(), columns, to_loads),
    )?;
    offsets_of_rows(gpu, to_rows.as_slice(), a.base, tally.offsets, tally.base)
}

pub fn conjugate<T: Scalar, X: Indices>(gpu: &Gpu, values: SliceMut<'_, T>) -> Result<()> {
    launch::<T, X>(gpu, "conjugate", values.len(), PatternArg::default(), values)
}

/// The pattern is canonical, and the values are its own.
pub fn clear_diagonal<T: Scalar, X: Indices>(
    gpu: &Gpu,
    pattern: PatternView<'_, X>,
    values: SliceMut<'_, T>,
) -> Result<()> {
    launch::<T, X>(gpu, "clear_diagonal", pattern.shape.0, pattern.into(), values)
}

fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    items: usize,
    pattern: PatternArg,
    values: SliceMut<'_, T>,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let kernel = gpu.kernel(
        &VALUES,
        &[value.real, value.complex, index.offset, index.column, Define::Int("BLOCK", BLOCK)],
        entry,
    )?;
    // SAFETY: the kernels stay within the values, and within the valid pattern that those belong to.
    Ok(unsafe {
        gpu.launch(
            kernel,
            grid_striding(gpu, items, BLOCK),
            &Args { pattern, values: values.address(), len: values.len() },
        )
    }?)
}

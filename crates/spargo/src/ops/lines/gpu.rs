//! Scaling and the diagonal on a GPU.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Gpu, Program};

use super::Line;
use crate::primitives::blocks::{Blocks, BlocksArg, Walk};
use crate::primitives::launch::program;
use crate::{BsrView, CsrView, Indices, Result, Scalar, Slice, SliceMut};

const WALK: Walk = Walk { items: 4 };

static LINES: Program<Args> = program!(
    "lines",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["lines.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    a: BlocksArg,
    values: Address,
    vector: Address,
}

/// The caller may write the matrix's values.
pub fn scale<T: Scalar, X: Indices>(
    gpu: &Gpu,
    line: Line,
    a: CsrView<'_, T, X>,
    factors: Slice<'_, T>,
) -> Result<()> {
    let entry = if line == Line::Row { "scale_rows" } else { "scale_columns" };
    launch(gpu, entry, BsrView::of_entries(a), factors.address())
}

pub fn diagonal<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    items: SliceMut<'_, T>,
) -> Result<()> {
    launch(gpu, "add_diagonal", a, items.address())
}

/// Each kernel takes a thread for each row of each block.
fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    a: BsrView<'_, T, X>,
    vector: Address,
) -> Result<()> {
    let kernel = gpu.kernel(&LINES, &WALK.defines::<T, X>(), entry)?;
    let args = Args { a: Blocks::from(a).into(), values: a.values.address(), vector };
    // SAFETY: the matrix is valid, and the vector has the length that this kernel needs.
    Ok(unsafe { gpu.launch(kernel, WALK.grid(gpu, a.block_count() * a.block_shape().0), &args) }?)
}

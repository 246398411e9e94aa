//! Scaling on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::Axis;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::{Blocking, Blocks, BlocksArg, PatternView, Walk};
use crate::kernel::program;

const WALK: Walk = Walk { items: 4 };

static SCALE: Program<Args> = program!(
    "scale",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["scale.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "Value*",
        factors: Address as "const Value*",
    }
}

pub fn scale<T: Scalar, X: Indices>(
    gpu: &Gpu,
    axis: Axis,
    pattern: PatternView<'_, X>,
    values: SliceMut<'_, T>,
    factors: Slice<'_, T>,
) -> Result<()> {
    let entry = if axis == Axis::Row { "scale_rows" } else { "scale_columns" };
    let kernel = gpu.kernel(&SCALE, &WALK.defines::<T, X>(), entry)?;
    let a = Blocks::new(Blocking::entries(pattern.shape), pattern).into();
    let args = Args { a, values: values.address(), factors: factors.address() };
    // SAFETY: the matrix is valid, and there is a factor for each row or column.
    Ok(unsafe { gpu.launch(kernel, WALK.grid(gpu, pattern.nnz()), &args) }?)
}

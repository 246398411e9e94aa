//! The diagonal on a GPU, with a thread for each row of each block.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{Blocks, BlocksArg, BsrView, Walk};
use crate::kernel::program;

const WALK: Walk = Walk { items: 4 };

static DIAGONAL: Program<Args> = program!(
    "diagonal",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["diagonal.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "const Value*",
        diagonal: Address as "Value*",
    }
}

/// `items` holds zeros.
pub fn diagonal<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    items: SliceMut<'_, T>,
) -> Result<()> {
    let kernel = gpu.kernel(&DIAGONAL, &WALK.defines::<T, X>(), "add_diagonal")?;
    let args =
        Args { a: Blocks::from(a).into(), values: a.values.address(), diagonal: items.address() };
    // SAFETY: the matrix is valid, and there is an item for each place on its diagonal.
    Ok(unsafe { gpu.launch(kernel, WALK.grid(gpu, a.block_count() * a.block_shape().0), &args) }?)
}

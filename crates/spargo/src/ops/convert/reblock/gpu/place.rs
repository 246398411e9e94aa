//! Moving values between two finished patterns.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Kernel, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::format::{Blocks, BlocksArg, Walk, address};
use crate::kernel::{grid_striding, program};

const WALK: Walk = Walk { items: 4 };

static PLACE: Program<Args> = program!(
    "place_blocks",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["locate.cuh", "place.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        to: BlocksArg,
        values: Address as "const Value*",
        to_values: Address as "Value*",
    }
}

fn kernel<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<Args>> {
    Ok(gpu.kernel(&PLACE, &WALK.defines::<T, X>(), entry)?)
}

/// Writes zeros to the blocks of `to`, unless the values of `a` will fill them.
///
/// # Safety
///
/// As for [`place`].
pub unsafe fn clear<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    to: Blocks<'_, X>,
    to_values: *mut T,
) -> Result<()> {
    let args = Args { a: a.into(), to: to.into(), values: 0, to_values: address(to_values) };
    // Each value may have a block to itself.
    let most = a.most_values().saturating_mul(to.blocking.area());
    let mut grid = WALK.grid_over(gpu, a);
    grid.blocks = grid.blocks.max(grid_striding(gpu, most, Walk::BLOCK).blocks);
    // SAFETY: the caller vouches for the patterns and the array.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "clear")?, grid, &args) }?)
}

/// Copies each value of `a` that falls in a block of `to`.
///
/// # Safety
///
/// Both patterns are valid and canonical, and each array has a block for each of its pattern's.
pub unsafe fn place<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocks<'_, X>,
    to_values: *mut T,
) -> Result<()> {
    let (values, to_values) = (address(values), address(to_values));
    let args = Args { a: a.into(), to: to.into(), values, to_values };
    // SAFETY: the caller vouches for the patterns and the arrays.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "place")?, WALK.grid_over(gpu, a), &args) }?)
}

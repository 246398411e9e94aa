//! What the steps of a set-up share on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Define, Gpu, Grid, KernelArg, Program};

use crate::algo::row_teams::Teams;
use crate::base::{Indices, Result, Scalar};
use crate::kernel::{IndexTypes, ValueType};

/// Declares the program of one step, whose kernels may reduce rows.
macro_rules! step_program {
    ($name:literal, $file:literal) => {
        step_program!($name, ["reals.cuh", "rows.cuh", $file])
    };
    ($name:literal, [$($file:literal),*]) => {
        $crate::kernel::program!(
            $name,
            [
                "portable.cuh",
                "scalar.cuh",
                "pattern.cuh",
                "search.cuh",
                "warp.cuh",
                "reduce.cuh",
                "long_rows.cuh",
                "row_teams.cuh"
            ],
            [$($file),*]
        )
    };
}
pub(super) use step_program;

/// # Safety
///
/// The arguments are what the kernel needs, in these types.
pub unsafe fn launch<T: Scalar, X: Indices, A: KernelArg>(
    gpu: &Gpu,
    (program, entry): (&'static Program<A>, &'static str),
    grid: Grid,
    args: &A,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines =
        [value.real, value.complex, index.offset, index.column, Define::Int("BLOCK", Teams::BLOCK)];
    // SAFETY: the caller vouches for the arguments.
    Ok(unsafe { gpu.launch(gpu.kernel(program, &defines, entry)?, grid, args) }?)
}

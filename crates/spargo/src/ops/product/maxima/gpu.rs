//! The maxima on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::algo::row_teams::Teams;
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{CsrView, PatternArg};
use crate::kernel::{IndexTypes, ValueType, program};

static MAXIMA: Program<Args> = program!(
    "maxima",
    [
        "portable.cuh",
        "scalar.cuh",
        "pattern.cuh",
        "warp.cuh",
        "reduce.cuh",
        "long_rows.cuh",
        "row_teams.cuh"
    ],
    ["maxima.cu"]
);

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "const Value*",
        width: usize,
        maxima: Address as "Value*",
        teams: Teams,
    }
}

/// `a` is canonical and general, and has a column.
pub fn row_maxima<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    maxima: SliceMut<'_, T>,
) -> Result<()> {
    let (teams, grid) = Teams::new(gpu, maxima.len(), a.nnz());
    let args = Args {
        a: a.pattern.into(),
        values: a.values.address(),
        width: a.shape().1,
        maxima: maxima.address(),
        teams,
    };
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines =
        [value.real, value.complex, index.offset, index.column, Define::Int("BLOCK", Teams::BLOCK)];
    // SAFETY: the matrix is valid, and there is a maximum for each of its rows.
    unsafe { Ok(gpu.launch(gpu.kernel(&MAXIMA, &defines, "row_maxima")?, grid, &args)?) }
}

//! The extremes on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Extreme;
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
        "search.cuh",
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
        sign: f64,
        extremes: Address as "Value*",
        columns: Address as "Column*",
        teams: Teams,
    }
}

/// As [`super::cpu::row_extremes`].
pub fn row_extremes<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    extreme: Extreme,
    width: usize,
    (extremes, columns): (SliceMut<'_, T>, SliceMut<'_, X::Column>),
) -> Result<()> {
    let (teams, grid) = Teams::new(gpu, extremes.len(), a.nnz());
    let args = Args {
        a: a.pattern.into(),
        values: a.values.address(),
        width,
        sign: if extreme == Extreme::Max { 1.0 } else { -1.0 },
        extremes: extremes.address(),
        columns: columns.address(),
        teams,
    };
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines =
        [value.real, value.complex, index.offset, index.column, Define::Int("BLOCK", Teams::BLOCK)];
    // SAFETY: the matrix is valid, and there is an extreme and a column for each of its rows.
    unsafe { Ok(gpu.launch(gpu.kernel(&MAXIMA, &defines, "row_extremes")?, grid, &args)?) }
}

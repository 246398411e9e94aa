//! The residual on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::{Residual, Term};
use crate::algo::row_teams::Teams;
use crate::base::{Indices, Result, Scalar};
use crate::device::Slice;
use crate::format::{Blocks, BlocksArg};
use crate::kernel::{IndexTypes, ValueType, program};

static RESIDUAL: Program<Args> = program!(
    "residual",
    [
        "portable.cuh",
        "scalar.cuh",
        "search.cuh",
        "blocks.cuh",
        "warp.cuh",
        "reduce.cuh",
        "long_rows.cuh",
        "row_teams.cuh"
    ],
    ["residual.cu"]
);

kernel_args! {
    struct TermArg as Term {
        a: BlocksArg,
        values: Address as "const Value*",
        x: Address as "const Value*",
    }

    struct Args {
        /// The second counts if TERMS is 2.
        first: TermArg,
        second: TermArg,
        b: Address as "const Value*",
        values: Address as "Value*",
        errors: Address as "Value*",
        row_sizes: Address as "Value*",
        teams: Teams,
    }
}

pub fn residual<T: Scalar, X: Indices>(
    gpu: &Gpu,
    b: Slice<'_, T>,
    terms: &[Term<'_, T, X>],
    out: Residual<'_, T>,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let (block, count) =
        (Define::Int("BLOCK", Teams::BLOCK), Define::Int("TERMS", terms.len() as u32));
    let defines = [value.real, value.complex, index.offset, index.column, block, count];
    let [first, second] = [terms[0], terms[terms.len() - 1]].map(|(a, x)| TermArg {
        a: Blocks::from(a).into(),
        values: a.values.address(),
        x: x.address(),
    });
    let (teams, grid) = Teams::new(gpu, b.len(), terms.iter().map(|(a, _)| a.values.len()).sum());
    let [values, errors, row_sizes] =
        [out.values, out.errors, out.row_sizes].map(|output| output.address());
    let args = Args { first, second, b: b.address(), values, errors, row_sizes, teams };
    // SAFETY: the matrices are valid, and the vectors have the lengths that their shapes imply.
    Ok(unsafe { gpu.launch(gpu.kernel(&RESIDUAL, &defines, "residual")?, grid, &args) }?)
}

//! The sums on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::{Steps, Take};
use crate::algo::row_teams::Teams;
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{Blocks, BlocksArg, BsrView, CsrView, Walk};
use crate::kernel::{IndexTypes, ValueType, program};

const WALK: Walk = Walk { items: 4 };

static SUMS: Program<Args> = program!(
    "sums",
    [
        "portable.cuh",
        "scalar.cuh",
        "search.cuh",
        "blocks.cuh",
        "walk.cuh",
        "warp.cuh",
        "reduce.cuh",
        "long_rows.cuh",
        "row_teams.cuh"
    ],
    ["sums.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "const Value*",
        /// A real part for each sum, and if they are complex, an imaginary one.
        totals: Address as "double*",
        sums: Address as "Value*",
        len: usize,
        teams: Teams,
        by_row: u32 as "Take",
        by_column: u32 as "Take",
    }
}

/// `totals` has a zero for each real and each imaginary part of `sums`.
pub fn sums<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    steps: Steps,
    totals: SliceMut<'_, f64>,
    sums: SliceMut<'_, T>,
) -> Result<()> {
    let (teams, grid) =
        Teams::new(gpu, sums.len(), if steps.by_row == Take::Nothing { 0 } else { a.nnz() });
    let args = Args {
        a: Blocks::from(BsrView::of_entries(a)).into(),
        values: a.values.address(),
        totals: totals.address(),
        sums: sums.address(),
        len: sums.len(),
        teams,
        by_row: steps.by_row as u32,
        by_column: steps.by_column as u32,
    };
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let (block, items) = (Define::Int("BLOCK", Teams::BLOCK), Define::Int("ITEMS", WALK.items));
    let kernel = |entry| {
        gpu.kernel(
            &SUMS,
            &[value.real, value.complex, index.offset, index.column, block, items],
            entry,
        )
    };
    // SAFETY: the matrix is valid, and there is a sum for each row or column that a step reaches.
    unsafe {
        if steps.by_column != Take::Nothing {
            gpu.launch(kernel("add_to_columns")?, WALK.grid(gpu, a.nnz()), &args)?;
        }
        Ok(gpu.launch(kernel("add_rows")?, grid, &args)?)
    }
}

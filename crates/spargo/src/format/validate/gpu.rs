//! The checks on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Sides;
use crate::base::{Base, Indices, Result};
use crate::format::{PatternArg, PatternView};
use crate::kernel::{IndexTypes, counters, grid_striding, program};

const BLOCK: u32 = 256;

static VALIDATE: Program<Args> =
    program!("validate", ["portable.cuh", "pattern.cuh", "warp.cuh"], ["validate.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        cols: usize,
        /// Of each entry.
        rows: Address as "const Column*",
        /// A bit for each row whose diagonal entry has been counted.
        seen: Address as "u32*",
        counts: Address as "u64*",
    }
}

/// Whether every row's columns strictly ascend, or `None` if the pattern is not valid.
pub fn contents<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Option<bool>> {
    let [faults, disordered] = count(gpu, "check", pattern, Args::default())?;
    Ok((faults == 0).then_some(disordered == 0))
}

pub fn sides<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Sides> {
    let (rows, seen) = (
        pattern.rows_of_entries(gpu, Base::Zero)?,
        gpu.zeroed::<u32>(pattern.shape.0.div_ceil(32))?,
    );
    let args = Args { rows: rows.as_slice().address(), seen: seen.address(), ..Args::default() };
    let [below, above, diagonal] = count(gpu, "count_sides", pattern, args)?;
    Ok(Sides { below: below > 0, above: above > 0, diagonal })
}

fn count<X: Indices, const N: usize>(
    gpu: &Gpu,
    entry: &'static str,
    pattern: PatternView<'_, X>,
    args: Args,
) -> Result<[usize; N]> {
    let (index, (rows, cols)) = (IndexTypes::of::<X>(), pattern.shape);
    let kernel =
        gpu.kernel(&VALIDATE, &[index.offset, index.column, Define::Int("BLOCK", BLOCK)], entry)?;
    let grid = grid_striding(gpu, rows.max(pattern.nnz()) / 8 + 1, BLOCK);
    counters(gpu, |counts| {
        // SAFETY: `check` trusts only the arrays' lengths, and the other kernel gets a valid pattern.
        Ok(unsafe { gpu.launch(kernel, grid, &Args { a: pattern.into(), cols, counts, ..args }) }?)
    })
}

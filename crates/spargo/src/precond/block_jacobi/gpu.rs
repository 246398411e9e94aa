//! The inversion on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::LARGEST;
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{CsrView, PatternArg};
use crate::kernel::{IndexTypes, ValueType, grid_of_threads, program};

const BLOCK: u32 = 64;

static INVERT: Program<Args> = program!(
    "invert_blocks",
    [
        "portable.cuh",
        "scalar.cuh",
        "pattern.cuh",
        "warp.cuh",
        "reduce.cuh",
        "search.cuh",
        "pivots.cuh"
    ],
    ["invert.cu"]
);

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "const Value*",
        blocks: Address as "Value*",
        size: usize,
        bad_row: Address as "u64*",
    }
}

/// `a` is canonical, and `blocks` holds zeros.
pub fn invert<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    size: usize,
    blocks: SliceMut<'_, T>,
    bad_row: SliceMut<'_, u64>,
) -> Result<()> {
    let (values, blocks, bad_row) = (a.values.address(), blocks.address(), bad_row.address());
    let args = Args { a: a.pattern.into(), values, blocks, size, bad_row };
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        Define::Int("BLOCK", BLOCK),
        Define::Int("LARGEST", LARGEST as u32),
    ];
    let grid = grid_of_threads(a.shape().0.div_ceil(size), BLOCK);
    // SAFETY: the matrix is valid, and there is a block for each `size` of its rows.
    Ok(unsafe { gpu.launch(gpu.kernel(&INVERT, &defines, "invert")?, grid, &args) }?)
}

//! Kernels that write only the values of a transposed matrix, whose pattern is known.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{CsrView, PatternArg, PatternView};
use crate::kernel::{IndexTypes, ValueType, counters, grid_of_tiles, grid_striding, program};

const BLOCK: u32 = 256;
/// The entries whose mirror images a thread fetches. With more, the rows in progress outgrow the cache.
const ITEMS: u32 = 8;
/// The blocks that try a sample of the entries first, which shows most patterns not to be symmetric.
const SAMPLE_BLOCKS: usize = 64;

static VALUES: Program<Args> = program!(
    "transposed values",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh"],
    ["values.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        pattern: PatternArg,
        source: Address as "const Value*",
        values: Address as "Value*",
        misses: Address as "u64*",
        /// A warp takes every stride-th share of the entries.
        len: usize,
        stride: usize,
    }
}

/// Writes the value at each entry's mirror image, and waits to tell whether all have one. The
/// matrix is square and canonical.
pub fn mirror<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    mut mirrored: SliceMut<'_, T>,
) -> Result<bool> {
    let blocks = a.nnz().div_ceil((BLOCK * ITEMS) as usize);
    let mut all_have_one = |stride: usize| {
        let grid = grid_of_tiles(blocks.div_ceil(stride), BLOCK);
        let (pattern, source) = (a.pattern.into(), a.values.address());
        let fetch = |misses| {
            let args = Args { pattern, source, misses, stride, ..Args::default() };
            launch::<T, X>(gpu, "mirror", grid, args, mirrored.reborrow())
        };
        counters(gpu, fetch).map(|misses| misses == [0])
    };
    let stride = blocks / SAMPLE_BLOCKS;
    Ok((stride < 32 || all_have_one(stride)?) && all_have_one(1)?)
}

pub fn conjugate<T: Scalar, X: Indices>(gpu: &Gpu, values: SliceMut<'_, T>) -> Result<()> {
    launch::<T, X>(
        gpu,
        "conjugate",
        grid_striding(gpu, values.len(), BLOCK),
        Args::default(),
        values,
    )
}

/// The rows are sorted, and the values are the pattern's own.
pub fn clear_diagonal<T: Scalar, X: Indices>(
    gpu: &Gpu,
    pattern: PatternView<'_, X>,
    values: SliceMut<'_, T>,
) -> Result<()> {
    let args = Args { pattern: pattern.into(), ..Args::default() };
    launch::<T, X>(gpu, "clear_diagonal", grid_striding(gpu, pattern.shape.0, BLOCK), args, values)
}

fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    grid: Grid,
    args: Args,
    values: SliceMut<'_, T>,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        Define::Int("BLOCK", BLOCK),
        Define::Int("ITEMS", ITEMS),
    ];
    let args = Args { values: values.address(), len: values.len(), ..args };
    // SAFETY: the kernels stay within the values, and within the valid pattern that those belong to.
    Ok(unsafe { gpu.launch(gpu.kernel(&VALUES, &defines, entry)?, grid, &args) }?)
}

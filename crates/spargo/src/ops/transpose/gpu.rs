//! Transposition on a GPU: by buckets where they suit the pattern, or else a radix sort by column, in
//! which rows and values travel along.
#![allow(unsafe_code)]

use bytemuck::{NoUninit, Pod};
use spargo_gpu::{Address, Define, Gpu, Grid, Program};

use super::buckets;
use crate::primitives::launch::{
    Gate, IndexTypes, PatternArg, ValueType, counters, grid_of_tiles, grid_striding, program,
};
use crate::primitives::phases::Tally;
use crate::primitives::rank::{offsets_of_rows, rows_of_entries};
use crate::primitives::sort::sort;
use crate::{CsrView, Indices, PatternView, Result, Scalar, Slice, SliceMut, Vector};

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

#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
struct Args {
    pattern: PatternArg,
    source: Address,
    values: Address,
    misses: Address,
    len: usize,
    stride: usize,
}

pub fn transpose<L: Pod, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    loads: Slice<'_, L>,
    mut tally: Tally<'_, X>,
    mut columns: SliceMut<'_, X::Column>,
    mut to_loads: SliceMut<'_, L>,
) -> Result<()> {
    let rows = rows_of_entries(gpu, a, tally.base)?;
    let failed = buckets::attempt(
        gpu,
        a,
        (rows.as_slice(), loads),
        Tally { base: tally.base, offsets: tally.offsets.reborrow() },
        (columns.reborrow(), to_loads.reborrow()),
    )?;
    let if_failed = Gate::opened_by(&failed);
    let mut to_rows = Vector::unwritten(a.device(), a.nnz())?;
    sort::<X::Offset, _, _>(
        gpu,
        if_failed,
        a.shape.1 + a.base as usize,
        (a.columns, rows.as_slice(), loads),
        (to_rows.as_mut_slice(), columns, to_loads),
    )?;
    offsets_of_rows(gpu, if_failed, to_rows.as_slice(), a.base, tally.offsets, tally.base)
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

/// The pattern is canonical, and the values are its own.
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

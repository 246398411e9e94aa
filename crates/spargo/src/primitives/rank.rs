//! From row offsets to each entry's row, and back, on a GPU. Both count the items of a sorted array
//! that lie below each of a range of numbers, which costs the same for any row lengths.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Define, Gpu, Program};

use super::launch::{Gate, grid_of_warps, integer, program};
use crate::{Base, Index, Indices, PatternView, Result, Slice, SliceMut, Vector};

const BLOCK: u32 = 128;
/// The items and queries that a warp takes.
const TILE: u32 = 2048;

static RANK: Program<Args> =
    program!("rank", ["portable.cuh", "search.cuh", "gate.cuh"], ["rank.cu"]);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    sorted: Address,
    ranks: Address,
    gate: Gate,
    len: usize,
    queries: usize,
    first_query: usize,
    start: usize,
}

/// The row of each entry, counted from `base`.
pub fn rows_of_entries<X: Indices>(
    gpu: &Gpu,
    pattern: PatternView<'_, X>,
    base: Base,
) -> Result<Vector<X::Column>> {
    let mut rows = Vector::unwritten(pattern.device(), pattern.nnz())?;
    let ends = pattern.offsets.slice(1..pattern.offsets.len());
    rank(gpu, Gate::OPEN, ends, pattern.base as usize + 1, base as usize, rows.as_mut_slice())?;
    Ok(rows)
}

/// The offsets, counted from `base`, of entries whose `rows` ascend and count from `rows_base`.
pub fn offsets_of_rows<C: Index, O: Index>(
    gpu: &Gpu,
    gate: Gate,
    rows: Slice<'_, C>,
    rows_base: Base,
    offsets: SliceMut<'_, O>,
    base: Base,
) -> Result<()> {
    rank(gpu, gate, rows, rows_base as usize, base as usize, offsets)
}

fn rank<I: Index, R: Index>(
    gpu: &Gpu,
    gate: Gate,
    sorted: Slice<'_, I>,
    first_query: usize,
    start: usize,
    ranks: SliceMut<'_, R>,
) -> Result<()> {
    let defines = [
        integer::<I>("Item"),
        integer::<R>("Rank"),
        Define::Int("BLOCK", BLOCK),
        Define::Int("TILE", TILE),
    ];
    let args = Args {
        sorted: sorted.address(),
        ranks: ranks.address(),
        gate,
        len: sorted.len(),
        queries: ranks.len(),
        first_query,
        start,
    };
    let grid = grid_of_warps(gpu, (sorted.len() + ranks.len()).div_ceil(TILE as usize), BLOCK);
    // SAFETY: both callers pass valid offsets or rows, which ascend from no lower than the kernel allows.
    Ok(unsafe { gpu.launch(gpu.kernel(&RANK, &defines, "rank")?, grid, &args) }?)
}

//! From row offsets to each entry's row, and back, on a GPU. Both count the items of a sorted array
//! that lie below each of a range of numbers, which costs the same for any row lengths.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::base::{Base, Index, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::{RunIf, grid_of_warps, integer, program};

const BLOCK: u32 = 128;
/// The items and queries that a warp takes.
const TILE: u32 = 2048;

static RANK: Program<Args> =
    program!("rank", ["portable.cuh", "search.cuh", "run_if.cuh"], ["rank.cu"]);

kernel_args! {
    struct Args {
        /// None is below first_query - 1.
        sorted: Address as "const Item*",
        ranks: Address as "Rank*",
        run_if: RunIf,
        len: usize,
        queries: usize,
        first_query: usize,
        start: usize,
    }
}

/// The row of each of `len` entries, counted from `base`, given offsets that count from `offsets_base`.
pub fn rows_of_offsets<O: Index, C: Index>(
    gpu: &Gpu,
    (offsets, offsets_base): (Slice<'_, O>, Base),
    len: usize,
    base: Base,
) -> Result<Vector<C>> {
    let mut rows = Vector::unwritten(offsets.device(), len)?;
    let ends = offsets.slice(1..offsets.len());
    rank(gpu, RunIf::ALWAYS, ends, offsets_base as usize + 1, base as usize, rows.as_mut_slice())?;
    Ok(rows)
}

/// The offsets, counted from `base`, of entries whose `rows` ascend and count from `rows_base`.
pub fn offsets_of_rows<C: Index, O: Index>(
    gpu: &Gpu,
    run_if: RunIf,
    rows: Slice<'_, C>,
    rows_base: Base,
    offsets: SliceMut<'_, O>,
    base: Base,
) -> Result<()> {
    rank(gpu, run_if, rows, rows_base as usize, base as usize, offsets)
}

/// `ranks[q]` ← start + the number of `sorted` items below first_query + q.
pub fn rank<I: Index, R: Index>(
    gpu: &Gpu,
    run_if: RunIf,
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
        run_if,
        len: sorted.len(),
        queries: ranks.len(),
        first_query,
        start,
    };
    let grid = grid_of_warps(gpu, (sorted.len() + ranks.len()).div_ceil(TILE as usize), BLOCK);
    // SAFETY: both callers pass valid offsets or rows, which ascend from no lower than the kernel allows.
    Ok(unsafe { gpu.launch(gpu.kernel(&RANK, &defines, "rank")?, grid, &args) }?)
}

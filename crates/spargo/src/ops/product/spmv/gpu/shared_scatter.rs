//! The analysis for a product that scatters. Where neighbouring rows reach the same columns, a block
//! can sum a group of tiles in shared memory, and then add to y once, in order.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::codes::{Codes, Coding, Holding, TileGroup};
use super::tiling::{BLOCK, Tiling, TilingArg};
use crate::base::{Indices, Result};
use crate::format::PatternView;
use crate::kernel::{ValueType, counters, grid_of_tiles, program};

/// Threads in a block that sums a group, a warp for each tile.
const GROUP_BLOCK: u32 = 512;
/// Such a block's share of shared memory, in percent. Two fit, so that one keeps loading while the
/// other starts or finishes, and the rest is cache.
const GROUP_PERCENT: usize = 42;
/// The slots of the hash set in which the analysis counts a group's segments.
const SET_SIZE: u32 = 4096;
/// As in `tiling.cuh`.
const SEGMENT: usize = 32;

static SHARED_SCATTER: Program<Args> = program!(
    "spmv shared scatter",
    ["portable.cuh", "warp.cuh", "block.cuh", "search.cuh"],
    ["tiling.cuh", "shared_scatter.cu"]
);

kernel_args! {
    struct Args {
        tiling: TilingArg,
        /// The entries that have a place, and the length of the longest table.
        totals: Address as "u64*",
        group: TileGroup,
    }
}

/// Two bytes an entry, if the groups' tables serve most of the entries.
pub fn analyse<X: Indices>(
    gpu: &Gpu,
    tiling: &Tiling,
    pattern: PatternView<'_, X>,
    value: ValueType,
) -> Result<Option<Coding>> {
    let tiles = GROUP_BLOCK / gpu.info().warp_width;
    let groups = tiling.tiles().div_ceil(tiles as usize);
    let room = Holding::room(gpu, tiling, GROUP_BLOCK, GROUP_PERCENT, value);
    // The tables add at most half a byte an entry.
    let segments = (room / SEGMENT).min(pattern.nnz() / 2 / size_of::<X::Column>() / groups);
    if segments == 0 || pattern.shape.1 / SEGMENT >= u32::MAX as usize {
        return Ok(None);
    }

    let codes = Codes {
        table: gpu.zeroed::<X::Column>(groups * segments)?,
        codes: gpu.allocate::<u16>(pattern.nnz())?,
    };
    let defines = [&tiling.defines()[..], &[Define::Int("SET_SIZE", SET_SIZE)]].concat();
    let (kernel, group) = (
        gpu.kernel(&SHARED_SCATTER, &defines, "code_groups")?,
        TileGroup { tiles, segments: segments as u32 },
    );
    let [served, most] = counters(gpu, |totals| {
        let args = Args { tiling: codes.added_to(tiling.arg()), totals, group };
        // SAFETY: the pattern is valid, and there is a code for each entry and a table for each group.
        Ok(unsafe { gpu.launch(kernel, grid_of_tiles(groups, BLOCK), &args) }?)
    })?;
    let holding =
        Holding { blocks: groups as u32, threads: GROUP_BLOCK, items: most * SEGMENT, group };
    Ok((2 * served >= pattern.nnz()).then_some(Coding::SharedScatter(codes, holding)))
}

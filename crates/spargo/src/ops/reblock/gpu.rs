//! Re-blocking on a GPU. A merge finds the pattern from indices alone; then each value searches it
//! for its place. Neither needs scratch memory, or the host to know the number of blocks.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Define, Gpu, Program};

use crate::format::Blocking;
use crate::primitives::blocks::{Blocks, BlocksArg, Walk, address};
use crate::primitives::launch::{
    IndexTypes, ValueType, grid_of_threads, grid_of_tiles, grid_striding, program,
};
use crate::primitives::phases::{Count, Tally, Target};
use crate::primitives::scan::scan;
use crate::{Indices, Result, Scalar};

const BLOCK: u32 = 256;
/// A block row is long if its team would take more steps than this for each lane.
const STEPS: usize = 128;
/// The thread blocks that look for long rows.
const HELPERS_PER_MULTIPROCESSOR: usize = 8;
const WALK: Walk = Walk { items: 4 };

static MERGE: Program<MergeArgs> = program!(
    "merge_blocks",
    ["portable.cuh", "search.cuh", "warp.cuh", "block.cuh", "blocks.cuh", "long_rows.cuh"],
    ["merge.cu"]
);
static PLACE: Program<PlaceArgs> = program!(
    "place_blocks",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["locate.cuh", "place.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct MergeArgs {
    a: BlocksArg,
    to: BlocksArg,
    most_blocks: usize,
    team: u32,
    helpers: u32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct PlaceArgs {
    a: BlocksArg,
    to: BlocksArg,
    values: Address,
    to_values: Address,
}

/// # Safety
///
/// As for [`super::count`].
pub unsafe fn count<X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    to: Blocking,
    tally: Tally<'_, X>,
) -> Result<Count<X>> {
    // SAFETY: the caller vouches for the pattern, and the offsets were checked.
    unsafe { merge(gpu, "count_blocks", a, Blocks::of_tally(to, &tally)) }?;
    Ok(Count::queued(gpu, scan(gpu, tally.offsets, tally.base as usize)?, tally.base))
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocking,
    target: Target<'_, T, X>,
) -> Result<()> {
    let to = Blocks::of_target(to, &target);
    // SAFETY: the caller vouches for the input and the target.
    unsafe {
        merge(gpu, "write_columns", a, to)?;
        if values.is_null() {
            return Ok(());
        }
        move_values(gpu, "clear", a, values, to, target.values)?;
        place(gpu, a, values, to, target.values)
    }
}

/// Copies each value of `a` that falls in a block of `to`.
///
/// # Safety
///
/// Both patterns are valid and canonical, and each array has a block for each of its pattern's.
pub unsafe fn place<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocks<'_, X>,
    to_values: *mut T,
) -> Result<()> {
    // SAFETY: the caller vouches for both.
    unsafe { move_values(gpu, "place", a, values, to, to_values) }
}

/// # Safety
///
/// As for [`place`].
unsafe fn move_values<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocks<'_, X>,
    to_values: *mut T,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let [block, items] = WALK.defines();
    let defines = [value.real, value.complex, index.offset, index.column, block, items];
    let args = PlaceArgs {
        a: a.into(),
        to: to.into(),
        values: address(values),
        to_values: address(to_values),
    };
    let mut grid = WALK.grid_over(gpu, a);
    if entry == "clear" {
        // Each value may have a block to itself.
        let most = a.most_values().saturating_mul(to.blocking.area());
        grid.blocks = grid.blocks.max(grid_striding(gpu, most, Walk::BLOCK).blocks);
    }
    // SAFETY: the caller vouches for the patterns and the arrays.
    Ok(unsafe { gpu.launch(gpu.kernel(&PLACE, &defines, entry)?, grid, &args) }?)
}

/// # Safety
///
/// `a` is valid and canonical, and `to` has room for what the kernel writes.
unsafe fn merge<X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    a: Blocks<'_, X>,
    to: Blocks<'_, X>,
) -> Result<()> {
    let (old, new, rows) = (a.blocking.block, to.blocking.block, to.blocking.grid().0);
    // The most old block rows that a new one meets. Each gets a lane, as far as a warp goes.
    let lists = match (new.0 % old.0, old.0 % new.0) {
        (0, _) | (_, 0) => new.0.div_ceil(old.0),
        _ => (new.0 - 1).div_ceil(old.0) + 1,
    };
    let team = lists.next_power_of_two().min(gpu.info().warp_width as usize);
    let helpers = rows.min(gpu.info().multiprocessors as usize * HELPERS_PER_MULTIPROCESSOR);
    let args = MergeArgs {
        a: a.into(),
        to: to.into(),
        most_blocks: (team * STEPS).div_ceil(old.1.div_ceil(new.1)),
        team: team as u32,
        helpers: helpers as u32,
    };
    let index = IndexTypes::of::<X>();
    let kernel =
        gpu.kernel(&MERGE, &[index.offset, index.column, Define::Int("BLOCK", BLOCK)], entry)?;
    let grid = grid_of_tiles(helpers + grid_of_threads(rows * team, BLOCK).blocks as usize, BLOCK);
    // SAFETY: the caller vouches for both patterns.
    Ok(unsafe { gpu.launch(kernel, grid, &args) }?)
}

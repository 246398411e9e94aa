//! The shapes of launches.

use spargo_gpu::{Gpu, Grid};

/// A block of `block` threads for each tile.
pub fn grid_of_tiles(tiles: usize, block: u32) -> Grid {
    grid_of_threads(tiles * block as usize, block)
}

/// Blocks of `block` threads, enough for `threads`.
pub fn grid_of_threads(threads: usize, block: u32) -> Grid {
    let blocks =
        threads.div_ceil(block as usize).try_into().expect("no card holds work for 2³² blocks");
    Grid { blocks, threads: block, shared_bytes: 0 }
}

/// Blocks of `block` threads, enough for `warps`.
pub fn grid_of_warps(gpu: &Gpu, warps: usize, block: u32) -> Grid {
    grid_of_threads(warps * gpu.info().warp_width as usize, block)
}

/// Blocks of `block` threads that stride over `items`: enough to fill the card a few times.
pub fn grid_striding(gpu: &Gpu, items: usize, block: u32) -> Grid {
    grid_of_threads(items.min(gpu.info().multiprocessors as usize * 8192), block)
}

/// Whether a pass over so many items takes the card about as long as it takes the host to launch it. The
/// method with the fewest launches is then the fastest.
pub fn is_brief(gpu: &Gpu, items: usize) -> bool {
    items < gpu.info().multiprocessors as usize * 16384
}

/// The blocks that look for long rows among `rows`, as `long_rows.cuh` describes. They take rows in turn,
/// so they are an odd number: in many graphs, the hubs' numbers are multiples of powers of two.
pub fn helpers(gpu: &Gpu, per_multiprocessor: usize, rows: usize) -> u32 {
    rows.min((gpu.info().multiprocessors as usize * per_multiprocessor - 1) | 1) as u32
}

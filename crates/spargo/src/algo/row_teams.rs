//! The launch of a kernel that reduces each row with `reduce_rows` of `row_teams.cuh`.

use spargo_gpu::{Gpu, Grid, kernel_args};

use crate::kernel::{grid_striding, helpers};

kernel_args! {
    /// How rows are shared among threads.
    pub struct Teams {
        lanes: u32,
        helpers: u32,
        longest: usize,
    }
}

impl Teams {
    pub const BLOCK: u32 = 256;
    /// The items of a typical row that one lane should take, to repay summing across the team.
    const LANE_ITEMS: usize = 4;
    /// A row is long if each lane of its team would take more items than this.
    const MOST_LANE_ITEMS: usize = 128;

    /// The teams for `rows` rows that hold `items` in all, and their grid.
    pub fn new(gpu: &Gpu, rows: usize, items: usize) -> (Self, Grid) {
        let wanted = items.div_ceil(rows.max(1) * Self::LANE_ITEMS).next_power_of_two();
        let lanes = wanted.min(gpu.info().warp_width as usize);
        let (helpers, longest) = (helpers(gpu, 2, rows), lanes * Self::MOST_LANE_ITEMS);
        let grid = grid_striding(gpu, rows * lanes, Self::BLOCK);
        (
            Self { lanes: lanes as u32, helpers, longest },
            Grid { blocks: grid.blocks + helpers, ..grid },
        )
    }
}

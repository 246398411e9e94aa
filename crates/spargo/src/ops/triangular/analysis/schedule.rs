//! A triangle's rows in the order in which a GPU takes them. `schedule.cuh` is the twin.

use spargo_gpu::{Address, Gpu, Grid, kernel_args};

use crate::base::Indices;
use crate::device::Vector;
use crate::kernel::grid_of_tiles;

/// The fewest and the most blocks of a launch, for each multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: (usize, usize) = (2, 16);

/// The rows sorted by level, and within a level by the width of the team of lanes that shares one.
///
/// A row's *place* is its number in that order. A *task* is as many adjacent rows of one level and width
/// as a warp holds. So a lane never waits for its own warp, and one launch can take all the levels, if
/// it hands out the tasks in order.
pub struct Schedule<X: Indices> {
    /// Each task's first place, above three bits for the logarithm of its teams' width. One more marks the end.
    pub tasks: Vector<i64>,
    pub levels: usize,
    /// The most entries that a row has on either side of its diagonal.
    pub longest: usize,
    /// For each place, its level above `width_bits` bits for the width of its team.
    pub keys: Vector<X::Column>,
    pub width_bits: u32,
    /// The row at each place, and the place of each row.
    pub rows: Vector<X::Column>,
    pub places: Vector<X::Column>,
    /// A `Diagonal` of `schedule.cuh` for each row, and the same for each place.
    pub diagonals_by_row: Vector<X::Offset>,
    pub diagonals: Vector<X::Offset>,
    /// The places that each place depends on, as a CSR pattern. The farthest from the diagonal come
    /// first, since they tend to be ready first.
    pub offsets: Vector<X::Offset>,
    pub columns: Vector<X::Column>,
}

kernel_args! {
    #[derive(Default)]
    pub struct ScheduleArg as Schedule {
        tasks: Address as "i64*",
        task_count: usize,
        keys: Address as "Column*",
        width_bits: usize,
        rows: Address as "Column*",
        places: Address as "Column*",
        diagonals_by_row: Address as "Offset*",
        diagonals: Address as "Offset*",
        offsets: Address as "Offset*",
        columns: Address as "Column*",
        len: usize,
    }
}

impl<X: Indices> Schedule<X> {
    /// The threads of a block. Each block takes one ticket for a task for each of its warps.
    pub const BLOCK: u32 = 128;
    /// The most entries that a lane takes of a row, unless its team is a whole warp.
    pub const ITEMS: u32 = 4;

    pub fn arg(&self) -> ScheduleArg {
        ScheduleArg {
            tasks: self.tasks.as_slice().address(),
            task_count: self.tasks.len().saturating_sub(1),
            keys: self.keys.as_slice().address(),
            width_bits: self.width_bits as usize,
            rows: self.rows.as_slice().address(),
            places: self.places.as_slice().address(),
            diagonals_by_row: self.diagonals_by_row.as_slice().address(),
            diagonals: self.diagonals.as_slice().address(),
            offsets: self.offsets.as_slice().address(),
            columns: self.columns.as_slice().address(),
            len: self.rows.len(),
        }
    }

    pub fn tiles(&self, gpu: &Gpu) -> usize {
        (self.tasks.len() - 1).div_ceil((Self::BLOCK / gpu.info().warp_width) as usize)
    }

    /// A block for each tile, for a kernel that does not wait.
    pub fn grid(&self, gpu: &Gpu) -> Grid {
        grid_of_tiles(self.tiles(gpu), Self::BLOCK)
    }

    /// Blocks that take so many tickets: enough to hold about `levels` levels, so that a row's loads are
    /// done when its turn comes. More would only crowd the polling.
    pub fn waiting_grid(&self, gpu: &Gpu, levels: usize, tiles: usize) -> Grid {
        let units = gpu.info().multiprocessors as usize;
        let (fewest, most) = BLOCKS_PER_MULTIPROCESSOR;
        let blocks = (tiles * levels / self.levels.max(1)).clamp(fewest * units, most * units);
        grid_of_tiles(blocks.min(tiles), Self::BLOCK)
    }

    pub fn bytes(&self) -> usize {
        8 * self.tasks.len()
            + size_of::<X::Column>() * (3 * self.rows.len() + self.columns.len())
            + size_of::<X::Offset>() * 3 * self.offsets.len()
    }
}

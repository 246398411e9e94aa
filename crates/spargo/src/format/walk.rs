//! The launch of a kernel that visits every value of a matrix, whatever its rows' lengths.

use spargo_gpu::{Define, Gpu, Grid};

use super::{Blocks, address};
use crate::base::{Indices, Scalar};
use crate::kernel::{IndexTypes, ValueType, grid_of_warps};

/// How a kernel that calls `walk` of `walk.cuh` is compiled and launched.
#[derive(Clone, Copy)]
pub struct Walk {
    /// The items that a thread holds at a time.
    pub items: u32,
}

impl Walk {
    pub const BLOCK: u32 = 128;
    /// A warp's share, in tiles. One does not repay its first search, and many scatter the card's
    /// accesses over memory.
    const TILES: usize = 2;
    /// The most warps to launch when the host does not know how much there is to do.
    const BLIND_WARPS_PER_MULTIPROCESSOR: usize = 2048;

    pub fn defines<T: Scalar, X: Indices>(self) -> [Define; 6] {
        let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
        let (block, items) = (Define::Int("BLOCK", Self::BLOCK), Define::Int("ITEMS", self.items));
        [value.real, value.complex, index.offset, index.column, block, items]
    }

    pub fn grid(self, gpu: &Gpu, items: usize) -> Grid {
        grid_of_warps(gpu, items.div_ceil(self.share(gpu)), Self::BLOCK)
    }

    /// The grid for a walk over the values of `a`, or over about as many items.
    pub fn grid_over<X: Indices>(self, gpu: &Gpu, a: Blocks<'_, X>) -> Grid {
        if a.count.is_some() {
            return self.grid(gpu, a.most_values());
        }
        // The allocation that holds the columns bounds their number, if the driver knows it.
        let count =
            gpu.allocation_bytes(address(a.columns)).map(|bytes| bytes / size_of::<X::Column>());
        let blind = gpu.info().multiprocessors as usize * Self::BLIND_WARPS_PER_MULTIPROCESSOR;
        self.grid(
            gpu,
            Blocks { count, ..a }.most_values().min(a.most_values()).min(blind * self.share(gpu)),
        )
    }

    fn share(self, gpu: &Gpu) -> usize {
        (gpu.info().warp_width * self.items) as usize * Self::TILES
    }
}

//! Codes that stand in for a tiled pattern's columns. `tiling.cuh` describes each kind.

use spargo_gpu::{Buffer, Define, Gpu, kernel_args};

use super::tiling::{Tiling, TilingArg};
use crate::kernel::ValueType;

/// The diagonals that half a byte can pick from.
pub const FEW_DIAGONALS: usize = 16;

pub enum Coding {
    Plain,
    /// With the number of diagonals.
    Diagonal(Codes, usize),
    Windowed(Codes),
    /// Window codes, where a tile uses few of the items of x that it fetches.
    Staying(Codes, Holding),
    Hot(Codes, Holding),
    SharedScatter(Codes, Holding),
}

kernel_args! {
    /// What a block takes: its tiles, and if it scatters through shared memory, the length of its table.
    #[derive(Default)]
    pub struct TileGroup {
        pub tiles: u32,
        pub segments: u32,
    }
}

pub struct Codes {
    pub table: Buffer,
    pub codes: Buffer,
}

/// The launch of a product whose blocks hold items of x or sums for y, in shared memory or in their cache.
#[derive(Clone, Copy, Default)]
pub struct Holding {
    pub blocks: u32,
    pub threads: u32,
    /// The most that a block holds in shared memory.
    pub items: usize,
    pub group: TileGroup,
}

impl Holding {
    /// How many items a block can hold in this percentage of a multiprocessor's shared memory.
    pub fn room(
        gpu: &Gpu,
        tiling: &Tiling,
        threads: u32,
        percent: usize,
        value: ValueType,
    ) -> usize {
        // A `RowList` of product.cu takes 36 bytes a lane.
        let lists = if tiling.is_marked() { 0 } else { 36 * threads as usize };
        let bytes = gpu.info().shared_bytes as usize * percent / 100;
        (bytes.saturating_sub(lists) / value.bytes).min(u16::MAX as usize - 1)
    }
}

impl Codes {
    pub fn added_to(&self, mut tiling: TilingArg) -> TilingArg {
        (tiling.table, tiling.codes) = (self.table.address(), self.codes.address());
        tiling
    }
}

impl Coding {
    fn parts(&self) -> (u32, Option<&Codes>, Option<Holding>) {
        match self {
            Self::Plain => (0, None, None),
            Self::Diagonal(codes, ..=FEW_DIAGONALS) => (5, Some(codes), None),
            Self::Diagonal(codes, _) => (1, Some(codes), None),
            Self::Windowed(codes) => (2, Some(codes), None),
            Self::Staying(codes, holding) => (2, Some(codes), Some(*holding)),
            Self::Hot(codes, holding) => (3, Some(codes), Some(*holding)),
            Self::SharedScatter(codes, holding) => (4, Some(codes), Some(*holding)),
        }
    }

    pub fn define(&self) -> Define {
        Define::Int("CODING", self.parts().0)
    }

    pub fn added_to(&self, tiling: TilingArg) -> TilingArg {
        self.parts().1.map_or(tiling, |codes| codes.added_to(tiling))
    }

    pub fn holding(&self) -> Option<Holding> {
        self.parts().2
    }

    pub fn bytes(&self) -> usize {
        self.parts().1.map_or(0, |codes| codes.table.bytes() + codes.codes.bytes())
    }
}

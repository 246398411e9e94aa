//! The analysis: cutting a pattern into tiles, and storing what lets a product read fewer bytes.
//! `tiling.cuh` describes the layout.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program};

use crate::primitives::launch::{
    IndexTypes, flag, grid_of_threads, grid_of_warps, grid_striding, program,
};
use crate::{Indices, PatternView, Result};

/// Threads in a block.
pub const BLOCK: u32 = 128;
/// Adjacent entries that a lane takes in a step: 16 bytes of the narrowest values.
const RUN: u32 = 4;
/// Steps in a full tile.
const STEPS: u32 = 8;
const WINDOWS: usize = 32;
/// Tiles shrink until each multiprocessor has this many, so that a small matrix fills the card.
const TILES_PER_MULTIPROCESSOR: usize = 32;
/// With more rows than this for each entry, windows would outweigh the columns that they pack.
const MAX_ROWS_PER_ENTRY: usize = 4;

static ANALYSIS: Program<Args> = program!(
    "spmv analysis",
    ["portable.cuh", "warp.cuh", "search.cuh"],
    ["tiling.cuh", "analysis.cu"]
);

/// The twin of `Tiling` in `tiling.cuh`.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct TilingArg {
    offsets: Address,
    columns: Address,
    first_rows: Address,
    ends: Address,
    windows: Address,
    codes: Address,
    rows: usize,
    nnz: usize,
    tiles: usize,
    base: u32,
    steps: u32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    tiling: TilingArg,
    count: Address,
}

/// A pattern's tiles. It holds the pattern's addresses, so it may be used only while that lives.
pub struct Tiling {
    arg: TilingArg,
    types: IndexTypes,
    marked: bool,
    buffers: Vec<Buffer>,
}

impl Tiling {
    /// Tiles along the merge path, which suit any pattern. This queues one small kernel and does not wait.
    pub fn quick<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let mut tiling = Self::blank(pattern);
        tiling.partition(gpu)?;
        Ok(tiling)
    }

    /// The tiles that multiply fastest.
    pub fn analyse<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let mut tiling = Self::blank(pattern);
        let TilingArg { rows, nnz, .. } = tiling.arg;
        tiling.marked = tiling.count(gpu, "find_empty_rows", grid_striding(gpu, rows, BLOCK))? == 0;
        tiling.partition(gpu)?;
        if tiling.marked {
            tiling.mark_ends(gpu)?;
        }
        if tiling.arg.steps == STEPS && rows <= MAX_ROWS_PER_ENTRY * nnz {
            tiling.pack_columns(gpu)?;
        }
        Ok(tiling)
    }

    fn blank<X: Indices>(pattern: PatternView<'_, X>) -> Self {
        let arg = TilingArg {
            offsets: pattern.offsets.address(),
            columns: pattern.columns.address(),
            rows: pattern.shape.0,
            nnz: pattern.nnz(),
            base: pattern.base as u32,
            ..TilingArg::default()
        };
        Self { arg, types: IndexTypes::of::<X>(), marked: false, buffers: Vec::new() }
    }

    fn partition(&mut self, gpu: &Gpu) -> Result<()> {
        let info = gpu.info();
        let items = self.arg.nnz + if self.marked { 0 } else { self.arg.rows };
        let step = (RUN * info.warp_width) as usize;
        let steps = (items / (step * info.multiprocessors as usize * TILES_PER_MULTIPROCESSOR))
            .clamp(1, STEPS as usize);
        self.arg.steps = steps as u32;
        self.arg.tiles = items.div_ceil(steps * step - if self.marked { 0 } else { RUN as usize });
        self.arg.first_rows =
            self.keep(gpu.allocate::<u8>((self.arg.tiles + 1) * self.types.column_bytes)?);
        self.launch(gpu, "partition", grid_of_threads(self.arg.tiles + 1, BLOCK), 0)
    }

    fn mark_ends(&mut self, gpu: &Gpu) -> Result<()> {
        self.arg.ends =
            self.keep(gpu.allocate::<u32>(self.arg.tiles * gpu.info().warp_width as usize)?);
        self.launch(gpu, "mark_ends", self.grid(gpu), 0)
    }

    /// Packs the columns into 16 bits, and keeps them if most tiles allow it.
    fn pack_columns(&mut self, gpu: &Gpu) -> Result<()> {
        let windows = gpu.allocate::<u8>(self.arg.tiles * WINDOWS * self.types.column_bytes)?;
        let codes = gpu.allocate::<u16>(self.arg.nnz)?;
        (self.arg.windows, self.arg.codes) = (windows.address(), codes.address());
        if 2 * self.count(gpu, "pack_columns", self.grid(gpu))? >= self.arg.tiles {
            self.buffers.extend([windows, codes]);
        } else {
            (self.arg.windows, self.arg.codes) = (0, 0);
        }
        Ok(())
    }

    fn keep(&mut self, buffer: Buffer) -> Address {
        let address = buffer.address();
        self.buffers.push(buffer);
        address
    }

    /// Runs a kernel that counts, and waits for the count.
    fn count(&self, gpu: &Gpu, entry: &'static str, grid: Grid) -> Result<usize> {
        let count = gpu.zeroed::<u64>(1)?;
        self.launch(gpu, entry, grid, count.address())?;
        Ok(count.read::<u64, 1>()?[0] as usize)
    }

    fn launch(&self, gpu: &Gpu, entry: &'static str, grid: Grid, count: Address) -> Result<()> {
        let kernel = gpu.kernel(&ANALYSIS, &self.defines(), entry)?;
        // SAFETY: the pattern is valid and still borrowed, and each caller has sized what its kernel writes.
        Ok(unsafe { gpu.launch(kernel, grid, &Args { tiling: self.arg, count }) }?)
    }

    /// The names that `tiling.cuh` needs.
    pub fn defines(&self) -> [Define; 6] {
        let constants =
            [Define::Int("BLOCK", BLOCK), Define::Int("RUN", RUN), Define::Int("STEPS", STEPS)];
        let [block, run, steps] = constants;
        [flag("MARKED", self.marked), self.types.offset, self.types.column, block, run, steps]
    }

    /// A warp for each tile.
    pub fn grid(&self, gpu: &Gpu) -> Grid {
        grid_of_warps(gpu, self.arg.tiles, BLOCK)
    }

    pub fn arg(&self) -> TilingArg {
        self.arg
    }

    pub fn tiles(&self) -> usize {
        self.arg.tiles
    }

    pub fn is_marked(&self) -> bool {
        self.marked
    }

    pub fn is_packed(&self) -> bool {
        self.arg.codes != 0
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}

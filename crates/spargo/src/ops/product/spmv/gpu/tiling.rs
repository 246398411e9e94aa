//! Cutting a pattern into tiles. `tiling.cuh` describes the layout.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use crate::base::{Indices, Result};
use crate::format::PatternView;
use crate::kernel::{
    IndexTypes, counters, flag, grid_of_threads, grid_of_warps, grid_striding, program,
};

/// Threads in a block.
pub const BLOCK: u32 = 128;
/// Adjacent entries that a lane takes in a step: 16 bytes of the narrowest values.
const RUN: u32 = 4;
/// Steps in a full tile.
const STEPS: u32 = 8;
/// Tiles shrink until each multiprocessor has this many, so that a small matrix fills the card.
const TILES_PER_MULTIPROCESSOR: usize = 32;
/// A warp sums a row this long in the time that a launch takes.
const MAX_WHOLE_ROW: usize = 2048;

static ANALYSIS: Program<Args> = program!(
    "spmv analysis",
    ["portable.cuh", "warp.cuh", "search.cuh"],
    ["tiling.cuh", "analysis.cu"]
);

kernel_args! {
    #[derive(Default)]
    pub struct TilingArg as Tiling {
        offsets: Address as "const Offset*",
        columns: Address as "const Column*",
        /// For each tile, and one more: how many rows end before it.
        first_rows: Address as "Column*",
        /// WARP for each tile: bit RUN * step + k is for entry k of the lane's run.
        ends: Address as "u32*",
        pub table: Address as "Column*",
        pub codes: Address as "void*",
        rows: usize,
        nnz: usize,
        tiles: usize,
        base: u32 as "int",
        steps: u32 as "int",
    }

    struct Args {
        tiling: TilingArg,
        result: Address as "u64*",
    }
}

/// A pattern's tiles. It holds the pattern's addresses, so it may be used only while that lives.
pub struct Tiling {
    arg: TilingArg,
    types: IndexTypes,
    /// The length of the longest row, if it is known that none is empty.
    longest_row: Option<usize>,
    buffers: Vec<Buffer>,
}

impl Tiling {
    /// Tiles along the merge path, which suit any pattern. This queues one small kernel and does not wait.
    pub fn quick<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let mut tiling = Self::blank(pattern);
        tiling.partition(gpu)?;
        Ok(tiling)
    }

    /// Tiles with stored row ends, unless a row is empty.
    pub fn analyse<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let mut tiling = Self::blank(pattern);
        let grid = grid_striding(gpu, tiling.arg.rows.div_ceil(8), BLOCK);
        let [longest] = counters(gpu, |to| tiling.launch(gpu, "find_longest_row", grid, to))?;
        tiling.longest_row = (longest != usize::MAX).then_some(longest);
        tiling.partition(gpu)?;
        if tiling.is_marked() {
            tiling.mark_ends(gpu)?;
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
        Self { arg, types: IndexTypes::of::<X>(), longest_row: None, buffers: Vec::new() }
    }

    fn partition(&mut self, gpu: &Gpu) -> Result<()> {
        let info = gpu.info();
        let items = self.arg.nnz + if self.is_marked() { 0 } else { self.arg.rows };
        let step = (RUN * info.warp_width) as usize;
        let steps = (items / (step * info.multiprocessors as usize * TILES_PER_MULTIPROCESSOR))
            .clamp(1, STEPS as usize);
        self.arg.steps = steps as u32;
        self.arg.tiles =
            items.div_ceil(steps * step - if self.is_marked() { 0 } else { RUN as usize });
        self.arg.first_rows =
            self.keep(gpu.allocate::<u8>((self.arg.tiles + 1) * self.types.column_bytes)?);
        self.launch(gpu, "partition", grid_of_threads(self.arg.tiles + 1, BLOCK), 0)
    }

    fn mark_ends(&mut self, gpu: &Gpu) -> Result<()> {
        self.arg.ends =
            self.keep(gpu.allocate::<u32>(self.arg.tiles * gpu.info().warp_width as usize)?);
        self.launch(gpu, "mark_ends", self.grid(gpu), 0)
    }

    fn keep(&mut self, buffer: Buffer) -> Address {
        let address = buffer.address();
        self.buffers.push(buffer);
        address
    }

    fn launch(&self, gpu: &Gpu, entry: &'static str, grid: Grid, result: Address) -> Result<()> {
        let kernel = gpu.kernel(&ANALYSIS, &self.defines(), entry)?;
        // SAFETY: the pattern is valid and still borrowed, and each caller has sized what its kernel writes.
        Ok(unsafe { gpu.launch(kernel, grid, &Args { tiling: self.arg, result }) }?)
    }

    /// Whether no row's columns ever fall. It waits for the answer.
    pub fn is_sorted(&self, gpu: &Gpu) -> Result<bool> {
        let grid = grid_striding(gpu, self.arg.nnz.div_ceil(8), BLOCK);
        let [falls] = counters(gpu, |to| self.launch(gpu, "count_falls", grid, to))?;
        Ok(falls == 0)
    }

    /// The names that `tiling.cuh` needs.
    pub fn defines(&self) -> [Define; 6] {
        let constants =
            [Define::Int("BLOCK", BLOCK), Define::Int("RUN", RUN), Define::Int("STEPS", STEPS)];
        let [block, run, steps] = constants;
        [flag("MARKED", self.is_marked()), self.types.offset, self.types.column, block, run, steps]
    }

    /// A warp for each tile.
    pub fn grid(&self, gpu: &Gpu) -> Grid {
        grid_of_warps(gpu, self.arg.tiles, BLOCK)
    }

    pub fn arg(&self) -> TilingArg {
        self.arg
    }

    /// The same, with the pattern's arrays as the stream of this view sees them.
    pub fn arg_for<X: Indices>(&self, pattern: PatternView<'_, X>) -> TilingArg {
        TilingArg {
            offsets: pattern.offsets.address(),
            columns: pattern.columns.address(),
            ..self.arg
        }
    }

    pub fn tiles(&self) -> usize {
        self.arg.tiles
    }

    pub fn is_marked(&self) -> bool {
        self.longest_row.is_some()
    }

    /// Whether the tile in which a row ends should sum all of it. That reads some entries twice
    /// but needs no second launch, which is most of a small product's time.
    pub fn sums_whole_rows(&self) -> bool {
        !self.is_full() && self.longest_row.is_some_and(|longest| longest <= MAX_WHOLE_ROW)
    }

    /// Whether the matrix is large enough for the largest tiles.
    pub fn is_full(&self) -> bool {
        self.arg.steps == STEPS
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}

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
        /// ROW_MASKS for each tile of the merge path: which of its rows have entries there.
        filled: Address as "Mask*",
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
    is_marked: bool,
    buffers: Vec<Buffer>,
}

/// What the rows of a pattern are like.
#[derive(Clone, Copy)]
pub struct Lengths {
    pub longest: usize,
    is_any_empty: bool,
}

impl Lengths {
    /// It waits for the answer.
    pub fn of<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let (tiling, grid) =
            (Tiling::blank(pattern), grid_striding(gpu, pattern.shape.0.div_ceil(8), BLOCK));
        let [longest, empty] = counters(gpu, |to| tiling.launch(gpu, "measure_rows", grid, to))?;
        Ok(Self { longest, is_any_empty: empty != 0 })
    }
}

/// The steps of a tile, for so many entries and rows.
fn steps_for(gpu: &Gpu, items: usize) -> u32 {
    let info = gpu.info();
    let in_a_step = (RUN * info.warp_width * info.multiprocessors) as usize;
    (items / (in_a_step * TILES_PER_MULTIPROCESSOR)).clamp(1, STEPS as usize) as u32
}

/// Whether a pattern has enough entries and rows for the largest tiles.
pub fn fills_card<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> bool {
    steps_for(gpu, pattern.nnz() + pattern.shape.0) == STEPS
}

impl Tiling {
    /// Tiles along the merge path, which suit any pattern. This queues one small kernel and does not wait.
    pub fn quick<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Self> {
        let mut tiling = Self::blank(pattern);
        tiling.partition(gpu)?;
        Ok(tiling)
    }

    /// Tiles with stored row ends.
    pub fn analyse<X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        lengths: Lengths,
    ) -> Result<Self> {
        let mut tiling = Self { is_marked: !lengths.is_any_empty, ..Self::blank(pattern) };
        tiling.partition(gpu)?;
        tiling.mark_ends(gpu)?;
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
        Self { arg, types: IndexTypes::of::<X>(), is_marked: false, buffers: Vec::new() }
    }

    fn partition(&mut self, gpu: &Gpu) -> Result<()> {
        let items = self.arg.nnz + if self.is_marked { 0 } else { self.arg.rows };
        self.arg.steps = steps_for(gpu, items);
        let pitch =
            self.arg.steps * RUN * gpu.info().warp_width - if self.is_marked { 0 } else { RUN };
        self.arg.tiles = items.div_ceil(pitch as usize);
        self.arg.first_rows =
            self.keep(gpu.allocate::<u8>((self.arg.tiles + 1) * self.types.column_bytes)?);
        self.launch(gpu, "partition", grid_of_threads(self.arg.tiles + 1, BLOCK), 0)
    }

    fn mark_ends(&mut self, gpu: &Gpu) -> Result<()> {
        let words = self.arg.tiles * gpu.info().warp_width as usize;
        self.arg.ends = self.keep(gpu.allocate::<u32>(words)?);
        if !self.is_marked {
            self.arg.filled = self.keep(gpu.zeroed::<u32>(words)?);
        }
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
        [flag("MARKED", self.is_marked), self.types.offset, self.types.column, block, run, steps]
    }

    /// A warp for each tile.
    pub fn grid(&self, gpu: &Gpu) -> Grid {
        grid_of_warps(gpu, self.arg.tiles, BLOCK)
    }

    pub fn arg(&self) -> TilingArg {
        self.arg
    }

    /// The same, with the pattern's arrays at these addresses.
    pub fn arg_at(&self, [offsets, columns]: [Address; 2]) -> TilingArg {
        TilingArg { offsets, columns, ..self.arg }
    }

    pub fn base(&self) -> usize {
        self.arg.base as usize
    }

    pub fn tiles(&self) -> usize {
        self.arg.tiles
    }

    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}

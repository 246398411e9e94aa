//! Launches of the merge.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Kernel, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::format::{Blocks, BlocksArg, address};
use crate::kernel::{
    IndexTypes, ValueType, flag, grid_of_threads, grid_of_tiles, grid_striding, helpers, program,
};

const BLOCK: u32 = 256;
/// A block row is long if its lists would give this many new blocks each.
const LONG: usize = 128;
const HELPERS_PER_MULTIPROCESSOR: usize = 16;
/// The most lanes that read one list.
const MOST_SHARERS: usize = 8;
/// The values that a thread stages, if the blocks are no wider.
const LEAST_DEPTH: usize = 8;
/// The most shared memory that they may take.
const STAGE_BYTES: usize = 128;

static PATTERN: Program<Args> = program!(
    "merge_blocks",
    ["portable.cuh", "search.cuh", "warp.cuh", "block.cuh", "blocks.cuh", "long_rows.cuh"],
    ["merge.cuh", "rows.cuh", "pattern.cu"]
);
static STAGE: Program<Args> = program!(
    "stage_blocks",
    [
        "portable.cuh",
        "scalar.cuh",
        "search.cuh",
        "warp.cuh",
        "block.cuh",
        "blocks.cuh",
        "long_rows.cuh"
    ],
    ["merge.cuh", "rows.cuh", "stage.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        to: BlocksArg,
        values: Address as "const void*",
        to_values: Address as "void*",
        /// In the lists of a row that is not long.
        most_blocks: usize,
        /// How many lists have lanes of their own: a power of two.
        lists: u32,
        helpers: u32,
    }
}

/// From one pattern to another. To run it, `a` must be valid and canonical, and `to` must have room for
/// what is written.
pub struct Merge<'a, X: Indices> {
    gpu: &'a Gpu,
    a: Blocks<'a, X>,
    to: Blocks<'a, X>,
    /// The most old block rows that a new one meets.
    lists: usize,
}

impl<'a, X: Indices> Merge<'a, X> {
    pub fn new(gpu: &'a Gpu, a: Blocks<'a, X>, to: Blocks<'a, X>) -> Self {
        let (old, new) = (a.blocking.block.0, to.blocking.block.0);
        let lists = match (new % old, old % new) {
            (0, _) | (_, 0) => new.div_ceil(old),
            _ => (new - 1).div_ceil(old) + 1,
        };
        Self { gpu, a, to, lists }
    }

    /// Writes each row's count in place of its offset.
    pub unsafe fn count_blocks(&self) -> Result<()> {
        // SAFETY: the caller vouches for both patterns.
        unsafe { self.launch(self.gpu.kernel(&PATTERN, &self.defines(), "count_blocks")?, 0, 0) }
    }

    pub unsafe fn write_columns(&self) -> Result<()> {
        // SAFETY: the caller vouches for both patterns.
        unsafe { self.launch(self.gpu.kernel(&PATTERN, &self.defines(), "write_columns")?, 0, 0) }
    }

    /// Whether each row of a new block is one list, whose lane can stage it.
    pub fn can_write_blocks<T>(&self) -> bool {
        let has_lanes = self.lists <= self.gpu.info().warp_width as usize;
        self.is_from_csr() && has_lanes && self.depth() * size_of::<T>() <= STAGE_BYTES
    }

    /// Writes the columns and the values, if it [can](Self::can_write_blocks).
    pub unsafe fn write_blocks<T: Scalar>(&self, values: *const T, to: *mut T) -> Result<()> {
        let value = ValueType::of::<T>();
        let own = [value.real, value.complex, Define::Int("DEPTH", self.depth() as u32)];
        let defines = [&self.defines()[..], &own].concat();
        let kernel = self.gpu.kernel(&STAGE, &defines, "write_blocks")?;
        // SAFETY: the caller vouches for the patterns and their values.
        unsafe { self.launch(kernel, address(values), address(to)) }
    }

    fn is_from_csr(&self) -> bool {
        self.a.blocking.block == (1, 1)
    }

    fn depth(&self) -> usize {
        self.to.blocking.block.1.next_power_of_two().max(LEAST_DEPTH)
    }

    fn defines(&self) -> [Define; 5] {
        let index = IndexTypes::of::<X>();
        [
            index.offset,
            index.column,
            Define::Int("BLOCK", BLOCK),
            Define::Int("MOST_SHARERS", MOST_SHARERS as u32),
            flag("FROM_CSR", self.is_from_csr()),
        ]
    }

    unsafe fn launch(
        &self,
        kernel: Kernel<Args>,
        values: Address,
        to_values: Address,
    ) -> Result<()> {
        let Self { gpu, a, to, .. } = *self;
        let (rows, warp) = (to.blocking.grid().0, gpu.info().warp_width as usize);
        let lists = self.lists.next_power_of_two().min(warp);
        let helpers = helpers(gpu, HELPERS_PER_MULTIPROCESSOR, rows);
        let args = Args {
            a: a.into(),
            to: to.into(),
            values,
            to_values,
            most_blocks: (lists * LONG).div_ceil(a.blocking.block.1.div_ceil(to.blocking.block.1)),
            lists: lists as u32,
            helpers,
        };
        // Only the card knows how many lanes will share a list, so the teams stride over the rows.
        let least = grid_of_threads(rows * lists, BLOCK).blocks;
        let most = grid_striding(gpu, rows * warp.min(lists * MOST_SHARERS), BLOCK).blocks;
        let grid = grid_of_tiles(helpers as usize + least.max(most) as usize, BLOCK);
        // SAFETY: the caller vouches for the patterns and their values.
        Ok(unsafe { gpu.launch(kernel, grid, &args) }?)
    }
}

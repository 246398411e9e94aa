//! The pattern of a product, by the kernels of `symbolic.cu`.

use std::cell::Cell;

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use super::super::Factors;
use super::{FactorsArg, defines, grid_for_queue};
use crate::algo::scan::{LookBack, scan};
use crate::base::{Indices, Result};
use crate::format::address;
use crate::format::phases::{Count, CountOutput, Target};
use crate::kernel::{grid_of_threads, grid_of_tiles, grid_striding, program};

const BLOCK: u32 = 256;
/// The entries of B that a thread packs.
const PACKED_ITEMS: u32 = 8;
/// The bytes of the keys in a warp's hash table.
const WARP_KEY_BYTES: usize = 2048;
/// The same for a block. Its bitmap has a word for each slot.
const BLOCK_KEY_BYTES: usize = 16384;
/// A warp leaves a row with more lists than this to a block.
const WARP_LISTS: u32 = 256;
/// And one with more words than this in a batch of lists.
const WARP_WORDS: u32 = 1536;
/// A hub's bitmap may span this many words for each one that it is given.
const HUB_SPREAD: u32 = 256;

static SYMBOLIC: Program<Args> = program!(
    "spgemm symbolic",
    ["portable.cuh", "pattern.cuh", "search.cuh", "warp.cuh", "block.cuh", "look_back.cuh"],
    ["factors.cuh", "merge.cuh", "batch.cuh", "words.cuh", "packed.cuh", "symbolic.cu"]
);

kernel_args! {
    struct Packed {
        offsets: Address as "Offset*",
        words: Address as "Column*",
        bits: Address as "u32*",
    }

    struct Queue {
        rows: Address as "Column*",
        len: Address as "u64*",
    }

    struct Args {
        factors: FactorsArg,
        packed: Packed,
        look_back: Address as "LookBack",
        for_warps: Queue,
        for_blocks: Queue,
        hubs: Queue,
        /// One for each block that takes hubs, if any does.
        bitmaps: Address as "u32*",
        bitmap_words: usize,
        /// Counts are written here while there are no columns, and offsets are read once there are.
        offsets: Address as "Offset*",
        columns: Address as "Column*",
        base: usize,
    }
}

/// B packed into words, and the queues of rows. The first phase to run makes them.
pub struct Symbolic<'a, X: Indices> {
    pub(super) gpu: &'a Gpu,
    factors: Factors<'a, X>,
    args: Args,
    is_sifted: Cell<bool>,
    /// The most rows in a queue.
    queued: usize,
    bitmaps: usize,
    _memory: [Buffer; 2],
}

impl<'a, X: Indices> Symbolic<'a, X> {
    pub unsafe fn new(gpu: &'a Gpu, factors: Factors<'a, X>) -> Result<Self> {
        let (Factors { a, b, d }, column) = (factors, size_of::<X::Column>());
        let queued = a.shape.0.min(a.nnz() + d.map_or(0, |d| d.nnz()));
        // The bitmaps take no more than the operands' columns do.
        let bitmap_words = b.shape.1.div_ceil(32);
        let bitmaps = match bitmap_words > BLOCK_KEY_BYTES / column {
            true => (factors.nnz() / bitmap_words).min(2 * gpu.info().multiprocessors as usize),
            false => 0,
        };
        // One allocation holds all the arrays, since each costs as much as a small product's kernel.
        let mut end = 0;
        let mut take = |bytes: usize| {
            let start = end;
            end += bytes.next_multiple_of(128);
            start as Address
        };
        let packed = [(b.shape.0 + 1) * size_of::<X::Offset>(), b.nnz() * column, b.nnz() * 4]
            .map(&mut take);
        let (queues, first_bitmap) =
            ([queued * column; 3].map(&mut take), take(bitmaps * bitmap_words * 4));
        let memory = gpu.allocate::<u8>(end)?;
        let zeros = gpu.zeroed::<u64>(3 + LookBack::words(packed_tiles(b.nnz())))?;

        let [offsets, words, bits] = packed.map(|start| memory.address() + start);
        let [for_warps, for_blocks, hubs] = std::array::from_fn(|index| Queue {
            rows: memory.address() + queues[index],
            len: zeros.address() + 8 * index as Address,
        });
        let args = Args {
            factors: factors.into(),
            packed: Packed { offsets, words, bits },
            look_back: zeros.address() + 8 * 3,
            for_warps,
            for_blocks,
            hubs,
            bitmaps: if bitmaps > 0 { memory.address() + first_bitmap } else { 0 },
            bitmap_words,
            offsets: 0,
            columns: 0,
            base: 0,
        };
        Ok(Self {
            gpu,
            factors,
            args,
            is_sifted: false.into(),
            queued,
            bitmaps,
            _memory: [memory, zeros],
        })
    }

    /// The output has been checked, and this is the first phase.
    pub fn count(&self, out: CountOutput<'_, X>) -> Result<Count<X>> {
        assert!(!self.is_sifted.get());
        let args = Args { offsets: out.offsets.address(), ..self.args };
        // SAFETY: the patterns are canonical, and there is an offset for each row.
        unsafe {
            self.sift(&args)?;
            self.run_queues(&args)?;
        }
        Ok(Count::queued(self.gpu, scan(self.gpu, out.offsets, out.base as usize)?, out.base))
    }

    /// Writes the columns of the queued rows, and if asked those of the tiny ones.
    pub unsafe fn fill_columns(&self, target: Target<'_, u8, X>, with_tiny: bool) -> Result<()> {
        if target.columns.is_null() {
            return Ok(());
        }
        let (offsets, columns) = (target.offsets.address(), address(target.columns));
        let args = Args { offsets, columns, base: target.base as usize, ..self.args };
        // SAFETY: see the module's contract.
        unsafe {
            if !self.is_sifted.get() {
                self.sift(&self.args)?;
            }
            if with_tiny {
                self.launch("write_tiny_rows", self.grid_of_rows(), &args)?;
            }
            self.run_queues(&args)
        }
    }

    fn grid_of_rows(&self) -> Grid {
        grid_of_threads(self.factors.a.shape.0, BLOCK)
    }

    unsafe fn sift(&self, args: &Args) -> Result<()> {
        self.is_sifted.set(true);
        // SAFETY: the queue has room for every row that has a list, and the look-back for every tile.
        unsafe {
            self.launch("sift_rows", self.grid_of_rows(), args)?;
            self.launch("pack", grid_of_tiles(packed_tiles(self.factors.b.nnz()), BLOCK), args)
        }
    }

    unsafe fn run_queues(&self, args: &Args) -> Result<()> {
        let for_blocks = grid_striding(self.gpu, self.queued * BLOCK as usize, BLOCK);
        // SAFETY: see the module's contract.
        unsafe {
            self.launch("hash_rows", grid_for_queue(self.gpu, self.queued, BLOCK), args)?;
            self.launch("long_rows", for_blocks, args)?;
            self.launch("hubs", grid_of_tiles(self.bitmaps, BLOCK), args)
        }
    }

    unsafe fn launch(&self, entry: &'static str, grid: Grid, args: &Args) -> Result<()> {
        let slots = |bytes: usize| (bytes / size_of::<X::Column>()) as u32;
        let defines = defines::<X>(&[
            Define::Int("BLOCK", BLOCK),
            Define::Int("PACKED_ITEMS", PACKED_ITEMS),
            Define::Int("WARP_SLOTS", slots(WARP_KEY_BYTES)),
            Define::Int("BLOCK_SLOTS", slots(BLOCK_KEY_BYTES)),
            Define::Int("WARP_LISTS", WARP_LISTS),
            Define::Int("WARP_WORDS", WARP_WORDS),
            Define::Int("HUB_SPREAD", HUB_SPREAD),
        ]);
        // SAFETY: the caller vouches for the arrays.
        Ok(unsafe { self.gpu.launch(self.gpu.kernel(&SYMBOLIC, &defines, entry)?, grid, args) }?)
    }
}

/// The last is never full.
fn packed_tiles(entries: usize) -> usize {
    entries / (BLOCK * PACKED_ITEMS) as usize + 1
}

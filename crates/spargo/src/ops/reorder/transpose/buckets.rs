//! Transposition on a GPU in two passes, for patterns whose neighbouring rows reach the same few
//! stretches of columns, as a mesh's do.
//!
//! A bucket is as many adjacent columns as a block can sort. The first pass orders each tile of the
//! input by bucket, and the second gathers each bucket from the tiles. Both write in order, which a
//! radix sort cannot. The card finds out whether a pattern suits, so nothing waits.
#![allow(unsafe_code)]

use bytemuck::Pod;
use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use crate::algo::scan::scan;
use crate::base::{Indices, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::phases::CountOutput;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{IndexTypes, RunIf, grid_of_tiles, load_words, program};

/// Threads in a block, and the most columns in a bucket.
const BLOCK: u32 = 256;
/// The most records that a thread holds.
const MOST_ITEMS: usize = 8;
/// The most tiles that a bucket gathers from.
const RUNS: u32 = 128;

static BUCKETS: Program<Args> = program!(
    "transposition by buckets",
    [
        "portable.cuh",
        "warp.cuh",
        "block.cuh",
        "search.cuh",
        "pattern.cuh",
        "run_if.cuh",
        "digits.cuh"
    ],
    ["buckets.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Records {
        /// A column within its bucket.
        keys: Address as "u16*",
        rows: Address as "Column*",
        loads: Address as "Load*",
    }

    struct Args {
        pattern: PatternArg,
        rows: Address as "const Column*",
        loads: Address as "const Load*",
        distributed: Records,
        /// Of each bucket; after the scan, where it starts in the output.
        sizes: Address as "Offset*",
        /// How many runs each bucket has.
        listed: Address as "u32*",
        /// RUNS for each bucket: a position among the distributed records, then 16 bits of length.
        runs: Address as "u64*",
        /// Set if the pattern does not suit.
        fallback: RunIf,
        to_offsets: Address as "Offset*",
        to_columns: Address as "Column*",
        to_loads: Address as "Load*",
        cols: usize,
        shift: u32 as "int",
        to_base: u32 as "int",
    }
}

/// Queues an attempt on a pattern with entries, given the row of each. The word that it gives ends up
/// zero if the pattern suited, and otherwise the output is untouched.
pub fn attempt<L: Pod, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    (rows, loads): (Slice<'_, X::Column>, Slice<'_, L>),
    out: CountOutput<'_, X>,
    (to_columns, to_loads): (SliceMut<'_, X::Column>, SliceMut<'_, L>),
) -> Result<Buffer> {
    // The parts of `Tile` and `Runs` in buckets.cu.
    let fixed_bytes = ((4 + 2 * BLOCK / gpu.info().warp_width) * BLOCK) as usize + 16;
    let room = (gpu.info().shared_bytes - 20 * RUNS - 256) as usize - fixed_bytes;
    let record_bytes = 2 + size_of::<X::Column>() + size_of::<L>();
    let items = MOST_ITEMS.min(room / record_bytes / BLOCK as usize);
    let tile = items * BLOCK as usize;
    let (index, [word, words]) =
        (IndexTypes::of::<X>(), load_words::<L>(loads.address() | to_loads.address()));
    let defines = [
        index.offset,
        index.column,
        word,
        words,
        Define::Int("BLOCK", BLOCK),
        Define::Int("DIGITS", BLOCK),
        Define::Int("ITEMS", items as u32),
        Define::Int("RUNS", RUNS),
    ];

    // The mean bucket leaves a tenth of a tile spare. The last holds the offset that ends the output.
    let (nnz, cols) = (a.nnz(), a.shape.1);
    let shift = (tile * 9 / 10 * cols / nnz).clamp(1, BLOCK as usize).ilog2();
    let buckets = (cols >> shift) + 1;
    let distributed =
        [gpu.allocate::<u16>(nnz)?, gpu.allocate::<X::Column>(nnz)?, gpu.allocate::<L>(nnz)?];
    let mut sizes = Vector::<X::Offset>::zeros(a.device(), buckets + 1)?;
    let (listed, runs) =
        (gpu.zeroed::<u32>(buckets)?, gpu.allocate::<u64>(buckets * RUNS as usize)?);
    let failed = gpu.zeroed::<u64>(1)?;
    let args = Args {
        pattern: a.into(),
        rows: rows.address(),
        loads: loads.address(),
        distributed: Records {
            keys: distributed[0].address(),
            rows: distributed[1].address(),
            loads: distributed[2].address(),
        },
        sizes: sizes.as_slice().address(),
        listed: listed.address(),
        runs: runs.address(),
        fallback: RunIf::set(&failed),
        to_offsets: out.offsets.address(),
        to_columns: to_columns.address(),
        to_loads: to_loads.address(),
        cols,
        shift,
        to_base: out.base as u32,
    };
    let launch = |entry, blocks| {
        let shared_bytes = (fixed_bytes + tile * record_bytes) as u32;
        let grid = Grid { shared_bytes, ..grid_of_tiles(blocks, BLOCK) };
        // SAFETY: the pattern is valid, and every array has room for its entries, columns or buckets.
        unsafe { gpu.launch(gpu.kernel(&BUCKETS, &defines, entry)?, grid, &args) }
    };
    launch("distribute", nnz.div_ceil(tile))?;
    scan(gpu, sizes.as_mut_slice(), 0)?;
    launch("collect", buckets)?;
    Ok(failed)
}

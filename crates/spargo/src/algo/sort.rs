//! A stable radix sort of records on a GPU.
#![allow(unsafe_code)]

use bytemuck::Pod;
use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::scan::scan_if;
use crate::base::{Index, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::{RunIf, grid_of_tiles, integer, is_brief, load_words, program};

const BLOCK: u32 = 512;
const DIGIT_BITS: u32 = 8;
/// The shared memory that a block aims for. Larger tiles write longer runs, but a multiprocessor
/// needs a second block to keep loading while one sorts.
const SHARED_BYTES: usize = 110 << 10;

static SORT: Program<Args> = program!(
    "sort",
    ["portable.cuh", "warp.cuh", "block.cuh", "run_if.cuh", "digits.cuh"],
    ["sort.cu"]
);

kernel_args! {
    struct Args {
        from: Records,
        to: Records,
        /// By digit, then by tile.
        counts: Address as "Count*",
        run_if: RunIf,
        len: usize,
        shift: u32 as "int",
        bits: u32 as "int",
    }

    #[derive(Default)]
    struct Records {
        keys: Address as "Key*",
        tags: Address as "Key*",
        loads: Address as "Load*",
    }
}

impl From<[Address; 3]> for Records {
    fn from([keys, tags, loads]: [Address; 3]) -> Self {
        Self { keys, tags, loads }
    }
}

/// Records to sort: each has a key, and a tag and a load that travel with it.
pub type Unsorted<'a, K, L> = (Slice<'a, K>, Slice<'a, K>, Slice<'a, L>);
/// Room for the keys, the tags and the loads.
pub type Sorted<'a, K, L> = (SliceMut<'a, K>, SliceMut<'a, K>, SliceMut<'a, L>);

/// Sorts by keys that are less than `bound`, keeping the order of equal ones, if `run_if` says so.
/// `C` can count the records, and `L` may be `()`.
pub fn sort<C: Index, K: Index, L: Pod>(
    gpu: &Gpu,
    run_if: RunIf,
    bound: usize,
    from: Unsorted<'_, K, L>,
    to: Sorted<'_, K, L>,
) -> Result<()> {
    let (len, device) = (from.0.len(), from.0.device());
    assert_eq!([from.1.len(), from.2.len(), to.0.len(), to.1.len(), to.2.len()], [len; 5]);
    if len == 0 {
        return Ok(());
    }
    let key_bits = bound.max(2).next_power_of_two().ilog2();
    // Wider digits write shorter runs, which matters little while the records fit the cache.
    let passes = key_bits.div_ceil(DIGIT_BITS + u32::from(is_brief(gpu, len)));
    let bits = key_bits.div_ceil(passes);
    let digits = 1 << bits.max(DIGIT_BITS);

    let [word, words] = load_words::<L>(from.2.address() | to.2.address());
    // The parts of `Tile` in sort.cu.
    let fixed_bytes = ((8 + 2 * (BLOCK / gpu.info().warp_width)) * digits + 8) as usize;
    let record_bytes = 2 * size_of::<K>() + size_of::<L>() + 2;
    let room = SHARED_BYTES.min(gpu.info().shared_bytes as usize - 256) - fixed_bytes;
    let items = room / record_bytes / BLOCK as usize;
    let tile = items * BLOCK as usize;
    let defines = [
        integer::<C>("Count"),
        integer::<K>("Key"),
        word,
        words,
        Define::Int("BLOCK", BLOCK),
        Define::Int("ITEMS", items as u32),
        Define::Int("DIGITS", digits),
    ];
    let [count_digits, distribute] =
        [gpu.kernel(&SORT, &defines, "count_digits")?, gpu.kernel(&SORT, &defines, "distribute")?];

    let grid = grid_of_tiles(len.div_ceil(tile), BLOCK);
    let shared_bytes = (fixed_bytes + tile * record_bytes) as u32;
    let mut counts = Vector::<C>::unwritten(device, ((grid.blocks as usize) << bits) + 1)?;
    let spare = if passes > 1 { len } else { 0 };
    let spare = [gpu.allocate::<K>(spare)?, gpu.allocate::<K>(spare)?, gpu.allocate::<L>(spare)?];

    // The passes alternate between the two sets of arrays, and end in the caller's.
    let targets = [
        [to.0.address(), to.1.address(), to.2.address()],
        spare.each_ref().map(|buffer| buffer.address()),
    ];
    let mut from = [from.0.address(), from.1.address(), from.2.address()];
    for pass in 0..passes {
        let to = targets[(passes - 1 - pass) as usize % 2];
        let args = Args {
            from: from.into(),
            to: to.into(),
            counts: counts.as_slice().address(),
            run_if,
            len,
            shift: pass * bits,
            bits,
        };
        // SAFETY: every array holds `len` records, and the scanned counts place each exactly once.
        unsafe {
            gpu.launch(count_digits, grid, &args)?;
            scan_if(gpu, run_if, counts.as_mut_slice(), 0)?;
            gpu.launch(distribute, Grid { shared_bytes, ..grid }, &args)?;
        }
        from = to;
    }
    Ok(())
}

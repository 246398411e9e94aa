//! Running sums on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Program, kernel_args};

use crate::base::{Index, Result};
use crate::device::SliceMut;
use crate::kernel::{RunIf, grid_of_tiles, integer, program};

const BLOCK: u32 = 256;
const ITEMS: u32 = 8;

static SCAN: Program<Args> = program!(
    "scan",
    ["portable.cuh", "warp.cuh", "block.cuh", "look_back.cuh", "run_if.cuh"],
    ["scan.cu"]
);

kernel_args! {
    struct Args {
        items: Address as "Item*",
        len: usize,
        start: usize,
        look_back: Address as "LookBack",
        run_if: RunIf,
    }
}

/// The memory behind a `LookBack` of `look_back.cuh`, for one launch. Afterwards it holds the total.
pub struct LookBack(Buffer);

impl LookBack {
    pub fn new(gpu: &Gpu, tiles: usize) -> Result<Self> {
        Ok(Self(gpu.zeroed::<u64>(Self::words(tiles))?))
    }

    /// How many `u64` of zero it takes, for a caller that has them in an allocation of its own.
    pub fn words(tiles: usize) -> usize {
        2 + tiles
    }

    pub fn address(&self) -> Address {
        self.0.address()
    }

    /// Waits for the total.
    pub fn total(&self) -> Result<usize> {
        Ok(self.0.read::<u64, 1>()?[0] as usize)
    }

    /// Queues a copy of the total to the first item of `to`; -1 if `start` plus it overflows.
    pub fn store_total<I: Index>(
        &self,
        gpu: &Gpu,
        start: usize,
        to: SliceMut<'_, I>,
    ) -> Result<()> {
        assert!(!to.is_empty());
        self.launch::<I>(
            gpu,
            "store_total",
            1,
            Args {
                items: to.address(),
                len: 0,
                start,
                look_back: self.address(),
                run_if: RunIf::ALWAYS,
            },
        )
    }

    fn launch<I: Index>(
        &self,
        gpu: &Gpu,
        entry: &'static str,
        tiles: usize,
        args: Args,
    ) -> Result<()> {
        let defines =
            [integer::<I>("Item"), Define::Int("BLOCK", BLOCK), Define::Int("ITEMS", ITEMS)];
        // SAFETY: both callers pass the extent of a slice on this card, and a link for each tile.
        Ok(unsafe {
            gpu.launch(gpu.kernel(&SCAN, &defines, entry)?, grid_of_tiles(tiles, BLOCK), &args)
        }?)
    }
}

/// Turns counts into offsets that begin at `start`. The last item is not read, and becomes the end.
/// Offsets that overflow wrap; the total does not.
pub fn scan<I: Index>(gpu: &Gpu, items: SliceMut<'_, I>, start: usize) -> Result<LookBack> {
    scan_if(gpu, RunIf::ALWAYS, items, start)
}

/// As [`scan`], if `run_if` says so.
pub fn scan_if<I: Index>(
    gpu: &Gpu,
    run_if: RunIf,
    items: SliceMut<'_, I>,
    start: usize,
) -> Result<LookBack> {
    let tiles = items.len().div_ceil((BLOCK * ITEMS) as usize);
    let look_back = LookBack::new(gpu, tiles)?;
    let args = Args {
        items: items.address(),
        len: items.len().saturating_sub(1),
        start,
        look_back: look_back.address(),
        run_if,
    };
    look_back.launch::<I>(gpu, "scan", tiles, args)?;
    Ok(look_back)
}

//! Running sums on a GPU.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Buffer, Define, Gpu, Program};

use super::launch::{Gate, grid_of_tiles, integer, program};
use crate::{Index, Result, SliceMut};

const BLOCK: u32 = 256;
const ITEMS: u32 = 8;

static SCAN: Program<Args> = program!(
    "scan",
    ["portable.cuh", "warp.cuh", "block.cuh", "chain.cuh", "gate.cuh"],
    ["scan.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    items: Address,
    len: usize,
    start: usize,
    chain: Address,
    gate: Gate,
}

/// The memory behind a `Chain` of `chain.cuh`, for one launch. Afterwards it holds the total.
pub struct Chain(Buffer);

impl Chain {
    pub fn new(gpu: &Gpu, tiles: usize) -> Result<Self> {
        Ok(Self(gpu.zeroed::<u64>(2 + tiles)?))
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
            Args { items: to.address(), len: 0, start, chain: self.address(), gate: Gate::OPEN },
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
pub fn scan<I: Index>(gpu: &Gpu, items: SliceMut<'_, I>, start: usize) -> Result<Chain> {
    scan_behind(gpu, Gate::OPEN, items, start)
}

/// As [`scan`], if the gate is open.
pub fn scan_behind<I: Index>(
    gpu: &Gpu,
    gate: Gate,
    items: SliceMut<'_, I>,
    start: usize,
) -> Result<Chain> {
    let tiles = items.len().div_ceil((BLOCK * ITEMS) as usize);
    let chain = Chain::new(gpu, tiles)?;
    let args = Args {
        items: items.address(),
        len: items.len().saturating_sub(1),
        start,
        chain: chain.address(),
        gate,
    };
    chain.launch::<I>(gpu, "scan", tiles, args)?;
    Ok(chain)
}

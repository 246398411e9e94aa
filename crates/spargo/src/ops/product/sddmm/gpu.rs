//! The sampled product on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::base::{Element, Result};
use crate::device::{Coefficient, SliceMut};
use crate::format::{DenseView, PatternArg};
use crate::kernel::{CoefficientArg, RunIf, StoredType, grid_of_warps, grid_striding, program};
use crate::ops::product::graph::Edges;

const BLOCK: u32 = 256;
/// The blocks that should fit a multiprocessor, which bounds a thread's registers.
const RESIDENT: u32 = 4;
/// The most lanes in a team, and so the loads that each has in flight. Eight read a line of the cache.
const MAX_LANES: usize = 8;
/// The most entries of a tile for each lane. Long tiles repay the search for their first row, and short
/// ones take less shared memory from the nearest cache.
const HELD: usize = 8;
/// The warps for each multiprocessor that a small matrix is cut among.
const FILLING_WARPS: usize = 32;

/// Threads in a block that sweeps, whose rows share the nearest cache.
const SWEEP_BLOCK: u32 = 1024;
/// The least mean length of rows that are swept, and the most that one of them may be times that.
const LONG_ROW: usize = 256;
const MAX_SKEW: usize = 4;
/// A warp counts its entries in 32 bits.
const MAX_SWEPT: usize = 1 << 30;

static SDDMM: Program<Args> = program!(
    "sddmm",
    ["portable.cuh", "scalar.cuh", "stored.cuh", "search.cuh", "pattern.cuh", "run_if.cuh"],
    ["sample.cu"]
);

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "Value*",
        u: Address as "const u8*",
        v: Address as "const u8*",
        /// The bytes from row to row, which fit a Stride.
        u_stride: usize as "u64",
        v_stride: usize as "u64",
        /// In a row.
        packs: usize,
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        /// Not set if `sweep` does the work.
        skewed: RunIf,
        /// The entries of a tile, or the most in a row that is swept.
        tile: usize,
    }
}

pub fn sample<S: Element>(
    gpu: &Gpu,
    [alpha, beta]: [Coefficient<'_, S::Accumulator>; 2],
    u: DenseView<'_, S>,
    v: DenseView<'_, S>,
    a: Edges<'_>,
    values: SliceMut<'_, S::Accumulator>,
) -> Result<()> {
    let args = Args {
        a: a.arg(),
        values: values.address(),
        u: u.values.address(),
        v: v.values.address(),
        u_stride: u.frame.leading.wrapping_mul(size_of::<S>()),
        v_stride: v.frame.leading.wrapping_mul(size_of::<S>()),
        packs: 0,
        alpha: alpha.into(),
        beta: beta.into(),
        skewed: RunIf::ALWAYS,
        tile: 0,
    };
    launch(gpu, StoredType::of::<S>(), a, u.shape().1, args)
}

fn launch(gpu: &Gpu, stored: StoredType, a: Edges<'_>, width: usize, args: Args) -> Result<()> {
    let strides = args.u_stride | args.v_stride;
    let (items, pack) =
        stored.packed(((width * stored.dtype.bytes()) | strides) as u64 | args.u | args.v);
    let args = Args { packs: width / pack, ..args };
    let own = [
        // With 32 bits a row's address takes one instruction.
        Define::Type(
            "Stride",
            if u32::try_from(strides).is_ok() { "unsigned" } else { "unsigned long long" },
        ),
        Define::Int("LANES", if args.packs > 2 { MAX_LANES as u32 } else { 2 }),
        Define::Int("BLOCK", BLOCK),
        Define::Int("HELD", HELD as u32),
        Define::Int(
            "RESIDENT",
            if stored.value.bytes > 4 { RESIDENT.div_ceil(2) } else { RESIDENT },
        ),
        Define::Int("SWEEP_BLOCK", SWEEP_BLOCK),
    ];
    let defines = [&items[..], &a.types(), &own].concat();
    let kernel = |entry| gpu.kernel(&SDDMM, &defines, entry);

    let (rows, nnz, info) = (a.shape().0, a.nnz(), gpu.info());
    let (multiprocessors, warp) = (info.multiprocessors as usize, info.warp_width as usize);
    let sweep = grid_of_warps(gpu, rows, SWEEP_BLOCK);
    // Only the card knows whether the rows are of like lengths, so a flag tells which kernel runs.
    let may_sweep = nnz >= LONG_ROW * rows && 2 * sweep.blocks as usize > multiprocessors;
    let flag = may_sweep.then(|| gpu.zeroed::<u64>(1)).transpose()?;
    let skewed = flag.as_ref().map_or(RunIf::ALWAYS, RunIf::set);
    let tile =
        (nnz / (multiprocessors * FILLING_WARPS) + 1).next_multiple_of(warp).min(HELD * warp);
    // SAFETY: the pattern is valid, and the arrays have the sizes that it implies.
    unsafe {
        if may_sweep {
            let args = &Args { skewed, tile: (nnz / rows * MAX_SKEW).min(MAX_SWEPT), ..args };
            gpu.launch(kernel("find_skew")?, grid_striding(gpu, rows, BLOCK), args)?;
            gpu.launch(kernel("sweep")?, sweep, args)?;
        }
        let grid = grid_of_warps(gpu, nnz.div_ceil(tile), BLOCK);
        Ok(gpu.launch(kernel("tiles")?, grid, &Args { skewed, tile, ..args })?)
    }
}

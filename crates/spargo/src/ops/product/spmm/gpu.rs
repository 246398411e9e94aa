//! The product on a GPU: its tiles, its teams and its launches. `tiles.cuh` has the terms.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::Operands;
use crate::base::{Element, Indices, Result, Scalar};
use crate::device::{Coefficient, Device, Scratch, Temporary};
use crate::format::{Blocking, Blocks, BlocksArg, BsrView, DenseView, DenseViewMut, PatternView};
use crate::kernel::{
    CoefficientArg, IndexTypes, RunIf, StoredType, grid_of_threads, grid_of_tiles, grid_striding,
    program,
};

const BLOCK: u32 = 256;
/// The blocks that should fit a multiprocessor, which bounds a thread's registers.
const RESIDENT: u32 = 4;
/// The most bytes of a row of X that a team takes. Narrow slabs keep more rows in the caches, and
/// wide ones read A fewer times.
const TEAM_BYTES: u32 = 256;
/// The most bytes of a row of X that one launch takes, which bounds its scratch memory and its grid.
const BAND_BYTES: usize = 2048;
/// The steps of the merge path that a team takes. Short runs let neighbouring rows share what they
/// fetch, and long ones repay setting out.
const RUN: u32 = 48;
/// The most shared memory for a tile, which the nearest cache loses. At most 48 KB.
const TILE_BYTES: u32 = 20480;
/// The rows of X that a lane asks for before it waits.
const UNROLL: u32 = 4;
/// Both for half precision. A lane then has twice the sums, which crowd its registers and take longer to join.
const HALF_RUN: u32 = 96;
const HALF_UNROLL: u32 = 3;
/// The rows of a block that share each load of X.
const STRIP: u32 = 4;
/// A row with more carries than this has them summed by a whole block.
const FEW_CARRIES: u32 = 32;

/// Threads in a block that sweeps, whose rows share the nearest cache.
const SWEEP_BLOCK: u32 = 1024;
const SWEEP_UNROLL: u32 = 4;
/// The least mean length of rows that are swept, and the most that one of them may be times that.
const LONG_ROW: usize = 256;
const MAX_SKEW: usize = 4;

static SWEEP: Program<Args> = program!(
    "spmm sweep",
    ["portable.cuh", "scalar.cuh", "stored.cuh", "search.cuh", "blocks.cuh", "run_if.cuh"],
    ["tiles.cuh", "sweep.cu"]
);
static SPMM: Program<Args> = program!(
    "spmm",
    [
        "portable.cuh",
        "scalar.cuh",
        "stored.cuh",
        "search.cuh",
        "blocks.cuh",
        "run_if.cuh",
        "long_rows.cuh"
    ],
    ["tiles.cuh", "multiply.cu", "carries.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "const Value*",
        x: Address as "u8*",
        y: Address as "u8*",
        /// The bytes from row to row, which fit a Stride.
        x_stride: usize as "u64",
        y_stride: usize as "u64",
        columns: usize,
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        /// One for each tile, and one more.
        cuts: Address as "Cut*",
        /// A team's for each job, and in half precision as many again.
        carries: Address as "Sums*",
        /// Not set if sweep.cu does the work.
        skewed: RunIf,
        shape: Shape,
    }

    #[derive(Default)]
    struct Shape {
        /// Steps of the path.
        tile: u32,
        /// How far a cut moves back to spare a row.
        slack: u32,
        tiles: u32,
        strips: u32,
        jobs: u32,
        /// A team has 2^lane_bits lanes.
        lane_bits: u32,
        /// The blocks that look for rows with many carries.
        helpers: u32,
        /// In a tile, and UNROLL more.
        most_items: u32,
    }
}

/// A matrix of any types, as the launches take it.
#[derive(Clone, Copy)]
pub struct Factor {
    arg: BlocksArg,
    index: IndexTypes,
    blocking: Blocking,
    blocks: usize,
}

impl Factor {
    pub fn new<X: Indices>(blocking: Blocking, pattern: PatternView<'_, X>) -> Self {
        let arg = Blocks::new(blocking, pattern).into();
        Self { arg, index: IndexTypes::of::<X>(), blocking, blocks: pattern.nnz() }
    }
}

pub fn multiply<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    Operands { alpha, x, beta, y, scratch }: Operands<'_, T>,
) -> Result<()> {
    let factor = (Factor::new(a.blocking, a.pattern), a.values.address());
    multiply_stored(gpu, (a.device(), scratch), [alpha, beta], factor, x, y)
}

/// X and Y are by rows, and may be of half precision. A's values are at the given address.
pub fn multiply_stored<S: Element>(
    gpu: &Gpu,
    (device, scratch): (&Device, Option<&Scratch>),
    [alpha, beta]: [Coefficient<'_, S::Accumulator>; 2],
    (a, values): (Factor, Address),
    x: DenseView<'_, S>,
    y: DenseViewMut<'_, S>,
) -> Result<()> {
    let args = Args {
        a: a.arg,
        values,
        x: x.values.address(),
        y: y.values.address(),
        x_stride: x.frame.leading.wrapping_mul(size_of::<S>()),
        y_stride: y.frame.leading.wrapping_mul(size_of::<S>()),
        columns: x.shape().1,
        alpha: alpha.into(),
        beta: beta.into(),
        cuts: 0,
        carries: 0,
        skewed: RunIf::ALWAYS,
        shape: Shape::default(),
    };
    let band = BAND_BYTES / size_of::<S>();
    (0..args.columns).step_by(band).try_for_each(|first| {
        let (skipped, columns) =
            ((first * size_of::<S>()) as Address, band.min(args.columns - first));
        let args = Args { x: args.x + skipped, y: args.y + skipped, columns, ..args };
        let room = &|bytes| Temporary::new(scratch, device, bytes);
        launch(gpu, room, StoredType::of::<S>(), a, args)
    })
}

fn launch(
    gpu: &Gpu,
    room: &dyn Fn(usize) -> Result<Temporary<u8>>,
    stored: StoredType,
    Factor { index, blocking, blocks, .. }: Factor,
    args: Args,
) -> Result<()> {
    let (value, strides) = (stored.value, args.x_stride | args.y_stride);
    let row_bytes = args.columns * stored.dtype.bytes();
    let (items, pack) = stored.packed((row_bytes | strides) as u64 | args.x | args.y);
    let (packs, pack_bytes) = (args.columns / pack, pack * stored.dtype.bytes());
    let (block, warp) = (BLOCK as usize, gpu.info().warp_width as usize);
    let lanes = packs.next_power_of_two().min(TEAM_BYTES as usize / pack_bytes).min(warp);

    let strip = if blocking.area() == 1 { 1 } else { STRIP as usize };
    let item_bytes =
        (strip * value.bytes + index.column_bytes).next_multiple_of(8) + size_of::<u16>();
    let (run, unroll) =
        if stored.dtype.is_scalar() { (RUN, UNROLL) } else { (HALF_RUN, HALF_UNROLL) };
    let tile = (block / lanes * run as usize).min(TILE_BYTES as usize / item_bytes);
    let tiles = (blocks * blocking.block.1 + blocking.grid().0).div_ceil(tile);
    let strips = blocking.block.0.div_ceil(strip);
    let jobs = grid_of_tiles(tiles * strips * packs.div_ceil(lanes), BLOCK);
    let (slack, team_bytes) = (tile / 8, lanes * strip * pack * value.bytes);
    // A multiple of 8 keeps what follows in shared memory aligned.
    let most_items = (tile + slack + unroll as usize).next_multiple_of(8);
    let helpers = gpu.info().multiprocessors.min(jobs.blocks);
    let shape = Shape {
        tile: tile as u32,
        slack: slack as u32,
        tiles: tiles as u32,
        strips: strips as u32,
        jobs: jobs.blocks,
        lane_bits: lanes.ilog2(),
        helpers,
        most_items: most_items as u32,
    };
    // The scratch holds a flag, the cuts and the carries.
    let to_carries = (16 + (tiles + 1) * size_of::<[u64; 3]>()).next_multiple_of(16);
    let carries = jobs.blocks as usize * if stored.dtype.is_scalar() { 1 } else { 2 };
    let scratch = room(to_carries + carries * team_bytes)?;
    let [flag, cuts, carries] =
        [0, 16, to_carries].map(|at| scratch.as_slice().address() + at as Address);
    let types = [
        index.offset,
        index.column,
        // With 32 bits a row's address takes one instruction.
        Define::Type(
            "Stride",
            if u32::try_from(strides).is_ok() { "unsigned" } else { "unsigned long long" },
        ),
        Define::Int("STRIP", strip as u32),
    ];
    let types = [items, types].concat();
    let slabs = packs.div_ceil(lanes);
    let is_swept =
        strip == 1 && sweep(gpu, &types, (blocking.shape.0, blocks), (slabs, lanes), flag, args)?;
    let skewed = if is_swept { RunIf::at(flag) } else { RunIf::ALWAYS };
    let args = &Args { cuts, carries, skewed, shape, ..args };

    let own = [
        Define::Int("BLOCK", BLOCK),
        // A strip, or the widest values, take about twice the registers.
        Define::Int(
            "RESIDENT",
            if strip * value.bytes < 16 { RESIDENT } else { RESIDENT.div_ceil(2) },
        ),
        Define::Int("UNROLL", unroll),
        Define::Int("FEW_CARRIES", FEW_CARRIES),
    ];
    let defines = [&types[..], &own].concat();
    let kernel = |entry| gpu.kernel(&SPMM, &defines, entry);
    let shared_bytes = (block / warp * team_bytes + most_items * item_bytes) as u32;
    let teams = grid_of_threads(jobs.blocks as usize * lanes, BLOCK);
    // SAFETY: the matrix is valid, X and Y have the shapes that it implies, and the scratch memory
    // is sized as `tiles.cuh` says.
    unsafe {
        gpu.launch(kernel("cut_tiles")?, grid_of_threads(tiles + 1, BLOCK), args)?;
        gpu.launch(kernel("multiply")?, Grid { shared_bytes, ..jobs }, args)?;
        if tiles > 1 {
            gpu.launch(
                kernel("add_carries")?,
                Grid { blocks: helpers + teams.blocks, ..teams },
                args,
            )?;
        }
    }
    Ok(())
}

/// Queues `sweep.cu` if rows are long, and enough to fill the card. Only the card knows whether they
/// are of like lengths, so it leaves a `flag` that tells the tiles' kernels whether to run instead.
fn sweep(
    gpu: &Gpu,
    types: &[Define],
    (rows, nnz): (usize, usize),
    (slabs, lanes): (usize, usize),
    flag: Address,
    args: Args,
) -> Result<bool> {
    let tiles = rows.div_ceil((SWEEP_BLOCK / gpu.info().warp_width) as usize);
    if nnz < LONG_ROW * rows || 2 * tiles * slabs <= gpu.info().multiprocessors as usize {
        return Ok(false);
    }
    let own = [
        ("BLOCK", SWEEP_BLOCK),
        ("RESIDENT", 1),
        ("UNROLL", SWEEP_UNROLL),
        ("LANES", lanes as u32),
    ];
    let defines = [types, &own.map(|(name, value)| Define::Int(name, value))].concat();
    let longest = u32::try_from(nnz / rows * MAX_SKEW).unwrap_or(u32::MAX);
    let shape =
        Shape { tile: longest, tiles: tiles as u32, lane_bits: lanes.ilog2(), ..Shape::default() };
    let args = &Args { skewed: RunIf::at(flag), shape, ..args };
    // SAFETY: the matrix is valid, and X and Y have the shapes that it implies.
    unsafe {
        gpu.fill(flag, 0, size_of::<u64>())?;
        gpu.launch(
            gpu.kernel(&SWEEP, &defines, "find_skew")?,
            grid_striding(gpu, rows, SWEEP_BLOCK),
            args,
        )?;
        gpu.launch(
            gpu.kernel(&SWEEP, &defines, "sweep")?,
            grid_of_tiles(tiles * slabs, SWEEP_BLOCK),
            args,
        )?;
    }
    Ok(true)
}

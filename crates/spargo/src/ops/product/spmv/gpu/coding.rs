//! The analyses that find diagonal codes, window codes and hot columns.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::codes::{Codes, Coding, FEW_DIAGONALS, Holding, TileGroup};
use super::tiling::{BLOCK, Tiling, TilingArg};
use crate::algo::percentile::{Share, percentile};
use crate::algo::scan::scan;
use crate::base::{Base, Indices, Result};
use crate::device::Vector;
use crate::format::PatternView;
use crate::kernel::{ValueType, counters, grid_of_tiles, grid_striding, program};

/// The distances that a byte can pick from.
const DIAGONALS: usize = 256;
const SET_SIZE: usize = 4 * DIAGONALS;
/// The entries that a thread takes in the search for diagonals.
const CODED: u32 = 64;
const WINDOWS: usize = 32;
/// With more rows than this for each entry, windows would outweigh the columns that they replace.
const MAX_ROWS_PER_ENTRY: usize = 4;
/// The items of x that a cache fetches together, for the most common values.
const SECTOR: u32 = 4;
/// With more sectors than this for a hundred entries, fetching them from the far cache takes longer than
/// streaming the matrix. Neighbouring tiles then share a block, and so its cache.
const MAX_SECTORS_PERCENT: usize = 40;
/// The most tiles that a warp of such a block takes in turn. With more, the blocks are far apart, and
/// their parts of x no longer fit the far cache together.
const MAX_ROUNDS: usize = 2;
/// One entry in this many is looked at to find the hot columns.
const SAMPLING: usize = 4;
/// Threads in a block that has a multiprocessor's shared memory or cache to itself.
const SOLE_BLOCK: u32 = 1024;
/// The share of the entries, in percent, that hot columns must serve to repay the codes.
const MIN_HOT_PERCENT: usize = 20;

static CODING: Program<Args> =
    program!("spmv coding", ["portable.cuh", "warp.cuh"], ["tiling.cuh", "coding.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        tiling: TilingArg,
        count: Address as "u64*",
        /// Of each entry.
        rows: Address as "const Column*",
        /// A hash set, of SET_SIZE.
        found: Address as "u64*",
        /// Of each column.
        uses: Address as "float*",
        bar: Address as "const float*",
        /// For each column, and one more.
        places: Address as "Offset*",
        cols: usize,
        needs_order: u64,
        codes_per_byte: usize,
    }
}

/// Runs a kernel, and waits for what it counts.
fn run(
    gpu: &Gpu,
    tiling: &Tiling,
    entry: &'static str,
    grid: Grid,
    args: Args,
) -> Result<[usize; 2]> {
    let own = [
        ("DIAGONALS", DIAGONALS as u32),
        ("SET_SIZE", SET_SIZE as u32),
        ("CODED", CODED),
        ("SECTOR", SECTOR),
        ("SAMPLING", SAMPLING as u32),
    ];
    let defines =
        [&tiling.defines()[..], &own.map(|(name, value)| Define::Int(name, value))].concat();
    let kernel = gpu.kernel(&CODING, &defines, entry)?;
    // SAFETY: the pattern is valid, and each caller has sized the arrays that its kernel uses.
    let launch = |count| Ok(unsafe { gpu.launch(kernel, grid, &Args { count, ..args }) }?);
    counters(gpu, launch)
}

/// A byte an entry or half of one, if the entries lie on few diagonals, as those of any regular grid do.
/// A foreign pattern's rows must also be sorted.
pub fn diagonal<X: Indices>(
    gpu: &Gpu,
    tiling: &Tiling,
    pattern: PatternView<'_, X>,
) -> Result<Option<Coding>> {
    let (rows, found) = (pattern.rows_of_entries(gpu, Base::Zero)?, gpu.zeroed::<u64>(SET_SIZE)?);
    let args = Args {
        tiling: tiling.arg(),
        rows: rows.as_slice().address(),
        found: found.address(),
        needs_order: pattern.is_foreign().into(),
        ..Args::default()
    };
    let grid = grid_of_tiles(pattern.nnz().div_ceil((BLOCK * CODED) as usize), BLOCK);
    if !(1..=DIAGONALS).contains(&run(gpu, tiling, "find_diagonals", grid, args)?[0]) {
        return Ok(None);
    }

    let mut keys: Vec<_> =
        found.read::<u64, SET_SIZE>()?.into_iter().filter(|&key| key != 0).collect();
    keys.sort_unstable();
    let count = keys.len();
    let codes_per_byte = if count <= FEW_DIAGONALS { 2 } else { 1 };
    keys.resize(DIAGONALS, keys[count - 1]);
    let distance = |key: &u64| {
        key.wrapping_sub(pattern.shape.0 as u64)
            .to_le_bytes()
            .into_iter()
            .take(size_of::<X::Column>())
    };
    let codes = Codes {
        table: gpu.allocate::<X::Column>(DIAGONALS)?,
        codes: gpu.allocate::<u16>(pattern.nnz().div_ceil(2 * codes_per_byte))?,
    };
    // SAFETY: the table has room for every distance.
    unsafe {
        gpu.upload(codes.table.address(), &keys.iter().flat_map(distance).collect::<Vec<u8>>())
    }?;
    run(
        gpu,
        tiling,
        "code_diagonals",
        grid_striding(gpu, pattern.nnz(), BLOCK),
        Args { tiling: codes.added_to(args.tiling), codes_per_byte, ..args },
    )?;
    Ok(Some(Coding::Diagonal(codes, count)))
}

/// Two bytes an entry, if most tiles' columns fall in a few narrow windows.
pub fn windowed<X: Indices>(
    gpu: &Gpu,
    tiling: &Tiling,
    pattern: PatternView<'_, X>,
    value: ValueType,
) -> Result<Option<Coding>> {
    if pattern.shape.0 > MAX_ROWS_PER_ENTRY * pattern.nnz() {
        return Ok(None);
    }
    let codes = Codes {
        table: gpu.allocate::<X::Column>(tiling.tiles() * WINDOWS)?,
        codes: gpu.allocate::<u16>(pattern.nnz())?,
    };
    let [coded, sectors] = run(
        gpu,
        tiling,
        "code_windows",
        tiling.grid(gpu),
        Args { tiling: codes.added_to(tiling.arg()), ..Args::default() },
    )?;
    let is_wasteful = pattern.shape.1 > gpu.info().shared_bytes as usize / value.bytes
        && sectors * 100 > pattern.nnz() / tiling.tiles() * coded * MAX_SECTORS_PERCENT;
    let coding = if is_wasteful {
        Coding::Staying(codes, staying(gpu, tiling))
    } else {
        Coding::Windowed(codes)
    };
    Ok((2 * coded >= tiling.tiles()).then_some(coding))
}

/// Blocks that take equally many rounds of tiles, and leave no multiprocessor idle in their last wave.
fn staying(gpu: &Gpu, tiling: &Tiling) -> Holding {
    let warps = (SOLE_BLOCK / gpu.info().warp_width) as usize;
    let rounds = tiling.tiles().div_ceil(warps * gpu.info().multiprocessors as usize);
    let tiles = warps * rounds.div_ceil(rounds.div_ceil(MAX_ROUNDS));
    let (blocks, group) =
        (tiling.tiles().div_ceil(tiles) as u32, TileGroup { tiles: tiles as u32, segments: 0 });
    Holding { blocks, threads: SOLE_BLOCK, items: 0, group }
}

/// Two more bytes an entry, if a few columns hold many of the entries, as in a power-law graph.
pub fn hot<X: Indices>(
    gpu: &Gpu,
    tiling: &Tiling,
    pattern: PatternView<'_, X>,
    value: ValueType,
) -> Result<Option<Coding>> {
    let (device, cols, nnz) = (pattern.device(), pattern.shape.1, pattern.nnz());
    // Loads in flight need the rest of the shared memory as cache, and wider values more of it.
    let most =
        Holding::room(gpu, tiling, SOLE_BLOCK, if value.bytes == 4 { 85 } else { 70 }, value);
    // The table and the copy of x add at most half a byte an entry.
    let most = most.min(nnz / 2 / (value.bytes + size_of::<X::Column>()));
    // With more columns than entries, counting their uses would take more memory than the matrix.
    if cols <= most || cols > nnz {
        return Ok(None);
    }
    let (uses, mut places) =
        (Vector::<f32>::zeros(device, cols)?, Vector::<X::Offset>::unwritten(device, cols + 1)?);
    let args = Args {
        tiling: tiling.arg(),
        uses: uses.as_slice().address(),
        places: places.as_slice().address(),
        cols,
        ..Args::default()
    };
    run(gpu, tiling, "count_uses", grid_striding(gpu, nnz.div_ceil(SAMPLING), BLOCK), args)?;
    let bar =
        percentile(uses.as_slice(), Share::AtLeast(100.0 * (cols - most) as f64 / cols as f64))?;
    let [served, _] = run(
        gpu,
        tiling,
        "flag_hot",
        grid_striding(gpu, cols, BLOCK),
        Args { bar: bar.as_slice().address(), ..args },
    )?;
    if served * SAMPLING * 100 < nnz * MIN_HOT_PERCENT {
        return Ok(None);
    }

    let count = scan(gpu, places.as_mut_slice(), 0)?.total()?;
    let codes =
        Codes { table: gpu.allocate::<X::Column>(count)?, codes: gpu.allocate::<u16>(nnz)? };
    run(
        gpu,
        tiling,
        "code_hot",
        grid_striding(gpu, nnz, BLOCK),
        Args { tiling: codes.added_to(args.tiling), ..args },
    )?;
    let blocks = gpu.info().multiprocessors;
    let holding = Holding { blocks, threads: SOLE_BLOCK, items: count, ..Holding::default() };
    Ok(Some(Coding::Hot(codes, holding)))
}

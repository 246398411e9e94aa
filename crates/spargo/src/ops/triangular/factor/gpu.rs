//! The factorisations on a GPU, in one launch.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Program, kernel_args};

use super::Rules;
use crate::base::{Complex, Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{IndexTypes, ValueType, program};
use crate::ops::triangular::analysis::{Board, Schedule, ScheduleArg};

/// The levels that the launch holds at once.
const LEVELS_IN_FLIGHT: usize = 6;
/// A row with so many entries on one side would hold up a narrow team for long.
const HUB: usize = 256;

static FACTOR: Program<Args> = program!(
    "factor",
    [
        "portable.cuh",
        "scalar.cuh",
        "pattern.cuh",
        "warp.cuh",
        "reduce.cuh",
        "search.cuh",
        "pivots.cuh",
        "board.cuh",
        "schedule.cuh"
    ],
    ["steps.cuh", "factor.cu"]
);

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "Value*",
        schedule: ScheduleArg,
        board: Address as "Board<Value>",
        bad_row: Address as "u64*",
        shift: f64,
        floors: [f64; 2],
        /// Negative if no pivot is boosted.
        boost_tolerance: f64,
        boost: [f64; 2],
        is_strict: u64,
    }
}

pub fn factor<T: Scalar, X: Indices>(
    schedule: &Schedule<X>,
    a: PatternView<'_, X>,
    values: SliceMut<'_, T>,
    rules: Rules,
    bad_row: SliceMut<'_, u64>,
) -> Result<()> {
    let gpu = a.device().as_gpu().expect("a schedule is on a GPU");
    let board = Board::new::<T>(None, a.device(), a.nnz())?;
    let (boost_tolerance, boost) = rules.boost.unwrap_or((-1.0, Complex::ZERO));
    let args = Args {
        a: a.into(),
        values: values.address(),
        schedule: schedule.arg(),
        board: board.address(),
        bad_row: bad_row.address(),
        shift: rules.shift,
        floors: rules.floors::<T>(),
        boost_tolerance,
        boost: [boost.re, boost.im],
        is_strict: rules.is_strict.into(),
    };
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let (lanes, taken) = team_for(schedule);
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        Define::Int("BLOCK", Schedule::<X>::BLOCK),
        Define::Int("LANES", lanes),
        Define::Int("TAKEN", taken),
    ];
    let kernel =
        gpu.kernel(&FACTOR, &defines, if rules.is_cholesky { "cholesky" } else { "lu" })?;
    let tiles = a.shape.0.div_ceil((Schedule::<X>::BLOCK / lanes) as usize);
    let grid = schedule.waiting_grid(gpu, LEVELS_IN_FLIGHT, tiles);
    // SAFETY: the schedule is of this canonical pattern, and the values and the board have a place for each entry.
    Ok(unsafe { gpu.launch(kernel, grid, &args) }?)
}

/// The lanes of a team, and the entries of an earlier row that each takes. They cover the sides of most rows.
fn team_for<X: Indices>(schedule: &Schedule<X>) -> (u32, u32) {
    let longest = schedule.longest;
    let lanes = match longest.min(2 * schedule.columns.len() / schedule.rows.len().max(1)) {
        ..=4 if longest < HUB => 4,
        ..=11 if longest < HUB => 8,
        ..=31 => 16,
        _ => 32,
    };
    (lanes, if lanes >= 16 && longest > lanes as usize { 2 } else { 1 })
}

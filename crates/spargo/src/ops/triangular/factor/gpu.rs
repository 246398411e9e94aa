//! The factorisations on a GPU, in one launch.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Program, kernel_args};

use super::Rules;
use crate::base::{Complex, Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{IndexTypes, ValueType, program};
use crate::ops::triangular::analysis::{Board, Schedule, ScheduleArg};

/// The levels that the launch holds at once. A row takes a step for each earlier one, so it starts early.
const LEVELS_IN_FLIGHT: usize = 32;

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
    ["factor.cu"]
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
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        Define::Int("BLOCK", Schedule::<X>::BLOCK),
        // The entries that a lane can stage: its share of both sides of a row, and the diagonal.
        Define::Int("ROOM", 2 * Schedule::<X>::ITEMS + 1),
    ];
    let kernel =
        gpu.kernel(&FACTOR, &defines, if rules.is_cholesky { "cholesky" } else { "lu" })?;
    // SAFETY: the schedule is of this canonical pattern, and the values and the board have a place for each entry.
    Ok(unsafe { gpu.launch(kernel, schedule.waiting_grid(gpu, LEVELS_IN_FLIGHT, 1), &args) }?)
}

//! Substitution on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::values::Packed;
use super::{Operands, strides};
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, Slice, SliceMut};
use crate::kernel::{CoefficientArg, IndexTypes, ValueType, flag, program};
use crate::ops::triangular::analysis::{Board, Schedule, ScheduleArg};

/// The levels that a launch holds at once. A row's own loads take about as long as five levels do.
const LEVELS_IN_FLIGHT: usize = 6;
/// A longer row is a hub. The kernel that hurries through those takes twice the registers.
const HUB: usize = 4096;
/// The most columns that a launch solves side by side. Each needs room on the board.
const MOST_COLUMNS: usize = 16;

static SUBSTITUTE: Program<Args> = program!(
    "substitute",
    [
        "portable.cuh",
        "scalar.cuh",
        "warp.cuh",
        "reduce.cuh",
        "pivots.cuh",
        "board.cuh",
        "schedule.cuh"
    ],
    ["substitute.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        schedule: ScheduleArg,
        board: Address as "Board<Value>",
        /// The matrix's own, or if they are packed, those of the schedule's entries.
        values: Address as "const Value*",
        step: isize,
        reciprocals: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        b: Address as "const Value*",
        /// The row of b for each place.
        b_rows: Address as "const Column*",
        b_strides: [usize; 2],
        /// Null if the unknowns are wanted only on the board.
        x: Address as "Value*",
        x_strides: [usize; 2],
        width: usize,
        bad_row: Address as "u64*",
        is_packed: u16,
        is_unit: u16,
        conjugates_a: u16,
        conjugates_b: u16,
    }
}

/// Solves with the values of the pattern that was scheduled. The operands have been checked against it.
pub fn in_place<T: Scalar, X: Indices>(
    scratch: &Scratch,
    schedule: &Schedule<X>,
    is_lower: bool,
    values: Slice<'_, T>,
    Operands { alpha, b, x, reading, bad_row }: Operands<'_, T>,
) -> Result<()> {
    let (device, (len, columns)) = (x.device(), x.shape());
    let gpu = device.as_gpu().expect("a schedule is on a GPU");
    let (b_frame, b) = b.map_or((x.frame, x.values.address()), |b| (b.frame, b.values.address()));
    let [b_strides, x_strides] = [b_frame, x.frame].map(|it| strides(it.layout, it.leading));
    for first in (0..columns).step_by(MOST_COLUMNS) {
        let width = MOST_COLUMNS.min(columns - first);
        let board = Board::new::<T>(Some(scratch), device, len * width)?;
        let skipped = |strides: [usize; 2]| (first * strides[1] * size_of::<T>()) as Address;
        let args = Args {
            schedule: schedule.arg(),
            board: board.address(),
            values: values.address(),
            step: if is_lower { 1 } else { -1 },
            alpha: alpha.into(),
            b: b + skipped(b_strides),
            b_rows: schedule.rows.as_slice().address(),
            b_strides,
            x: x.values.address() + skipped(x_strides),
            x_strides,
            width,
            bad_row: bad_row.address(),
            is_unit: reading.is_unit.into(),
            conjugates_a: reading.conjugates_a.into(),
            conjugates_b: reading.conjugates_b.into(),
            ..Args::default()
        };
        launch::<T, X>(
            (gpu, schedule),
            "substitute",
            schedule.waiting_grid(gpu, LEVELS_IN_FLIGHT, schedule.tiles(gpu) * width),
            &args,
        )?;
    }
    Ok(())
}

/// Fills `packed` from the values of the pattern that was scheduled.
pub fn pack<T: Scalar, X: Indices>(
    gpu: &Gpu,
    (schedule, is_lower): (&Schedule<X>, bool),
    (values, is_conjugated): (Slice<'_, T>, bool),
    packed: &mut Packed<T>,
) -> Result<()> {
    let args = Args {
        schedule: schedule.arg(),
        values: values.address(),
        step: if is_lower { 1 } else { -1 },
        reciprocals: packed.reciprocals.as_mut_slice().address(),
        x: packed.values.as_mut_slice().address(),
        is_unit: packed.reciprocals.is_empty().into(),
        conjugates_a: is_conjugated.into(),
        ..Args::default()
    };
    launch::<T, X>((gpu, schedule), "pack", schedule.grid(gpu), &args)
}

/// Computes x ← U⁻¹·L⁻¹·b. The first solve leaves its result only on its board, where `links` says the
/// second finds the item for each of its places.
pub fn both<T: Scalar, X: Indices>(
    scratch: &Scratch,
    [lower, upper]: [(&Schedule<X>, &Packed<T>); 2],
    links: Slice<'_, X::Column>,
    b: Slice<'_, T>,
    x: SliceMut<'_, T>,
) -> Result<()> {
    let gpu = b.device().as_gpu().expect("a schedule is on a GPU");
    let solve = |(schedule, packed): (&Schedule<X>, &Packed<T>), b, b_rows: Slice<'_, _>, x| {
        let board = Board::new::<T>(Some(scratch), links.device(), links.len())?;
        let args = Args {
            schedule: schedule.arg(),
            board: board.address(),
            values: packed.values.as_slice().address(),
            step: 1,
            reciprocals: packed.reciprocals.as_slice().address(),
            alpha: Coefficient::Host(T::ONE).into(),
            b,
            b_rows: b_rows.address(),
            b_strides: [1, 0],
            x,
            x_strides: [1, 0],
            width: 1,
            is_packed: 1,
            is_unit: packed.reciprocals.is_empty().into(),
            ..Args::default()
        };
        let grid = schedule.waiting_grid(gpu, LEVELS_IN_FLIGHT, schedule.tiles(gpu));
        launch::<T, X>((gpu, schedule), "substitute", grid, &args).map(|()| board)
    };
    let between = solve(lower, b.address(), lower.0.rows.as_slice(), 0)?;
    solve(upper, between.items(), links, x.address()).map(drop)
}

fn launch<T: Scalar, X: Indices>(
    (gpu, schedule): (&Gpu, &Schedule<X>),
    entry: &'static str,
    grid: Grid,
    args: &Args,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let defines = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        Define::Int("BLOCK", Schedule::<X>::BLOCK),
        Define::Int("ITEMS", Schedule::<X>::ITEMS),
        flag("HAS_HUBS", schedule.longest > HUB),
    ];
    // SAFETY: each caller passes arrays of the sizes that the schedule was made for.
    Ok(unsafe { gpu.launch(gpu.kernel(&SUBSTITUTE, &defines, entry)?, grid, args) }?)
}

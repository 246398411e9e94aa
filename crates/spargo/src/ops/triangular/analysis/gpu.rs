//! The analysis on a GPU: label the rows, sort them by label, and cut them into tasks.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::{Board, Schedule, ScheduleArg};
use crate::algo::gather::counting;
use crate::algo::scan::scan;
use crate::algo::sort::sort;
use crate::base::{Index, Indices, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{PatternArg, PatternView};
use crate::kernel::{IndexTypes, RunIf, counters, grid_of_threads, program};

/// The threads for each multiprocessor that label rows. Rows come in their own order, so the more of them
/// are in flight, the more are independent.
const LABELLING_THREADS: usize = 2048;
/// As in `schedule.cuh`.
const WIDTH_BITS: u32 = 3;

static ANALYSIS: Program<Args> = program!(
    "triangle_analysis",
    ["portable.cuh", "pattern.cuh", "warp.cuh", "search.cuh", "board.cuh", "schedule.cuh"],
    ["labels.cuh", "analysis.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        schedule: ScheduleArg,
        board: Address as "Board<Column>",
        /// Of each row, to be sorted.
        keys: Address as "Column*",
        task_numbers: Address as "Column*",
        findings: Address as "u64*",
        is_lower: u32,
        is_colour: u32,
    }
}

/// A schedule that is being filled in.
struct Draft<'a, X: Indices> {
    gpu: &'a Gpu,
    schedule: Schedule<X>,
    first_absent: Option<usize>,
    args: Args,
}

/// The schedule, and the first row with no diagonal entry.
pub fn schedule<X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    is_lower: bool,
) -> Result<(Schedule<X>, Option<usize>)> {
    let (device, len) = (a.device(), a.shape.0);
    let mut draft = Draft::sorted(gpu, a, is_lower, false)?;
    let mut task_numbers = Vector::<X::Column>::unwritten(device, len + 1)?;
    draft.args.task_numbers = task_numbers.as_slice().address();
    draft.schedule.offsets = Vector::unwritten(device, len + 1)?;
    draft.schedule.diagonals = Vector::unwritten(device, len)?;
    draft.for_each("count", len)?;

    let tasks = scan(gpu, task_numbers.as_mut_slice(), 0)?;
    let entries = scan(gpu, draft.schedule.offsets.as_mut_slice(), 0)?;
    draft.schedule.tasks = Vector::unwritten(device, tasks.total()? + 1)?;
    draft.schedule.columns = Vector::unwritten(device, entries.total()?)?;
    draft.for_each("list_tasks", len + 1)?;
    draft.launch("list_columns", draft.schedule.grid(gpu))?;
    Ok((draft.schedule, draft.first_absent))
}

/// The rows in order of colour, and the place of each row in that order.
pub fn by_colour<X: Indices>(gpu: &Gpu, a: PatternView<'_, X>) -> Result<[Vector<X::Column>; 2]> {
    let Schedule { rows, places, .. } = Draft::sorted(gpu, a, true, true)?.schedule;
    Ok([rows, places])
}

impl<'a, X: Indices> Draft<'a, X> {
    /// Labels the rows, and finds their places.
    fn sorted(
        gpu: &'a Gpu,
        a: PatternView<'_, X>,
        is_lower: bool,
        is_colour: bool,
    ) -> Result<Self> {
        let (device, len) = (a.device(), a.shape.0);
        let (columns, offsets) =
            (|len| Vector::unwritten(device, len), |len| Vector::unwritten(device, len));
        let schedule = Schedule {
            tasks: Vector::unwritten(device, 0)?,
            levels: 0,
            longest: 0,
            keys: columns(len)?,
            width_bits: 0,
            rows: columns(len)?,
            places: columns(len)?,
            diagonals_by_row: offsets(len)?,
            diagonals: offsets(0)?,
            offsets: offsets(0)?,
            columns: columns(0)?,
        };
        let (labels, keys) = (Board::new::<X::Column>(None, device, len)?, columns(len)?);
        let args = Args {
            a: a.into(),
            board: labels.address(),
            keys: keys.as_slice().address(),
            is_lower: is_lower.into(),
            is_colour: is_colour.into(),
            ..Args::default()
        };
        let mut draft = Self { gpu, schedule, first_absent: None, args };

        let [absent, highest, longest] = counters(gpu, |findings| {
            draft.args.findings = findings;
            draft.for_each("find_diagonals", len)?;
            draft
                .for_each("label", len.min(gpu.info().multiprocessors as usize * LABELLING_THREADS))
        })?;
        draft.first_absent = (absent != 0).then_some(!absent);
        (draft.schedule.levels, draft.schedule.longest) = (highest + 1, longest);

        // With hundreds of millions of levels a key has no room for a width, and each row gets one lane.
        if !is_colour && highest < X::Column::MAX >> WIDTH_BITS {
            draft.schedule.width_bits = WIDTH_BITS;
        }
        draft.for_each("make_keys", len)?;
        let (rows, nothing) = (counting(device, len)?, &mut vec![(); len]);
        sort::<X::Offset, X::Column, ()>(
            gpu,
            RunIf::ALWAYS,
            draft.schedule.levels << draft.schedule.width_bits,
            (keys.as_slice(), rows.as_slice(), Slice::from(&vec![(); len])),
            (
                draft.schedule.keys.as_mut_slice(),
                draft.schedule.rows.as_mut_slice(),
                SliceMut::from(nothing),
            ),
        )?;
        draft.for_each("invert", len)?;
        Ok(draft)
    }

    fn for_each(&self, entry: &'static str, threads: usize) -> Result<()> {
        self.launch(entry, grid_of_threads(threads, Schedule::<X>::BLOCK))
    }

    fn launch(&self, entry: &'static str, grid: Grid) -> Result<()> {
        let index = IndexTypes::of::<X>();
        let defines = [
            index.offset,
            index.column,
            Define::Int("BLOCK", Schedule::<X>::BLOCK),
            Define::Int("ITEMS", Schedule::<X>::ITEMS),
        ];
        let args = Args { schedule: self.schedule.arg(), ..self.args };
        // SAFETY: the pattern is valid and canonical, and each step has been given the arrays that it uses.
        Ok(unsafe { self.gpu.launch(self.gpu.kernel(&ANALYSIS, &defines, entry)?, grid, &args) }?)
    }
}

//! Pruning blocks on a GPU. Every pattern here is canonical, and every array has the length that
//! its pattern asks for.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Kernel, Program, kernel_args};

use crate::algo::row_teams::Teams;
use crate::base::{Base, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::{Blocking, Blocks, BlocksArg, BsrView, PatternView, Walk};
use crate::kernel::{IndexTypes, ValueType, grid_of_threads, grid_striding, program};
use crate::ops::convert::reblock::place;
use crate::ops::reorder::assemble::Ordering;

const WALK: Walk = Walk { items: 4 };

static NORMS: Program<Args> = program!(
    "block_norms",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["../../convert/reblock/gpu/locate.cuh", "squares.cuh", "norms.cu"]
);
static GROUPED: Program<GroupedArgs> = program!(
    "grouped_norms",
    [
        "portable.cuh",
        "scalar.cuh",
        "search.cuh",
        "warp.cuh",
        "reduce.cuh",
        "long_rows.cuh",
        "row_teams.cuh"
    ],
    ["squares.cuh", "grouped.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        judged: BlocksArg,
        values: Address as "const Value*",
        /// Of each judged block.
        block_rows: Address as "const Column*",
        norms: Address as "Real*",
        spread: Address as "Real*",
        team: usize,
    }

    struct GroupedArgs as Args {
        values: Address as "const Value*",
        order: Address as "const Offset*",
        starts: Address as "const Offset*",
        norms: Address as "Real*",
        spread: Address as "Real*",
        blocks: usize,
        entries: usize,
        teams: Teams,
    }
}

impl Args {
    fn new<T: Scalar, X: Indices>(
        a: BsrView<'_, T, X>,
        judged: Blocks<'_, X>,
        norms: Address,
    ) -> Self {
        let (values, a) = (a.values.address(), Blocks::from(a).into());
        Self { a, judged: judged.into(), values, block_rows: 0, norms, spread: 0, team: 0 }
    }
}

fn kernel<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<Args>> {
    Ok(gpu.kernel(&NORMS, &WALK.defines::<T, X>(), entry)?)
}

pub fn norms<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    blocking: Blocking,
    blocks: PatternView<'_, X>,
    norms: SliceMut<'_, T::Real>,
) -> Result<()> {
    let rows = blocks.rows_of_entries(gpu, Base::Zero)?;
    let team = blocking.block.0.next_power_of_two().min(gpu.info().warp_width as usize);
    let block_rows = rows.as_slice().address();
    let args =
        Args { block_rows, team, ..Args::new(a, Blocks::new(blocking, blocks), norms.address()) };
    let grid = grid_of_threads(blocks.nnz() * team, Walk::BLOCK);
    // SAFETY: the patterns are valid, and there is a row and a norm for each block.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "measure")?, grid, &args) }?)
}

pub fn grouped_norms<T: Scalar, X: Indices>(
    gpu: &Gpu,
    values: Slice<'_, T>,
    groups: &Ordering<X>,
    [norms, spread]: [SliceMut<'_, T::Real>; 2],
) -> Result<()> {
    let (value, (blocks, entries)) = (ValueType::of::<T>(), (norms.len(), values.len()));
    let defines = [
        value.real,
        value.complex,
        IndexTypes::of::<X>().offset,
        Define::Int("BLOCK", Teams::BLOCK),
    ];
    let (teams, grid) = Teams::new(gpu, blocks, entries);
    let [order, starts] = [&groups.order, &groups.starts].map(|list| list.as_slice().address());
    let (values, norms, spread) = (values.address(), norms.address(), spread.address());
    let args = GroupedArgs { values, order, starts, norms, spread, blocks, entries, teams };
    // SAFETY: the groups list each of the values once, and the outputs have those two lengths.
    unsafe {
        gpu.launch(gpu.kernel(&GROUPED, &defines, "measure")?, grid, &args)?;
        let grid = grid_striding(gpu, entries, Teams::BLOCK);
        Ok(gpu.launch(gpu.kernel(&GROUPED, &defines, "spread")?, grid, &args)?)
    }
}

pub fn spread<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    blocks: Blocks<'_, X>,
    norms: Slice<'_, T::Real>,
    spread: SliceMut<'_, T::Real>,
) -> Result<()> {
    let args = Args { spread: spread.address(), ..Args::new(a, blocks, norms.address()) };
    // SAFETY: the patterns are valid, and there is a norm for each block and room for each entry.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "spread")?, WALK.grid(gpu, spread.len()), &args) }?)
}

pub fn restrict<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: BsrView<'_, T, X>,
    kept: PatternView<'_, X>,
    mut values: SliceMut<'_, T>,
) -> Result<()> {
    let kept = Blocks::new(a.blocking, kept);
    // SAFETY: the patterns are valid and canonical, and `values` has a block for each that is kept.
    unsafe { place(gpu, a.into(), a.values.as_ptr(), kept, values.as_mut_ptr()) }
}

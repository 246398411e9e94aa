//! Pruning blocks on a GPU. Every pattern here is canonical, and every array has the length that
//! its pattern asks for.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Gpu, Kernel, Program};

use crate::format::Blocking;
use crate::ops::reblock::gpu::place;
use crate::primitives::blocks::{Blocks, BlocksArg, Walk};
use crate::primitives::launch::{grid_of_threads, program};
use crate::primitives::rank::rows_of_entries;
use crate::{Base, BsrView, Indices, PatternView, Result, Scalar, Slice, SliceMut};

const WALK: Walk = Walk { items: 4 };

static NORMS: Program<Args> = program!(
    "block_norms",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["../reblock/gpu/locate.cuh", "norms.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    a: BlocksArg,
    judged: BlocksArg,
    values: Address,
    block_rows: Address,
    norms: Address,
    spread: Address,
    team: usize,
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
    let rows = rows_of_entries(gpu, blocks, Base::Zero)?;
    let team = blocking.block.0.next_power_of_two().min(gpu.info().warp_width as usize);
    let block_rows = rows.as_slice().address();
    let args =
        Args { block_rows, team, ..Args::new(a, Blocks::new(blocking, blocks), norms.address()) };
    let grid = grid_of_threads(blocks.nnz() * team, Walk::BLOCK);
    // SAFETY: the patterns are valid, and there is a row and a norm for each block.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "measure")?, grid, &args) }?)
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

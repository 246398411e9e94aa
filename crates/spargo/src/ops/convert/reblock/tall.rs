//! Which block each entry falls in, for blocks so tall that merging their rows would cost more
//! than sorting their entries. A merge looks at each of a block's rows, and most hold nothing of it.
#![allow(unsafe_code)]

use spargo_gpu::{Define, Gpu, Program, kernel_args};

use crate::base::{Index, Indices, Result};
use crate::device::Vector;
use crate::format::{Blocking, Blocks, BlocksArg, Pattern, PatternView};
use crate::kernel::{IndexTypes, grid_striding, program};
use crate::ops::reorder::assemble::Ordering;

/// The most rows that a merge takes.
const MERGED_ROWS: usize = 64;
const BLOCK: u32 = 256;

static COARSEN: Program<Args> =
    program!("coarsen", ["portable.cuh", "search.cuh", "blocks.cuh"], ["tall.cu"]);

kernel_args! {
    struct Args {
        a: BlocksArg,
        to: BlocksArg,
    }
}

/// The pattern of the blocks, and the entries of each, if the blocks are tall.
pub fn grouped<X: Indices>(a: PatternView<'_, X>, to: Blocking) -> Result<Option<Ordering<X>>> {
    if to.block.0.min(a.shape.0) <= MERGED_ROWS {
        return Ok(None);
    }
    // The same entries, each in its block's row and column.
    let mut offsets = Vector::unwritten(a.device(), to.grid().0 + 1)?;
    let mut columns = Vector::unwritten(a.device(), a.nnz())?;
    if !a.device().is_gpu() {
        let rows = a.host();
        for (at, offset) in offsets.as_mut_slice().host().iter_mut().enumerate() {
            *offset = rows.offsets[a.shape.0.min(at * to.block.0)];
        }
        for (at, column) in columns.as_mut_slice().host().iter_mut().enumerate() {
            *column = X::Column::from_usize(rows.column(at) / to.block.1 + rows.base);
        }
    }
    let coarse = Pattern::trusted(to.grid(), a.base, offsets, columns, false);
    if let Some(gpu) = a.device().as_gpu() {
        coarsen(gpu, a, Blocks::new(to, coarse.view()))?;
    }
    Ordering::of(coarse.view()).map(Some)
}

/// The arrays of `to` are new, and have room for an offset a block row and a column an entry.
fn coarsen<X: Indices>(gpu: &Gpu, a: PatternView<'_, X>, to: Blocks<'_, X>) -> Result<()> {
    let index = IndexTypes::of::<X>();
    let kernel = gpu.kernel(
        &COARSEN,
        &[index.offset, index.column, Define::Int("BLOCK", BLOCK)],
        "coarsen",
    )?;
    let args = Args { a: Blocks::new(Blocking::entries(a.shape), a).into(), to: to.into() };
    // SAFETY: the pattern is valid, and the caller vouches for the room.
    Ok(unsafe {
        gpu.launch(kernel, grid_striding(gpu, a.nnz().max(to.offsets.len()), BLOCK), &args)
    }?)
}

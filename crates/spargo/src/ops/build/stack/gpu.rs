//! Stacking on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::{Piece, Size};
use crate::algo::scan::scan;
use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::phases::Arrays;
use crate::format::{Blocking, Blocks, BlocksArg, Walk};
use crate::kernel::{grid_of_threads, grid_striding, program};

const WALK: Walk = Walk { items: 4 };

static STACK: Program<Args> = program!(
    "stack",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["stack.cu"]
);

kernel_args! {
    struct Args {
        piece: BlocksArg,
        values: Address as "const Value*",
        /// For each row of the result: the length so far, or where its next entry goes.
        cursors: Address as "Offset*",
        to_columns: Address as "Column*",
        to_values: Address as "Value*",
        top: usize,
        left: usize,
        to_base: usize,
        /// For a piece that is alone in its rows: the entries before it, and the offsets that it writes.
        before: usize,
        rows: [usize; 2] as "i64[2]",
    }
}

pub fn stack<T: Scalar, X: Indices>(
    gpu: &Gpu,
    pieces: &[Piece<'_, T, X>],
    (rows, nnz, base): Size,
) -> Result<Arrays<T, X>> {
    let device = pieces[0].2.device();
    let (mut columns, mut values) =
        (Vector::unwritten(device, nnz)?, Vector::unwritten(device, nnz)?);
    let (to_columns, to_values) =
        (columns.as_mut_slice().address(), values.as_mut_slice().address());
    let args = |&(top, left, a): &Piece<'_, T, X>, cursors: &mut Vector<X::Offset>| Args {
        piece: Blocks::new(Blocking::entries(a.shape()), a.pattern).into(),
        values: a.values.address(),
        cursors: cursors.as_mut_slice().address(),
        to_columns,
        to_values,
        top,
        left,
        to_base: base as usize,
        before: 0,
        rows: [0; 2],
    };
    let launch = |entry, grid, args: Args| -> Result<()> {
        let kernel = gpu.kernel(&STACK, &WALK.defines::<T, X>(), entry)?;
        // SAFETY: the pieces are inside the result, whose rows are sized by theirs.
        Ok(unsafe { gpu.launch(kernel, grid, &args) }?)
    };
    let striding = |len| grid_striding(gpu, len, Walk::BLOCK);

    if pieces.is_sorted_by(|above, below| above.0 + above.2.shape().0 <= below.0) {
        let (mut offsets, mut before, mut from) = (Vector::unwritten(device, rows + 1)?, 0, 0);
        for (at, piece) in pieces.iter().enumerate() {
            let to = pieces.get(at + 1).map_or(rows + 1, |next| next.0);
            let args = Args { before, rows: [from, to], ..args(piece, &mut offsets) };
            let threads = piece.2.nnz().max(to - from).div_ceil(WALK.items as usize);
            launch("copy_piece", grid_of_threads(threads, Walk::BLOCK), args)?;
            (before, from) = (before + piece.2.nnz(), to);
        }
        return Ok(Arrays { offsets, columns, values });
    }

    let mut offsets = Vector::zeros(device, rows + 1)?;
    for piece in pieces {
        launch("advance", striding(piece.2.shape().0), args(piece, &mut offsets))?;
    }
    scan(gpu, offsets.as_mut_slice(), base as usize)?;
    let mut cursors = Vector::from_slice(device, &offsets)?;
    for (at, piece) in pieces.iter().enumerate() {
        launch("append", WALK.grid(gpu, piece.2.nnz()), args(piece, &mut cursors))?;
        if pieces.get(at + 1).is_some_and(|next| next.0 == piece.0) {
            launch("advance", striding(piece.2.shape().0), args(piece, &mut cursors))?;
        }
    }
    Ok(Arrays { offsets, columns, values })
}

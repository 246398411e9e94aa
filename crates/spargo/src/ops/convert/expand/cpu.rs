//! From blocks to CSR on the CPU.
#![allow(unsafe_code)]

use std::iter::repeat_n;
use std::ops::Range;

use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::take;
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{Blocking, Blocks, Rows};

pub fn count<X: Indices>(blocking: Blocking, a: Rows<'_, X>, out: CountOutput<'_, X>) -> Count<X> {
    let length = move |block_row| match a.entries(block_row..block_row + 1) {
        blocks if blocks.is_empty() => 0,
        blocks => {
            let last = blocking.columns_of(a.column(blocks.end - 1));
            (blocks.len() - 1) * blocking.block.1 + last.len()
        }
    };
    let lengths = |rows| {
        by_block_row(blocking, rows)
            .flat_map(move |(block_row, own)| repeat_n(length(block_row), own.len()))
    };
    out.count_rows(|row| row, lengths)
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: *const T,
    target: Target<'_, T, X>,
) {
    let (blocking, each) = (a.blocking, usize::from(!values.is_null()));
    // SAFETY: the caller vouches for the input.
    let (a, values) = unsafe { (a.host(), a.host_items(values, each * blocking.area())) };
    let to = Rows::<X> { offsets: target.offsets.host(), columns: &[], base: target.base as usize };
    let expansion = Expansion { blocking, a, values, to };
    // Loops as short as these are fast only when the compiler knows their length.
    let fill = |rows, columns: &mut [X::Column], values: &mut [T]| match blocking.block.1 {
        1 => expansion.write(1, rows, columns, values),
        2 => expansion.write(2, rows, columns, values),
        3 => expansion.write(3, rows, columns, values),
        4 => expansion.write(4, rows, columns, values),
        width => expansion.write(width, rows, columns, values),
    };
    // SAFETY: the caller vouches for the target.
    unsafe { target.fill_rows(each, &|row| to.start(row) + row, &fill) }
}

/// Each block row that `rows` meets, with those of its own rows that it does, counted from its first.
fn by_block_row(
    blocking: Blocking,
    rows: Range<usize>,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let height = blocking.block.0;
    (rows.start / height..rows.end.div_ceil(height)).map(move |block_row| {
        let top = block_row * height;
        (block_row, rows.start.saturating_sub(top)..height.min(rows.end - top))
    })
}

struct Expansion<'a, T, X: Indices> {
    blocking: Blocking,
    a: Rows<'a, X>,
    values: &'a [T],
    to: Rows<'a, X>,
}

impl<T: Scalar, X: Indices> Expansion<'_, T, X> {
    #[inline(always)]
    fn write(
        &self,
        width: usize,
        rows: Range<usize>,
        mut columns: &mut [X::Column],
        mut values: &mut [T],
    ) {
        let Self { blocking, a, to, .. } = *self;
        let (area, (row_stride, column_stride)) = (blocking.area(), blocking.strides());
        for (block_row, own) in by_block_row(blocking, rows) {
            let (blocks, top) = (a.entries(block_row..block_row + 1), block_row * blocking.block.0);
            let len = to.entries(top..top + 1).len();
            for i in own {
                let numbering = |column: &X::Column| {
                    let first = (column.to_usize() - a.base) * width + to.base;
                    move |j| X::Column::from_usize(first + j)
                };
                write_runs(
                    take(&mut columns, len),
                    width,
                    a.columns[blocks.clone()].iter().map(numbering),
                );
                if !self.values.is_empty() {
                    let blocks =
                        self.values[blocks.start * area..blocks.end * area].chunks_exact(area);
                    let lines =
                        blocks.map(|block| move |j| block[i * row_stride + j * column_stride]);
                    write_runs(take(&mut values, len), width, lines);
                }
            }
        }
    }
}

/// Writes `width` items of each run, or of the last as many as there is room for.
#[inline(always)]
fn write_runs<I>(to: &mut [I], width: usize, mut runs: impl Iterator<Item = impl Fn(usize) -> I>) {
    let mut chunks = to.chunks_exact_mut(width);
    for (chunk, run) in (&mut chunks).zip(&mut runs) {
        chunk.iter_mut().enumerate().for_each(|(j, item)| *item = run(j));
    }
    if let Some(run) = runs.next() {
        chunks.into_remainder().iter_mut().enumerate().for_each(|(j, item)| *item = run(j));
    }
}

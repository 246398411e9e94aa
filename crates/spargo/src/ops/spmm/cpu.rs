//! The product on the CPU. A few rows and columns of Y stay in registers while A's row goes by.
//! Each sum adds its terms as they are stored, so the bits are the same for any number of threads.

use std::ops::Range;

use super::Operands;
use crate::format::{Blocking, Rows};
use crate::host::simd::{LINE, vectorised};
use crate::host::threads;
use crate::ops::vector::cpu::scaled;
use crate::primitives::split::{GRAIN, first_where};
use crate::{BsrView, Index, Indices, Scalar};

/// Work up to this many multiplications is one task.
const TASK: usize = 16 * GRAIN;
/// The rows of a block that share each load of X.
const STRIP: usize = 4;

struct Product<'a, T, X: Indices> {
    alpha: T,
    blocking: Blocking,
    a: Rows<'a, X>,
    values: &'a [T],
    conjugate: bool,
    x: &'a [T],
    x_leading: usize,
    beta: T,
    y_leading: usize,
}

pub fn multiply<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    conjugate: bool,
    operands: Operands<'_, T>,
) {
    let Operands { alpha, x, beta, y } = operands;
    let product = Product {
        alpha: alpha.host(),
        blocking: a.blocking,
        a: a.pattern.host(),
        values: a.values.host(),
        conjugate,
        x: x.values.host(),
        x_leading: x.frame.leading,
        beta: beta.host(),
        y_leading: y.frame.leading,
    };
    product.share(0..product.a.count(), 0..x.shape().1, y.values.host());
}

impl<T: Scalar, X: Indices> Product<'_, T, X> {
    /// Does some block rows and some columns. `y` starts at the first of both.
    fn share(&self, rows: Range<usize>, columns: Range<usize>, y: &mut [T]) {
        let (height, line) = (self.blocking.block.0, LINE / size_of::<T>());
        let work_before = |row| self.a.start(row) * self.blocking.area() + row * height;
        let (start, end) = (work_before(rows.start), work_before(rows.end));
        let is_large = (end - start).saturating_mul(columns.len().max(line)) > TASK;
        if is_large && rows.len() > 1 {
            let middle = first_where(rows.start + 1..rows.end - 1, |row| {
                work_before(row) >= start.midpoint(end)
            });
            let (upper, lower) = y.split_at_mut((middle - rows.start) * height * self.y_leading);
            threads::join(
                &mut || self.share(rows.start..middle, columns.clone(), upper),
                &mut || self.share(middle..rows.end, columns.clone(), lower),
            );
        } else if is_large && height == 1 && columns.len() >= 2 * line {
            // Threads share a hub by its columns.
            let middle = columns.start + columns.len() / line / 2 * line;
            let (left, right) = y.split_at_mut(middle - columns.start);
            threads::join(
                &mut || self.share(rows.clone(), columns.start..middle, left),
                &mut || self.share(rows.clone(), middle..columns.end, right),
            );
        } else {
            vectorised(
                #[inline(always)]
                || self.serial(rows, columns, y),
            );
        }
    }

    #[inline(always)]
    fn serial(&self, rows: Range<usize>, columns: Range<usize>, y: &mut [T]) {
        let first_row = rows.start * self.blocking.block.0;
        for (block_row, blocks) in rows.clone().zip(self.a.each(rows)) {
            let blocks = if self.alpha == T::ZERO { 0..0 } else { blocks };
            let own = self.blocking.rows_of(block_row);
            let mut row = own.start;
            while row < own.end {
                let y = &mut y[(row - first_row) * self.y_leading..];
                let mut strip = Strip {
                    blocks: blocks.clone(),
                    row: row - own.start,
                    columns: columns.clone(),
                    y,
                };
                // The widest steps fill half of the vector registers with sums.
                if self.blocking.area() == 1 {
                    self.advance::<1, 64, false>(&mut strip);
                    self.advance::<1, 32, false>(&mut strip);
                    self.advance::<1, 8, false>(&mut strip);
                    self.advance::<1, 4, false>(&mut strip);
                    self.advance::<1, 1, false>(&mut strip);
                    row += 1;
                } else if own.end - row >= STRIP {
                    self.advance::<STRIP, 16, true>(&mut strip);
                    self.advance::<STRIP, 4, true>(&mut strip);
                    self.advance::<STRIP, 1, true>(&mut strip);
                    row += STRIP;
                } else {
                    self.advance::<1, 32, true>(&mut strip);
                    self.advance::<1, 8, true>(&mut strip);
                    self.advance::<1, 1, true>(&mut strip);
                    row += 1;
                }
            }
        }
    }

    /// Does as many of a strip's columns as it can in steps of `WORDS` words of four bytes, or of one value.
    #[inline(always)]
    fn advance<const ROWS: usize, const WORDS: usize, const BLOCKED: bool>(
        &self,
        strip: &mut Strip<'_, T>,
    ) {
        let step = (4 * WORDS / size_of::<T>()).max(1);
        let (area, (row_stride, column_stride)) =
            if BLOCKED { (self.blocking.area(), self.blocking.strides()) } else { (1, (0, 0)) };
        while strip.columns.len() >= step {
            let x = &self.x[strip.columns.start.min(self.x.len())..];
            let values = &self.values[strip.blocks.start * area..strip.blocks.end * area];
            let mut sums = [[T::ZERO; WORDS]; ROWS];
            for (at, column) in self.a.columns[strip.blocks.clone()].iter().enumerate() {
                let (column, block) =
                    (column.to_usize() - self.a.base, &values[at * area..][..area]);
                let x_rows =
                    if BLOCKED { self.blocking.columns_of(column) } else { column..column + 1 };
                for (j, x_row) in x_rows.enumerate() {
                    let x = &x[x_row * self.x_leading..][..step];
                    for (i, sums) in sums.iter_mut().enumerate() {
                        let value = block[(strip.row + i) * row_stride + j * column_stride];
                        let value = if self.conjugate { value.conj() } else { value };
                        for lane in 0..step {
                            sums[lane] += value * x[lane];
                        }
                    }
                }
            }
            for (i, sums) in sums.into_iter().enumerate() {
                let y = &mut strip.y[i * self.y_leading..][..step];
                for lane in 0..step {
                    y[lane] = self.alpha * sums[lane] + scaled(self.beta, y[lane]);
                }
            }
            strip.columns.start += step;
            strip.y = &mut std::mem::take(&mut strip.y)[step..];
        }
    }
}

/// What is left to do of a few rows of one block row.
struct Strip<'a, T> {
    blocks: Range<usize>,
    /// The first, counted within the block.
    row: usize,
    columns: Range<usize>,
    /// From the first row and the first column on.
    y: &'a mut [T],
}

//! The product on the CPU. A few rows and columns of Y stay in registers while a part of A's row
//! goes by. The order of a sum depends on the row alone, so its bits are the same for any number of threads.

use std::array;
use std::ops::Range;

use super::Operands;
use crate::base::{Index, Indices, Scalar};
use crate::cpu::simd::{LINE, prefetch, vectorised};
use crate::cpu::split::{GRAIN, first_where};
use crate::cpu::threads;
use crate::format::{Blocking, BsrView, Rows};

/// Work up to this many multiplications is one task.
const TASK: usize = 16 * GRAIN;
/// The rows of a block that share each load of X.
const STRIP: usize = 4;
/// The rows of X that a part reads. They stay in the nearest caches from one step to the next.
const PART: usize = 64;

struct Product<'a, T, X: Indices> {
    alpha: T,
    blocking: Blocking,
    a: Rows<'a, X>,
    values: &'a [T],
    x: &'a [T],
    x_leading: usize,
    beta: T,
    y_leading: usize,
}

/// What is left to do of a part of a block row, in a few of its rows.
struct Strip<'a, T> {
    blocks: Range<usize>,
    /// The first, counted within the block.
    row: usize,
    columns: Range<usize>,
    beta: T,
    /// From the first row and the first column on.
    y: &'a mut [T],
}

pub fn multiply<T: Scalar, X: Indices>(a: BsrView<'_, T, X>, operands: Operands<'_, T>) {
    let Operands { alpha, x, beta, y, .. } = operands;
    let product = Product {
        alpha: alpha.host(),
        blocking: a.blocking,
        a: a.pattern.host(),
        values: a.values.host(),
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
        } else if is_large && height == 1 && columns.len() >= 8 * line {
            // Threads share a hub by its columns, in pieces no narrower than the widest step.
            let middle = columns.start + columns.len() / line / 2 * line;
            let (left, right) = y.split_at_mut(middle - columns.start);
            threads::join(
                &mut || self.share(rows.clone(), columns.start..middle, left),
                &mut || self.share(rows.clone(), middle..columns.end, right),
            );
        } else if self.blocking.area() == 1 {
            vectorised(
                #[inline(always)]
                || self.serial::<false>(rows, columns, y),
            );
        } else {
            vectorised(
                #[inline(always)]
                || self.serial::<true>(rows, columns, y),
            );
        }
    }

    #[inline(always)]
    fn serial<const BLOCKED: bool>(&self, rows: Range<usize>, columns: Range<usize>, y: &mut [T]) {
        let (first_row, part) =
            (rows.start * self.blocking.block.0, PART.div_ceil(self.blocking.block.1));
        for (block_row, blocks) in rows.clone().zip(self.a.each(rows)) {
            let own =
                if BLOCKED { self.blocking.rows_of(block_row) } else { block_row..block_row + 1 };
            let (mut left, mut beta) =
                (if self.alpha == T::ZERO { 0..0 } else { blocks }, self.beta);
            loop {
                // A short remainder joins the part before it.
                let end = if left.len() < part + part / 2 { left.end } else { left.start + part };
                let mut row = own.start;
                while row < own.end {
                    let (blocks, y) =
                        (left.start..end, &mut y[(row - first_row) * self.y_leading..]);
                    let strip = &mut Strip {
                        blocks,
                        row: row - own.start,
                        columns: columns.clone(),
                        beta,
                        y,
                    };
                    row += self.complete::<BLOCKED>(strip, own.end - row);
                }
                (left.start, beta) = (end, T::ONE);
                if left.is_empty() {
                    break;
                }
            }
        }
    }

    /// Does a strip of at most so many rows, and tells how many. The widest steps fill half of the
    /// vector registers with sums.
    #[inline(always)]
    fn complete<const BLOCKED: bool>(&self, strip: &mut Strip<'_, T>, rows: usize) -> usize {
        if BLOCKED && rows >= STRIP {
            self.advance::<STRIP, 16, BLOCKED>(strip);
            self.advance::<STRIP, 4, BLOCKED>(strip);
            self.advance::<STRIP, 1, BLOCKED>(strip);
            return STRIP;
        }
        if !BLOCKED {
            self.advance::<1, 64, BLOCKED>(strip);
        }
        self.advance::<1, 32, BLOCKED>(strip);
        self.advance::<1, 8, BLOCKED>(strip);
        self.advance::<1, 1, BLOCKED>(strip);
        1
    }

    /// Does as many of a strip's columns as it can in steps of `WORDS` words of four bytes, or of one value.
    #[inline(always)]
    fn advance<const ROWS: usize, const WORDS: usize, const BLOCKED: bool>(
        &self,
        strip: &mut Strip<'_, T>,
    ) {
        let (step, beta) = ((4 * WORDS / size_of::<T>()).max(1), strip.beta);
        // An infinite α must not make NaN of a row with no entries.
        let alpha = if strip.blocks.is_empty() { T::ZERO } else { self.alpha };
        if strip.columns.len() < step {
            return;
        }
        let (width, area, (row_stride, column_stride)) = match BLOCKED {
            true => (self.blocking.block.1, self.blocking.area(), self.blocking.strides()),
            false => (1, 1, (0, 0)),
        };
        // The strip's rows get one length, so that one check of an index serves them all.
        let values = &self.values[strip.blocks.start * area..strip.blocks.end * area];
        let len = values.len().saturating_sub((strip.row + ROWS - 1) * row_stride);
        let values: [&[T]; ROWS] =
            array::from_fn(|i| &values[values.len().min((strip.row + i) * row_stride)..][..len]);
        let (columns, later) = self.a.columns[strip.blocks.start..].split_at(strip.blocks.len());

        while strip.columns.len() >= step {
            let x = &self.x[strip.columns.start.min(self.x.len())..];
            let mut sums = [[T::ZERO; WORDS]; ROWS];
            for (block, column) in columns.iter().enumerate() {
                let column = column.to_usize() - self.a.base;
                let x_rows =
                    if BLOCKED { self.blocking.columns_of(column) } else { column..column + 1 };
                let (mut at, mut first) = (block * area, x_rows.start * self.x_leading);
                // A step reads X in pieces too small for the processor to foresee. So each also
                // fetches its share of what the next part will read, in the order of memory.
                let later = later.get(block).map_or(column, |later| later.to_usize() - self.a.base);
                let mut ahead = self
                    .x
                    .as_ptr()
                    .wrapping_add((later * self.x_leading + strip.columns.start) * width);
                for _ in x_rows {
                    if ROWS > 1 {
                        prefetch(ahead);
                    }
                    let x = &x[first..first + step];
                    // Only counted loops are unrolled early enough for the sums to get registers.
                    for i in 0..ROWS {
                        let value = values[i][at];
                        for lane in 0..step {
                            sums[i][lane] += value * x[lane];
                        }
                    }
                    (at, first, ahead) =
                        (at + column_stride, first + self.x_leading, ahead.wrapping_add(step));
                }
            }
            for (i, mut sums) in sums.into_iter().enumerate() {
                let (sums, y) = (&mut sums[..step], &mut strip.y[i * self.y_leading..][..step]);
                for sum in &mut *sums {
                    *sum = alpha * *sum;
                }
                if beta != T::ZERO {
                    for lane in 0..step {
                        sums[lane] += beta * y[lane];
                    }
                }
                y.copy_from_slice(sums);
            }
            strip.columns.start += step;
            strip.y = &mut std::mem::take(&mut strip.y)[step..];
        }
    }
}

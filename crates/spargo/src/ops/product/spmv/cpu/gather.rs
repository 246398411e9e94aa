//! The plain product with no analysis. The order in which a row is summed depends on its length alone, so the
//! result has the same bits for any number of threads.

use std::ops::Range;

use super::{Product, TASK, scaled};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::first_where;
use crate::cpu::threads;

impl<T: Scalar, X: Indices> Product<'_, T, X> {
    /// Does the rows from `first` on, one for each item of `y`.
    pub(super) fn gather(&self, first: usize, y: &mut [T]) {
        let work_before = |row| self.rows.start(row) + row;
        let (start, end) = (work_before(first), work_before(first + y.len()));
        if end - start <= TASK {
            return self.serial(first, y);
        }
        if let [y] = y {
            *y = self.finish(self.long_sum(self.rows.entries(first..first + 1)), *y);
            return;
        }
        let middle = first_where(first + 1..first + y.len() - 1, |row| {
            work_before(row) >= start.midpoint(end)
        });
        let (upper, lower) = y.split_at_mut(middle - first);
        threads::join(&mut || self.gather(first, upper), &mut || self.gather(middle, lower));
    }

    fn serial(&self, first: usize, y: &mut [T]) {
        for (entries, y) in self.rows.each(first..first + y.len()).zip(y) {
            *y = if entries.is_empty() {
                scaled(self.beta, *y)
            } else {
                self.finish(self.sum(entries), *y)
            };
        }
    }

    #[inline(always)]
    fn finish(&self, sum: T, y: T) -> T {
        if self.beta == T::ZERO {
            self.alpha * sum
        } else {
            self.alpha * sum + scaled(self.beta, y)
        }
    }

    /// Finishes each item of `y` with the sum that stands beside it.
    pub(super) fn finish_all(&self, sums: &[T], y: &mut [T]) {
        y.iter_mut().zip(sums).for_each(|(y, &sum)| *y = self.finish(sum, *y));
    }

    pub(super) fn long_sum(&self, entries: Range<usize>) -> T {
        if entries.len() <= TASK {
            return self.sum(entries);
        }
        let middle = entries.start.midpoint(entries.end);
        let (mut left, mut right) = (T::ZERO, T::ZERO);
        threads::join(&mut || left = self.long_sum(entries.start..middle), &mut || {
            right = self.long_sum(middle..entries.end)
        });
        left + right
    }

    #[inline(always)]
    fn sum(&self, entries: Range<usize>) -> T {
        let term = |column: X::Column, value: T| value * self.x[column.to_usize() - self.rows.base];
        let (columns, last_columns) = self.rows.columns[entries.clone()].as_chunks::<4>();
        let (values, last_values) = self.values[entries].as_chunks::<4>();
        let mut sum = T::ZERO;
        // Four terms are added among themselves first, or each would wait for the one before.
        for (c, v) in columns.iter().zip(values) {
            sum += (term(c[0], v[0]) + term(c[1], v[1])) + (term(c[2], v[2]) + term(c[3], v[3]));
        }
        for (&column, &value) in last_columns.iter().zip(last_values) {
            sum += term(column, value);
        }
        sum
    }
}

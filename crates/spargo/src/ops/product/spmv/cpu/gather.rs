//! The plain product with no analysis. The order in which a row is summed depends on its length alone, so the
//! result has the same bits for any number of threads.

use std::ops::Range;

use super::{Product, TASK, by_halves};
use crate::base::{Index, Indices, Scalar, scaled};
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
            let sum = by_halves(self.rows.entries(first..first + 1), &|entries| self.sum(entries));
            *y = self.factors.finish(sum, *y);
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
                scaled(self.factors.beta, *y)
            } else {
                self.factors.finish(self.sum(entries), *y)
            };
        }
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

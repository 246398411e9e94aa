//! The factorisations on the CPU. A thread spreads its row over a dense one, so that a step needs no test of
//! which columns two rows share.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Rules;
use crate::algo::reduce::{narrowed, widened};
use crate::base::{Index, Indices, Result, Scalar, magnitude};
use crate::cpu::memory;
use crate::ops::triangular::analysis::{Cut, NO_ROW, Segments, Sides, divided, usable};

/// Another row is searched, and not walked, if it is this many times longer.
const SEARCH_RATIO: usize = 32;

struct Elimination<'a, T, X: Indices> {
    sides: Sides<'a, X>,
    rules: Rules,
    values: &'a [Cell<T>],
    /// The row by columns, as they are stored. Between its entries LU leaves anything, and Cholesky zeros.
    dense: Vec<T>,
}

/// Gives the first bad row.
pub fn factor<T: Scalar, X: Indices>(
    sides: Sides<'_, X>,
    segments: &Segments,
    values: &mut [T],
    rules: Rules,
) -> Result<u64> {
    // Together the dense rows are no larger than the matrix.
    let width = sides.rows.count() + 1;
    let count = segments.threads(values.len() / width);
    let dense = Mutex::new((0..count).map(|_| memory::zeroed(width)).collect::<Result<Vec<_>>>()?);
    let bad_row = AtomicU64::new(NO_ROW);
    // SAFETY: a turn writes its row's values, and reads those of the rows left of its diagonal.
    unsafe {
        segments.run(count, values, &|values, own| {
            let dense =
                dense.lock().ok().and_then(|mut all| all.pop()).expect("each thread has one");
            let mut work = Elimination { sides, rules, values, dense };
            let bad_rows = own.filter_map(|rows| rows.filter(|&row| !work.eliminate(row)).min());
            bad_row.fetch_min(bad_rows.min().map_or(NO_ROW, |row| row as u64), Ordering::Relaxed);
        });
    }
    Ok(bad_row.into_inner())
}

impl<'a, T: Scalar, X: Indices> Elimination<'a, T, X> {
    /// Says whether the row is sound.
    #[inline(always)]
    fn eliminate(&mut self, row: usize) -> bool {
        let (cut, rules) = (self.sides.of(row), self.rules);
        let own = &self.values
            [cut.lower.start..if rules.is_cholesky { cut.upper.start } else { cut.upper.end }];
        if let Some(at) = cut.diagonal.filter(|_| rules.shift != 0.0) {
            let measured = if rules.is_cholesky { &self.values[at..=at] } else { own };
            self.values[at].set(shifted(self.values[at].get(), measured, rules.shift));
        }
        let [noise, least] = rules.floors::<T>();
        let floor = (noise * size(self.diagonal(&cut))).max(least);
        let (pivot, strength) = if rules.is_cholesky { self.cholesky(&cut) } else { self.lu(&cut) };
        let Some(at) = cut.diagonal else { return false };
        self.values[at].set(pivot);
        let is_weak = strength <= floor;
        !is_weak && (!rules.is_strict || own.iter().all(|value| widened(value.get()).is_finite()))
    }

    /// Gives the row's pivot, and the number that says whether that is large enough.
    #[inline(always)]
    fn lu(&mut self, cut: &Cut) -> (T, f64) {
        let (columns, values) = self.entries(cut.lower.start..cut.upper.end);
        columns
            .iter()
            .zip(values)
            .for_each(|(column, value)| self.dense[column.to_usize()] = value.get());
        for (k, column) in
            columns[..cut.lower.len()].iter().map(|column| column.to_usize()).enumerate()
        {
            let other = self.sides.of(column - self.sides.rows.base);
            let factor = divided(self.dense[column], usable(self.diagonal(&other)));
            self.dense[column] = factor;
            let (theirs, dense) = (self.entries(other.upper), &mut self.dense[..]);
            for_shared::<_, X>(&columns[k + 1..], theirs, |column, value| {
                dense[column] = dense[column] - factor * value
            });
        }
        columns
            .iter()
            .zip(values)
            .for_each(|(column, value)| value.set(self.dense[column.to_usize()]));
        match (self.diagonal(cut), self.rules.boost) {
            (pivot, Some((most, value))) if size(pivot) <= most => (narrowed(value), f64::INFINITY),
            (pivot, _) => (pivot, size(pivot)),
        }
    }

    /// As [`lu`](Self::lu).
    #[inline(always)]
    fn cholesky(&mut self, cut: &Cut) -> (T, f64) {
        let ((columns, values), mut square) = (self.entries(cut.lower.clone()), self.diagonal(cut));
        for (k, (column, entry)) in
            columns.iter().map(|column| column.to_usize()).zip(values).enumerate()
        {
            let (other, mut sum) = (self.sides.of(column - self.sides.rows.base), entry.get());
            for_shared::<_, X>(
                &columns[..k],
                self.entries(other.lower.clone()),
                |column, value| {
                    sum = sum - self.dense[column] * value.conj();
                },
            );
            entry.set(divided(sum, usable(self.diagonal(&other))));
            (self.dense[column], square) = (entry.get(), square - entry.get() * entry.get().conj());
        }
        columns.iter().for_each(|column| self.dense[column.to_usize()] = T::ZERO);
        let square = widened(square).re;
        (
            T::from_re_im(square.abs().sqrt(), 0.0),
            if self.rules.is_strict { square } else { square.abs() },
        )
    }

    #[inline(always)]
    fn diagonal(&self, cut: &Cut) -> T {
        cut.diagonal.map_or(T::ZERO, |at| self.values[at].get())
    }

    #[inline(always)]
    fn entries(&self, positions: Range<usize>) -> (&'a [X::Column], &'a [Cell<T>]) {
        (&self.sides.rows.columns[positions.clone()], &self.values[positions])
    }
}

/// Visits another row's entries in ascending order: at least those in the columns `own`, and usually all.
#[inline(always)]
fn for_shared<T: Copy, X: Indices>(
    own: &[X::Column],
    (columns, values): (&[X::Column], &[Cell<T>]),
    mut visit: impl FnMut(usize, T),
) {
    if columns.len() > SEARCH_RATIO * own.len() {
        let found = own.iter().filter_map(|column| columns.binary_search(column).ok());
        found.for_each(|at| visit(columns[at].to_usize(), values[at].get()));
    } else {
        columns
            .iter()
            .zip(values)
            .for_each(|(column, value)| visit(column.to_usize(), value.get()));
    }
}

#[inline(always)]
fn size<T: Scalar>(value: T) -> f64 {
    magnitude(value).to_re_im().0
}

/// Moves `entry` away from zero by a share of the largest of `measured`.
fn shifted<T: Scalar>(entry: T, measured: &[Cell<T>], share: f64) -> T {
    let distance =
        share * measured.iter().fold(0.0, |largest, value| size(value.get()).max(largest));
    let direction = if entry == T::ZERO { 1.0.into() } else { widened(entry) / size(entry) };
    narrowed(widened(entry) + direction * distance)
}

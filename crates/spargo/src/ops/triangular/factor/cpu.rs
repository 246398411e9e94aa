//! The factorisations on the CPU, a row at a time.

use std::ops::Range;

use super::Rules;
use crate::algo::reduce::{narrowed, widened};
use crate::base::{Index, Indices, Result, Scalar, magnitude};
use crate::cpu::memory;
use crate::ops::triangular::analysis::{Cut, NO_ROW, Sides, divided, usable};

/// Another row is searched, and not walked, if it is this many times longer.
const SEARCH_RATIO: usize = 16;

struct Elimination<'a, T, X: Indices> {
    sides: Sides<'a, X>,
    values: &'a mut [T],
    /// For each column, one more than its position in the last row that had it.
    seen: Vec<X::Offset>,
}

/// Gives the first bad row.
pub fn factor<T: Scalar, X: Indices>(
    sides: Sides<'_, X>,
    values: &mut [T],
    rules: Rules,
) -> Result<u64> {
    let seen = memory::zeroed(sides.rows.count() + sides.rows.base)?;
    let (mut work, mut bad_row) = (Elimination { sides, values, seen }, NO_ROW);
    let [noise, least] = rules.floors::<T>();
    for row in 0..sides.rows.count() {
        let cut = sides.of(row);
        let own = cut.lower.start..if rules.is_cholesky { cut.upper.start } else { cut.upper.end };
        for (at, column) in own.clone().zip(&sides.rows.columns[own.clone()]) {
            work.seen[column.to_usize()] = X::Offset::from_usize(at + 1);
        }
        if let Some(at) = cut.diagonal.filter(|_| rules.shift != 0.0) {
            let measured = if rules.is_cholesky { at..at + 1 } else { own.clone() };
            work.values[at] = shifted(work.values[at], &work.values[measured], rules.shift);
        }
        let floor = (noise * size(work.diagonal(&cut))).max(least);
        let (pivot, strength) = match rules.is_cholesky {
            true => work.cholesky(&cut, rules.is_strict),
            false => work.lu(&cut, rules),
        };
        if let Some(at) = cut.diagonal {
            work.values[at] = pivot;
        }
        let is_finite = || work.values[own].iter().all(|&value| widened(value).is_finite());
        if cut.diagonal.is_none() || strength <= floor || rules.is_strict && !is_finite() {
            bad_row = bad_row.min(row as u64);
        }
    }
    Ok(bad_row)
}

impl<T: Scalar, X: Indices> Elimination<'_, T, X> {
    /// Eliminates a row. Gives its pivot, and the number that says whether that is large enough.
    #[inline(always)]
    fn lu(&mut self, cut: &Cut, rules: Rules) -> (T, f64) {
        for at in cut.lower.clone() {
            let other = self.sides.of(self.sides.rows.column(at));
            let factor = divided(self.values[at], usable(self.diagonal(&other)));
            self.values[at] = factor;
            self.for_shared(at + 1..cut.upper.end, other.upper, |values, own, theirs| {
                values[own] = values[own] - factor * values[theirs];
            });
        }
        match (self.diagonal(cut), rules.boost) {
            (pivot, Some((most, value))) if size(pivot) <= most => (narrowed(value), f64::INFINITY),
            (pivot, _) => (pivot, size(pivot)),
        }
    }

    /// As [`lu`](Self::lu).
    #[inline(always)]
    fn cholesky(&mut self, cut: &Cut, is_strict: bool) -> (T, f64) {
        let mut square = self.diagonal(cut);
        for at in cut.lower.clone() {
            let other = self.sides.of(self.sides.rows.column(at));
            let (pivot, mut sum) = (usable(self.diagonal(&other)), self.values[at]);
            self.for_shared(cut.lower.start..at, other.lower, |values, own, theirs| {
                sum = sum - values[own] * values[theirs].conj();
            });
            self.values[at] = divided(sum, pivot);
            square = square - self.values[at] * self.values[at].conj();
        }
        let square = widened(square).re;
        (T::from_re_im(square.abs().sqrt(), 0.0), if is_strict { square } else { square.abs() })
    }

    #[inline(always)]
    fn diagonal(&self, cut: &Cut) -> T {
        cut.diagonal.map_or(T::ZERO, |at| self.values[at])
    }

    /// Visits the pairs of positions with one column, in ascending order. `own` has all of this row's
    /// entries that `theirs` could match.
    #[inline(always)]
    fn for_shared(
        &mut self,
        own: Range<usize>,
        theirs: Range<usize>,
        mut visit: impl FnMut(&mut [T], usize, usize),
    ) {
        let columns = &self.sides.rows.columns[theirs.clone()];
        if columns.len() > SEARCH_RATIO * own.len() {
            for at in own {
                if let Ok(found) = columns.binary_search(&self.sides.rows.columns[at]) {
                    visit(self.values, at, theirs.start + found);
                }
            }
            return;
        }
        for (at, column) in theirs.zip(columns) {
            let after = self.seen[column.to_usize()].to_usize();
            if after > own.start {
                visit(self.values, after - 1, at);
            }
        }
    }
}

#[inline(always)]
fn size<T: Scalar>(value: T) -> f64 {
    magnitude(value).to_re_im().0
}

/// Moves `entry` away from zero by a share of the largest of `measured`.
fn shifted<T: Scalar>(entry: T, measured: &[T], share: f64) -> T {
    let distance = share * measured.iter().fold(0.0, |largest, &value| size(value).max(largest));
    let direction = if entry == T::ZERO { 1.0.into() } else { widened(entry) / size(entry) };
    narrowed(widened(entry) + direction * distance)
}

//! Substitution on the CPU, with the values in place. Threads share the rows of one column, or else the columns.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Reading, strides};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::simd::{LINE, prefetch};
use crate::cpu::split::{self, GRAIN};
use crate::format::{DenseView, DenseViewMut, Layout};
use crate::ops::triangular::analysis::{Cut, NO_ROW, Segments, Sides, divided, row_at, usable};

pub struct InPlace<'a, T, X: Indices> {
    pub sides: Sides<'a, X>,
    pub segments: &'a Segments,
    pub values: &'a [T],
    pub is_lower: bool,
    pub reading: Reading,
}

/// α·B, item by item.
#[derive(Clone, Copy)]
struct Right<'a, T> {
    alpha: T,
    /// With its strides, unless X holds it.
    b: Option<(&'a [T], [usize; 2])>,
    is_conjugated: bool,
}

impl<T: Scalar> Right<'_, T> {
    #[inline(always)]
    fn at(&self, row: usize, column: usize, in_x: T) -> T {
        let item = self.b.map_or(in_x, |(b, [down, across])| b[row * down + column * across]);
        let item = conjugate_if(self.is_conjugated, item);
        if self.alpha == T::ONE { item } else { self.alpha * item }
    }
}

impl<T: Scalar, X: Indices> InPlace<'_, T, X> {
    /// Gives the first row with a bad pivot.
    pub fn solve(&self, alpha: T, b: Option<DenseView<'_, T>>, x: DenseViewMut<'_, T>) -> u64 {
        let b = b.map(|b| (b.values.host(), strides(b.frame.layout, b.frame.leading)));
        let right = Right { alpha, b, is_conjugated: self.reading.conjugates_b };
        let Some(frame) = x.frame.recast(Layout::ColumnMajor) else {
            return self.by_rows(right, x.shape().1, x.frame.leading, x.values.host());
        };
        let (len, bad_row) = (frame.shape.0, AtomicU64::new(NO_ROW));
        let solve = |column: usize, x: &[Cell<T>], turns: Range<usize>| {
            let row = match self.is_lower {
                true => self.column::<true>(right, column, x, turns),
                false => self.column::<false>(right, column, x, turns),
            };
            if row != NO_ROW {
                bad_row.fetch_min(row, Ordering::Relaxed);
            }
        };
        if frame.shape.1 == 1 {
            // SAFETY: a turn writes its row's unknown, and reads those that the row depends on.
            unsafe {
                self.segments.run(usize::MAX, x.values.host(), &|x, own| {
                    own.for_each(|turns| solve(0, x, turns))
                })
            };
            return bad_row.into_inner();
        }
        let piece = frame.leading * GRAIN.div_ceil(self.values.len() + len);
        split::in_pieces(x.values.host(), piece, &|first, x| {
            for (column, x) in (first / frame.leading..).zip(x.chunks_mut(frame.leading)) {
                solve(column, Cell::from_mut(&mut x[..len]).as_slice_of_cells(), 0..len);
            }
        });
        bad_row.into_inner()
    }

    fn column<const LOWER: bool>(
        &self,
        right: Right<'_, T>,
        column: usize,
        x: &[Cell<T>],
        turns: Range<usize>,
    ) -> u64 {
        let (rows, mut bad_row) = (self.sides.rows, NO_ROW);
        for row in turns.map(|turn| row_at(turn, x.len(), LOWER)) {
            let cut = self.sides.of(row);
            let (columns, values) = (&rows.columns[cut.side(LOWER)], &self.values[cut.side(LOWER)]);
            prefetch_row(columns, values, LOWER);
            let entries = columns.iter().zip(values);
            let subtract = |sum: T, (column, &value): (&X::Column, &T)| {
                sum - self.read(value) * x[column.to_usize() - rows.base].get()
            };
            // The unknown that was found last comes last, so that the other terms need not wait for it.
            let start = right.at(row, column, x[row].get());
            let sum =
                if LOWER { entries.fold(start, subtract) } else { entries.rfold(start, subtract) };
            x[row]
                .set(self.pivot(row, &cut, &mut bad_row).map_or(sum, |pivot| divided(sum, pivot)));
        }
        bad_row
    }

    /// Takes whole rows of X, which has `width` columns, so that A is read once.
    fn by_rows(&self, right: Right<'_, T>, width: usize, leading: usize, x: &mut [T]) -> u64 {
        let (len, mut bad_row) = (self.sides.rows.count(), NO_ROW);
        for turn in 0..len {
            let row = row_at(turn, len, self.is_lower);
            let cut = self.sides.of(row);
            let (before, rest) = x.split_at_mut(row * leading);
            let (own, after) = rest.split_at_mut(width);
            own.iter_mut().enumerate().for_each(|(column, own)| *own = right.at(row, column, *own));
            let entries = cut.side(self.is_lower);
            for k in 0..entries.len() {
                let at = if self.is_lower { entries.start + k } else { entries.end - 1 - k };
                let (other, value) = (self.sides.rows.column(at), self.read(self.values[at]));
                let known = match self.is_lower {
                    true => &before[other * leading..],
                    false => &after[(other - row) * leading - width..],
                };
                own.iter_mut().zip(known).for_each(|(own, &known)| *own = *own - value * known);
            }
            if let Some(pivot) = self.pivot(row, &cut, &mut bad_row) {
                own.iter_mut().for_each(|own| *own = divided(*own, pivot));
            }
        }
        bad_row
    }

    #[inline(always)]
    fn read(&self, value: T) -> T {
        conjugate_if(self.reading.conjugates_a, value)
    }

    /// What to divide a row by, unless the diagonal is ones.
    #[inline(always)]
    fn pivot(&self, row: usize, cut: &Cut, bad_row: &mut u64) -> Option<T> {
        if self.reading.is_unit {
            return None;
        }
        let pivot = cut.diagonal.map_or(T::ZERO, |at| self.read(self.values[at]));
        if pivot == T::ZERO {
            *bad_row = (*bad_row).min(row as u64);
        }
        Some(usable(pivot))
    }
}

#[inline(always)]
fn conjugate_if<T: Scalar>(is_wanted: bool, value: T) -> T {
    if is_wanted { value.conj() } else { value }
}

/// Starts to fetch the entries that are some way past a row's, in the direction of the sweep.
#[inline(always)]
pub fn prefetch_row<C, T>(columns: &[C], values: &[T], is_forward: bool) {
    const AHEAD: isize = 256;
    let ahead = if is_forward { AHEAD } else { -AHEAD };
    let mut at = 0;
    while at <= values.len() as isize {
        prefetch(columns.as_ptr().wrapping_offset(at + ahead));
        prefetch(values.as_ptr().wrapping_offset(at + ahead));
        at += (LINE / size_of::<T>()) as isize;
    }
}

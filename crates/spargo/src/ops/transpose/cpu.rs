//! Transposition on the CPU.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::banded;
use crate::format::Rows;
use crate::primitives::group::{self, Entries, Output};
use crate::primitives::phases::Tally;
use crate::primitives::split::{self, GRAIN};
use crate::{CsrView, Index, Indices, PatternView, Result, Scalar};

/// A matrix's entries, each bound for the row that its column names.
struct Flipped<'a, L, X: Indices> {
    rows: Rows<'a, X>,
    loads: &'a [L],
    to_base: usize,
}

impl<L: Copy + Sync, X: Indices> Entries<L, X> for Flipped<'_, L, X> {
    fn len(&self) -> usize {
        self.loads.len()
    }

    #[inline(always)]
    fn rows(&self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        self.rows.columns[range]
            .iter()
            .for_each(|column| visit(column.to_usize() - self.rows.base));
    }

    #[inline(always)]
    fn entries(&self, range: Range<usize>, mut visit: impl FnMut(usize, X::Column, L)) {
        for (row, entries) in self.rows.covering(range) {
            let row = X::Column::from_usize(row + self.to_base);
            for (column, &load) in
                self.rows.columns[entries.clone()].iter().zip(&self.loads[entries])
            {
                visit(column.to_usize() - self.rows.base, row, load);
            }
        }
    }
}

pub fn transpose<L: Copy + Send + Sync, X: Indices>(
    a: PatternView<'_, X>,
    loads: &[L],
    tally: Tally<'_, X>,
    columns: &mut [X::Column],
    values: &mut [L],
) -> Result<()> {
    let source = Flipped { rows: a.host(), loads, to_base: tally.base as usize };
    let output = Output { offsets: tally.offsets.host(), columns, values };
    match banded::Bands::of(source.rows) {
        Some(bands) => bands.transpose(&source, source.to_base, output),
        None => group::into_rows(&source, source.to_base, output)?,
    }
    Ok(())
}

/// Writes the value at each entry's mirror image, and tells whether all have one. The matrix is
/// square and canonical.
pub fn mirror<T: Scalar, X: Indices>(a: CsrView<'_, T, X>, mirrored: &mut [T]) -> bool {
    let (rows, values, is_symmetric) = (a.pattern.host(), a.values.host(), AtomicBool::new(true));
    split::in_pieces(mirrored, 2 * GRAIN, &|first, mirrored| {
        for (row, entries) in
            rows.covering(first..first + mirrored.len()).take_while(|_| is_symmetric.load(Relaxed))
        {
            let (wanted, end) = (X::Column::from_usize(row + rows.base), rows.start(row + 1));
            for at in entries {
                let column = rows.column(at);
                let other = rows.entries(column..column + 1);
                match find(&rows.columns[other.clone()], wanted, end - 1 - at) {
                    Some(place) => mirrored[at - first] = values[other.start + place],
                    None => return is_symmetric.store(false, Relaxed),
                }
            }
        }
    });
    is_symmetric.into_inner()
}

/// Searches strictly ascending columns. In a regular pattern, an entry stands as far from its row's
/// end as its image does from the start of its own, which makes a good `guess`.
#[inline]
fn find<C: Index>(columns: &[C], wanted: C, guess: usize) -> Option<usize> {
    let guess = guess.min(columns.len().checked_sub(1)?);
    let distance = columns[guess].to_usize().abs_diff(wanted.to_usize());
    let within = match columns[guess].cmp(&wanted) {
        std::cmp::Ordering::Equal => return Some(guess),
        std::cmp::Ordering::Less => guess + 1..columns.len().min(guess + 1 + distance),
        std::cmp::Ordering::Greater => guess.saturating_sub(distance)..guess,
    };
    Some(within.start + columns[within].binary_search(&wanted).ok()?)
}

pub fn conjugate<T: Scalar>(values: &mut [T]) {
    split::in_pieces(values, 4 * GRAIN, &|_, part| {
        part.iter_mut().for_each(|value| *value = value.conj())
    });
}

/// The pattern is canonical.
pub fn clear_diagonal<T: Scalar, X: Indices>(pattern: PatternView<'_, X>, values: &mut [T]) {
    let rows = pattern.host();
    for (row, entries) in rows.each(0..rows.count()).enumerate() {
        if let Ok(at) =
            rows.columns[entries.clone()].binary_search(&X::Column::from_usize(row + rows.base))
        {
            values[entries.start + at] = T::ZERO;
        }
    }
}

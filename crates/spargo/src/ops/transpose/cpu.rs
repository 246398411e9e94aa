//! Transposition on the CPU.

use std::ops::Range;

use crate::format::Rows;
use crate::primitives::group::{self, Entries, Output};
use crate::primitives::phases::Tally;
use crate::primitives::split::{self, GRAIN};
use crate::{Index, Indices, PatternView, Result, Scalar};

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

    fn rows(&self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        self.rows.columns[range]
            .iter()
            .for_each(|column| visit(column.to_usize() - self.rows.base));
    }

    fn entries(&self, range: Range<usize>, mut visit: impl FnMut(usize, X::Column, L)) {
        if range.is_empty() {
            return;
        }
        let rows = self.rows.row_of(range.start)..self.rows.row_of(range.end - 1) + 1;
        for (row, entries) in rows.clone().zip(self.rows.each(rows)) {
            let entries = entries.start.max(range.start)..entries.end.min(range.end);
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
    let to_base = tally.base as usize;
    group::into_rows(
        &Flipped { rows: a.host(), loads, to_base },
        to_base,
        Output { offsets: tally.offsets.host(), columns, values },
    )
}

pub fn conjugate<T: Scalar>(values: &mut [T]) {
    split::map(values.chunks_mut(4 * GRAIN).collect(), |part| {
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

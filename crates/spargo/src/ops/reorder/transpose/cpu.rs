//! Transposition on the CPU.

use std::ops::Range;

use super::banded;
use crate::algo::group::{self, Entries, Output};
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::simd::prefetch_after;
use crate::cpu::split::{self, GRAIN};
use crate::format::phases::CountOutput;
use crate::format::{PatternView, Rows};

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
            let (columns, loads) = (&self.rows.columns[entries.clone()], &self.loads[entries]);
            prefetch_after(columns);
            prefetch_after(loads);
            for (column, &load) in columns.iter().zip(loads) {
                visit(column.to_usize() - self.rows.base, row, load);
            }
        }
    }
}

pub fn transpose<L: Copy + Send + Sync, X: Indices>(
    a: PatternView<'_, X>,
    loads: &[L],
    out: CountOutput<'_, X>,
    columns: &mut [X::Column],
    values: &mut [L],
) -> Result<()> {
    let source = Flipped { rows: a.host(), loads, to_base: out.base as usize };
    let output = Output { offsets: out.offsets.host(), columns, values };
    match banded::Bands::of(source.rows) {
        Some(bands) => bands.transpose(&source, source.to_base, output),
        None => group::into_rows(&source, source.to_base, output)?,
    }
    Ok(())
}

/// Whether two patterns of one shape and base are the same.
pub fn are_equal<X: Indices>(a: PatternView<'_, X>, b: PatternView<'_, X>) -> bool {
    let (a, b) = (a.host(), b.host());
    let parts = split::evenly(a.columns.len(), split::part_count(a.columns.len(), 1));
    a.offsets == b.offsets
        && !split::map(parts, |part| a.columns[part.clone()] == b.columns[part]).contains(&false)
}

pub fn conjugate<T: Scalar>(values: &mut [T]) {
    split::in_pieces(values, 4 * GRAIN, &|_, part| {
        part.iter_mut().for_each(|value| *value = value.conj())
    });
}

pub fn clear_diagonal<T: Scalar, X: Indices>(pattern: PatternView<'_, X>, values: &mut [T]) {
    let rows = pattern.host();
    for (row, entries) in rows.each(0..rows.count()).enumerate() {
        for at in entries.filter(|&at| rows.column(at) == row) {
            values[at] = T::ZERO;
        }
    }
}

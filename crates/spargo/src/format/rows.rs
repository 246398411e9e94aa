//! A pattern as the loops on the CPU read it.

use std::ops::Range;

use crate::base::{Index, Indices};
use crate::cpu::simd::vectorised;

/// A pattern in host memory, read with its base taken off.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, X: Indices> {
    pub offsets: &'a [X::Offset],
    pub columns: &'a [X::Column],
    pub base: usize,
}

impl<X: Indices> Rows<'_, X> {
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The position at which `row` starts.
    #[inline]
    pub fn start(&self, row: usize) -> usize {
        self.offsets[row].to_usize() - self.base
    }

    /// The positions of the entries of these rows.
    #[inline]
    pub fn entries(&self, rows: Range<usize>) -> Range<usize> {
        self.start(rows.start)..self.start(rows.end)
    }

    /// The positions of the entries of each of these rows in turn.
    #[inline]
    pub fn each(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let base = self.base;
        self.offsets[rows.start..=rows.end]
            .windows(2)
            .map(move |pair| pair[0].to_usize() - base..pair[1].to_usize() - base)
    }

    /// The rows that these positions fall in, each with its share of them.
    #[inline]
    pub fn covering(&self, positions: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Range { start, end } = positions;
        let rows = if start < end { self.row_of(start)..self.row_of(end - 1) + 1 } else { 0..0 };
        rows.clone()
            .zip(self.each(rows).map(move |entries| entries.start.max(start)..entries.end.min(end)))
    }

    /// From the least column at these positions to just past the greatest.
    pub fn reach(&self, positions: Range<usize>) -> Range<usize> {
        let columns = &self.columns[positions];
        let Some(&any) = columns.first() else { return 0..0 };
        let widen =
            |(low, high): (X::Column, X::Column), &column| (low.min(column), high.max(column));
        let (low, high) = vectorised(
            #[inline(always)]
            || columns.iter().fold((any, any), widen),
        );
        low.to_usize() - self.base..high.to_usize() - self.base + 1
    }

    /// The column of the entry at `position`.
    #[inline]
    pub fn column(&self, position: usize) -> usize {
        self.columns[position].to_usize() - self.base
    }

    /// The row of the entry at `position`.
    pub fn row_of(&self, position: usize) -> usize {
        self.offsets.partition_point(|offset| offset.to_usize() - self.base <= position) - 1
    }
}

//! Grouping triplets into rows in one step, on the CPU, where their rows move slowly through the matrix.
//!
//! That is so when a mesh is listed element by element. Each triplet then goes straight to its row, which is
//! still in cache. A thread owns a range of rows, and reads only the chunks of triplets that reach it.

use std::ops::Range;

use crate::algo::group::Output;
use crate::base::{Index, Indices, Scalar};
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, take};

const CHUNK: usize = 1 << 16;
/// If the chunks together pass over the rows more often than this, buckets are the faster way.
const MOST_SWEEPS: usize = 4;

/// Chunks of triplets, each with the rows from its least to its greatest.
pub struct Chunks<'a, C> {
    rows: &'a [C],
    reaches: Vec<Range<usize>>,
}

impl<'a, C: Index> Chunks<'a, C> {
    /// Gives nothing unless the triplets suit this way into `count` rows.
    pub fn new(rows: &'a [C], count: usize) -> Option<Self> {
        let (mut reaches, mut swept) = (Vec::new(), 0);
        for chunk in rows.chunks(CHUNK) {
            let widen = |(low, high): (C, C), &row| (low.min(row), high.max(row));
            let (low, high) = vectorised(
                #[inline(always)]
                || chunk.iter().fold((chunk[0], chunk[0]), widen),
            );
            swept += high.to_usize() - low.to_usize();
            if swept / MOST_SWEEPS > count {
                return None;
            }
            reaches.push(low.to_usize()..high.to_usize() + 1);
        }
        Some(Self { rows, reaches })
    }

    /// The positions of each chunk that may have a triplet in these rows.
    fn reaching(&self, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let chunks = (0..).step_by(CHUNK).zip(&self.reaches);
        chunks
            .filter(move |(_, reach)| reach.start < part.end && part.start < reach.end)
            .map(|(first, _)| first..self.rows.len().min(first + CHUNK))
    }

    /// Writes the triplets row by row, keeping their order within each row. The offsets start as zeros.
    pub fn into_rows<T: Scalar, X: Indices<Column = C>>(
        self,
        columns: &[C],
        values: &[T],
        output: Output<'_, T, X>,
    ) {
        // Each row's end holds its length, then its start, and so at last its end.
        let Output { offsets, columns: mut to_columns, values: mut to_values } = output;
        let (ends, parts) = (&mut offsets[1..], split::part_count(values.len(), 1));
        let step = |end: &mut X::Offset| {
            std::mem::replace(end, X::Offset::from_usize(end.to_usize() + 1)).to_usize()
        };
        split::in_pieces(ends, ends.len().div_ceil(parts), &|first, lengths| {
            for chunk in self.reaching(first..first + lengths.len()) {
                for row in &self.rows[chunk] {
                    lengths.get_mut(row.to_usize().wrapping_sub(first)).map(step);
                }
            }
        });
        ends.iter_mut().fold(0, |start, end| {
            start + std::mem::replace(end, X::Offset::from_usize(start)).to_usize()
        });

        let start = |row: usize| ends.get(row).map_or(values.len(), |start| start.to_usize());
        let parts = split::by_cost(ends.len(), parts, &start).into_iter();
        let parts: Vec<_> = parts.map(|part| (start(part.start)..start(part.end), part)).collect();
        let mut rest = ends;
        let tasks = parts.into_iter().map(|(entries, part)| {
            let room = (take(&mut to_columns, entries.len()), take(&mut to_values, entries.len()));
            (take(&mut rest, part.len()), room, entries.start, part)
        });
        split::map(tasks, |(cursors, (to_columns, to_values), first, part)| {
            let to_values = &mut to_values[..to_columns.len()];
            for chunk in self.reaching(part.clone()) {
                let entries = columns[chunk.clone()].iter().zip(&values[chunk.clone()]);
                for (row, (&column, &value)) in self.rows[chunk].iter().zip(entries) {
                    if let Some(cursor) = cursors.get_mut(row.to_usize().wrapping_sub(part.start)) {
                        let at = step(cursor) - first;
                        (to_columns[at], to_values[at]) = (column, value);
                    }
                }
            }
        });
    }
}

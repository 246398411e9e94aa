//! Transposition on the CPU for a matrix whose columns move along with its rows.
//!
//! There the entries can go straight to their places, which stay in the cache. Each thread owns a
//! range of columns, and visits only the stretches of entries that reach into it.

use std::ops::Range;

use crate::algo::group::{Entries, Output};
use crate::base::{Index, Indices};
use crate::cpu::simd::prefetch;
use crate::cpu::split::{self, GRAIN, take};
use crate::format::Rows;

/// How far ahead, in entries, the output is prefetched.
const AHEAD: usize = 64;

/// For each stretch of `GRAIN` entries, the columns that it reaches.
pub struct Bands {
    reaches: Vec<Range<usize>>,
    len: usize,
}

impl Bands {
    /// Gives `None` if a typical stretch reaches over more than an eighth of the columns in use.
    pub fn of<X: Indices>(rows: Rows<'_, X>) -> Option<Self> {
        let len = rows.columns.len();
        let mut reaches = vec![0..0; len.div_ceil(GRAIN)];
        split::in_pieces(&mut reaches, 4, &|first, reaches| {
            for (stretch, reach) in (first..).zip(reaches) {
                *reach = rows.reach(stretch * GRAIN..len.min((stretch + 1) * GRAIN));
            }
        });
        let used = reaches.iter().map(|reach| reach.end).max()?;
        (reaches.iter().map(Range::len).sum::<usize>() / reaches.len() <= used / 8)
            .then_some(Self { reaches, len })
    }

    /// The entries that may lie in these columns.
    fn reaching(&self, columns: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let stretches = self
            .reaches
            .iter()
            .enumerate()
            .filter(|(_, reach)| reach.start < columns.end && columns.start < reach.end);
        stretches.map(|(index, _)| index * GRAIN..self.len.min((index + 1) * GRAIN))
    }

    pub fn transpose<L: Send, X: Indices>(
        &self,
        source: &impl Entries<L, X>,
        base: usize,
        output: Output<'_, L, X>,
    ) {
        let Output { offsets, mut columns, mut values } = output;
        let (first, mut ends) = offsets.split_first_mut().expect("the offsets were checked");
        *first = X::Offset::from_usize(base);
        let mut middles: Vec<_> =
            self.reaches.iter().map(|reach| reach.start.midpoint(reach.end)).collect();
        middles.sort_unstable();
        let parts = split::by_cost(ends.len(), split::part_count(self.len, 1), &|column| {
            middles.partition_point(|&middle| middle < column)
        });

        let parts = split::map(
            parts.into_iter().map(|part| (take(&mut ends, part.len()), part)),
            |(ends, part)| {
                ends.fill(X::Offset::from_usize(0));
                for entries in self.reaching(&part) {
                    source.rows(entries, |column| {
                        if let Some(count) = ends.get_mut(column.wrapping_sub(part.start)) {
                            *count = X::Offset::from_usize(count.to_usize() + 1);
                        }
                    });
                }
                (ends.iter().map(|count| count.to_usize()).sum::<usize>(), ends, part)
            },
        );

        let mut end = base;
        let parts = parts.into_iter().map(|(len, ends, part)| {
            end += len;
            (end - len, ends, part, take(&mut columns, len), take(&mut values, len))
        });
        split::map(parts, |(start, ends, part, columns, values)| {
            // Each row's end starts as its beginning, and moves on as the row fills.
            let mut next = start;
            for end in &mut *ends {
                next += std::mem::replace(end, X::Offset::from_usize(next)).to_usize();
            }
            for entries in self.reaching(&part) {
                source.entries(entries, |column, row, load| {
                    if let Some(end) = ends.get_mut(column.wrapping_sub(part.start)) {
                        let at = end.to_usize();
                        // The rows that follow will write a little further on.
                        prefetch(columns.as_ptr().wrapping_add(at - start + AHEAD));
                        prefetch(values.as_ptr().wrapping_add(at - start + AHEAD));
                        (columns[at - start], values[at - start], *end) =
                            (row, load, X::Offset::from_usize(at + 1));
                    }
                });
            }
        });
    }
}

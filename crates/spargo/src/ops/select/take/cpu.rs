//! Taking runs on the CPU.
#![allow(unsafe_code)]

use std::ops::Range;

use super::Window;
use super::picked::{Findings, Picked};
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::phases::Arrays;
use crate::format::{CsrView, Rows};

/// Writes the indices of a list, or else those from `start` on that are `step` apart.
pub fn resolve<C: Index>(
    list: Option<&[i64]>,
    (start, step): (usize, isize),
    count: usize,
    indices: &mut [C],
) -> Findings {
    let index = |at: usize| match list {
        Some(list) if list[at] < 0 => count.wrapping_add_signed(list[at] as isize),
        Some(list) => list[at] as usize,
        None => start.wrapping_add_signed(step * at as isize),
    };
    let pieces = (0_usize..).step_by(GRAIN).zip(indices.chunks_mut(GRAIN));
    let found = split::map(pieces, |(first, indices)| {
        let (mut least, mut ascends) =
            (first.checked_sub(1).map_or(0, |at| index(at).wrapping_add(1)), true);
        for (at, to) in (first..).zip(indices) {
            let index = index(at);
            if index >= count {
                return (Some(at), false);
            }
            (*to, ascends, least) = (C::from_usize(index), ascends & (index >= least), index + 1);
        }
        (None, ascends)
    });
    (found.iter().find_map(|piece| piece.0), found.iter().all(|piece| piece.1))
}

pub fn row_lengths<X: Indices>(a: Rows<'_, X>, lengths: &mut [X::Offset]) {
    split::in_pieces(lengths, 4 * GRAIN, &|first, lengths| {
        let rows = a.each(first..first + lengths.len());
        rows.zip(lengths).for_each(|(row, length)| *length = X::Offset::from_usize(row.len()));
    });
}

#[derive(Clone, Copy)]
struct Runs<'a, X: Indices> {
    a: Rows<'a, X>,
    list: Option<&'a [X::Column]>,
    first: usize,
    window: Window,
}

impl<X: Indices> Runs<'_, X> {
    /// The positions that a row of the result takes.
    #[inline(always)]
    fn of(&self, at: usize) -> Range<usize> {
        let row = self.list.map_or(self.first + at, |list| list[at].to_usize());
        let entries = self.a.entries(row..row + 1);
        if self.window.is_whole() {
            return entries;
        }
        let (columns, start) = (&self.a.columns[entries.clone()], entries.start);
        let moved = self.window.slope * row as i64 + self.a.base as i64;
        let before = |edge: i64| columns.partition_point(|&column| column.into() - moved < edge);
        start + before(self.window.from)..start + before(self.window.to)
    }
}

pub fn runs<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    rows: &Picked<X>,
    window: Window,
) -> Result<Arrays<T, X>> {
    let (list, first) = match rows {
        Picked::Range(range) => (None, range.start),
        Picked::List(list) => (Some(list.indices.as_slice().host()), 0),
    };
    let (runs, values) = (Runs { a: a.pattern.host(), list, first, window }, a.values.host());
    let fill = |part: Range<usize>, mut to_columns: &mut [X::Column], mut to_values: &mut [T]| {
        let mut copy = |run: Range<usize>| {
            let columns = split::take(&mut to_columns, run.len());
            columns.copy_from_slice(&runs.a.columns[run.clone()]);
            if window.shift > 0 {
                let shifted =
                    |column: X::Column| X::Column::from_usize(column.to_usize() - window.shift);
                columns.iter_mut().for_each(|column| *column = shifted(*column));
            }
            split::take(&mut to_values, run.len()).copy_from_slice(&values[run]);
        };
        // Runs that touch are copied as one.
        let last = part.map(|at| runs.of(at)).fold(0..0, |waiting, run| {
            if waiting.end == run.start && waiting.len() < GRAIN {
                return waiting.start..run.end;
            }
            copy(waiting);
            run
        });
        copy(last);
    };
    // A search costs about as much as copying this many entries.
    let row_cost = if window.is_whole() { 1 } else { 8 };
    Arrays::build(
        a.device(),
        (rows.len(), a.pattern.base, 1),
        &|out| Ok(out.count_rows(|at| at * row_cost, |part| part.map(move |at| runs.of(at).len()))),
        &|target| {
            let offsets = target.offsets.host();
            // SAFETY: the arrays are new, and sized by a count of the same runs.
            unsafe { target.fill_rows(1, &|at| offsets[at].to_usize() + at * row_cost, &fill) };
            Ok(())
        },
    )
}

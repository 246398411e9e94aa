//! Stacking on the CPU.
#![allow(unsafe_code)]

use std::ops::Range;

use super::{Piece, Size};
use crate::base::{Index, Indices, Result, Scalar};
use crate::format::phases::Arrays;

/// Pieces that share rows are appended to so many at a time, which stay in cache from one to the next.
const ROWS: usize = 256;

/// The pieces that cover some of these rows, each with those of its own rows.
fn covering<'a, T: Scalar, X: Indices>(
    pieces: &[Piece<'a, T, X>],
    rows: Range<usize>,
) -> impl Iterator<Item = (Piece<'a, T, X>, Range<usize>)> {
    pieces.iter().filter_map(move |&piece @ (top, _, a)| {
        let own = |row: usize| row.saturating_sub(top).min(a.shape().0);
        Some((piece, own(rows.start)..own(rows.end))).filter(|(_, own)| !own.is_empty())
    })
}

pub fn stack<T: Scalar, X: Indices>(
    pieces: &[Piece<'_, T, X>],
    (rows, _, base): Size,
) -> Result<Arrays<T, X>> {
    let lengths = |part: Range<usize>| {
        let mut lengths = vec![X::Offset::from_usize(0); part.len()];
        for ((top, _, a), own) in covering(pieces, part.clone()) {
            let sums = &mut lengths[top + own.start - part.start..];
            for (sum, entries) in sums.iter_mut().zip(a.pattern.host().each(own)) {
                *sum = X::Offset::from_usize(sum.to_usize() + entries.len());
            }
        }
        lengths.into_iter().map(Index::to_usize)
    };
    Arrays::build(
        pieces[0].2.device(),
        (rows, base, 1),
        &|out| Ok(out.count_rows(|row| row, lengths)),
        &|target| {
            let offsets = target.offsets.host();
            let fill = |part, columns: &mut _, values: &mut _| {
                fill(pieces, (offsets, base as usize), part, columns, values)
            };
            // SAFETY: the arrays are new, and sized by a count of the same pieces.
            unsafe { target.fill_rows(1, &|row| offsets[row].to_usize() + row, &fill) };
            Ok(())
        },
    )
}

fn fill<T: Scalar, X: Indices>(
    pieces: &[Piece<'_, T, X>],
    (offsets, base): (&[X::Offset], usize),
    part: Range<usize>,
    columns: &mut [X::Column],
    values: &mut [T],
) {
    let start = |row: usize| offsets[row].to_usize() - offsets[part.start].to_usize();
    let mut append = |(_, left, a): Piece<'_, T, X>, entries: Range<usize>, at: usize| {
        let (from, to) = (a.pattern.host(), at..at + entries.len());
        let given = from.columns[entries.clone()].iter().zip(&a.values.host()[entries]);
        for ((column, value), given) in
            columns[to.clone()].iter_mut().zip(&mut values[to]).zip(given)
        {
            *column = X::Column::from_usize(given.0.to_usize() - from.base + left + base);
            *value = *given.1;
        }
    };
    // A piece that has its rows to itself is one run.
    let mut sharing = Vec::new();
    for (piece @ (top, _, a), own) in covering(pieces, part.clone()) {
        let (entries, at) = (a.pattern.host().entries(own.clone()), start(top + own.start));
        if entries.len() == start(top + own.end) - at {
            append(piece, entries, at);
        } else {
            sharing.push(piece);
        }
    }
    for first in part.clone().step_by(ROWS).filter(|_| !sharing.is_empty()) {
        let rows = first..part.end.min(first + ROWS);
        let mut next = [0; ROWS];
        next.iter_mut().zip(rows.clone()).for_each(|(next, row)| *next = start(row));
        for (piece @ (top, _, a), own) in covering(&sharing, rows) {
            let next = &mut next[top + own.start - first..];
            for (next, entries) in next.iter_mut().zip(a.pattern.host().each(own)) {
                let at = std::mem::replace(next, *next + entries.len());
                append(piece, entries, at);
            }
        }
    }
}

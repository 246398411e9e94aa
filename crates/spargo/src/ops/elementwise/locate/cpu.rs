//! Locating entries on the CPU.

use std::ops::Range;

use super::absent;
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::{PatternView, Rows};

/// A row that is this many times as long as the other is searched, and not merged with it.
const SEARCH_RATIO: usize = 16;

/// The position of `column` among these entries of one row.
#[inline]
fn search<X: Indices>(a: Rows<'_, X>, entries: Range<usize>, column: usize) -> Option<usize> {
    let first = entries.start;
    let found = a.columns[entries].binary_search_by_key(&(column + a.base), |it| it.to_usize());
    found.ok().map(|within| first + within)
}

/// Calls `visit` with the positions in `a` and in `b` of each place that has an entry in both, among
/// these entries of one row of `a`. Both are canonical, and `b` broadcasts from its `shape`.
#[inline(always)]
pub fn matches<X: Indices>(
    (a, row, entries): (Rows<'_, X>, usize, Range<usize>),
    (b, shape): (Rows<'_, X>, (usize, usize)),
    mut visit: impl FnMut(usize, usize),
) {
    let row = if shape.0 == 1 { 0 } else { row };
    let others = b.entries(row..row + 1);
    if shape.1 == 1 || others.len() > SEARCH_RATIO * entries.len() {
        for i in entries {
            let column = if shape.1 == 1 { 0 } else { a.column(i) };
            search(b, others.clone(), column).into_iter().for_each(|j| visit(i, j));
        }
        return;
    }
    let (left, right) = (&a.columns[..entries.end], &b.columns[..others.end]);
    let (mut i, mut j) = (entries.start, others.start);
    while i < left.len() && j < right.len() {
        let (own, other) = (left[i].to_usize() + b.base, right[j].to_usize() + a.base);
        if own == other {
            visit(i, j);
            (i, j) = (i + 1, j + 1);
        } else {
            (i, j) = (i + usize::from(own < other), j + usize::from(other < own));
        }
    }
}

pub fn find<X: Indices>(
    a: Rows<'_, X>,
    rows: &[X::Column],
    columns: &[X::Column],
    positions: &mut [X::Offset],
) -> bool {
    split::in_pieces(positions, GRAIN / 8, &|first, positions| {
        for (at, position) in (first..).zip(positions) {
            let row = rows[at].to_usize();
            *position = search(a, a.entries(row..row + 1), columns[at].to_usize())
                .map_or(absent(), X::Offset::from_usize);
        }
    });
    !positions.contains(&absent())
}

pub fn find_entries<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    positions: &mut [X::Offset],
) {
    let (a, b) = (a.host(), (b.host(), b.shape));
    split::in_pieces(positions, GRAIN, &|first, positions| {
        positions.fill(absent());
        for (row, entries) in a.covering(first..first + positions.len()) {
            matches((a, row, entries), b, |i, j| positions[i - first] = X::Offset::from_usize(j));
        }
    });
}

pub fn fetch<T: Scalar, O: Index>(positions: &[O], values: &[T], items: &mut [T]) {
    split::in_pieces(items, GRAIN, &|first, items| {
        for (item, position) in items.iter_mut().zip(&positions[first..]) {
            *item = values.get(position.to_usize()).copied().unwrap_or(T::ZERO);
        }
    });
}

pub fn store<T: Scalar, O: Index>(positions: &[O], items: &[T], values: &mut [T]) {
    positions.iter().zip(items).for_each(|(position, &item)| values[position.to_usize()] = item);
}

pub fn sample<T: Scalar, X: Indices>(
    a: Rows<'_, X>,
    dense: &[T],
    [down, along]: [usize; 2],
    items: &mut [T],
) {
    split::in_pieces(items, GRAIN, &|first, items| {
        for (row, entries) in a.covering(first..first + items.len()) {
            entries.for_each(|at| items[at - first] = dense[row * down + a.column(at) * along]);
        }
    });
}

pub fn places<X: Indices>(
    a: PatternView<'_, X>,
    width: usize,
    rows: &mut [X::Column],
    columns: &mut [X::Column],
) {
    let (own_width, a) = (a.shape.1, a.host());
    let pieces = (0..).step_by(GRAIN).zip(rows.chunks_mut(GRAIN).zip(columns.chunks_mut(GRAIN)));
    split::map(pieces, |(first, (rows, columns))| {
        for (row, entries) in a.covering(first..first + rows.len()) {
            for at in entries {
                let mut place = [row, a.column(at)];
                if width != own_width {
                    let item = row * own_width + place[1];
                    place = [item / width, item % width];
                }
                [rows[at - first], columns[at - first]] = place.map(X::Column::from_usize);
            }
        }
    });
}

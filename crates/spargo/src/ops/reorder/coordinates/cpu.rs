//! Index arrays on the CPU.

use crate::base::Index;
use crate::cpu::split::{self, GRAIN, take};
use crate::ops::reorder::assemble::RowSorter;

/// `ranks[q]` ← start + the number of `sorted` items below first_query + q.
pub fn rank<I: Index>(sorted: &[I], first_query: usize, start: usize, ranks: &mut [I]) {
    split::by_rows(ranks, sorted.len(), &|first, ranks| {
        let first = first_query + first;
        let mut below = sorted.partition_point(|item| item.to_usize() < first);
        for (query, rank) in (first..).zip(ranks) {
            below += sorted[below..].iter().take_while(|item| item.to_usize() < query).count();
            *rank = I::from_usize(start + below);
        }
    });
}

pub fn lengths<I: Index>(offsets: &[I], lengths: &mut [I]) {
    for (length, ends) in lengths.iter_mut().zip(offsets.windows(2)) {
        *length = I::from_usize(ends[1].to_usize() - ends[0].to_usize());
    }
}

pub fn increment<I: Index>(indices: &mut [I]) {
    split::in_pieces(indices, 4 * GRAIN, &|_, indices| {
        indices.iter_mut().for_each(|index| *index = I::from_usize(index.to_usize() + 1));
    });
}

/// One sort by row, which needs no memory for rows that are empty, and then one of each row.
pub fn sort_entries<I: Index>(rows: &mut [I], columns: &mut [I], loads: &mut [I]) {
    if !rows.is_sorted() {
        let mut rest: Vec<_> = columns.iter().copied().zip(loads.iter().copied()).collect();
        RowSorter::new().sort(rows, &mut rest);
        for ((column, load), entry) in columns.iter_mut().zip(&mut *loads).zip(rest) {
            (*column, *load) = entry;
        }
    }
    let mut offsets = vec![I::from_usize(0)];
    for row in rows.chunk_by(|a, b| a == b) {
        offsets.push(I::from_usize(offsets[offsets.len() - 1].to_usize() + row.len()));
    }
    sort_rows(&offsets, columns, loads);
}

pub fn sort_rows<I: Index>(offsets: &[I], mut columns: &mut [I], mut loads: &mut [I]) {
    let start = |row: usize| offsets[row].to_usize() - offsets[0].to_usize();
    let parts = split::by_cost(offsets.len() - 1, split::part_count(columns.len(), 4), &start);
    let parts = parts.into_iter().map(|rows| {
        let len = start(rows.end) - start(rows.start);
        (rows, take(&mut columns, len), take(&mut loads, len))
    });
    split::map(parts, |(rows, mut columns, mut loads)| {
        let mut sorter = RowSorter::new();
        for len in rows.map(|row| start(row + 1) - start(row)) {
            sorter.sort(take(&mut columns, len), take(&mut loads, len));
        }
    });
}

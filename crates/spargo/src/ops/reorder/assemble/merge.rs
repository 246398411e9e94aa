//! Sorting and summing the rows of a matrix in place, on the CPU.
//!
//! Finite elements give each place several times. So a row's repeats are first merged through a small
//! table, and only what is left is sorted.

use super::Repeats;
use super::row_sort::RowSorter;
use crate::base::{Index, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, take};

/// The table has 2 to this power slots, and stays in the first-level cache.
const SLOT_BITS: u32 = 10;

/// Sorts each row by column and sums its repeats, in the order they are stored.
pub fn sort_and_sum<T: Scalar, O: Index, C: Index>(
    offsets: &mut [O],
    columns: &mut Vec<C>,
    values: &mut Vec<T>,
    repeats: Repeats,
) {
    let (rows, base) = (offsets.len() - 1, offsets[0].to_usize());
    let start = |row: usize| offsets[row].to_usize() - base;
    let parts =
        split::by_cost(rows, split::part_count(values.len() + rows, 4), &|row| start(row) + row);
    let parts: Vec<_> =
        parts.into_iter().map(|part| (start(part.start)..start(part.end), part)).collect();

    let mut rest = (&mut offsets[1..], &mut columns[..], &mut values[..]);
    let tasks = parts.iter().map(|(entries, rows)| {
        (
            entries.start + base,
            take(&mut rest.0, rows.len()),
            take(&mut rest.1, entries.len()),
            take(&mut rest.2, entries.len()),
        )
    });
    let kept = split::map(tasks, |(first, ends, columns, values)| {
        sort_and_sum_part(first, ends, columns, values, repeats)
    });

    // Each part has packed itself to the left. Close the gaps between them.
    let mut len = 0;
    for ((entries, rows), kept) in parts.into_iter().zip(kept) {
        let gap = entries.start - len;
        if gap > 0 {
            columns.copy_within(entries.start..entries.start + kept, len);
            values.copy_within(entries.start..entries.start + kept, len);
            offsets[1..][rows]
                .iter_mut()
                .for_each(|end| *end = O::from_usize(end.to_usize() - gap));
        }
        len += kept;
    }
    *columns = memory::shrunk(std::mem::take(columns), len);
    *values = memory::shrunk(std::mem::take(values), len);
}

/// Does the rows that end at `ends`, the first of which starts at `first`. Gives the entries left.
fn sort_and_sum_part<T: Scalar, O: Index, C: Index>(
    first: usize,
    ends: &mut [O],
    columns: &mut [C],
    values: &mut [T],
    repeats: Repeats,
) -> usize {
    let (mut start, mut kept, mut sorter) = (0, 0, RowSorter::new());
    let (values, mut slots) = (&mut values[..columns.len()], [0; 1 << SLOT_BITS]);
    for end in ends {
        let row = start..end.to_usize() - first;
        start = row.end;
        if kept == row.start && columns[row.clone()].is_sorted_by(|a, b| a < b) {
            kept = row.end;
            continue;
        }
        // A slot holds the position of its column's first entry plus `bias`, which puts those of earlier
        // rows below `least`. The first column to reach a slot keeps it, and any other is merged after
        // the sort, so each place's values are taken in their order.
        let (least, bias, mut next) = (row.start + 1, row.start + 1 - kept, kept);
        for at in row {
            let (column, value) = (columns[at], values[at]);
            let hash = (column.to_usize() as u32).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS);
            let slot = &mut slots[hash as usize];
            if *slot < least {
                *slot = next + bias;
            } else if columns[*slot - bias] == column {
                values[*slot - bias] = repeats.merged(values[*slot - bias], value);
                continue;
            }
            (columns[next], values[next]) = (column, value);
            next += 1;
        }
        let mut previous = None;
        for &(column, value) in sorter.sorted(&columns[kept..next], &values[kept..next]) {
            if previous.replace(column) == Some(column) {
                values[kept - 1] = repeats.merged(values[kept - 1], value);
            } else {
                (columns[kept], values[kept]) = (column, value);
                kept += 1;
            }
        }
        *end = O::from_usize(first + kept);
    }
    kept
}

//! The checks on the CPU, which also put a fault into words.

use std::cmp::Ordering;

use super::Sides;
use crate::base::{Error, Index, Indices, Result};
use crate::cpu::split;
use crate::format::{Rows, Structure};

/// The first answer of `find` over the parts of `0..len`.
fn find_first(
    len: usize,
    find: &(dyn Fn(std::ops::Range<usize>) -> Option<usize> + Sync),
) -> Option<usize> {
    split::map(split::evenly(len, split::part_count(len, 4)), find).into_iter().flatten().next()
}

/// Checks the offsets and the columns, and tells whether every row's columns strictly ascend.
pub fn contents<X: Indices>(rows: Rows<'_, X>, cols: usize) -> Result<bool> {
    offsets(rows)?;
    columns(rows, cols)?;
    let disordered =
        |batch| rows.each(batch).position(|row| !rows.columns[row].is_sorted_by(|a, b| a < b));
    Ok(find_first(rows.count(), &disordered).is_none())
}

fn offsets<X: Indices>(rows: Rows<'_, X>) -> Result<()> {
    let fault = |row, cause| Err(Error::InvalidMatrix { row: Some(row), position: None, cause });
    let Rows { offsets, base, .. } = rows;
    if offsets[0].to_usize() != base {
        return fault(0, format!("the first offset is {}, not the index base {base}", offsets[0]));
    }
    if let Some(row) =
        find_first(rows.count(), &|mut batch| batch.find(|&row| offsets[row] > offsets[row + 1]))
    {
        return fault(
            row,
            format!("the offsets fall from {} to {}", offsets[row], offsets[row + 1]),
        );
    }
    let (last, nnz) = (offsets[rows.count()], rows.columns.len());
    if last.to_usize() != nnz + base {
        return fault(
            rows.count().saturating_sub(1),
            format!("the last offset is {last}, but {nnz} entries end at {}", nnz + base),
        );
    }
    Ok(())
}

fn columns<X: Indices>(rows: Rows<'_, X>, cols: usize) -> Result<()> {
    let Rows { columns, base, .. } = rows;
    let outside = |column: &X::Column| column.to_usize().wrapping_sub(base) >= cols;
    let stray = find_first(columns.len(), &|batch| {
        Some(batch.start + columns[batch].iter().position(outside)?)
    });
    stray.map_or(Ok(()), |position| {
        let cause = format!(
            "column {} is outside the {cols} columns, which count from {base}",
            columns[position]
        );
        Err(Error::InvalidMatrix {
            row: Some(rows.row_of(position)),
            position: Some(position),
            cause,
        })
    })
}

pub fn sides<X: Indices>(rows: Rows<'_, X>) -> Sides {
    let parts = split::by_cost(rows.count(), split::part_count(rows.columns.len(), 4), &|row| {
        rows.start(row) + row
    });
    let of_part = |part: std::ops::Range<usize>| {
        let mut sides = Sides::default();
        for (row, entries) in part.clone().zip(rows.each(part)) {
            let has = |side| entries.clone().any(|at| rows.column(at).cmp(&row) == side);
            sides.below = sides.below || has(Ordering::Less);
            sides.above = sides.above || has(Ordering::Greater);
            sides.diagonal += usize::from(has(Ordering::Equal));
        }
        sides
    };
    split::map(parts, of_part).into_iter().fold(Sides::default(), |a, b| Sides {
        below: a.below || b.below,
        above: a.above || b.above,
        diagonal: a.diagonal + b.diagonal,
    })
}

/// The error for a pattern that has entries on both sides of the diagonal.
pub fn both_sides<X: Indices>(rows: Rows<'_, X>, structure: Structure) -> Error {
    let [below, above] = [Ordering::Less, Ordering::Greater].map(|side| {
        let mut entries = rows.each(0..rows.count()).enumerate();
        entries
            .find_map(|(row, mut entries)| entries.find(|&at| rows.column(at).cmp(&row) == side))
            .unwrap_or(0)
    });
    let (entry, position) = (|at| (rows.row_of(at), rows.column(at)), below.max(above));
    let cause = format!(
        "a {structure:?} matrix stores one triangle, but {:?} is below the diagonal and {:?} above",
        entry(below),
        entry(above)
    );
    Error::InvalidMatrix { row: Some(rows.row_of(position)), position: Some(position), cause }
}

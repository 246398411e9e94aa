//! The checks that let every kernel trust a pattern. They run once, on the host.

use super::{PatternView, Rows, Structure};
use crate::base::{Error, Index, Indices, Result};
use crate::cpu::split;

/// The first answer of `find` over the parts of `0..len`.
fn find_first(
    len: usize,
    find: &(dyn Fn(std::ops::Range<usize>) -> Option<usize> + Sync),
) -> Option<usize> {
    split::map(split::evenly(len, split::part_count(len, 4)), find).into_iter().flatten().next()
}

/// Runs `check` on the pattern's arrays, fetched from the card if they are on one.
fn on_host<X: Indices, R>(
    pattern: PatternView<'_, X>,
    check: impl FnOnce(Rows<'_, X>) -> Result<R>,
) -> Result<R> {
    let (offsets, columns) = (pattern.offsets.to_host()?, pattern.columns.to_host()?);
    check(Rows { offsets: &offsets, columns: &columns, base: pattern.base as usize })
}

/// Checks the offsets and the columns, and tells whether every row's columns strictly ascend.
pub(super) fn contents<X: Indices>(pattern: PatternView<'_, X>) -> Result<bool> {
    on_host(pattern, |rows| {
        offsets(rows)?;
        columns(rows, pattern.shape.1)?;
        let disordered = |batch| {
            rows.each(batch).position(|row| !rows.columns[row.clone()].is_sorted_by(|a, b| a < b))
        };
        Ok(find_first(rows.count(), &disordered).is_none())
    })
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

/// Checks that the entries lie in one triangle.
pub(super) fn one_triangle<X: Indices>(
    pattern: PatternView<'_, X>,
    structure: Structure,
) -> Result<()> {
    on_host(pattern, |rows| {
        let first_on = |side| {
            find_first(rows.count(), &|batch| {
                batch.clone().zip(rows.each(batch)).find_map(|(row, mut entries)| {
                    entries.find(|&at| rows.column(at).cmp(&row) == side)
                })
            })
        };
        let (Some(below), Some(above)) =
            (first_on(std::cmp::Ordering::Less), first_on(std::cmp::Ordering::Greater))
        else {
            return Ok(());
        };
        let entry = |position| (rows.row_of(position), rows.column(position));
        let position = below.max(above);
        let cause = format!(
            "a {structure:?} matrix stores one triangle, but {:?} is below the diagonal and {:?} above",
            entry(below),
            entry(above)
        );
        Err(Error::InvalidMatrix {
            row: Some(rows.row_of(position)),
            position: Some(position),
            cause,
        })
    })
}

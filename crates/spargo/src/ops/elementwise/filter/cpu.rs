//! Filtering on the CPU.

use std::ops::Range;

use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, take};
use crate::format::CsrView;
use crate::format::one_pass::{self, MakeRows};
use crate::format::phases::Arrays;
use crate::ops::elementwise::locate::matches;
use crate::ops::reorder::assemble::RowSorter;

pub fn multiply<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    b: CsrView<'_, T, X>,
) -> Result<Arrays<T, X>> {
    build(a, &|part, ends, columns, products| {
        let (rows, others) = (a.pattern.host(), (b.pattern.host(), b.shape()));
        let (left, right) = (&a.values.host()[..rows.columns.len()], b.values.host());
        let (products, mut next) = (&mut products[..columns.len()], 0);
        for ((row, entries), end) in part.clone().zip(rows.each(part)).zip(ends) {
            matches((rows, row, entries), others, |i, j| {
                (columns[next], products[next]) = (rows.columns[i], left[i] * right[j]);
                next += 1;
            });
            *end = X::Offset::from_usize(next);
        }
    })
}

/// Gives nothing if the list has a repeat.
pub fn filter_columns<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    list: &[X::Column],
    ascends: bool,
) -> Result<Option<Arrays<T, X>>> {
    // For each column, its place in the list counted from 1, or else 0.
    let mut places = memory::zeroed::<X::Column>(a.shape().1)?;
    for (place, column) in (1..).zip(list) {
        let slot = &mut places[column.to_usize()];
        if std::mem::replace(slot, X::Column::from_usize(place)).to_usize() != 0 {
            return Ok(None);
        }
    }
    let make: MakeRows<'_, T, X> = &|part, ends, columns, values| {
        let (rows, places) = (a.pattern.host(), &places[..]);
        let (entries, values) = (rows.entries(part.clone()), &mut values[..columns.len()]);
        // Counts by entry let the loop ignore the rows, whose ends it could not predict.
        let (mut kept, mut next) = (vec![X::Offset::from_usize(0); entries.len() + 1], 0);
        let given = rows.columns[entries.clone()].iter().zip(&a.values.host()[entries.clone()]);
        for ((column, &value), kept) in given.zip(&mut kept[1..]) {
            // Each entry is written, and then overwritten unless it stays.
            let place = places[column.to_usize() - rows.base].to_usize();
            let renumbered = X::Column::from_usize((place + rows.base).saturating_sub(1));
            (columns[next], values[next]) = (renumbered, value);
            next += usize::from(place != 0);
            *kept = X::Offset::from_usize(next);
        }
        ends.iter_mut()
            .zip(rows.each(part))
            .for_each(|(end, row)| *end = kept[row.end - entries.start]);
        if !ascends {
            let (mut sorter, mut start) = (RowSorter::new(), 0);
            for end in ends.iter().map(|end| end.to_usize()) {
                sorter.sort(&mut columns[start..end], &mut values[start..end]);
                start = end;
            }
        }
    };
    build(a, make).map(Some)
}

/// The matrix that `make` writes, none of whose rows is longer than that of `a`.
fn build<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    make: MakeRows<'_, T, X>,
) -> Result<Arrays<T, X>> {
    let rows = a.pattern.host();
    if let Some(arrays) =
        one_pass::build(rows.count(), a.pattern.base, &|row| rows.start(row), make)
    {
        return Ok(arrays);
    }
    // A row is too long for a thread's cache. Each part is made where A has it, and then moved left.
    let mut offsets = memory::zeroed::<X::Offset>(rows.count() + 1)?;
    let (mut columns, mut values) = (memory::zeroed(a.nnz())?, memory::zeroed(a.nnz())?);
    let work_before = |row| rows.start(row) + row;
    let parts =
        split::by_cost(rows.count(), split::part_count(work_before(rows.count()), 4), &work_before);
    let mut rest = (&mut offsets[1..], &mut columns[..], &mut values[..]);
    let tasks = parts.iter().map(|part: &Range<usize>| {
        let len = rows.entries(part.clone()).len();
        (
            part.clone(),
            take(&mut rest.0, part.len()),
            take(&mut rest.1, len),
            take(&mut rest.2, len),
        )
    });
    split::map(tasks, |(part, ends, columns, values)| make(part, ends, columns, values));

    let mut len = 0;
    offsets[0] = X::Offset::from_usize(rows.base);
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let (start, kept) = (rows.start(part.start), offsets[part.end].to_usize());
        columns.copy_within(start..start + kept, len);
        values.copy_within(start..start + kept, len);
        let shifted = |end: &X::Offset| X::Offset::from_usize(end.to_usize() + len + rows.base);
        offsets[1..][part].iter_mut().for_each(|end| *end = shifted(end));
        len += kept;
    }
    let (columns, values) = (memory::shrunk(columns, len), memory::shrunk(values, len));
    Ok(Arrays { offsets: offsets.into(), columns: columns.into(), values: values.into() })
}

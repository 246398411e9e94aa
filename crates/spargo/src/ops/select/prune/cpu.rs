//! Pruning on the CPU. No loop branches on a value, since which entries stay is unpredictable.
#![allow(unsafe_code)]

use std::ops::Range;

use super::Keep;
use crate::base::{Index, Indices, Scalar, magnitude};
use crate::format::phases::{Arrays, Count, CountOutput, Target};
use crate::format::{CsrView, one_pass};

#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "the negation is what lets NaN through")]
fn rule<T: Scalar>(keep: Keep<'_, T::Real>) -> impl Fn(T) -> bool + Sync + use<T> {
    let (threshold, nan_stays) = (keep.threshold.host(), keep.nan_stays);
    let bar = if keep.floor > threshold { keep.floor } else { threshold };
    move |value| if nan_stays { !(magnitude(value) <= bar) } else { magnitude(value) > bar }
}

pub fn count<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    out: CountOutput<'_, X>,
) -> Count<X> {
    let (rows, values, stays) = (a.pattern.host(), a.values.host(), &rule::<T>(keep));
    let kept = move |entries: Range<usize>| {
        values[entries].iter().map(|&value| usize::from(stays(value))).sum()
    };
    out.count_rows(|row| rows.start(row) + row, |part| rows.each(part).map(kept))
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    target: Target<'_, T, X>,
) {
    let (rows, base) = (a.pattern.host(), target.base as usize);
    let fill = |part, columns: &mut _, values: &mut _| {
        compact(a, keep, rows.entries(part), base, (columns, values), |_, _| ())
    };
    // SAFETY: the caller vouches for the target.
    unsafe { target.fill_rows(1, &|row| rows.start(row), &fill) }
}

/// The pruned matrix, with the same base, if [`one_pass::build`] can make it.
pub fn in_one_pass<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
) -> Option<Arrays<T, X>> {
    let rows = a.pattern.host();
    one_pass::build(
        rows.count(),
        a.pattern.base,
        &|row| rows.start(row),
        &|part, ends, columns, values| {
            // Counts by entry let the loop ignore the rows, whose ends it could not predict.
            let entries = rows.entries(part.clone());
            let mut kept = vec![X::Offset::from_usize(0); entries.len() + 1];
            compact(a, keep, entries.clone(), rows.base, (columns, values), |seen, count| {
                kept[seen] = X::Offset::from_usize(count)
            });
            ends.iter_mut()
                .zip(rows.each(part))
                .for_each(|(end, row)| *end = kept[row.end - entries.start]);
        },
    )
}

/// Writes those of the entries that stay, until the room is full. After each, `tell` gets how many
/// have been seen and how many kept.
#[inline(always)]
fn compact<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    entries: Range<usize>,
    base: usize,
    (to_columns, to_values): (&mut [X::Column], &mut [T]),
    mut tell: impl FnMut(usize, usize),
) {
    let (rows, stays, mut next) = (a.pattern.host(), rule::<T>(keep), 0);
    let to_values = &mut to_values[..to_columns.len()];
    // Each entry is written, and then overwritten unless it stays.
    for (at, (column, &value)) in
        rows.columns[entries.clone()].iter().zip(&a.values.host()[entries]).enumerate()
    {
        if next >= to_columns.len() {
            break;
        }
        (to_columns[next], to_values[next]) =
            (X::Column::from_usize(column.to_usize() - rows.base + base), value);
        next += usize::from(stays(value));
        tell(at + 1, next);
    }
}

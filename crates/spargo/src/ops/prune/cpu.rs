//! Pruning on the CPU. No loop branches on a value, since which entries stay is unpredictable.
#![allow(unsafe_code)]

use std::ops::Range;

use super::{Keep, Share};
use crate::primitives::one_pass;
use crate::primitives::phases::{Arrays, Count, Tally, Target};
use crate::primitives::split;
use crate::scalar::magnitude;
use crate::{CsrView, Index, Indices, Result, Scalar};

/// The bits of a magnitude that one pass of the selection finds.
const DIGIT_BITS: u32 = 13;

#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "the negation is what lets NaN through")]
fn rule<T: Scalar>(keep: Keep<'_, T::Real>) -> impl Fn(T) -> bool + Sync + use<T> {
    let (threshold, nan_stays) = (keep.threshold.host(), keep.nan_stays);
    let bar = if keep.floor > threshold { keep.floor } else { threshold };
    move |value| if nan_stays { !(magnitude(value) <= bar) } else { magnitude(value) > bar }
}

pub fn count<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    tally: Tally<'_, X>,
) -> Count<X> {
    let (rows, values, stays) = (a.pattern.host(), a.values.host(), &rule::<T>(keep));
    let kept = move |entries: Range<usize>| {
        values[entries].iter().map(|&value| usize::from(stays(value))).sum()
    };
    tally.count_rows(|row| rows.start(row) + row, |part| rows.each(part).map(kept))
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
    unsafe { target.fill_rows(1, |row| rows.start(row), fill) }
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

pub fn percentile<T: Scalar>(
    values: &[T],
    share: Share,
    global_sum: &mut dyn FnMut(Vec<usize>) -> Result<Vec<usize>>,
) -> Result<T::Real> {
    let parts = split::evenly(values.len(), split::part_count(values.len(), 1));
    let (mut found, mut unknown_bits, mut rank) = (0_u64, u64::BITS - 1, None);
    while unknown_bits > 0 {
        let shift = unknown_bits.saturating_sub(DIGIT_BITS);
        let histograms = split::map(parts.clone(), |part| {
            let mut counts = vec![0_usize; 1 << DIGIT_BITS];
            let sizes = values[part]
                .iter()
                .map(|&value| magnitude(value).to_re_im().0)
                .filter(|size| !size.is_nan());
            for rest in
                sizes.map(|size| size.to_bits() ^ found).filter(|rest| rest >> unknown_bits == 0)
            {
                counts[(rest >> shift) as usize] += 1;
            }
            counts
        });
        let count = |digit: usize| histograms.iter().map(|counts| counts[digit]).sum::<usize>();
        let counts = global_sum((0..1 << DIGIT_BITS).map(count).collect())?;
        let rank = rank.get_or_insert_with(|| {
            let total: usize = counts.iter().sum();
            total.min(match share {
                Share::AtLeast(percent) => (total as f64 * percent / 100.0).ceil() as usize,
                Share::AtMost(percent) => (total as f64 * percent / 100.0) as usize + 1,
            })
        });
        if *rank == 0 {
            return Ok(-T::Real::ONE);
        }
        let mut digit = 0;
        while *rank > counts[digit] {
            *rank -= counts[digit];
            digit += 1;
        }
        (found, unknown_bits) = (found | (digit as u64) << shift, shift);
    }
    let threshold = match (share, f64::from_bits(found)) {
        (Share::AtLeast(_), size) => size,
        (Share::AtMost(_), 0.0) => -1.0,
        (Share::AtMost(_), size) if size_of::<T::Real>() == 4 => (size as f32).next_down().into(),
        (Share::AtMost(_), size) => size.next_down(),
    };
    Ok(T::Real::from_re_im(threshold, 0.0))
}

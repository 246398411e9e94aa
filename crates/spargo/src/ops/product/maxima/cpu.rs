//! The extremes on the CPU.

use super::Extreme;
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, take};
use crate::format::CsrView;

/// `a` is canonical and general. A row with fewer entries than `width` has a zero too.
pub fn row_extremes<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    extreme: Extreme,
    width: usize,
    (mut extremes, mut columns): (&mut [T], &mut [X::Column]),
) {
    let (rows, values) = (a.pattern.host(), a.values.host());
    let sign = if extreme == Extreme::Max { 1.0 } else { -1.0 };
    let beats = |a: T, b: T| {
        let [a, b] = [a, b].map(T::to_re_im).map(|(re, im)| (sign * re, sign * im));
        let is_nan = |(re, im): (f64, f64)| re.is_nan() || im.is_nan();
        !is_nan(b) && (is_nan(a) || a > b)
    };
    let work_before = |row| rows.start(row) + row;
    let parts =
        split::by_cost(rows.count(), split::part_count(work_before(rows.count()), 4), &work_before);
    let tasks = (parts.into_iter())
        .map(|part| (take(&mut extremes, part.len()), take(&mut columns, part.len()), part));
    split::map(tasks, |(extremes, columns, part)| {
        for (entries, (extreme, column)) in rows.each(part).zip(extremes.iter_mut().zip(columns)) {
            let better = |best, at| if beats(values[at], values[best]) { at } else { best };
            let best = entries.clone().reduce(better);
            let mut best = best.map_or((T::ZERO, 0), |at| (values[at], rows.column(at)));
            if entries.len() < width && !beats(best.0, T::ZERO) {
                let (first, len) = (entries.start, entries.len());
                let gap = split::first_where(0..len, |rank| rows.column(first + rank) != rank);
                if gap < best.1 || beats(T::ZERO, best.0) {
                    best = (T::ZERO, gap);
                }
            }
            (*extreme, *column) = (best.0, X::Column::from_usize(best.1));
        }
    });
}

//! Addition on the CPU: each row is a merge of two sorted lists.

use std::ops::Range;

use super::Term;
use super::sources::{GROUP, Group, Scaled};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, GRAIN, take};
use crate::format::phases::{Arrays, Count, CountOutput, Target};
use crate::format::{PatternView, Rows, one_pass};

/// Where an entry of the sum comes from: its positions in A and in B.
enum Source {
    A(usize),
    B(usize),
    Both(usize, usize),
}

#[derive(Clone, Copy)]
struct Pair<'a, X: Indices>(Rows<'a, X>, Rows<'a, X>);

impl<X: Indices> Pair<'_, X> {
    fn work_before(&self, row: usize) -> usize {
        self.0.start(row) + self.1.start(row) + row
    }

    /// The entries that A and B have in each of these rows.
    fn each(&self, rows: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.0.each(rows.clone()).zip(self.1.each(rows))
    }

    /// Calls `visit` with the column and the source of each entry of one row of the sum.
    #[inline(always)]
    fn merge(
        &self,
        (in_a, in_b): (Range<usize>, Range<usize>),
        mut visit: impl FnMut(usize, Source),
    ) {
        let (a, b) = (&self.0.columns[..in_a.end], &self.1.columns[..in_b.end]);
        let (mut i, mut j) = (in_a.start, in_b.start);
        while i < a.len() && j < b.len() {
            let (left, right) = (a[i].to_usize() - self.0.base, b[j].to_usize() - self.1.base);
            if left < right {
                visit(left, Source::A(i));
                i += 1;
            } else if right < left {
                visit(right, Source::B(j));
                j += 1;
            } else {
                visit(left, Source::Both(i, j));
                (i, j) = (i + 1, j + 1);
            }
        }
        (i..a.len()).for_each(|i| visit(a[i].to_usize() - self.0.base, Source::A(i)));
        (j..b.len()).for_each(|j| visit(b[j].to_usize() - self.1.base, Source::B(j)));
    }
}

/// The coefficients and values of A and B.
struct Values<'a, T>([(T, &'a [T]); 2]);

impl<T: Scalar> Values<'_, T> {
    #[inline(always)]
    fn of(&self, source: Source) -> T {
        // A complex 1 times an infinity would be NaN.
        let term = |(factor, values): (T, &[T]), at: usize| {
            if T::DTYPE.is_complex() && factor == T::ONE { values[at] } else { factor * values[at] }
        };
        match source {
            Source::A(i) => term(self.0[0], i),
            Source::B(j) => term(self.0[1], j),
            Source::Both(i, j) => term(self.0[0], i) + term(self.0[1], j),
        }
    }
}

pub fn count<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    out: CountOutput<'_, X>,
) -> Count<X> {
    let pair = &Pair(a.host(), b.host());
    let length = move |row| {
        let mut length = 0;
        pair.merge(row, |_, _| length += 1);
        length
    };
    out.count_rows(|row| pair.work_before(row), |rows| pair.each(rows).map(length))
}

/// Writes some rows of the sum, and gives each one's end to `ended`.
#[inline(always)]
fn sum_rows<T: Scalar, X: Indices>(
    (a, b): (Term<'_, T, X>, Term<'_, T, X>),
    base: usize,
    rows: Range<usize>,
    (columns, sums): (&mut [X::Column], &mut [T]),
    mut ended: impl FnMut(usize),
) {
    let pair = Pair(a.1.pattern.host(), b.1.pattern.host());
    let lengths = [pair.0.columns.len(), pair.1.columns.len()];
    // Equal lengths let one check serve both arrays.
    let values = Values([
        (a.0.host(), &a.1.values.host()[..lengths[0]]),
        (b.0.host(), &b.1.values.host()[..lengths[1]]),
    ]);
    let (sums, mut next) = (&mut sums[..columns.len()], 0);
    for row in pair.each(rows) {
        pair.merge(row, |column, source| {
            (columns[next], sums[next]) = (X::Column::from_usize(column + base), values.of(source));
            next += 1;
        });
        ended(next);
    }
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Term<'_, T, X>,
    b: Term<'_, T, X>,
    target: Target<'_, T, X>,
) {
    let (pair, base) = (Pair(a.1.pattern.host(), b.1.pattern.host()), target.base as usize);
    let fill =
        |rows, columns: &mut _, sums: &mut _| sum_rows((a, b), base, rows, (columns, sums), drop);
    // SAFETY: the caller vouches for the target.
    unsafe { target.fill_rows(1, &|row| pair.work_before(row), &fill) }
}

/// The sum of two canonical matrices, with A's base, if [`one_pass::build`] can make it.
pub fn in_one_pass<T: Scalar, X: Indices>(
    a: Term<'_, T, X>,
    b: Term<'_, T, X>,
) -> Option<Arrays<T, X>> {
    let pair = Pair(a.1.pattern.host(), b.1.pattern.host());
    one_pass::build(
        pair.0.count(),
        a.1.pattern.base,
        &|row| pair.work_before(row) - row,
        &|rows, mut ends, columns, sums| {
            sum_rows((a, b), pair.0.base, rows, (columns, sums), |end| {
                take(&mut ends, 1)[0] = X::Offset::from_usize(end)
            });
        },
    )
}

/// Writes the columns of the sum, whose `offsets` have A's base, and its zeroed groups.
pub fn record<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    offsets: &[X::Offset],
    mut columns: &mut [X::Column],
    mut groups: &mut [Group],
) {
    let (pair, nnz) = (Pair(a.host(), b.host()), columns.len());
    let sum = Rows::<X> { offsets, columns: &[], base: pair.0.base };
    // Parts own whole groups, so each merges the rows that it shares with its neighbours.
    let parts = split::evenly(groups.len(), split::part_count(nnz, 1))
        .into_iter()
        .filter(|part| !part.is_empty());
    let parts = parts.map(|part| {
        let entries = part.start * GROUP..nnz.min(part.end * GROUP);
        (take(&mut columns, entries.len()), take(&mut groups, part.len()), entries)
    });
    split::map(parts, |(columns, groups, entries)| {
        let rows = sum.row_of(entries.start)..sum.row_of(entries.end - 1) + 1;
        let (mut position, mut starts) =
            (sum.start(rows.start), [pair.0.start(rows.start), pair.1.start(rows.start)]);
        for row in pair.each(rows) {
            pair.merge(row, |column, source| {
                let is_in = [!matches!(source, Source::B(_)), !matches!(source, Source::A(_))];
                if entries.contains(&position) {
                    let (at, bit) = (position - entries.start, position % GROUP);
                    let group = &mut groups[at / GROUP];
                    if bit == 0 {
                        group.starts = starts.map(|start| start as u64);
                    }
                    group.masks =
                        [0, 1].map(|side| group.masks[side] | u32::from(is_in[side]) << bit);
                    columns[at] = X::Column::from_usize(column + sum.base);
                }
                starts = [0, 1].map(|side| starts[side] + usize::from(is_in[side]));
                position += 1;
            });
        }
    });
}

pub fn replay<T: Scalar>(groups: &[Group], terms: Scaled<'_, T>, sums: &mut [T]) {
    split::in_pieces(sums, GRAIN, &|start, sums| {
        let values = Values(terms.map(|(coefficient, values)| (coefficient.host(), values.host())));
        for (group, sums) in groups[start / GROUP..].iter().zip(sums.chunks_mut(GROUP)) {
            let [mut i, mut j] = group.starts.map(|start| start as usize);
            for (bit, sum) in sums.iter_mut().enumerate() {
                let [in_a, in_b] = group.masks.map(|mask| mask >> bit & 1 == 1);
                *sum = values.of(match (in_a, in_b) {
                    (true, true) => Source::Both(i, j),
                    (true, false) => Source::A(i),
                    (false, _) => Source::B(j),
                });
                (i, j) = (i + usize::from(in_a), j + usize::from(in_b));
            }
        }
    });
}

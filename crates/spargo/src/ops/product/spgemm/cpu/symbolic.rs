//! The pattern of a product on the CPU.
//!
//! Two things spare most of the marking. B's rows are packed into words of 64 columns, where that
//! shortens them. And on a grid, a row often has the columns of the one before, or those plus one.

use std::ops::Range;

use super::super::Factors;
use super::layout::{Layout, Lists};
use super::marks::Marks;
use crate::base::{Base, Index, Indices, Result};
use crate::cpu::simd::vectorised;
use crate::cpu::{memory, split};
use crate::format::Rows;
use crate::format::phases::{Arrays, Count, CountOutput, Target};

/// How many rows are looked at to choose a method.
const SAMPLES: usize = 64;
/// Packing repays its two passes over B if each entry makes this many terms.
const PACKED_REUSE: usize = 12;

pub struct Symbolic<'a, X: Indices> {
    factors: Factors<'a, X>,
    pub(super) layout: Layout<X>,
    /// B with words for columns, and their bits for values.
    packed: Option<Arrays<u64, X>>,
    /// If many rows repeat the one before: which rows of B are that one plus one.
    is_shifted: Option<Vec<u8>>,
}

/// By how much a row's columns exceed those of the row before, if all do so by 0 or all by 1.
#[inline(always)]
fn shift<X: Indices>(rows: &Rows<'_, X>, row: usize) -> Option<usize> {
    let before = &rows.columns[rows.entries(row.checked_sub(1)?..row)];
    let own = &rows.columns[rows.entries(row..row + 1)];
    let gap =
        |(own, before): (&X::Column, &X::Column)| own.to_usize().wrapping_sub(before.to_usize());
    let shift = own.first().zip(before.first()).map_or(0, gap);
    (own.len() == before.len()
        && shift <= 1
        && own.iter().zip(before).all(|pair| gap(pair) == shift))
    .then_some(shift)
}

/// Rows that are spread over all, with no common period.
fn samples(rows: usize) -> impl Iterator<Item = usize> {
    (0..SAMPLES.min(rows)).map(move |sample| sample.wrapping_mul(0x9e37_79b1) % rows)
}

/// The words of a row of `b`, each with its bits.
fn words<X: Indices>(b: Rows<'_, X>, row: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let column = move |column: &X::Column| column.to_usize() - b.base;
    let runs = b.columns[row].chunk_by(move |x, y| column(x) / 64 == column(y) / 64);
    runs.map(move |run| {
        (column(&run[0]) / 64, run.iter().fold(0, |bits, it| bits | 1 << (column(it) % 64)))
    })
}

impl<'a, X: Indices> Symbolic<'a, X> {
    pub fn new(factors: Factors<'a, X>) -> Result<Self> {
        let layout = Layout::new(factors, None)?;
        let Lists { a, b, d } = layout.lists(factors);

        let shifts = samples(a.count()).filter_map(|row| shift(&a, row));
        let [twins, shifted] = [0, 1].map({
            let shifts: Vec<_> = shifts.collect();
            move |by| shifts.iter().filter(|&&shift| shift == by).count()
        });
        let is_grid = d.is_none() && 4 * shifted >= SAMPLES;
        let mut is_shifted = (d.is_none() && 4 * (twins + shifted) >= SAMPLES).then(Vec::new);
        if let Some(flags) = is_shifted.as_mut().filter(|_| is_grid) {
            *flags = memory::zeroed(b.count())?;
            split::by_rows(flags, b.columns.len(), &|first, flags| {
                (first..)
                    .zip(flags)
                    .for_each(|(row, flag)| *flag = (shift(&b, row) == Some(1)).into());
            });
        }

        let sampled = || samples(b.count()).map(|row| b.entries(row..row + 1));
        let packs = layout.terms() >= PACKED_REUSE * b.columns.len()
            && 4 * sampled().flat_map(|row| words(b, row)).count()
                < 3 * sampled().map(|row| row.len()).sum::<usize>();
        let packed = packs.then(|| pack(factors, b)).transpose()?;
        Ok(Self { factors, layout, packed, is_shifted })
    }

    pub(super) fn lists(&self) -> Lists<'_, X> {
        self.layout.lists(self.factors)
    }

    /// As [`shift`], for a row of the product.
    #[inline(always)]
    fn shift(&self, a: &Rows<'_, X>, row: usize) -> Option<usize> {
        let is_shifted = self.is_shifted.as_ref()?;
        let follows = |at| is_shifted.get(a.column(at)) == Some(&1);
        shift(a, row).filter(|&shift| shift == 0 || a.entries(row..row + 1).all(follows))
    }

    #[inline(always)]
    fn mark(&self, lists: &Lists<'_, X>, row: usize, marks: &mut Marks) {
        let single = |base: usize| {
            move |column: &X::Column| {
                ((column.to_usize() - base) / 64, 1 << ((column.to_usize() - base) % 64))
            }
        };
        let entries = &lists.a.columns[lists.a.entries(row..row + 1)];
        if let Some(packed) = &self.packed {
            let (offsets, words) =
                (packed.offsets.as_slice().host(), packed.columns.as_slice().host());
            let (packed, bits) = (
                Lists { b: Rows { offsets, columns: words, base: 0 }, ..*lists },
                packed.values.as_slice().host(),
            );
            for &column in entries {
                let list = packed.list(column);
                marks.add(
                    words[list.clone()]
                        .iter()
                        .zip(&bits[list])
                        .map(|(word, &bits)| (word.to_usize(), bits)),
                );
            }
        } else {
            for &column in entries {
                marks.add(lists.b.columns[lists.list(column)].iter().map(single(lists.b.base)));
            }
        }
        if let Some(d) = &lists.d {
            marks.add(d.columns[d.entries(row..row + 1)].iter().map(single(d.base)));
        }
    }

    pub fn count(&self, out: CountOutput<'_, X>) -> Count<X> {
        let lists = &self.lists();
        out.count_rows(
            |row| self.layout.work_before(lists, row),
            |rows| {
                let (first, mut marks, mut count) = (rows.start, Marks::new(self.layout.width), 0);
                rows.map(move |row| {
                    if row == first || self.shift(&lists.a, row).is_none() {
                        count = vectorised(
                            #[inline(always)]
                            || {
                                self.mark(lists, row, &mut marks);
                                marks.count()
                            },
                        );
                    }
                    count
                })
            },
        )
    }

    /// Writes the columns of some rows of `c`, as the layout numbers them. They fill `columns`.
    pub(super) fn write(
        &self,
        c: Rows<'_, X>,
        rows: Range<usize>,
        marks: &mut Marks,
        columns: &mut [X::Column],
    ) {
        let (lists, first, origin) = (&self.lists(), rows.start, c.start(rows.start));
        vectorised(
            #[inline(always)]
            || {
                for (row, entries) in rows.clone().zip(c.each(rows)) {
                    let (before, rest) = columns.split_at_mut(entries.start - origin);
                    let own = &mut rest[..entries.len()];
                    if let Some(shift) = self.shift(&lists.a, row).filter(|_| row > first) {
                        let before = &before[before.len() - own.len()..];
                        for (own, before) in own.iter_mut().zip(before) {
                            *own = X::Column::from_usize(before.to_usize() + shift);
                        }
                    } else {
                        self.mark(lists, row, marks);
                        marks.drain(own, c.base);
                    }
                }
            },
        );
    }

    /// # Safety
    ///
    /// As for [`fill`](super::super::fill).
    pub unsafe fn fill_columns(&self, target: Target<'_, u8, X>) {
        let (lists, c) = (&self.lists(), target.host_offsets());
        let fill = |rows, columns: &mut _, _: &mut _| {
            self.write(c, rows, &mut Marks::new(self.layout.width), columns);
            self.layout.restore(columns, c.base);
        };
        // SAFETY: the caller vouches for the target.
        unsafe { target.fill_rows(0, &|row| self.layout.work_before(lists, row), &fill) }
    }
}

fn pack<X: Indices>(factors: Factors<'_, X>, b: Rows<'_, X>) -> Result<Arrays<u64, X>> {
    let work_before = |row| b.start(row) + row;
    let fill = |rows, columns: &mut [X::Column], bits: &mut [u64]| {
        let mut places = columns.iter_mut().zip(bits);
        for (word, (column, bits)) in b.each(rows).flat_map(|row| words(b, row)).zip(&mut places) {
            (*column, *bits) = (X::Column::from_usize(word.0), word.1);
        }
    };
    Arrays::build(
        factors.device(),
        (b.count(), Base::Zero, 1),
        &|out| Ok(out.count_rows(work_before, |rows| b.each(rows).map(|row| words(b, row).count()))),
        &|target| {
            // SAFETY: the arrays are new, and sized by the count.
            unsafe { target.fill_rows(1, &work_before, &fill) };
            Ok(())
        },
    )
}

//! The pattern of a product on the CPU.
//!
//! Two things spare most of the marking. B's rows are packed into words of 64 columns, where that
//! shortens them. And on a grid, a row often has the columns of the one before, or those plus one.

use std::ops::Range;

use super::super::Factors;
use super::flat::{Flat, ROOM};
use super::layout::{Layout, Lists};
use super::marks::Marks;
use super::packed::{pack, words};
use crate::base::{Index, Indices, Result};
use crate::cpu::simd::vectorised;
use crate::cpu::{memory, split};
use crate::format::Rows;
use crate::format::phases::{Arrays, Count, CountOutput, Target};

/// How many rows are looked at to choose a method.
const SAMPLES: usize = 64;
/// Packing repays its two passes over B if each entry makes this many terms.
const PACKED_REUSE: usize = 12;
/// The entries whose columns are written before their values, so that they are still in the cache.
const STRETCH: usize = 1 << 13;

/// What a thread works in.
pub struct Room<C> {
    marks: Marks,
    pub flat: Option<Flat<C>>,
}

/// Some rows, their columns, and the flat that holds their terms if one does.
type Written<'a, 'b, C> = (Range<usize>, &'b mut [C], Option<&'a Flat<C>>);

pub struct Symbolic<'a, X: Indices> {
    factors: Factors<'a, X>,
    pub(super) layout: Layout<X>,
    /// B with words for columns, and their bits for values.
    packed: Option<Arrays<u64, X>>,
    /// If many rows repeat the one before: which rows of B are that one plus one.
    is_shifted: Option<Vec<u8>>,
    /// Whether neither helps, and the rows go through a [`Flat`].
    is_flat: bool,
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

impl<'a, X: Indices> Symbolic<'a, X> {
    pub fn new(factors: Factors<'a, X>) -> Result<Self> {
        let layout = Layout::new(factors, None)?;
        let Lists { a, b, d } = layout.lists(factors);

        // A row that is the one before plus one has such a product only if all its lists are so too.
        let follows = |at| shift(&b, a.column(at)) == Some(1);
        let repeats = |row, by| {
            shift(&a, row) == Some(by) && (by == 0 || a.entries(row..row + 1).all(follows))
        };
        let [twins, shifted] =
            [0, 1].map(|by| samples(a.count()).filter(|&row| repeats(row, by)).count());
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
        let is_flat = d.is_none() && !packs && is_shifted.is_none() && layout.terms() >= ROOM;
        Ok(Self { factors, layout, packed, is_shifted, is_flat })
    }

    pub(super) fn room(&self) -> Room<X::Column> {
        Room {
            marks: Marks::new(self.layout.width),
            flat: self.is_flat.then(|| Flat::new(self.layout.width)),
        }
    }

    fn lists(&self) -> Lists<'_, X> {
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
                marks.add_columns(&lists.b.columns[lists.list(column)], lists.b.base);
            }
        }
        if let Some(d) = &lists.d {
            marks.add_columns(&d.columns[d.entries(row..row + 1)], d.base);
        }
    }

    fn count_row(&self, lists: &Lists<'_, X>, row: usize, marks: &mut Marks) -> usize {
        vectorised(
            #[inline(always)]
            || {
                self.mark(lists, row, marks);
                marks.count()
            },
        )
    }

    pub fn count(&self, out: CountOutput<'_, X>) -> Count<X> {
        let lists = &self.lists();
        out.count_rows(
            |row| self.layout.work_before(lists, row),
            |rows| {
                let (first, end, Room { mut marks, mut flat }) =
                    (rows.start, rows.end, self.room());
                let (mut laid_out, mut count) = (0..0, 0);
                rows.map(move |row| {
                    if let Some(flat) = &mut flat {
                        if row >= laid_out.end {
                            laid_out = flat.lay_out(lists, row..end);
                        }
                        if row < laid_out.end {
                            return flat.count(lists.a.entries(row..row + 1), 0);
                        }
                    }
                    if row == first || self.shift(&lists.a, row).is_none() {
                        count = self.count_row(lists, row, &mut marks);
                    }
                    count
                })
            },
        )
    }

    /// Takes the first few of the `rows` of `c` with their `columns`, and writes those as the layout numbers them.
    pub(super) fn write_some<'b, 'c>(
        &self,
        c: Rows<'_, X>,
        rows: &mut Range<usize>,
        Room { marks, flat }: &'b mut Room<X::Column>,
        columns: &mut &'c mut [X::Column],
    ) -> Written<'b, 'c, X::Column> {
        let lists = &self.lists();
        let mut done = flat.as_mut().map_or(0..0, |flat| flat.lay_out(lists, rows.clone()));
        let mut flat = flat.as_mut().filter(|_| !done.is_empty());
        if let Some(flat) = &mut flat {
            flat.write((lists, c), done.clone(), marks, columns);
        } else {
            let enough = if self.is_flat { 1 } else { STRETCH };
            let is_enough = |end| c.entries(rows.start..end).len() >= enough;
            done = rows.start..split::first_where(rows.clone(), is_enough);
            self.write(c, done.clone(), marks, columns);
        }
        rows.start = done.end;
        (done.clone(), split::take(columns, c.entries(done).len()), flat.map(|flat| &*flat))
    }

    fn write(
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
        let fill = |mut rows: Range<usize>, mut columns: &mut [X::Column], _: &mut [u8]| {
            let mut room = self.room();
            while !rows.is_empty() {
                self.layout
                    .restore(self.write_some(c, &mut rows, &mut room, &mut columns).1, c.base);
            }
        };
        // SAFETY: the caller vouches for the target.
        unsafe { target.fill_rows(0, &|row| self.layout.work_before(lists, row), &fill) }
    }
}

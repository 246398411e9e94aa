//! The product for long rows over many columns. A slab is as many columns as a core's own cache
//! holds of x, and a piece is one row's entries in one slab. A panel of rows takes one slab after another.
#![allow(unsafe_code)]

use super::Product;
use super::dot::{Coded, Terms, dot};
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::simd::{prefetch_far, widely_vectorised};
use crate::cpu::split::{self, take};
use crate::cpu::{memory, threads};
use crate::format::Rows;

const SLAB_BYTES: usize = 256 << 10;
/// Shorter pieces do not repay finding them.
const MIN_MEAN_PIECE: usize = 64;
/// The most rows in a panel.
const PANEL: usize = 256;
/// How far ahead pieces are prefetched.
const ROWS_AHEAD: usize = 1;

pub struct Slabs {
    slabs: usize,
    /// For each entry, its column within its slab.
    codes: Vec<u16>,
    /// For each row and slab, where the piece ends within the row.
    ends: Vec<u32>,
}

const fn width<T>() -> usize {
    SLAB_BYTES / size_of::<T>()
}

impl Slabs {
    /// Gives `None` unless the pieces are long and in order, and no row is much of the work.
    pub fn of<X: Indices>(a: Rows<'_, X>, cols: usize, value_bytes: usize) -> Result<Option<Self>> {
        let bits = (SLAB_BYTES / value_bytes).ilog2();
        let (slabs, nnz) = (cols.div_ceil(1 << bits), a.columns.len());
        let longest = || a.each(0..a.count()).map(|row| row.len()).max().unwrap_or(0);
        if nnz / MIN_MEAN_PIECE < slabs.saturating_mul(a.count())
            || longest() > (nnz / PANEL).min(u32::MAX as usize)
        {
            return Ok(None);
        }
        let (mut codes, mut ends) = (memory::zeroed(nnz)?, memory::zeroed(slabs * a.count())?);
        let mut rest = (&mut codes[..], &mut ends[..]);
        let parts = split::by_cost(a.count(), split::part_count(nnz, 4), &|row| a.start(row));
        let parts = parts.into_iter().map(|rows| {
            (
                take(&mut rest.0, a.entries(rows.clone()).len()),
                take(&mut rest.1, rows.len() * slabs),
                rows,
            )
        });
        let in_order = split::map(parts, |(mut codes, ends, rows)| {
            a.each(rows).zip(ends.chunks_mut(slabs)).all(|(entries, ends)| {
                let (columns, column) =
                    (&a.columns[entries], |column: &X::Column| column.to_usize() - a.base);
                for (code, item) in take(&mut codes, columns.len()).iter_mut().zip(columns) {
                    *code = (column(item) % (1 << bits)) as u16;
                }
                for (slab, end) in ends.iter_mut().enumerate() {
                    *end = columns.partition_point(|item| column(item) >> bits <= slab) as u32;
                }
                columns.is_sorted()
            })
        });
        Ok((!in_order.contains(&false)).then_some(Self { slabs, codes, ends }))
    }

    /// Does the rows from `first` on. α is finite, so that an empty row's sum of zero adds nothing.
    pub(super) fn run<T: Scalar, X: Indices>(
        &self,
        product: &Product<'_, T, X>,
        first: usize,
        y: &mut [T],
    ) {
        let entries = product.rows.entries(first..first + y.len()).len();
        if y.len() > PANEL
            || y.len() > 1 && entries > self.codes.len() / (2 * threads::num_threads())
        {
            let (upper, lower) = y.split_at_mut(y.len() / 2);
            let middle = first + upper.len();
            return threads::join(&mut || self.run(product, first, upper), &mut || {
                self.run(product, middle, lower)
            });
        }
        let piece = |row: usize, slab: usize| {
            let (start, ends) = (product.rows.start(row), &self.ends[row * self.slabs..]);
            start + slab.checked_sub(1).map_or(0, |before| ends[before] as usize)
                ..start + ends[slab] as usize
        };
        let mut sums = [T::ZERO; PANEL];
        for (slab, x) in product.x.chunks(width::<T>()).enumerate() {
            for (row, sum) in (first..).zip(&mut sums[..y.len()]) {
                let (own, next) =
                    (piece(row, slab), piece((row + ROWS_AHEAD).min(first + y.len() - 1), slab));
                let coming = (&self.codes[next.start..], &product.values[next.start..]);
                // SAFETY: the analysis found that the piece's columns lie in this slab of x.
                *sum +=
                    unsafe { sum_piece(&self.codes[own.clone()], &product.values[own], x, coming) };
            }
        }
        product.factors.finish_all(&sums, y);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.codes[..]) + size_of_val(&self.ends[..])
    }
}

/// Prefetches as much of the `coming` piece.
///
/// # Safety
///
/// There is a value for each code, and each code is a place in `x`.
unsafe fn sum_piece<T: Scalar>(codes: &[u16], values: &[T], x: &[T], coming: (&[u16], &[T])) -> T {
    widely_vectorised(
        #[inline(always)]
        move || {
            let ahead = |k| {
                prefetch_far(coming.0.as_ptr().wrapping_add(k));
                prefetch_far(coming.1.as_ptr().wrapping_add(k));
            };
            let factors = Coded { x: x.as_ptr(), codes: codes.as_ptr() };
            // SAFETY: the caller vouches for the arrays.
            unsafe { dot(codes.len(), Terms { values: values.as_ptr(), factors }, ahead) }
        },
    )
}

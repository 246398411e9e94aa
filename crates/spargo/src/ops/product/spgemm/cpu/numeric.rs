//! The values of a product on the CPU.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::super::Product;
use super::flat::{LANES, ROOM};
use super::layout::{Layout, Lists};
use super::symbolic::Symbolic;
use super::terms::{Mode, Terms};
use crate::base::{Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, take};
use crate::format::phases::Target;
use crate::format::{PatternView, Rows};

/// The parts for each thread. Their costs are only estimates.
const PARTS: usize = 16;

/// Some rows of C, with room for their entries.
struct Part<'a, C, T> {
    rows: Range<usize>,
    /// Empty if they are not to be written.
    columns: &'a mut [C],
    values: &'a mut [T],
}

/// What a thread does with the parts that it takes, and its own sums.
type Work<'a, C, T> = &'a (dyn Fn(&mut dyn Iterator<Item = Part<'_, C, T>>, &mut [T]) + Sync);

/// Cuts the rows of `c` into parts, which the layout's workers take in turn.
fn share<T: Scalar, X: Indices>(
    (layout, lists, c): (&Layout<X>, &Lists<'_, X>, Rows<'_, X>),
    (mut columns, mut values): (&mut [X::Column], &mut [T]),
    mut scratch: &mut [T],
    work: Work<'_, X::Column, T>,
) {
    let count = if layout.workers == 1 { 1 } else { layout.workers * PARTS };
    let ranges =
        split::by_cost(c.count(), count, &|row| layout.work_before(lists, row) + c.start(row));
    let parts = Mutex::new(ranges.into_iter().map(|rows| {
        let (len, columns_left) = (c.entries(rows.clone()).len(), columns.len());
        Part {
            rows,
            columns: take(&mut columns, len.min(columns_left)),
            values: take(&mut values, len),
        }
    }));
    split::map((0..layout.workers).map(|_| take(&mut scratch, layout.width)), |sums| {
        let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
        work(&mut std::iter::from_fn(next), sums);
    });
}

/// # Safety
///
/// As for [`fill`](super::super::fill).
pub unsafe fn fill<T: Scalar, X: Indices>(
    symbolic: &Symbolic<'_, X>,
    product: Product<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let (layout, c) = (&symbolic.layout, target.host_offsets());
    let (terms, mut scratch) =
        (Terms::new(layout, product, Mode::Fresh), memory::zeroed(layout.scratch_len())?);
    // SAFETY: the caller vouches for the target.
    let arrays = unsafe { target.host_arrays(1) };
    share((layout, &terms.lists, c), arrays, &mut scratch, &|parts, sums| {
        let mut room = symbolic.room();
        let mut laid_out = vec![T::ZERO; room.flat.as_ref().map_or(0, |_| ROOM + LANES)];
        for Part { mut rows, mut columns, mut values } in parts {
            while !rows.is_empty() {
                let (done, columns, flat) =
                    symbolic.write_some(c, &mut rows, &mut room, &mut columns);
                let values = take(&mut values, columns.len());
                match flat {
                    Some(flat) => terms.sum_flat(flat, &mut laid_out, values),
                    None => terms.sum_rows(c, done, columns, values, sums),
                }
                layout.restore(columns, c.base);
            }
        }
    });
    Ok(())
}

/// Computes the values of `c`, with which the layout was made.
pub fn sum<T: Scalar, X: Indices>(
    layout: &Layout<X>,
    product: Product<'_, T, X>,
    c: PatternView<'_, X>,
    mode: Mode,
    scratch: &mut [T],
    values: &mut [T],
) {
    let (terms, c) = (Terms::new(layout, product, mode), layout.result(c));
    share((layout, &terms.lists, c), (&mut [], values), scratch, &|parts, sums| {
        for Part { rows, values, .. } in parts {
            terms.sum_rows(c, rows.clone(), &c.columns[c.entries(rows)], values, sums);
        }
    });
}

pub fn sum_masked<T: Scalar, X: Indices>(
    product: Product<'_, T, X>,
    c: PatternView<'_, X>,
    values: &mut [T],
) -> Result<()> {
    let layout = Layout::new(product.factors(), Some(c))?;
    sum(&layout, product, c, Mode::Masked, &mut memory::zeroed(layout.scratch_len())?, values);
    Ok(())
}

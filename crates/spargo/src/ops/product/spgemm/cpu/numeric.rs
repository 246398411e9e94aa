//! The values of a product on the CPU.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::super::Product;
use super::layout::{Layout, Lists};
use super::marks::Marks;
use super::symbolic::Symbolic;
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, take};
use crate::format::phases::Target;
use crate::format::{PatternView, Rows};

/// The entries whose columns are written before their values, so that they are still in the cache.
const STRETCH: usize = 1 << 13;
/// A list this many times as long as the mask's row is searched, not walked.
const SEARCH_RATIO: usize = 32;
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

struct Terms<'a, T, X: Indices> {
    lists: Lists<'a, X>,
    alpha: T,
    beta: T,
    a: &'a [T],
    b: &'a [T],
    d: &'a [T],
    is_masked: bool,
}

/// A complex 1 times an infinity would be NaN.
#[inline(always)]
fn times<T: Scalar>(factor: T, value: T) -> T {
    if T::DTYPE.is_complex() && factor == T::ONE { value } else { factor * value }
}

impl<'a, T: Scalar, X: Indices> Terms<'a, T, X> {
    fn new(layout: &'a Layout<X>, product: Product<'a, T, X>, is_masked: bool) -> Self {
        let (beta, d) =
            product.addend.map_or((T::ZERO, &[][..]), |(beta, d)| (beta.host(), d.values.host()));
        let (a, b) = (product.a.values.host(), product.b.values.host());
        Self {
            lists: layout.lists(product.factors()),
            alpha: product.alpha.host(),
            beta,
            a,
            b,
            d,
            is_masked,
        }
    }

    /// Computes the `values` at the `columns` of some rows of `c`. It clears and reads only those sums,
    /// so a term elsewhere needs no test.
    fn sum_rows(
        &self,
        c: Rows<'_, X>,
        rows: Range<usize>,
        mut columns: &[X::Column],
        mut values: &mut [T],
        sums: &mut [T],
    ) {
        let Self { lists, alpha, .. } = *self;
        let (b, b_values) = (lists.b, &self.b[..lists.b.columns.len()]);
        for ((row, entries), own) in rows.clone().zip(lists.a.each(rows.clone())).zip(c.each(rows))
        {
            let wanted = columns.split_off(..own.len()).expect("the rows have these columns");
            if wanted.is_empty() {
                continue;
            }
            wanted.iter().for_each(|column| sums[column.to_usize() - c.base] = T::ZERO);
            let longest = if self.is_masked { SEARCH_RATIO * wanted.len() } else { usize::MAX };
            for (&column, &value) in lists.a.columns[entries.clone()].iter().zip(&self.a[entries]) {
                let (list, factor) = (lists.list(column), times(alpha, value));
                let (columns, values) = (&b.columns[list.clone()], &b_values[list]);
                if columns.len() > longest {
                    search((columns, b.base), (wanted, c.base), &mut |at, column| {
                        sums[column] += factor * values[at]
                    });
                    continue;
                }
                for (column, &value) in columns.iter().zip(values) {
                    sums[column.to_usize() - b.base] += factor * value;
                }
            }
            if let Some(d) = &lists.d {
                d.entries(row..row + 1)
                    .for_each(|at| sums[d.column(at)] += times(self.beta, self.d[at]));
            }
            for (value, column) in take(&mut values, wanted.len()).iter_mut().zip(wanted) {
                *value = sums[column.to_usize() - c.base];
            }
        }
    }
}

/// Calls `found` with the position and the column of each wanted entry of a list. Both come with their bases.
fn search<C: Index>(
    (list, base): (&[C], usize),
    (wanted, its_base): (&[C], usize),
    found: &mut dyn FnMut(usize, usize),
) {
    for column in wanted.iter().map(|column| column.to_usize() - its_base) {
        if let Ok(at) = list.binary_search(&C::from_usize(column + base)) {
            found(at, column);
        }
    }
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
        (Terms::new(layout, product, false), memory::zeroed(layout.scratch_len())?);
    // SAFETY: the caller vouches for the target.
    let arrays = unsafe { target.host_arrays(1) };
    share((layout, &terms.lists, c), arrays, &mut scratch, &|parts, sums| {
        let mut marks = Marks::new(layout.width);
        for Part { mut rows, mut columns, mut values } in parts {
            while !rows.is_empty() {
                let is_enough = |end| c.entries(rows.start..end).len() >= STRETCH;
                let stretch = rows.start..split::first_where(rows.clone(), is_enough);
                let len = c.entries(stretch.clone()).len();
                let (columns, values) = (take(&mut columns, len), take(&mut values, len));
                rows.start = stretch.end;
                symbolic.write(c, stretch.clone(), &mut marks, columns);
                terms.sum_rows(c, stretch, columns, values, sums);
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
    is_masked: bool,
    scratch: &mut [T],
    values: &mut [T],
) {
    let (terms, c) = (Terms::new(layout, product, is_masked), layout.result(c));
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
    sum(&layout, product, c, true, &mut memory::zeroed(layout.scratch_len())?, values);
    Ok(())
}

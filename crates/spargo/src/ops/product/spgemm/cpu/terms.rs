//! The sums of some rows' terms.

use std::mem;
use std::ops::Range;

use super::super::Product;
use super::flat::Flat;
use super::layout::{Layout, Lists};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::take;
use crate::format::Rows;

/// A list this many times as long as the mask's row is searched, not walked.
const SEARCH_RATIO: usize = 32;

/// What is known of the result's pattern and of a thread's sums.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The pattern is the product's, and the sums are zeros, as they are again afterwards.
    Fresh,
    /// The pattern is the product's.
    Planned,
    Masked,
}

#[derive(Clone, Copy)]
pub struct Terms<'a, T, X: Indices> {
    pub lists: Lists<'a, X>,
    width: usize,
    alpha: T,
    beta: T,
    a: &'a [T],
    b: &'a [T],
    d: &'a [T],
    mode: Mode,
}

/// A complex 1 times an infinity would be NaN.
#[inline(always)]
fn times<T: Scalar>(factor: T, value: T) -> T {
    if T::DTYPE.is_complex() && factor == T::ONE { value } else { factor * value }
}

impl<'a, T: Scalar, X: Indices> Terms<'a, T, X> {
    pub fn new(layout: &'a Layout<X>, product: Product<'a, T, X>, mode: Mode) -> Self {
        let (beta, d) =
            product.addend.map_or((T::ZERO, &[][..]), |(beta, d)| (beta.host(), d.values.host()));
        let (a, b) = (product.a.values.host(), product.b.values.host());
        let (lists, alpha) = (layout.lists(product.factors()), product.alpha.host());
        Self { lists, width: layout.width, alpha, beta, a, b, d, mode }
    }

    /// Computes the `values` at the `columns` of some rows of `c`. It clears and reads only those sums,
    /// so a term elsewhere needs no test.
    pub fn sum_rows(
        &self,
        c: Rows<'_, X>,
        rows: Range<usize>,
        mut columns: &[X::Column],
        mut values: &mut [T],
        sums: &mut [T],
    ) {
        let (Self { lists, alpha, mode, .. }, sums) = (*self, &mut sums[..self.width]);
        let (a, b, b_values) = (lists.a, lists.b, self.b);
        for ((row, entries), own) in rows.clone().zip(a.each(rows.clone())).zip(c.each(rows)) {
            let wanted = columns.split_off(..own.len()).expect("the rows have these columns");
            if wanted.is_empty() {
                continue;
            }
            if mode != Mode::Fresh {
                wanted.iter().for_each(|column| sums[column.to_usize() - c.base] = T::ZERO);
            }
            let longest =
                if mode == Mode::Masked { SEARCH_RATIO * wanted.len() } else { usize::MAX };
            for (&column, &value) in a.columns[entries.clone()].iter().zip(&self.a[entries]) {
                let (k, factor) = (column.to_usize() - a.base, times(alpha, value));
                // SAFETY: the patterns are valid, A's columns are B's rows, and there is a sum for each
                // of B's columns.
                unsafe {
                    let start = |k: usize| b.offsets.get_unchecked(k).to_usize() - b.base;
                    let list = start(k)..start(k + 1);
                    let (columns, values) =
                        (b.columns.get_unchecked(list.clone()), b_values.get_unchecked(list));
                    if columns.len() > longest {
                        search((columns, values, b.base), factor, (wanted, c.base), sums);
                        continue;
                    }
                    for (column, &value) in columns.iter().zip(values) {
                        *sums.get_unchecked_mut(column.to_usize() - b.base) += factor * value;
                    }
                }
            }
            if let Some(d) = &lists.d {
                d.entries(row..row + 1)
                    .for_each(|at| sums[d.column(at)] += times(self.beta, self.d[at]));
            }
            for (value, column) in take(&mut values, wanted.len()).iter_mut().zip(wanted) {
                *value = mem::replace(&mut sums[column.to_usize() - c.base], T::ZERO);
            }
        }
    }

    /// Computes the `values` of the rows whose columns `flat` has written, by way of room for its `terms`.
    pub fn sum_flat(&self, flat: &Flat<X::Column>, terms: &mut [T], values: &mut [T]) {
        let (a, alpha) = (&self.a[flat.entries.clone()], self.alpha);
        flat.fetch(self.b);
        values.fill(T::ZERO);
        flat.expand(self.b, terms, |list, value| times(alpha, a[list]) * value);
        flat.places().zip(terms).for_each(|(place, term)| values[place] += *term);
    }
}

/// Adds those terms of a list that have the wanted columns. Both come with their bases.
#[inline(never)]
fn search<T: Scalar, C: Index>(
    (columns, values, base): (&[C], &[T], usize),
    factor: T,
    (wanted, its_base): (&[C], usize),
    sums: &mut [T],
) {
    for column in wanted.iter().map(|column| column.to_usize() - its_base) {
        if let Ok(at) = columns.binary_search(&C::from_usize(column + base)) {
            sums[column] += factor * values[at];
        }
    }
}

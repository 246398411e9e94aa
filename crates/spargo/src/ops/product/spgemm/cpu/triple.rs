//! R·A·P with no matrix in between: a row of R·A is summed, multiplied by P, and forgotten.
//!
//! In multigrid that matrix would be the largest of all, and sorting its rows the slowest step. The factors
//! are on the host and fit each other, and A has no more rows than P.

use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::marks::Marks;
use crate::base::{Base, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory::{concatenated, reserve, zeroed};
use crate::cpu::simd::prefetch;
use crate::cpu::split::{self, take};
use crate::format::{Csr, Pattern, Rows};

/// R's rows, in one part for each thread, since each needs an item for every column of A.
fn parts<X: Indices>(r: Rows<'_, X>, a: Rows<'_, X>) -> Vec<Range<usize>> {
    let count = split::part_count(r.columns.len() + a.columns.len(), 1);
    split::by_cost(r.count(), count, &|row| r.start(row) + row)
}

/// The product's pattern. It gives up, with `None`, once the product with P has more terms than this.
pub fn pattern<X: Indices>(
    factors: [&Pattern<X>; 3],
    most_terms: usize,
) -> Result<Option<Pattern<X>>> {
    let ([r, a, p], terms) = (factors.map(|it| it.view().host()), AtomicUsize::new(0));
    let shape = (r.count(), factors[2].shape().1);
    let mut lengths = zeroed::<usize>(shape.0 + 1)?;
    let mut rest = &mut lengths[..];
    let parts = parts(r, a).into_iter().map(|rows| (take(&mut rest, rows.len()), rows));
    let pieces = split::map(parts, |(lengths, rows)| {
        let (mut middle, mut last) = (Marks::new(p.count()), Marks::new(shape.1));
        let (mut columns, mut own_terms) = (Vec::new(), 0);
        for (row, len) in rows.zip(lengths) {
            for next in columns_of(r, row + 1) {
                fetch(a, a.columns, next);
                fetch(p, p.columns, next);
            }
            for row in columns_of(r, row) {
                middle.add_columns(&a.columns[a.entries(row..row + 1)], a.base);
            }
            middle.take_each(|row| {
                let list = &p.columns[p.entries(row..row + 1)];
                last.add_columns(list, p.base);
                own_terms += list.len();
            });
            let start = columns.len();
            *len = last.len();
            reserve(&mut columns, *len)?;
            columns.resize(start + *len, X::Column::from_usize(0));
            last.drain(&mut columns[start..], 0);
            if own_terms > split::GRAIN
                && terms.fetch_add(mem::take(&mut own_terms), Relaxed) > most_terms
            {
                break;
            }
        }
        terms.fetch_add(own_terms, Relaxed);
        Ok(columns)
    });
    let pieces = pieces.into_iter().collect::<Result<Vec<_>>>()?;
    if terms.into_inner() > most_terms {
        return Ok(None);
    }
    split::counts_to_starts(&mut lengths);
    check_fit::<X>(shape, lengths[shape.0], Base::Zero)?;
    let offsets: Vec<_> = lengths.into_iter().map(X::Offset::from_usize).collect();
    let columns = concatenated(&pieces.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    Ok(Some(Pattern::trusted(shape, Base::Zero, offsets.into(), columns.into(), true)))
}

/// The product, whose `pattern` is known. Its bits do not depend on the number of threads.
pub fn product<T: Scalar, X: Indices>(
    factors: [&Csr<T, X>; 3],
    pattern: &Pattern<X>,
) -> Result<Csr<T, X>> {
    let [r, a, p] = factors.map(|it| (it.pattern().view().host(), it.values().host()));
    let (c, mut values) = (pattern.view().host(), zeroed(pattern.nnz())?);
    let mut rest = &mut values[..];
    let parts = parts(r.0, a.0).into_iter();
    let parts = parts.map(|rows| (take(&mut rest, c.entries(rows.clone()).len()), rows));
    let outcomes = split::map(parts, |(mut values, rows)| {
        let (mut middle, mut last) = (zeroed::<T>(p.0.count())?, zeroed::<T>(pattern.shape().1)?);
        let mut met = Vec::new();
        for (row, entries) in rows.clone().zip(c.each(rows)) {
            for next in columns_of(r.0, row + 1) {
                prefetch(middle.as_ptr().wrapping_add(next));
                for (rows, values) in [a, p] {
                    fetch(rows, rows.columns, next);
                    fetch(rows, values, next);
                }
            }
            let mut count = 0;
            for (row, factor) in entries_of(r, row) {
                let most = count + a.0.entries(row..row + 1).len();
                if met.len() < most {
                    reserve(&mut met, most)?;
                    met.resize(2 * most, 0);
                }
                for (column, value) in entries_of(a, row) {
                    // A sum that is zero again is listed again, and then adds nothing.
                    met[count] = column;
                    count += usize::from(middle[column] == T::ZERO);
                    middle[column] += factor * value;
                }
            }
            for &row in &met[..count] {
                let factor = mem::replace(&mut middle[row], T::ZERO);
                entries_of(p, row).for_each(|(column, value)| last[column] += factor * value);
            }
            for (value, at) in take(&mut values, entries.len()).iter_mut().zip(entries) {
                *value = mem::replace(&mut last[c.column(at)], T::ZERO);
            }
        }
        Ok(())
    });
    outcomes.into_iter().collect::<Result<()>>()?;
    Csr::from_pattern(pattern.clone(), values)
}

/// There are none past the last row.
#[inline(always)]
fn columns_of<X: Indices>(rows: Rows<'_, X>, row: usize) -> impl Iterator<Item = usize> {
    rows.entries(row..rows.count().min(row + 1)).map(move |at| rows.column(at))
}

/// Starts to fetch a row's items. The rows that an aggregate needs lie far apart, so waiting for each
/// would take most of the time.
#[inline(always)]
fn fetch<X: Indices, I>(rows: Rows<'_, X>, items: &[I], row: usize) {
    let at = rows.entries(row..row + 1);
    [at.start, at.end].into_iter().for_each(|at| prefetch(items.as_ptr().wrapping_add(at)));
}

#[inline(always)]
fn entries_of<'a, T: Scalar, X: Indices>(
    (rows, values): (Rows<'a, X>, &'a [T]),
    row: usize,
) -> impl Iterator<Item = (usize, T)> {
    let at = rows.entries(row..row + 1);
    let entries = rows.columns[at.clone()].iter().zip(&values[at]);
    entries.map(move |(column, &value)| (column.to_usize() - rows.base, value))
}

//! Products in which rows write to each other's places in y: transposed, symmetric and Hermitian.
//!
//! The first part of the rows adds to y itself. Each other part adds to sums of its own, which
//! span only the places that it reaches, and these are added to y at the end.

use std::ops::Range;

use super::Product;
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::cpu::{memory, threads};
use crate::format::PatternView;
use crate::ops::product::spmv::form::Form;

pub struct Parts<T> {
    first_rows: Range<usize>,
    others: Vec<Part<T>>,
}

struct Part<T> {
    rows: Range<usize>,
    /// The place in y of the first sum.
    origin: usize,
    sums: Vec<T>,
}

impl<T: Scalar> Parts<T> {
    pub fn new<X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Result<Self> {
        let rows = pattern.host();
        let reach = |part: Range<usize>| {
            let places = rows.reach(rows.entries(part.clone()));
            if places.is_empty() {
                return (part, places);
            }
            let own = if form.gathers { part.clone() } else { places.clone() };
            (part, places.start.min(own.start)..places.end.max(own.end))
        };

        let mut count = split::part_count(pattern.nnz(), 1);
        loop {
            let mut parts = split::by_cost(rows.count(), count, |row| rows.start(row) + row);
            let first_rows = parts.remove(0);
            let others = split::map(parts, reach);
            // A sum costs about as much to clear and add as an entry does to multiply.
            if others.iter().map(|(_, places)| places.len()).sum::<usize>() <= pattern.nnz() {
                let allocate = |(rows, places): (_, Range<_>)| {
                    Ok(Part { rows, origin: places.start, sums: memory::zeroed(places.len())? })
                };
                return Ok(Self {
                    first_rows,
                    others: others.into_iter().map(allocate).collect::<Result<_>>()?,
                });
            }
            count /= 2;
        }
    }

    /// Adds α·op(A)·x to y.
    pub(super) fn run<X: Indices>(&mut self, product: &Product<'_, T, X>, y: &mut [T]) {
        let first_rows = self.first_rows.clone();
        if self.others.is_empty() {
            return product.scatter(first_rows, 0, y);
        }
        let own_sums = |_, parts: &mut [Part<T>]| {
            let Part { rows, origin, sums } = &mut parts[0];
            sums.fill(T::ZERO);
            product.scatter(rows.clone(), *origin, sums);
        };
        threads::join(&mut || product.scatter(first_rows.clone(), 0, y), &mut || {
            split::in_pieces(&mut self.others, 1, &own_sums)
        });
        split::in_pieces(y, GRAIN, &|start, y| {
            for part in &self.others {
                let sums = part.sums.iter().skip(start.saturating_sub(part.origin));
                y.iter_mut()
                    .skip(part.origin.saturating_sub(start))
                    .zip(sums)
                    .for_each(|(y, &sum)| *y += sum);
            }
        });
    }

    pub fn bytes(&self) -> usize {
        self.others.iter().map(|part| size_of_val(&part.sums[..])).sum()
    }
}

impl<T: Scalar, X: Indices> Product<'_, T, X> {
    /// Adds what these rows contribute to `sums`, which stands for y from `origin` on.
    fn scatter(&self, rows: Range<usize>, origin: usize, sums: &mut [T]) {
        let conjugate_if = |wanted: bool, value: T| if wanted { value.conj() } else { value };
        let Self { form, alpha, x, .. } = *self;
        for (row, entries) in
            rows.clone().zip(self.rows.each(rows)).filter(|(_, entries)| !entries.is_empty())
        {
            let factor = alpha * x[row];
            let columns = self.rows.columns[entries.clone()]
                .iter()
                .map(|column| column.to_usize() - self.rows.base);
            let entries = columns.zip(self.values[entries].iter().copied());
            if !form.gathers {
                entries.for_each(|(column, value)| {
                    sums[column - origin] += conjugate_if(form.conjugate_scattered, value) * factor
                });
                continue;
            }
            let mut sum = T::ZERO;
            for (column, value) in entries {
                if column == row {
                    sum += conjugate_if(form.conjugate_diagonal, value) * x[row];
                } else {
                    sum += conjugate_if(form.conjugate_gathered, value) * x[column];
                    sums[column - origin] += conjugate_if(form.conjugate_scattered, value) * factor;
                }
            }
            sums[row - origin] += alpha * sum;
        }
    }
}

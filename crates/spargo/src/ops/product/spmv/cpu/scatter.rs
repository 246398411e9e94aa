//! Products in which rows write to each other's places in y: transposed, symmetric and Hermitian.
//!
//! The first part of the rows adds to y itself. Each other part adds to sums of its own, which
//! span only the places that it reaches, and these are added to y at the end.

use std::ops::Range;

use super::{Factors, Product};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::cpu::threads;
use crate::format::PatternView;
use crate::ops::product::spmv::form::Form;

pub struct Parts {
    first_rows: Range<usize>,
    others: Vec<Part>,
}

struct Part {
    rows: Range<usize>,
    /// The places in y that its sums stand for.
    places: Range<usize>,
}

impl Parts {
    pub fn new<X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Self {
        let rows = pattern.host();
        let reach = |part: Range<usize>| {
            let places = rows.reach(rows.entries(part.clone()));
            if places.is_empty() {
                return Part { rows: part, places };
            }
            let own = if form.gathers { part.clone() } else { places.clone() };
            Part { rows: part, places: places.start.min(own.start)..places.end.max(own.end) }
        };

        let mut count = split::part_count(pattern.nnz(), 1);
        loop {
            let mut parts = split::by_cost(rows.count(), count, &|row| rows.start(row) + row);
            let first_rows = parts.remove(0);
            let others = split::map(parts, reach);
            // A sum costs about as much to clear and add as an entry does to multiply.
            if sums_of(&others) <= pattern.nnz() {
                return Self { first_rows, others };
            }
            count /= 2;
        }
    }

    /// Adds α·op(A)·x to y. The parts' sums stand in `scratch` in order.
    pub(super) fn run<T: Scalar, X: Indices>(
        &self,
        product: &Product<'_, T, X>,
        scratch: &mut [T],
        y: &mut [T],
    ) {
        let first_rows = self.first_rows.clone();
        if self.others.is_empty() {
            return product.scatter(first_rows, 0, y);
        }
        threads::join(&mut || product.scatter(first_rows.clone(), 0, y), &mut || {
            product.scatter_apart(&self.others, scratch)
        });
        let scratch = &*scratch;
        split::in_pieces(y, GRAIN, &|start, y| {
            let mut rest = scratch;
            for Part { places, .. } in &self.others {
                let sums = rest.split_off(..places.len()).expect("the scratch holds all sums");
                let sums = sums.iter().skip(start.saturating_sub(places.start));
                y.iter_mut()
                    .skip(places.start.saturating_sub(start))
                    .zip(sums)
                    .for_each(|(y, &sum)| *y += sum);
            }
        });
    }

    pub fn scratch_len(&self) -> usize {
        sums_of(&self.others)
    }
}

fn sums_of(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.places.len()).sum()
}

impl<T: Scalar, X: Indices> Product<'_, T, X> {
    /// Has each part, of one or more, fill its own sums.
    fn scatter_apart(&self, parts: &[Part], sums: &mut [T]) {
        if let [Part { rows, places }] = parts {
            sums.fill(T::ZERO);
            return self.scatter(rows.clone(), places.start, sums);
        }
        let (upper, lower) = parts.split_at(parts.len() / 2);
        let (upper_sums, lower_sums) = sums.split_at_mut(sums_of(upper));
        threads::join(&mut || self.scatter_apart(upper, upper_sums), &mut || {
            self.scatter_apart(lower, lower_sums)
        });
    }

    /// Adds what these rows contribute to `sums`, which stands for y from `origin` on.
    fn scatter(&self, rows: Range<usize>, origin: usize, sums: &mut [T]) {
        let conjugate_if = |wanted: bool, value: T| if wanted { value.conj() } else { value };
        let Self { form, factors: Factors { alpha, .. }, x, .. } = *self;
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

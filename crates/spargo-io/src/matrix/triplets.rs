//! Entries in any order, each with its row and column.

use std::cmp::Ordering;

use rayon::prelude::*;
use spargo::internal::{assemble_owned, install, zeroed};
use spargo::{Csr, Dtype, Index, Indices, Scalar};

use super::{Integers, Symmetry, Values, add_repeat, check_fit};
use crate::{Result, memory};

/// Indices count from 0, and are within the shape.
pub struct Triplets {
    pub shape: (usize, usize),
    pub symmetry: Symmetry,
    pub rows: Integers,
    pub columns: Integers,
    pub values: Values,
}

impl Triplets {
    /// A general matrix with no entries yet.
    pub fn with_capacity(shape: (usize, usize), dtype: Dtype, capacity: usize) -> Result<Self> {
        Ok(Self {
            shape,
            symmetry: Symmetry::General,
            rows: Integers::with_capacity(capacity)?,
            columns: Integers::with_capacity(capacity)?,
            values: Values::with_capacity(dtype, capacity)?,
        })
    }

    pub fn push(&mut self, row: usize, column: usize, value: (f64, f64)) -> Result<()> {
        self.rows.push(row)?;
        self.columns.push(column)?;
        self.values.push(value)
    }

    pub fn place(&self, at: usize) -> (i64, i64) {
        (self.rows.get(at), self.columns.get(at))
    }

    /// Adds `step` to every row and column.
    pub fn shift(&mut self, step: i32) {
        self.rows.shift(step);
        self.columns.shift(step);
    }

    /// The number of entries with their mirror images, before repeats are summed.
    pub fn expanded_len(&self) -> usize {
        let len = self.values.len();
        let off_diagonal =
            || (0..len).filter(|&at| self.rows.get(at) != self.columns.get(at)).count();
        len + if self.symmetry.is_mirrored() { off_diagonal() } else { 0 }
    }

    /// The positions, in order, of two entries that lie across the diagonal from each other.
    pub fn find_mirrored_pair(&self) -> Result<Option<(usize, usize)>> {
        let (all, side_of) =
            (0..self.values.len(), |at| self.rows.get(at).cmp(&self.columns.get(at)));
        let on_side = |side| all.clone().into_par_iter().filter(move |&at| side_of(at) == side);
        let mut sides =
            [Ordering::Less, Ordering::Greater].map(|side| (on_side(side).count(), side));
        sides.sort();
        let [(count, fewer), (_, more)] = sides;
        if count == 0 {
            return Ok(None);
        }
        let mut sorted = memory::with_capacity::<usize>(count)?;
        sorted.extend(all.clone().filter(|&at| side_of(at) == fewer));
        sort_by(&mut sorted, &|at| self.place(at));
        Ok(on_side(more).find_map_first(|at| {
            let (row, column) = self.place(at);
            let found = sorted.binary_search_by_key(&(column, row), |&other| self.place(other));
            found.ok().map(|found| (at.min(sorted[found]), at.max(sorted[found])))
        }))
    }

    pub fn into_csr<T: Scalar, X: Indices>(self) -> Result<Csr<T, X>> {
        check_fit::<X::Offset>(self.expanded_len(), "entries")?;
        let (shape, symmetry) = (self.shape, self.symmetry);
        let ((rows, columns, values), mirror) =
            (self.into_listed()?, |value| symmetry.mirror(value));
        Ok(assemble_owned(shape, rows, columns, values, symmetry.is_mirrored().then_some(&mirror))?)
    }

    fn into_listed<T: Scalar, I: Index>(self) -> Result<(Vec<I>, Vec<I>, Vec<T>)> {
        check_fit::<I>(self.shape.0.max(self.shape.1), "rows or columns")?;
        let (rows, columns): (Vec<I>, Vec<I>) = (self.rows.into_vec()?, self.columns.into_vec()?);
        let values = self.values.into_vec()?;
        check_sums(&values, &|at| (rows[at].into(), columns[at].into()))?;
        Ok((rows, columns, values))
    }

    /// The entries as they are listed, and then the mirror images of those off the diagonal.
    pub fn into_entries<T: Scalar, I: Index>(self) -> Result<(Vec<I>, Vec<I>, Vec<T>)> {
        let (len, symmetry) = (self.values.len(), self.symmetry);
        let images = self.expanded_len() - len;
        let (mut rows, mut columns, mut values) = self.into_listed::<T, I>()?;
        memory::reserve(&mut rows, images)?;
        memory::reserve(&mut columns, images)?;
        memory::reserve(&mut values, images)?;
        for at in (0..len).filter(|_| images > 0) {
            let (row, column) = (rows[at], columns[at]);
            if row != column {
                rows.push(column);
                columns.push(row);
                values.push(symmetry.mirror(values[at]));
            }
        }
        Ok((rows, columns, values))
    }

    /// The dense form of a matrix of one row or one column.
    pub fn into_vector<T: Scalar>(self) -> Result<Vec<T>> {
        let (len, places) = match self.shape {
            (len, 1) => (len, &self.rows),
            (rows, columns) => (rows * columns, &self.columns),
        };
        let mut vector = zeroed::<T>(len)?;
        for (at, value) in places.iter().zip(self.values.into_vec()?) {
            add_repeat(&mut vector[at as usize], value)?;
        }
        Ok(vector)
    }
}

/// The positions of `len` entries, sorted stably by `key`.
pub fn order_by(len: usize, key: &(dyn Fn(usize) -> (i64, i64) + Sync)) -> Result<Vec<usize>> {
    let mut order = memory::with_capacity::<usize>(len)?;
    order.extend(0..len);
    sort_by(&mut order, key);
    Ok(order)
}

fn sort_by(positions: &mut [usize], key: &(dyn Fn(usize) -> (i64, i64) + Sync)) {
    install(|| positions.par_sort_unstable_by_key(|&at| (key(at), at)));
}

/// Refuses repeats that would overflow when they are summed.
fn check_sums<T: Scalar>(values: &[T], place: &(dyn Fn(usize) -> (i64, i64) + Sync)) -> Result<()> {
    // No sum is larger than this bound, which spares nearly every file the sort.
    let bound = spargo::norm(values)?.to_re_im().0 * (values.len() as f64).sqrt();
    if T::from_re_im(2.0 * bound, 0.0).to_re_im().0.is_finite() {
        return Ok(());
    }
    for repeats in order_by(values.len(), place)?.chunk_by(|&a, &b| place(a) == place(b)) {
        let mut sum = T::ZERO;
        repeats.iter().try_for_each(|&at| add_repeat(&mut sum, values[at]))?;
    }
    Ok(())
}

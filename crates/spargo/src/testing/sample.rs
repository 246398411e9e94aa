//! Plain host matrices for oracles to read.

use std::fmt::Debug;

use bytemuck::Pod;
use fastrand::Rng;

use super::assert_same;
use crate::{
    Base, Csr, CsrView, Device, Index, Indices, Pattern, PatternView, Scalar, Slice, Vector,
};

/// Small whole numbers. Their sums are exact in any order, so tests compare with no tolerance.
pub fn small_values<T: Scalar>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::from_re_im(rng.i8(-3..=3).into(), rng.i8(-3..=3).into())).collect()
}

pub fn any_base(rng: &mut Rng) -> Base {
    if rng.bool() { Base::One } else { Base::Zero }
}

/// Values whose sums round differently in each order.
pub fn inexact_values<T: Scalar>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::from_re_im(rng.f64() - 0.5, rng.f64() - 0.5)).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample<T> {
    pub shape: (usize, usize),
    pub offsets: Vec<usize>,
    pub columns: Vec<usize>,
    pub values: Vec<T>,
}

impl<T: Scalar> Sample<T> {
    /// The matrix with these (column, value) entries in each row.
    pub fn from_rows(
        cols: usize,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = (usize, T)>>,
    ) -> Self {
        let mut sample =
            Self { shape: (0, cols), offsets: vec![0], columns: Vec::new(), values: Vec::new() };
        for row in rows {
            for (column, value) in row {
                sample.columns.push(column);
                sample.values.push(value);
            }
            sample.offsets.push(sample.columns.len());
            sample.shape.0 += 1;
        }
        sample
    }

    /// The matrix that stores the items of `dense`, row by row, that are not zero.
    pub fn from_dense(cols: usize, dense: &[T]) -> Self {
        Self::from_rows(
            cols,
            dense
                .chunks(cols)
                .map(|row| row.iter().copied().enumerate().filter(|entry| entry.1 != T::ZERO)),
        )
    }

    pub fn of<X: Indices>(matrix: &Csr<T, X>) -> Self {
        fn plain<I: Index>(indices: Slice<'_, I>, base: Base) -> Vec<usize> {
            indices
                .to_vec()
                .unwrap()
                .iter()
                .map(|index| index.to_usize().wrapping_sub(base as usize))
                .collect()
        }
        let pattern = matrix.pattern();
        Self {
            shape: matrix.shape(),
            offsets: plain(pattern.offsets(), pattern.base()),
            columns: plain(pattern.columns(), pattern.base()),
            values: matrix.values().to_vec().unwrap(),
        }
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        (self.offsets[row]..self.offsets[row + 1]).map(|at| (self.columns[at], self.values[at]))
    }

    /// Each (row, column, value), as stored.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        (0..self.shape.0)
            .flat_map(|row| self.row(row).map(move |(column, value)| (row, column, value)))
    }

    /// The definition of assembly: sort by place, and sum repeats in the order given.
    pub fn from_entries(
        shape: (usize, usize),
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Self {
        let mut rows = vec![Vec::new(); shape.0];
        entries.into_iter().for_each(|(row, column, value)| rows[row].push((column, value)));
        for row in &mut rows {
            row.sort_by_key(|entry| entry.0);
            row.dedup_by(|later, first| {
                let is_repeat = later.0 == first.0;
                if is_repeat {
                    first.1 += later.1;
                }
                is_repeat
            });
        }
        Self::from_rows(shape.1, rows)
    }

    pub fn canonical(&self) -> Self {
        Self::from_entries(self.shape, self.entries())
    }

    /// Asserts that `matrix` stores exactly this, and knows whether that is canonical.
    #[track_caller]
    pub fn assert_is<X: Indices>(&self, matrix: &Csr<T, X>, context: impl Debug) {
        // NaN is unequal to itself, and its bits differ between devices.
        let comparable = |values: &[T]| -> Vec<_> {
            let part = |part: f64| (!part.is_nan()).then_some(part);
            values
                .iter()
                .map(|value| value.to_re_im())
                .map(|(re, im)| (part(re), part(im)))
                .collect()
        };
        let found = Self::of(matrix);
        assert_eq!(found.shape, self.shape, "{context:?}");
        assert_same(&found.offsets, &self.offsets, ("offsets", &context));
        assert_same(&found.columns, &self.columns, ("columns", &context));
        assert_same(&comparable(&found.values), &comparable(&self.values), ("values", &context));
        let ascends = self
            .offsets
            .windows(2)
            .all(|row| self.columns[row[0]..row[1]].is_sorted_by(|a, b| a < b));
        assert_eq!(matrix.pattern().is_canonical(), ascends, "{context:?}");
    }

    pub fn on<X: Indices>(&self, device: &Device, base: Base) -> Csr<T, X> {
        let pattern =
            Pattern::new(self.shape, base, based(&self.offsets, base), based(&self.columns, base))
                .unwrap();
        Csr::from_pattern(pattern, self.values.clone()).unwrap().into_device(device).unwrap()
    }

    /// The matrix in arrays that each start one item into an allocation.
    pub fn unaligned<X: Indices>(&self, device: &Device, base: Base) -> Unaligned<T, X> {
        fn padded<I: Pod>(device: &Device, items: &[I]) -> Vector<I> {
            Vector::from_slice(device, &[&[I::zeroed()], items].concat()).unwrap()
        }
        Unaligned {
            shape: self.shape,
            base,
            offsets: padded(device, &based(&self.offsets, base)),
            columns: padded(device, &based(&self.columns, base)),
            values: padded(device, &self.values),
        }
    }
}

fn based<I: Index>(indices: &[usize], base: Base) -> Vec<I> {
    indices.iter().map(|index| I::from_usize(index + base as usize)).collect()
}

pub struct Unaligned<T, X: Indices> {
    shape: (usize, usize),
    base: Base,
    offsets: Vector<X::Offset>,
    columns: Vector<X::Column>,
    values: Vector<T>,
}

impl<T: Scalar, X: Indices> Unaligned<T, X> {
    #[allow(unsafe_code)]
    pub fn view(&self) -> CsrView<'_, T, X> {
        fn unpadded<I: Pod>(vector: &Vector<I>) -> Slice<'_, I> {
            vector.as_slice().slice(1..vector.len())
        }
        // SAFETY: samples are valid matrices.
        let pattern = unsafe {
            PatternView::new_unchecked(
                self.shape,
                self.base,
                unpadded(&self.offsets),
                unpadded(&self.columns),
            )
        };
        CsrView::new(pattern.unwrap(), unpadded(&self.values)).unwrap()
    }
}

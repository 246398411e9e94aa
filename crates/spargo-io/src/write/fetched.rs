//! A matrix's arrays on the host, for writing.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;
use spargo::{CsrView, Index, Indices, Scalar, Slice, Structure};

use crate::Result;
use crate::matrix::{Symmetry, Triplets};

pub struct Fetched<'a, T: Scalar, X: Indices> {
    pub shape: (usize, usize),
    pub symmetry: Symmetry,
    pub base: usize,
    pub offsets: Cow<'a, [X::Offset]>,
    pub columns: Cow<'a, [X::Column]>,
    pub values: Cow<'a, [T]>,
}

pub fn on_host<T: Pod>(items: Slice<'_, T>) -> Result<Cow<'_, [T]>> {
    Ok(match items.as_host() {
        Some(items) => items.into(),
        None => items.to_vec()?.into(),
    })
}

impl<'a, T: Scalar, X: Indices> Fetched<'a, T, X> {
    pub fn new(matrix: CsrView<'a, T, X>) -> Result<Self> {
        let pattern = matrix.pattern();
        Ok(Self {
            shape: matrix.shape(),
            symmetry: match matrix.structure() {
                Structure::Symmetric => Symmetry::Symmetric,
                Structure::Hermitian => Symmetry::Hermitian,
                _ => Symmetry::General,
            },
            base: pattern.base() as usize,
            offsets: on_host(pattern.offsets())?,
            columns: on_host(pattern.columns())?,
            values: on_host(matrix.values())?,
        })
    }

    /// The rows that these entries span, each with its share of them.
    pub fn rows_of(&self, entries: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Range { start, end } = entries;
        let position = |offset: &X::Offset| offset.to_usize() - self.base;
        let first = self.offsets.partition_point(|offset| position(offset) <= start) - 1;
        let rows = self.offsets[first..]
            .windows(2)
            .map(move |ends| position(&ends[0]).max(start)..position(&ends[1]).min(end));
        (first..).zip(rows.take_while(move |row| row.start < end))
    }

    /// Calls `write` with the same matrix as a general one that counts from 0.
    pub fn made_plain(&self, write: impl FnOnce(&Fetched<T, X>) -> Result<()>) -> Result<()> {
        if self.base == 0 && !self.symmetry.is_mirrored() {
            return write(self);
        }
        let mut triplets = Triplets::with_capacity(self.shape, T::DTYPE, self.values.len())?;
        triplets.symmetry = self.symmetry;
        for (row, entries) in self.rows_of(0..self.values.len()) {
            for at in entries {
                triplets.push(
                    row,
                    self.columns[at].to_usize() - self.base,
                    self.values[at].to_re_im(),
                )?;
            }
        }
        write(&Fetched::new(triplets.into_csr()?.view())?)
    }
}

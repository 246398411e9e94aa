//! Submatrices, triangles and bands.
//!
//! In a sorted row, the entries of a range of columns are one *run*, which two binary searches find. So a
//! list of rows, a range of columns and a band are all the same work: measure a run for each row of the
//! result, scan the lengths, and copy the runs, which a GPU shares out by entries.
//!
//! A list of columns filters and renumbers the entries. If it repeats a column, or on a GPU shuffles
//! long rows, they are taken as rows of the transpose.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
mod pick;
mod picked;
#[cfg(test)]
mod tests;

use std::ops::{Bound, RangeBounds};

pub use pick::Pick;
use picked::Picked;

use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::{Csr, Pattern};

/// The columns that are kept of row r: from `from + slope·r`, up to `to + slope·r`.
#[derive(Clone, Copy)]
struct Window {
    from: i64,
    to: i64,
    slope: i64,
    /// What is taken off each column.
    shift: usize,
}

impl Window {
    const WHOLE: Self = Self { from: 0, to: i64::MAX, slope: 0, shift: 0 };

    fn is_whole(self) -> bool {
        (self.from, self.to, self.slope) == (0, i64::MAX, 0)
    }
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The matrix of these rows and these columns, in the order given.
    ///
    /// ```
    /// // [1 0 2]
    /// // [0 3 0]
    /// let a: spargo::Csr<f64> = spargo::Csr::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0])?;
    /// assert_eq!(a.select(&[1, 0], 1..3)?.values().to_vec()?, [3.0, 2.0]);
    /// assert_eq!(a.select(.., &[-1, 0])?.values().to_vec()?, [2.0, 1.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn select<'a>(
        &self,
        rows: impl Into<Pick<'a>>,
        columns: impl Into<Pick<'a>>,
    ) -> Result<Self> {
        let (device, (height, width)) = (self.device(), self.shape());
        let rows = rows.into().checked(device, "row", height)?;
        let columns = columns.into().checked(device, "column", width)?;
        self.as_general(|a| match &columns {
            Picked::Range(range) if range.len() == width => a.runs(&rows, Window::WHOLE, width),
            Picked::Range(range) => {
                let (from, to) = (range.start as i64, range.end as i64);
                a.runs(&rows, Window { from, to, slope: 0, shift: range.start }, range.len())
            }
            Picked::List(list) => {
                let has_all_rows = matches!(&rows, Picked::Range(range) if range.len() == height);
                let taken = (!has_all_rows).then(|| a.runs(&rows, Window::WHOLE, width));
                let taken = taken.transpose()?;
                let a = taken.as_ref().unwrap_or(a);
                // SAFETY: the list was checked against the width.
                match unsafe { a.filter_columns(list.indices.as_slice(), list.ascends) }? {
                    Some(filtered) => Ok(filtered),
                    None => a.transpose()?.runs(&columns, Window::WHOLE, rows.len())?.transpose(),
                }
            }
        })
    }

    /// The entries on these diagonals, where the main one is 0 and those above it are positive. So
    /// `a.band(..=0)` is the lower triangle, and `a.band(1..)` the strictly upper one.
    pub fn band(&self, diagonals: impl RangeBounds<i64>) -> Result<Self> {
        let (height, width) = self.shape();
        let edge = |bound: Bound<&i64>, past_included: bool, open: i64| {
            let edge = match bound {
                Bound::Included(at) => at.saturating_add(past_included.into()),
                Bound::Excluded(at) => at.saturating_add((!past_included).into()),
                Bound::Unbounded => open,
            };
            edge.clamp(-(height as i64), width as i64)
        };
        let from = edge(diagonals.start_bound(), false, i64::MIN);
        let to = edge(diagonals.end_bound(), true, i64::MAX).max(from);
        let window = Window { from, to, slope: 1, shift: 0 };
        self.as_general(|a| a.runs(&Picked::Range(0..height), window, width))
    }

    /// The window's run of each of these rows of a canonical matrix.
    fn runs(&self, rows: &Picked<X>, window: Window, width: usize) -> Result<Self> {
        let arrays = match self.device().as_gpu() {
            Some(gpu) => gpu::runs(gpu, self.view(), rows, window)?,
            None => cpu::runs(self.view(), rows, window)?,
        };
        self.with_arrays((rows.len(), width), arrays)
    }
}

impl<X: Indices> Pattern<X> {
    /// The number of entries in each row.
    pub fn row_lengths(&self) -> Result<Vector<X::Offset>> {
        let mut lengths = Vector::unwritten(self.device(), self.shape().0)?;
        match self.device().as_gpu() {
            Some(gpu) => gpu::row_lengths(gpu, self.view(), lengths.as_mut_slice())?,
            None => cpu::row_lengths(self.view().host(), lengths.as_mut_slice().host()),
        }
        Ok(lengths)
    }
}

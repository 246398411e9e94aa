//! Arrays of two dimensions, as the library's dense matrices.

use std::ptr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Dtype, Layout};
use spargo_dyn::{Dense, DenseView, DenseViewMut, Slice, SliceMut};

use super::Array;

impl Array {
    /// The layout and the leading dimension of a matrix that the library can use where it is.
    pub(super) fn frame(&self) -> Option<(Layout, usize)> {
        let [rows, cols] = self.layout.axes().collect::<Vec<_>>()[..] else { return None };
        let bytes = self.dtype().bytes() as isize;
        let leading = |(count, step): (usize, isize), (length, inner): (usize, isize)| {
            let leading = if count > 1 { step / bytes } else { length as isize };
            let fits = (length == 1 || inner == bytes) && (count == 1 || step % bytes == 0);
            (fits && leading >= length as isize && self.layout.is_aligned())
                .then_some(leading as usize)
        };
        if self.layout.is_packed() {
            return Some((Layout::RowMajor, cols.0));
        }
        let by_rows = leading(rows, cols).map(|leading| (Layout::RowMajor, leading));
        by_rows.or_else(|| Some((Layout::ColumnMajor, leading(cols, rows)?)))
    }

    /// Refuses an array, called `name`, that is not a matrix of `dtype`s by rows or by columns.
    pub fn check_matrix(&self, name: &str, dtype: Dtype) -> PyResult<()> {
        if self.dtype() == dtype && self.frame().is_some() {
            return Ok(());
        }
        Err(PyValueError::new_err(format!(
            "{name} is not a matrix of {dtype} by rows or by columns"
        )))
    }

    /// The items of an array that has passed [`Self::check_matrix`].
    pub fn matrix(&self) -> DenseView<'_> {
        let ((layout, leading), span) =
            (self.frame().expect("the array was checked"), self.layout.span());
        let (first, len) =
            (ptr::with_exposed_provenance(span.start), span.len() / self.dtype().bytes());
        // SAFETY: the span is aligned, and `Memory` keeps it for queued work too.
        let values = unsafe { Slice::from_raw_parts(self.device(), self.dtype(), first, len) };
        Dense { shape: (self.extents()[0], self.extents()[1]), layout, leading, values }
    }

    /// # Safety
    ///
    /// As for [`Self::items_mut`].
    pub unsafe fn matrix_mut(&self) -> DenseViewMut<'_> {
        let Dense { shape, layout, leading, values } = self.matrix();
        // SAFETY: the caller vouches for writing.
        Dense { shape, layout, leading, values: unsafe { SliceMut::of(values) } }
    }
}

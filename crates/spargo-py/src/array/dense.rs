//! Arrays of two dimensions, as the library's dense matrices.

use std::ptr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{DenseView, DenseViewMut, Layout, Result, Scalar, Slice, SliceMut};

use super::{Array, Element};

impl Array {
    /// The layout and the leading dimension of a matrix that the library can use where it is.
    pub(super) fn frame(&self) -> Option<(Layout, usize)> {
        let [rows, cols] = self.layout.axes().collect::<Vec<_>>()[..] else { return None };
        let bytes = self.element().bytes as isize;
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

    /// The arguments of a view, for an array that has passed [`Self::check_matrix`].
    fn parts<T>(&self) -> ((usize, usize), (Layout, usize), *mut T, usize) {
        let (frame, span) = (self.frame().expect("the array was checked"), self.layout.span());
        assert_eq!(self.element().bytes, size_of::<T>());
        let shape = (self.extents()[0], self.extents()[1]);
        (shape, frame, ptr::with_exposed_provenance_mut(span.start), span.len() / size_of::<T>())
    }

    /// Refuses an array, called `name`, that is not a matrix of `element`s by rows or by columns.
    pub fn check_matrix(&self, name: &str, element: Element) -> PyResult<()> {
        if self.element() == element && self.frame().is_some() {
            return Ok(());
        }
        Err(PyValueError::new_err(format!(
            "{name} is not a matrix of {} by rows or by columns",
            element.code
        )))
    }

    pub fn matrix<T: Scalar>(&self) -> Result<DenseView<'_, T>> {
        let (shape, (layout, leading), first, len) = self.parts();
        // SAFETY: the span is aligned, and `Memory` keeps it for queued work too.
        DenseView::strided(shape, layout, leading, unsafe {
            Slice::from_raw_parts(self.device(), first, len)
        })
    }

    /// # Safety
    ///
    /// As for [`Self::items_mut`].
    pub unsafe fn matrix_mut<T: Scalar>(&self) -> Result<DenseViewMut<'_, T>> {
        let (shape, (layout, leading), first, len) = self.parts();
        // SAFETY: as in `matrix`, and the caller vouches for writing.
        DenseViewMut::strided(shape, layout, leading, unsafe {
            SliceMut::from_raw_parts(self.device(), first, len)
        })
    }
}

//! Between dense matrices and sparse ones.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Base, Indices, Result, Scalar, check_fit};
use crate::format::phases::Arrays;
use crate::format::{Csr, Dense, DenseView, Layout, Pattern};
use crate::ops::dense::layout::{in_layout, in_other_layout};

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The matrix that stores each item of a dense one that is not zero, on its device. NaN stays.
    ///
    /// ```
    /// use spargo::{Csr, DenseView, Layout};
    ///
    /// let a: Csr<f64> = Csr::from_dense(DenseView::new((2, 2), Layout::RowMajor, &[1.0, 2.0, 0.0, 3.0])?)?;
    /// assert_eq!(a.nnz(), 3);
    /// assert_eq!(a.to_dense(Layout::ColumnMajor)?.values().to_vec()?, [1.0, 0.0, 2.0, 3.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn from_dense<'a>(dense: impl Into<DenseView<'a, T>>) -> Result<Self> {
        let dense = dense.into();
        check_fit::<X>(dense.shape(), 0, Base::Zero)?;
        let Arrays { offsets, columns, values } =
            in_layout(dense, Layout::RowMajor, |dense| match dense.device().as_gpu() {
                Some(gpu) => gpu::compress::<T, X>(gpu, dense),
                None => cpu::compress(dense),
            })?;
        Self::from_pattern(
            Pattern::trusted(dense.shape(), Base::Zero, offsets, columns, true),
            values,
        )
    }

    /// The matrix that this one stands for, with every item stored, on its device.
    pub fn to_dense(&self, layout: Layout) -> Result<Dense<T>> {
        let mut dense = Dense::zeros(self.device(), self.shape(), Layout::RowMajor)?;
        self.as_general(|a| {
            match a.device().as_gpu() {
                Some(gpu) => gpu::spread(gpu, a.view(), dense.values_mut())?,
                None => cpu::spread(a.view(), dense.values_mut().host()),
            }
            Ok(())
        })?;
        if layout == Layout::RowMajor { Ok(dense) } else { in_other_layout(dense.view(), false) }
    }
}

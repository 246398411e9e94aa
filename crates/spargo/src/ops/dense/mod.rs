//! Between dense matrices and sparse ones, and between the two dense layouts.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::index::check_fit;
use crate::primitives::phases::Arrays;
use crate::{
    Base, Coefficient, Csr, Dense, DenseView, DenseViewMut, Indices, Layout, Pattern, Result,
    Scalar,
};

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
        if layout == Layout::RowMajor { Ok(dense) } else { relaid(dense.view(), false) }
    }
}

/// Lends `work` the matrix in this layout, or a copy if it needs one.
pub(crate) fn in_layout<T: Scalar, R>(
    dense: DenseView<'_, T>,
    layout: Layout,
    work: impl FnOnce(DenseView<'_, T>) -> Result<R>,
) -> Result<R> {
    match dense.frame.recast(layout) {
        Some(frame) => work(DenseView { frame, ..dense }),
        None => work(relaid(dense, false)?.view()),
    }
}

/// A copy of the matrix, or of its conjugate, in the other layout.
pub fn relaid<T: Scalar>(from: DenseView<'_, T>, conjugate: bool) -> Result<Dense<T>> {
    let mut to = Dense::unwritten(from.device(), from.shape(), from.transposed().frame.layout)?;
    relay(from, conjugate, T::ZERO.into(), to.view_mut())?;
    Ok(to)
}

/// Computes to ← from + β·to, for matrices of one shape and device and of different layouts.
pub(crate) fn relay<T: Scalar>(
    from: DenseView<'_, T>,
    conjugate: bool,
    beta: Coefficient<'_, T>,
    to: DenseViewMut<'_, T>,
) -> Result<()> {
    assert!(from.shape() == to.shape() && from.frame.layout != to.frame.layout);
    match from.device().as_gpu() {
        _ if to.values.is_empty() => {}
        Some(gpu) => gpu::relay(gpu, from, conjugate, beta, to)?,
        None => cpu::relay(from, conjugate, beta.host(), to),
    }
    Ok(())
}

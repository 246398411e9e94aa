//! Copies between the two layouts of a dense matrix.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Result, Scalar};
use crate::device::Coefficient;
use crate::format::{Dense, DenseView, DenseViewMut, Layout};

/// Lends `work` the matrix in this layout, or a copy if it needs one.
pub(crate) fn in_layout<T: Scalar, R>(
    dense: DenseView<'_, T>,
    layout: Layout,
    work: impl FnOnce(DenseView<'_, T>) -> Result<R>,
) -> Result<R> {
    match dense.frame.recast(layout) {
        Some(frame) => work(DenseView { frame, ..dense }),
        None => work(in_other_layout(dense, false)?.view()),
    }
}

/// A copy of the matrix, or of its conjugate, in the other layout.
pub fn in_other_layout<T: Scalar>(from: DenseView<'_, T>, conjugate: bool) -> Result<Dense<T>> {
    let mut to = Dense::unwritten(from.device(), from.shape(), from.transposed().frame.layout)?;
    copy_layout(from, conjugate, T::ZERO.into(), to.view_mut())?;
    Ok(to)
}

/// Computes to ← from + β·to, for matrices of one shape and device and of different layouts.
pub(crate) fn copy_layout<T: Scalar>(
    from: DenseView<'_, T>,
    conjugate: bool,
    beta: Coefficient<'_, T>,
    to: DenseViewMut<'_, T>,
) -> Result<()> {
    assert!(from.shape() == to.shape() && from.frame.layout != to.frame.layout);
    match from.device().as_gpu() {
        _ if to.values.is_empty() => {}
        Some(gpu) => gpu::copy_layout(gpu, from, conjugate, beta, to)?,
        None => cpu::copy_layout(from, conjugate, beta.host(), to),
    }
    Ok(())
}

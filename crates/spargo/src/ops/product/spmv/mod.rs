//! The matrix-vector product, y ← α·op(A)·x + β·y.

mod backend;
mod cpu;
mod form;
mod gpu;
mod packed;
mod plan;
#[cfg(test)]
mod tests;

use backend::Backend;
pub use form::Op;
pub(crate) use form::{Aim, Operands, check_vectors};
pub(crate) use packed::Packed;
pub use plan::SpmvPlan;

use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::CsrView;

/// Computes y ← α·op(A)·x + β·y with no set-up. For many products with one pattern, a
/// [`SpmvPlan`] is faster.
///
/// If β is 0, y is not read; if α is 0, A and x are not. On a GPU the work is queued, not awaited.
///
/// With [`Op::None`] and a general or triangular matrix, the result has the same bits on every run
/// on one device, and on the CPU for any number of threads. The other forms add in an order that
/// depends on the number of threads, or on a GPU's timing.
///
/// ```
/// use spargo::{Csr, Op};
///
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![1.0, 2.0, 3.0, 4.0])?;
/// let mut y = [0.0; 2];
/// spargo::spmv(Op::None, 1.0, &a, &[5.0, 6.0], 0.0, &mut y)?;
/// assert_eq!(y, [17.0, 39.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn spmv<'a, T: Scalar, X: Indices>(
    op: Op,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Into<CsrView<'a, T, X>>,
    x: impl Into<Slice<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let operands = Operands::check(op, alpha.into(), a.into(), x.into(), beta.into(), y.into())?;
    Backend::quick::<T, X>(operands.a.pattern, operands.form)?.run(None, operands)
}

//! The product of a block matrix and a vector.
//!
//! On a GPU, a kernel is compiled for each block shape, in which neighbouring lanes read neighbouring
//! values. A whole thread block takes a long row. For the transpose, a thread sums one column of one
//! block, and adds that to y atomically.
//!
//! On the CPU, the loops are unrolled for 2×2, 3×3, 4×4 and 6×6 blocks. For the transpose, each thread
//! sums into a vector of its own.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{BsrView, CsrView, PatternView, Structure};
use crate::ops::product::spmv::{Op, Operands, spmv};

/// Computes y ← α·op(A)·x + β·y for a block matrix. x and y have the lengths of its true shape.
///
/// If β is 0, y is not read; if α is 0, A and x are not. On a GPU the first product with a block
/// shape compiles its kernels. Later ones neither allocate nor wait, unless the blocks are 1×1,
/// which [`spmv`] takes.
///
/// With [`Op::None`] the result has the same bits on every run on one device, and on the CPU for
/// any number of threads. The other forms add in an order that depends on the number of threads,
/// or on a GPU's timing.
///
/// ```
/// use spargo::{Bsr, Layout, Op};
///
/// let values = vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let a: Bsr<f64> = Bsr::new((2, 6), (2, 3), Layout::RowMajor, vec![0, 1], vec![1], values)?;
/// let mut y = [0.0; 2];
/// spargo::bsr_spmv(Op::None, 1.0, &a, &[1.0; 6], 0.0, &mut y)?;
/// assert_eq!(y, [6.0, 15.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn bsr_spmv<'a, T: Scalar, X: Indices>(
    op: Op,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Into<BsrView<'a, T, X>>,
    x: impl Into<Slice<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let a = a.into();
    // The checks look only at the shape and at where the arrays lie. With 1×1 blocks this is the matrix.
    let pattern = PatternView { shape: a.shape(), ..a.pattern };
    let arrays = CsrView { pattern, values: a.values, structure: Structure::General };
    if a.block_shape() == (1, 1) {
        return spmv(op, alpha, arrays, x, beta, y);
    }
    let Operands { alpha, x, beta, y, .. } =
        Operands::check(op, alpha.into(), arrays, x.into(), beta.into(), y.into())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::multiply(gpu, op, alpha, a, x, beta, y),
        None => cpu::multiply(op, alpha.host(), a, x.host(), beta.host(), y.host()),
    }
}

//! The product with a dense matrix, Y ← α·op(A)·X + β·Y.
//!
//! Each back end knows one case: A as it is stored, with X and Y by rows, so that an entry scales
//! one contiguous row of X. The others are brought to that case by copies, or taken a column at a time.
//!
//! On a GPU, the entries and the ends of the rows are merged into one sequence, the merge path. A
//! thread block takes an equal tile of it, and a slab of X's columns. Teams of lanes walk equal runs of
//! the tile, and read a row of X together. A row that several share is summed in a fixed order: across
//! a warp, then a block, then the tiles. Many long rows of like lengths take a warp each instead, and
//! so pass over X together.
//!
//! A block matrix counts as having an entry for each column of a block. On both devices, four rows of a
//! block share each load of X.

mod cpu;
mod gpu;
mod operands;
mod plan;
#[cfg(test)]
mod tests;

pub(crate) use gpu::{Factor, multiply_stored};
pub use operands::MANY_COLUMNS;
use operands::{Operands, prefers_columns};
pub use plan::SpmmPlan;

use crate::base::{Indices, Result, Scalar};
use crate::device::Coefficient;
use crate::format::{Blocking, Blocks, BsrView, Csr, CsrView, DenseView, DenseViewMut};
use crate::ops::convert::expand::expand;
use crate::ops::product::block_spmv::bsr_spmv;
use crate::ops::product::spmv::{Op, SpmvPlan, spmv};
use crate::ops::reorder::transpose::{conjugate, sorted_by_column};

/// Computes Y ← α·op(A)·X + β·Y for dense matrices X and Y, in any layouts.
///
/// If β is 0, Y is not read; if α is 0, the result does not depend on A or X. On a GPU the work is
/// queued, not awaited, unless A is symmetric or Hermitian.
///
/// It is fastest with [`Op::None`], a general matrix, and X and Y by rows. A column-major operand is
/// copied, and a transposed product transposes A on each call, which a [`SpmmPlan`] avoids. A
/// symmetric or Hermitian matrix takes a column at a time. Results repeat bit for bit where those of [`spmv`] do.
///
/// ```
/// use spargo::{Csr, Dense, Device, Layout, Op};
///
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 1], vec![1.0, 2.0, 3.0])?;
/// let x = Dense::new((2, 3), Layout::RowMajor, vec![1.0, 0.0, 1.0, 0.0, 1.0, 1.0])?;
/// let mut y = Dense::zeros(&Device::cpu(), (2, 3), Layout::RowMajor)?;
/// spargo::spmm(Op::None, 1.0, &a, &x, 0.0, &mut y)?;
/// assert_eq!(y.values().to_vec()?, [1.0, 2.0, 3.0, 0.0, 3.0, 3.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn spmm<'a, T: Scalar, X: Indices>(
    op: Op,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Into<CsrView<'a, T, X>>,
    x: impl Into<DenseView<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<DenseViewMut<'a, T>>,
) -> Result<()> {
    let (a, alpha) = (a.into(), alpha.into());
    let operands = Operands { alpha, x: x.into(), beta: beta.into(), y: y.into(), scratch: None };
    operands.check(op, BsrView::of_entries(a))?;
    let is_mirrored = a.structure.is_mirrored();
    if prefers_columns(op, operands.columns()) || is_mirrored && operands.columns() < MANY_COLUMNS {
        operands.by_columns(&mut |x, beta, y| spmv(op, alpha, a, x, beta, y))
    } else if is_mirrored {
        let plan = SpmvPlan::with_op(a, op)?;
        operands.by_columns(&mut |x, beta, y| plan.run(alpha, a, x, beta, y))
    } else if op == Op::None {
        operands.by_rows(BsrView::of_entries(a))
    } else {
        operands.by_rows(BsrView::of_entries(transposed(op, a)?.view()))
    }
}

/// Computes Y ← α·op(A)·X + β·Y for a block matrix, as [`spmm`] does. X and Y have the rows of its
/// true shape. A transposed product with many columns first expands the blocks, which may wait for a GPU.
#[allow(unsafe_code)]
pub fn bsr_spmm<'a, T: Scalar, X: Indices>(
    op: Op,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Into<BsrView<'a, T, X>>,
    x: impl Into<DenseView<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<DenseViewMut<'a, T>>,
) -> Result<()> {
    let (a, alpha) = (a.into(), alpha.into());
    let operands = Operands { alpha, x: x.into(), beta: beta.into(), y: y.into(), scratch: None };
    operands.check(op, a)?;
    if prefers_columns(op, operands.columns()) {
        operands.by_columns(&mut |x, beta, y| bsr_spmv(op, alpha, a, x, beta, y))
    } else if op == Op::None {
        operands.by_rows(a)
    } else {
        // Unsorted blocks can be expanded only with their columns of padding, which become the
        // transpose's last rows, and are left out there.
        let (rows, cols) = a.shape();
        let padded = Blocking { shape: (rows, a.blocking.padded().shape.1), ..a.blocking };
        // SAFETY: the matrix is valid, and its block's width divides the padded one.
        let (pattern, values) =
            unsafe { expand(Blocks::new(padded, a.pattern), Some(a.values.as_ptr()), false) }?;
        let whole = transposed(op, CsrView::new(&pattern, &values)?)?;
        let mut a = whole.view();
        (a.pattern.shape.0, a.pattern.offsets) = (cols, a.pattern.offsets.slice(0..cols + 1));
        operands.by_rows(BsrView::of_entries(a))
    }
}

/// Aᵀ or Aᴴ, with any repeats still apart.
fn transposed<T: Scalar, X: Indices>(op: Op, a: CsrView<'_, T, X>) -> Result<Csr<T, X>> {
    let mut transposed = sorted_by_column(a, false)?;
    if op == Op::ConjugateTranspose {
        conjugate::<T, X>(transposed.values_mut())?;
    }
    Ok(transposed)
}

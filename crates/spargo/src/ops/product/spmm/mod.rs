//! The product with a dense matrix, Y ← α·op(A)·X + β·Y.
//!
//! Each back end knows one case: A as it is stored, with X and Y by rows, so that an entry scales
//! one contiguous row of X. The others are brought to that case by copies, or taken a column at a time.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{
    Blocking, Blocks, BsrView, Csr, CsrView, Dense, DenseView, DenseViewMut, Layout,
};
use crate::ops::convert::expand::expand;
use crate::ops::dense::layout::{copy_layout, in_layout};
use crate::ops::product::block_spmv::bsr_spmv;
use crate::ops::product::spmv::{Op, SpmvPlan, spmv};
use crate::ops::reorder::transpose::{conjugate, sorted_by_column};

const NAME: &str = "spmm";
/// With fewer columns than this, a product for each costs less than transposing or analysing A.
const MANY_COLUMNS: usize = 8;
/// The bytes of each row that are copied at a time. More would take more memory, and reach into so
/// many columns at once that copying slows down.
const COPIED_BYTES: usize = 128;

/// Computes Y ← α·op(A)·X + β·Y for dense matrices X and Y, in any layouts.
///
/// If β is 0, Y is not read; if α is 0, the result does not depend on A or X. On a GPU the work is
/// queued, not awaited, unless A is symmetric or Hermitian.
///
/// It is fastest with [`Op::None`], a general matrix, and X and Y by rows. A column-major operand is
/// copied, and a transposed product transposes A on each call. A symmetric or Hermitian matrix
/// takes a column at a time. Results repeat bit for bit where those of [`spmv`] do.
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
    let operands = Operands { alpha, x: x.into(), beta: beta.into(), y: y.into() };
    operands.check(op, BsrView::of_entries(a))?;
    let is_mirrored = a.structure.is_mirrored();
    if operands.prefer_columns(op) || is_mirrored && operands.columns() < MANY_COLUMNS {
        operands.by_columns(&mut |x, beta, y| spmv(op, alpha, a, x, beta, y))
    } else if is_mirrored {
        let mut plan = SpmvPlan::with_op(a, op)?;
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
    let operands = Operands { alpha, x: x.into(), beta: beta.into(), y: y.into() };
    operands.check(op, a)?;
    if operands.prefer_columns(op) {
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

/// All of a product but A.
struct Operands<'a, T> {
    alpha: Coefficient<'a, T>,
    x: DenseView<'a, T>,
    beta: Coefficient<'a, T>,
    y: DenseViewMut<'a, T>,
}

/// Given x, β and y, computes y ← α·op(A)·x + β·y.
type Spmv<'a, T> = dyn FnMut(Slice<'_, T>, Coefficient<'_, T>, SliceMut<'_, T>) -> Result<()> + 'a;

impl<T: Scalar> Operands<'_, T> {
    fn check<X: Indices>(&self, op: Op, a: BsrView<'_, T, X>) -> Result<()> {
        let (Self { alpha, x, beta, y }, (rows, cols)) = (self, a.shape());
        let (which, x_rows, y_rows) =
            if op == Op::None { ("a", cols, rows) } else { ("the transpose of a", rows, cols) };
        for (name, found, needed) in [("X", x.shape(), x_rows), ("Y", y.shape(), y_rows)] {
            if found != (needed, self.columns()) {
                let ((found_rows, found_cols), columns) = (found, self.columns());
                let cause = format!(
                    "{name} is {found_rows}×{found_cols}, but {which} {rows}×{cols} matrix needs {needed}×{columns}"
                );
                return Err(Error::ShapeMismatch { operation: NAME, cause });
            }
        }
        a.device().check_holds(NAME, "the matrix", &[("X", x.device()), ("Y", y.device())])?;
        let output = &y.values.as_slice();
        for (name, coefficient) in [("alpha", alpha), ("beta", beta)] {
            coefficient.check(NAME, name, a.device())?;
            y.values.check_apart(NAME, "Y", &[(name, coefficient.overlaps(output))])?;
        }
        let arrays =
            CsrView { pattern: a.pattern, values: a.values, structure: Default::default() };
        y.values.check_apart(
            NAME,
            "Y",
            &[("X", x.values.overlaps(output)), ("the matrix", arrays.overlaps(output))],
        )
    }

    fn columns(&self) -> usize {
        self.x.shape().1
    }

    fn prefer_columns(&self, op: Op) -> bool {
        self.columns() < if op == Op::None { 2 } else { MANY_COLUMNS }
    }

    fn by_columns(self, multiply: &mut Spmv<'_, T>) -> Result<()> {
        self.in_layout(Layout::ColumnMajor, &mut |Operands { x, beta, mut y, .. }| {
            (0..x.shape().1).try_for_each(|at| {
                multiply(
                    x.values.slice(x.frame.line(at)),
                    beta,
                    y.values.reborrow().slice(y.frame.line(at)),
                )
            })
        })
    }

    /// If X or Y needs a copy by rows, this takes a band of columns at a time.
    fn by_rows<X: Indices>(self, a: BsrView<'_, T, X>) -> Result<()> {
        let (columns, Self { alpha, x, beta, mut y }) = (self.columns(), self);
        let is_copied =
            [x.frame, y.frame].iter().any(|frame| frame.recast(Layout::RowMajor).is_none());
        let width = if is_copied { COPIED_BYTES / size_of::<T>() } else { columns.max(1) };
        (0..columns).step_by(width).try_for_each(|first| {
            let [from, to] =
                [x.frame, y.frame].map(|frame| frame.band(first..columns.min(first + width)));
            let x = DenseView { frame: from.0, values: x.values.slice(from.1) };
            let y = DenseViewMut { frame: to.0, values: y.values.reborrow().slice(to.1) };
            Operands { alpha, x, beta, y }.in_layout(Layout::RowMajor, &mut |operands| {
                match a.device().as_gpu() {
                    _ if operands.y.values.is_empty() => {}
                    Some(gpu) => gpu::multiply(gpu, a, operands)?,
                    None => cpu::multiply(a, operands),
                }
                Ok(())
            })
        })
    }

    /// Has `multiply` see X and Y in this layout, through copies if they need them.
    fn in_layout(
        self,
        layout: Layout,
        multiply: &mut dyn FnMut(Operands<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let Self { alpha, x, beta, y } = self;
        in_layout(x, layout, |x| match y.frame.recast(layout) {
            Some(frame) => multiply(Operands { alpha, x, beta, y: DenseViewMut { frame, ..y } }),
            None => {
                let mut product = Dense::unwritten(y.device(), y.shape(), layout)?;
                multiply(Operands { alpha, x, beta: T::ZERO.into(), y: product.view_mut() })?;
                copy_layout(product.view(), false, beta, y)
            }
        })
    }
}

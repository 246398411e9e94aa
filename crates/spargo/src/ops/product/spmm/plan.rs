//! Products with dense matrices that share an analysis.

use std::fmt;

use super::operands::{NAME, Operands, prefers_columns};
use crate::base::{I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, Temporary};
use crate::format::{BsrView, CsrView, DenseView, DenseViewMut, Identity, Structure};
use crate::ops::product::spmv::{Op, SpmvPlan};
use crate::ops::reorder::transpose::{TransposePlan, conjugate};

/// The analysis of one pattern, for products with dense matrices.
///
/// It gains most on a transposed product, such as a backward pass: the pattern is transposed once, and
/// each run only moves the values. The plan keeps no values, so they may change between products.
///
/// ```
/// use spargo::{Csr, Dense, Device, Layout, Op, SpmmPlan};
///
/// let a: Csr<f64> = Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0, 2.0])?;
/// let x = Dense::new((1, 2), Layout::RowMajor, vec![1.0, 10.0])?;
/// let mut y = Dense::zeros(&Device::cpu(), (2, 2), Layout::RowMajor)?;
/// SpmmPlan::with_op(&a, Op::Transpose, 2)?.run(1.0, &a, &x, 0.0, &mut y)?;
/// assert_eq!(y.values().to_vec()?, [1.0, 10.0, 2.0, 20.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct SpmmPlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    op: Op,
    structure: Structure,
    pattern: Identity,
    method: Method<T, X>,
}

enum Method<T: Scalar, X: Indices> {
    Stored,
    Transposed(TransposePlan<T, X>),
    ByColumns(SpmvPlan<T, X>),
}

impl<T: Scalar, X: Indices> SpmmPlan<T, X> {
    /// Plans products of A itself with matrices of about so many `columns`.
    pub fn new<'a>(a: impl Into<CsrView<'a, T, X>>, columns: usize) -> Result<Self> {
        Self::with_op(a, Op::None, columns)
    }

    /// Plans products with op(A). The number of columns only chooses the method: a run may have any.
    pub fn with_op<'a>(a: impl Into<CsrView<'a, T, X>>, op: Op, columns: usize) -> Result<Self> {
        let a = a.into();
        let method = match op {
            _ if a.structure.is_mirrored() || prefers_columns(op, columns) => {
                Method::ByColumns(SpmvPlan::with_op(a, op)?)
            }
            Op::None => Method::Stored,
            _ => Method::Transposed(TransposePlan::new(a.pattern)?),
        };
        let scratch = Scratch::new::<T>(a.device(), 0)?;
        Ok(Self { scratch, op, structure: a.structure, pattern: a.pattern.identity(), method })
    }

    /// Computes Y ← α·op(A)·X + β·Y, as [`spmm`](crate::spmm) does. As for [every plan](crate#plans), it
    /// never waits for a GPU. It allocates only the first time that it meets a shape or layout.
    pub fn run<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        x: impl Into<DenseView<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<DenseViewMut<'a, T>>,
    ) -> Result<()> {
        let (alpha, a, scratch) = (alpha.into(), a.into(), Some(&self.scratch));
        let operands = Operands { alpha, x: x.into(), beta: beta.into(), y: y.into(), scratch };
        a.check_planned(NAME, self.pattern, self.structure)?;
        self.scratch.admit(NAME, a.device())?;
        operands.check(self.op, BsrView::of_entries(a))?;
        match &self.method {
            Method::Stored => operands.by_rows(BsrView::of_entries(a)),
            Method::ByColumns(plan) => {
                operands.by_columns(&mut |x, beta, y| plan.run(alpha, a, x, beta, y))
            }
            Method::Transposed(plan) => {
                let mut values = Temporary::new(scratch, a.device(), a.nnz())?;
                plan.move_values(a, values.as_mut_slice())?;
                if self.op == Op::ConjugateTranspose {
                    conjugate::<T, X>(values.as_mut_slice())?;
                }
                let transposed =
                    CsrView::new(plan.pattern().view().awaited_on(a.device()), values.as_slice())?;
                operands.by_rows(BsrView::of_entries(transposed))
            }
        }
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for SpmmPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpmmPlan")
            .field("op", &self.op)
            .field("scratch", &self.scratch.bytes())
            .finish()
    }
}

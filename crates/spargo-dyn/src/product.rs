//! The products, with a plan and without.

use std::sync::Arc;

use spargo::internal::MANY_COLUMNS;
use spargo::{Dtype, Error, Op, Result, Scalar, Structure};

use crate::array::{Coefficient, Slice, SliceMut};
use crate::dense::{DenseView, DenseViewMut};
use crate::dispatch::{Width, with_exact_indices, with_indices, with_scalar, with_types};
use crate::matrix::Matrix;
use crate::pattern::{Known, Plan};
use crate::view::{Format, MatrixView};

/// [`spargo::spmv`], or [`spargo::bsr_spmv`].
pub fn spmv(
    op: Op,
    alpha: Coefficient<'_>,
    a: MatrixView<'_>,
    x: Slice<'_>,
    beta: Coefficient<'_>,
    y: SliceMut<'_>,
) -> Result<()> {
    with_scalar!(a.dtype(), |T| {
        let (alpha, x, beta, y) =
            (alpha.typed::<T>("alpha")?, x.typed("x")?, beta.typed::<T>("beta")?, y.typed("y")?);
        match a.format {
            Format::Entries(_) => with_exact_indices!(a.pattern.width(), |X| spargo::spmv(
                op,
                alpha,
                a.csr::<T, X>()?,
                x,
                beta,
                y
            )),
            Format::Blocks(..) => with_indices!(a.pattern.width(), |X| spargo::bsr_spmv(
                op,
                alpha,
                a.bsr::<T, X>()?,
                x,
                beta,
                y
            )),
        }
    })
}

/// [`spargo::spmm`], or [`spargo::bsr_spmm`].
pub fn spmm(
    op: Op,
    alpha: Coefficient<'_>,
    a: MatrixView<'_>,
    x: DenseView<'_>,
    beta: Coefficient<'_>,
    y: DenseViewMut<'_>,
) -> Result<()> {
    with_types!(a.dtype(), a.pattern.width(), |T, X| {
        let (alpha, x, beta, y) =
            (alpha.typed::<T>("alpha")?, x.typed("X")?, beta.typed::<T>("beta")?, y.typed("Y")?);
        match a.format {
            Format::Entries(_) => spargo::spmm(op, alpha, a.csr::<T, X>()?, x, beta, y),
            Format::Blocks(..) => spargo::bsr_spmm(op, alpha, a.bsr::<T, X>()?, x, beta, y),
        }
    })
}

/// A [`spargo::SpmvPlan`] of any types. Clones share it.
#[derive(Clone)]
pub struct SpmvPlan {
    typed: Plan,
    dtype: Dtype,
    width: Width,
}

/// Evaluates `$body` with a plan's typed self.
macro_rules! with_plan {
    ($erased:ident, |$plan:ident: $T:ident, $X:ident| $body:expr) => {
        with_exact_indices!($erased.width, |$X| with_scalar!($erased.dtype, |$T| {
            let $plan = $erased.typed::<$T, $X>();
            $body
        }))
    };
}

impl SpmvPlan {
    /// Plans products with op(A), for a CSR matrix.
    pub fn new(a: MatrixView<'_>, op: Op) -> Result<Self> {
        let (dtype, width) = (a.dtype(), a.pattern.width());
        let typed: Result<Plan> = with_exact_indices!(width, |X| with_scalar!(dtype, |T| {
            Ok(Arc::new(spargo::SpmvPlan::with_op(a.csr::<T, X>()?, op)?))
        }));
        Ok(Self { typed: typed?, dtype, width })
    }

    /// Whether the matrix has the types that the plan was made for.
    pub fn has_types_of(&self, a: MatrixView<'_>) -> bool {
        (self.dtype, self.width) == (a.dtype(), a.pattern.width())
    }

    /// Computes y ← α·op(A)·x + β·y.
    pub fn run(
        &self,
        alpha: Coefficient<'_>,
        a: MatrixView<'_>,
        x: Slice<'_>,
        beta: Coefficient<'_>,
        y: SliceMut<'_>,
    ) -> Result<()> {
        with_plan!(self, |plan: T, X| {
            plan.run(
                alpha.typed::<T>("alpha")?,
                a.csr::<T, X>()?,
                x.typed("x")?,
                beta.typed::<T>("beta")?,
                y.typed("y")?,
            )
        })
    }

    /// The method that the analysis chose, and the memory that it holds.
    pub fn strategy_and_bytes(&self) -> (&'static str, usize) {
        let facts: Result<_, Error> =
            with_plan!(self, |plan: T, X| Ok((plan.strategy(), plan.bytes())));
        facts.expect("a plan's values are scalars")
    }

    pub(crate) fn typed<T: Scalar, X: Known>(&self) -> &spargo::SpmvPlan<T, X> {
        self.typed.downcast_ref().expect("it has its tags' types")
    }
}

impl Matrix {
    /// As [`spmv`], by a plan that is made on first use and kept with the pattern.
    pub fn multiply(
        &self,
        op: Op,
        alpha: Coefficient<'_>,
        x: Slice<'_>,
        beta: Coefficient<'_>,
        y: SliceMut<'_>,
    ) -> Result<()> {
        match self.format {
            Format::Entries(_) => self.spmv_plan(op)?.run(alpha, self.view(), x, beta, y),
            Format::Blocks(..) => spmv(op, alpha, self.unmixed_view()?, x, beta, y),
        }
    }

    /// As [`spmm`]. A plan is kept where the product would otherwise transpose or analyse A each time.
    pub fn multiply_dense(
        &self,
        op: Op,
        alpha: Coefficient<'_>,
        x: DenseView<'_>,
        beta: Coefficient<'_>,
        y: DenseViewMut<'_>,
    ) -> Result<()> {
        let (a, op, columns) = (self.unmixed_view()?, self.simplest(op), x.shape.1);
        let is_stored = op == Op::None
            && matches!(a.format.structure(), Structure::General | Structure::Triangular);
        if is_stored || columns < MANY_COLUMNS || matches!(a.format, Format::Blocks(..)) {
            return spmm(op, alpha, a, x, beta, y);
        }
        with_types!(a.dtype(), a.pattern.width(), |T, X| {
            let (purpose, a) = ((a.dtype(), op, a.format.structure(), true), a.csr::<T, X>()?);
            let plan = self.pattern.plan(purpose, &|| {
                let own = self.to_analyse()?;
                let a = own.unmixed_view()?.csr::<T, X>()?;
                Ok(Arc::new(spargo::SpmmPlan::with_op(a, op, columns)?))
            })?;
            let plan: &spargo::SpmmPlan<T, X> =
                plan.downcast_ref().expect("a purpose fixes the plan's type");
            plan.run(
                alpha.typed::<T>("alpha")?,
                a,
                x.typed("X")?,
                beta.typed::<T>("beta")?,
                y.typed("Y")?,
            )
        })
    }

    pub(crate) fn spmv_plan(&self, op: Op) -> Result<SpmvPlan> {
        let (op, dtype) = (self.simplest(op), self.dtype());
        let make = || SpmvPlan::new(self.to_analyse()?.view(), op).map(|plan| plan.typed);
        Ok(SpmvPlan {
            typed: self.pattern.plan((dtype, op, self.format.structure(), false), &make)?,
            dtype,
            width: self.width(),
        })
    }

    /// For real values the two transposes are one, and can share a plan.
    fn simplest(&self, op: Op) -> Op {
        if op == Op::ConjugateTranspose && !self.dtype().is_complex() { Op::Transpose } else { op }
    }

    /// A view whose offsets and columns have one type.
    fn unmixed_view(&self) -> Result<MatrixView<'_>> {
        let pattern = with_indices!(self.width(), |X| X::erase_view(X::of(&self.pattern)?.view()));
        Ok(MatrixView { pattern: pattern.awaited_on(self.device()), ..self.view() })
    }
}

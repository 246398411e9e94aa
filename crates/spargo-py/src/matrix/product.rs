//! The products, and the solves. A plan is made on first use, and kept with the pattern.
#![allow(unsafe_code)]

use pyo3::prelude::*;
use spargo::internal::Residual;
use spargo::{Complex, Csr, Op, Result, Scalar, Slice, SolveReport, Solver, SpmvPlan, Structure};

use super::pattern::{Plan, Width};
use super::{Format, Matrix};
use crate::array::Array;
use crate::dispatch::{scalar, with_types};
use crate::{queue, solve};

pub fn multiply(
    py: Python<'_>,
    op: Op,
    alpha: Complex<f64>,
    a: &Matrix,
    x: &Array,
    beta: Complex<f64>,
    y: &Array,
) -> PyResult<()> {
    let is_dense = x.extents().len() == 2;
    let check = if is_dense { Array::check_matrix } else { Array::check_packed };
    check(x, "x", a.values.element())?;
    check(y, "y", a.values.element())?;
    y.check_output("out", &[("x", x), ("the matrix", &a.values)])?;
    // For real values the two transposes are one, and can share a plan.
    let op = if op == Op::ConjugateTranspose && !a.dtype.is_complex() { Op::Transpose } else { op };

    a.with_plan(py, op, |plan| {
        // SAFETY: y was checked against x and the values, and no array reaches the indices.
        with_types!(a.dtype, a.pattern.is_wide(), |T, X| unsafe {
            let (alpha, beta) = (scalar::<T>(alpha), scalar::<T>(beta));
            match (a.format, is_dense) {
                (Format::Blocks(..), true) => spargo::bsr_spmm(
                    op,
                    alpha,
                    &a.bsr::<T, X>()?,
                    x.matrix()?,
                    beta,
                    y.matrix_mut()?,
                ),
                (Format::Blocks(..), false) => {
                    spargo::bsr_spmv(op, alpha, &a.bsr::<T, X>()?, x.items(), beta, y.items_mut())
                }
                (_, true) => {
                    spargo::spmm(op, alpha, &a.csr::<T, X>()?, x.matrix()?, beta, y.matrix_mut()?)
                }
                (_, false) => {
                    let a = &a.csr::<T, X>()?;
                    planned(plan, a, op)?.run(alpha, a, x.items(), beta, y.items_mut())
                }
            }
        })
    })
}

impl Matrix {
    /// Improves x, which like b is packed, and apart from it.
    pub fn solve<'a>(
        &self,
        py: Python<'_>,
        solver: &(dyn Fn() -> Solver<'a> + Sync),
        b: &Array,
        x: &Array,
    ) -> PyResult<SolveReport> {
        x.check_packed("x", self.values.element())?;
        x.check_output("x", &[("b", b), ("the matrix", &self.values)])?;
        self.with_plan(py, Op::None, |plan| {
            // SAFETY: x was checked against b and the values, and no array reaches the indices.
            with_types!(self.dtype, self.pattern.is_wide(), |T, X| unsafe {
                if let Format::Blocks(..) = self.format {
                    return solve::run(solver(), &self.bsr::<T, X>()?, b, x);
                }
                let a = &self.csr::<T, X>()?;
                solve::run(solver(), (planned(plan, a, Op::None)?, a), b, x)
            })
        })
    }

    /// The residual of a matrix that is stored in two terms, both of type `T`.
    pub fn residual<T: Scalar>(
        b: Slice<'_, T>,
        terms: [(&Self, Slice<'_, T>); 2],
        out: Residual<'_, T>,
    ) -> Result<()> {
        fn of<T: Scalar, X: Width>(
            b: Slice<'_, T>,
            [(inner, x), (outer, ghosts)]: [(&Matrix, Slice<'_, T>); 2],
            out: Residual<'_, T>,
        ) -> Result<()> {
            let (inner, outer) = (inner.bsr::<T, X>()?, outer.bsr::<T, X>()?);
            spargo::internal::residual(b, ((inner.view(), x), Some((outer.view(), ghosts))), out)
        }
        let is_wide = terms.iter().any(|(a, _)| a.pattern.is_wide());
        (if is_wide { of::<T, spargo::I64> } else { of::<T, spargo::I32> })(b, terms, out)
    }

    /// Runs `work` on the matrix's device, with the plan for `op` if there is one, and keeps what it leaves.
    fn with_plan<R: Send>(
        &self,
        py: Python<'_>,
        op: Op,
        work: impl FnOnce(&mut Option<Plan>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let structure =
            if let Format::Entries(own) = self.format { own } else { Structure::General };
        let purpose = (self.dtype, op, structure);
        let mut plan = self.pattern.take_plan(purpose);
        let result = queue::run(py, self.device(), || work(&mut plan));
        if let Some(plan) = plan {
            self.pattern.return_plan(purpose, plan);
        }
        result
    }
}

fn planned<'a, T: Scalar, X: Width>(
    plan: &'a mut Option<Plan>,
    a: &Csr<T, X>,
    op: Op,
) -> Result<&'a mut SpmvPlan<T, X>> {
    let plan = match plan {
        Some(plan) => plan,
        None => plan.insert(Box::new(SpmvPlan::with_op(a, op)?)),
    };
    Ok(plan.downcast_mut().expect("a purpose fixes the plan's type"))
}

//! From a [`Solver`]'s settings and operands to a running method.

use super::bicgstab::Bicgstab;
use super::cg::Cg;
use super::driver::Driver;
use super::gmres::Gmres;
use super::method::{self, Preconditioning, System};
use super::minres::Minres;
use super::passes::Passes;
use super::verdict::mend;
use super::{Method, Preconditioner, SolveReport, Solver};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Csr, CsrView, Pattern};
use crate::operator::Operator;
use crate::ops::dense::vector::check_alike;
use crate::ops::product::spmv::SpmvPlan;
use crate::precond::{Factorisation, Jacobi};

impl Solver<'_> {
    /// Improves x, which holds the first guess: zeros, or a nearby system's solution.
    ///
    /// It analyses A on each call, and factors it if the preconditioner is a factorisation. To keep a plan,
    /// or to use blocks, call [`solve_with`](Self::solve_with), and to keep factors,
    /// [`solve_preconditioned`](Self::solve_preconditioned).
    pub fn solve<'b, T: Scalar, X: Indices>(
        &mut self,
        a: impl Into<CsrView<'b, T, X>>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        let (a, b, x) = (a.into(), b.into(), x.into());
        self.check(a.shape(), None, b, &x)?;
        let mut factors = match self.preconditioner {
            Preconditioner::Ilu0 => Some(Factorisation::ilu0().of(&copy_of(a)?)?),
            Preconditioner::Ic0 => Some(Factorisation::ic0().of(&copy_of(a)?)?),
            Preconditioner::None | Preconditioner::Jacobi => None,
        };
        self.run(&mut (&SpmvPlan::new(a)?, a), factors.as_mut().map(|m| m as _), b, x)
    }

    /// As [`solve`](Self::solve), for any [`Operator`].
    pub fn solve_with<'b, T: Scalar>(
        &mut self,
        mut a: impl Operator<T>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        self.run(&mut a, None, b.into(), x.into())
    }

    /// As [`solve_with`](Self::solve_with), with the operator `m` as the preconditioner. It should be
    /// near A⁻¹, and for CG and MINRES positive definite. It changes the speed of a solve, never its test.
    pub fn solve_preconditioned<'b, T: Scalar>(
        &mut self,
        mut a: impl Operator<T>,
        m: &mut dyn Operator<T>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        self.run(&mut a, Some(m), b.into(), x.into())
    }

    fn run<T: Scalar>(
        &mut self,
        a: &mut dyn Operator<T>,
        m: Option<&mut dyn Operator<T>>,
        b: Slice<'_, T>,
        x: SliceMut<'_, T>,
    ) -> Result<SolveReport> {
        self.check(a.shape(), m.as_ref().map(|m| m.shape()), b, &x)?;
        let (name, empty) = (self.name(), || Vector::unwritten(b.device(), 0));
        let mut passes = Passes::new(b, self.global_sum.as_deref_mut().map(|sum| sum as _))?;
        let mut jacobi;
        let m: Option<&mut dyn Operator<T>> = match (m, self.preconditioner) {
            (Some(m), _) => Some(m),
            (None, Preconditioner::None) => None,
            (None, Preconditioner::Jacobi) => {
                jacobi = Jacobi::new(a)?;
                if matches!(self.method, Method::Gmres | Method::Minres) {
                    check_alike(name, ("b", b), ("the diagonal", jacobi.reciprocals().as_slice()))?;
                    mend(&mut passes, self.method == Method::Minres, jacobi.reciprocals())?;
                }
                Some(&mut jacobi)
            }
            (None, Preconditioner::Ilu0 | Preconditioner::Ic0) => {
                let cause = "an operator has no entries to factor, so give a Factorisation's result to solve_preconditioned";
                return Err(Error::invalid_argument(name, cause.into()));
            }
        };
        let m = Preconditioning::new(name, b, m)?;
        let mut system = System { name, a, b, m, r: empty()?, allowances: empty()?, passes };
        system.r = system.vector()?;
        let method: &mut dyn method::Method<T> = match self.method {
            Method::Cg => &mut Cg::new(&mut system)?,
            Method::Bicgstab => &mut Bicgstab::new(&mut system)?,
            Method::Gmres => &mut Gmres::new(&mut system, self.restart)?,
            Method::Minres => &mut Minres::new(&mut system)?,
        };
        let progress = self.progress.as_deref_mut().map(|progress| progress as _);
        let Self { rtol, atol, maxiter, is_stepwise, .. } = *self;
        Driver { system, method, progress, rtol, atol, maxiter, is_stepwise }.run(x)
    }

    fn check<T: Scalar>(
        &self,
        (rows, cols): (usize, usize),
        preconditioner: Option<(usize, usize)>,
        b: Slice<'_, T>,
        x: &SliceMut<'_, T>,
    ) -> Result<()> {
        let operation = self.name();
        for (name, tolerance) in [("rtol", self.rtol), ("atol", self.atol)] {
            if !(0.0..f64::INFINITY).contains(&tolerance) {
                let cause = format!("{name} is {tolerance}, not a finite number from 0 up");
                return Err(Error::InvalidArgument { operation, cause });
            }
        }
        if self.restart == 0 {
            return Err(Error::invalid_argument(operation, "restart is 0, not 1 or more".into()));
        }
        let mismatch = |cause| Err(Error::ShapeMismatch { operation, cause });
        if rows != cols {
            return mismatch(format!("a {rows}×{cols} matrix is not square"));
        }
        if let Some((height, width)) = preconditioner.filter(|&shape| shape != (rows, cols)) {
            return mismatch(format!(
                "the preconditioner is {height}×{width}, but the matrix is {rows}×{cols}"
            ));
        }
        if b.len() != rows {
            return mismatch(format!(
                "b has {} items, but a {rows}×{cols} matrix needs {rows}",
                b.len()
            ));
        }
        check_alike(operation, ("b", b), ("x", x.as_slice()))?;
        x.check_apart(operation, "x", &[("b", b.overlaps(&x.as_slice()))])
    }

    fn name(&self) -> &'static str {
        match self.method {
            Method::Cg => "cg",
            Method::Bicgstab => "bicgstab",
            Method::Gmres => "gmres",
            Method::Minres => "minres",
        }
    }
}

/// A matrix of our own, with the entries of a view.
fn copy_of<T: Scalar, X: Indices>(a: CsrView<'_, T, X>) -> Result<Csr<T, X>> {
    let (device, pattern) = (a.device(), a.pattern);
    let (offsets, columns) = (
        Vector::from_slice(device, pattern.offsets)?,
        Vector::from_slice(device, pattern.columns)?,
    );
    let pattern = Pattern::trusted(a.shape(), pattern.base, offsets, columns, pattern.is_canonical);
    Ok(Csr::from_pattern(pattern, Vector::from_slice(device, a.values)?)?.keeping(a.structure))
}

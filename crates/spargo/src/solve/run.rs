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
use crate::operator::{Freezing, Operator};
use crate::ops::dense::vector::check_alike;
use crate::ops::product::spmv::SpmvPlan;
use crate::precond::{Factorisation, Jacobi, Multigrid};

impl Solver<'_> {
    /// Improves x, which holds the first guess: zeros, or a nearby system's solution.
    ///
    /// It analyses A on each call, and makes its preconditioner. To keep a plan,
    /// or to use blocks, call [`solve_with`](Self::solve_with), and to keep a preconditioner,
    /// [`solve_preconditioned`](Self::solve_preconditioned).
    pub fn solve<'b, T: Scalar, X: Indices>(
        &mut self,
        a: impl Into<CsrView<'b, T, X>>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        let (a, b, x) = (a.into(), b.into(), x.into());
        self.check(a.shape(), None, b, &x)?;
        if self.chooses() {
            return self.choose((&copy_of(a)?).into(), b, x);
        }
        let (name, m): (_, &mut dyn Operator<T>) = match self.preconditioner {
            Preconditioner::Ilu0 => ("ilu0", &mut Factorisation::ilu0().of(&copy_of(a)?)?),
            Preconditioner::Ic0 => ("ic0", &mut Factorisation::ic0().of(&copy_of(a)?)?),
            Preconditioner::Amg => ("amg", &mut Multigrid::new(&copy_of(a)?)?),
            Preconditioner::None | Preconditioner::Jacobi => {
                return self.run(&mut (&SpmvPlan::new(a)?, a), None, b, x);
            }
        };
        self.run(&mut (&SpmvPlan::new(a)?, a), Some((name, m)), b, x)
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
        self.run(&mut a, Some(("custom", m)), b.into(), x.into())
    }

    pub(super) fn run<T: Scalar>(
        &mut self,
        a: &mut dyn Operator<T>,
        m: Option<(&'static str, &mut dyn Operator<T>)>,
        b: Slice<'_, T>,
        x: SliceMut<'_, T>,
    ) -> Result<SolveReport> {
        self.check(a.shape(), m.as_ref().map(|m| m.1.shape()), b, &x)?;
        let (name, empty) = (self.name(), || Vector::unwritten(b.device(), 0));
        let mut passes = Passes::new(b, self.global_sum.as_deref_mut().map(|sum| sum as _))?;
        let mut jacobi;
        let (preconditioner, m): (_, Option<&mut dyn Operator<T>>) = match (m, self.preconditioner)
        {
            _ if self.method == Method::Direct => {
                let cause = "it takes a matrix's entries, and no operator or preconditioner";
                return Err(Error::invalid_argument(name, cause.into()));
            }
            (Some((preconditioner, m)), _) => (preconditioner, Some(m)),
            (None, Preconditioner::None) => ("none", None),
            (None, Preconditioner::Jacobi) => {
                jacobi = Jacobi::new(a)?;
                if !matches!(self.method, Method::Cg | Method::Bicgstab) {
                    check_alike(name, ("b", b), ("the diagonal", jacobi.reciprocals().as_slice()))?;
                    mend(&mut passes, self.method == Method::Minres, jacobi.reciprocals())?;
                }
                ("jacobi", Some(&mut jacobi))
            }
            (None, Preconditioner::Ilu0 | Preconditioner::Ic0 | Preconditioner::Amg) => {
                let cause = "an operator has no entries to factor or coarsen, so make the preconditioner and give it to solve_preconditioned";
                return Err(Error::invalid_argument(name, cause.into()));
            }
        };
        let (a, m) = (&mut Freezing::new(a), Preconditioning::new(name, b, m)?);
        let mut system = System { name, a, b, m, r: empty()?, allowances: empty()?, passes };
        system.r = system.vector()?;
        let method: &mut dyn method::Method<T> = match self.method {
            Method::Cg => &mut Cg::new(&mut system)?,
            Method::Bicgstab => &mut Bicgstab::new(&mut system)?,
            Method::Gmres | Method::Auto | Method::Direct => {
                &mut Gmres::new(&mut system, self.restart)?
            }
            Method::Minres => &mut Minres::new(&mut system)?,
        };
        let progress = self.progress.as_deref_mut().map(|progress| progress as _);
        let Self { rtol, atol, maxiter, is_stepwise, .. } = *self;
        let report =
            Driver { system, method, progress, rtol, atol, maxiter, is_stepwise }.run(x)?;
        Ok(SolveReport { method: name, preconditioner, ..report })
    }

    pub(super) fn check<T: Scalar>(
        &self,
        (rows, cols): (usize, usize),
        preconditioner: Option<(usize, usize)>,
        b: Slice<'_, T>,
        x: &SliceMut<'_, T>,
    ) -> Result<()> {
        let operation = if self.chooses() { "solve" } else { self.name() };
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
            Method::Gmres | Method::Auto => "gmres",
            Method::Direct => "direct",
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

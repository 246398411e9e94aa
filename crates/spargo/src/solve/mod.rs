//! Krylov solvers for A·x = b.
//!
//! | part | job |
//! |---|---|
//! | `cg/`, `bicgstab/` | the methods' recurrences, over any [`Operator`] and preconditioner |
//! | `driver.rs` | scaling, restarts, and the outcome |
//! | `verdict/` | the test of convergence, on the true residual |
//! | `passes.rs`, `state.rs` | fused loops over the vectors, and the scalars that stay on the device |

mod bicgstab;
mod cg;
mod driver;
mod method;
mod passes;
mod report;
mod state;
#[cfg(test)]
mod tests;
mod verdict;

use std::fmt;

pub use report::{Outcome, SolveReport};

use self::bicgstab::Bicgstab;
use self::cg::Cg;
use self::driver::Driver;
use self::method::{Preconditioning, System};
use self::passes::Passes;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::CsrView;
use crate::operator::Operator;
use crate::ops::dense::vector::check_alike;
use crate::ops::product::spmv::SpmvPlan;
use crate::precond::Jacobi;

/// What stands for A⁻¹ to speed up a solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preconditioner {
    /// Nothing.
    None,
    /// The inverse of the diagonal.
    #[default]
    Jacobi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Cg,
    Bicgstab,
}

type Progress<'a> = dyn FnMut(usize, f64) -> Result<()> + 'a;
type GlobalSum<'a> = dyn FnMut(SliceMut<'_, f64>) -> Result<()> + 'a;

/// An iterative method for A·x = b, with its settings.
///
/// A solve has converged when ‖b − A·x‖ ≤ max(rtol·‖b‖, atol), in exact arithmetic, for the x that it
/// returns, and no huge rows hide the others: see [`SolveReport::scaled_residual`]. One that has not
/// converged is no error: its [`SolveReport`] says why.
///
/// ```
/// use spargo::{Csr, Device, Solver, Vector};
///
/// let device = Device::best();
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![4.0, 1.0, 1.0, 3.0])?;
/// let a = a.into_device(&device)?;
/// let (b, mut x) = (Vector::from_slice(&device, &[6.0, 7.0])?, Vector::zeros(&device, 2)?);
///
/// let report = Solver::cg().rtol(1e-10).solve(&a, &b, &mut x)?;
/// assert!(report.converged(), "{report}");
/// assert!((x.to_vec()?[1] - 2.0).abs() < 1e-9);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct Solver<'a> {
    method: Method,
    rtol: f64,
    atol: f64,
    maxiter: Option<usize>,
    preconditioner: Preconditioner,
    progress: Option<Box<Progress<'a>>>,
    global_sum: Option<Box<GlobalSum<'a>>>,
}

impl<'a> Solver<'a> {
    /// Conjugate gradients, for a symmetric or Hermitian matrix that is positive definite.
    pub fn cg() -> Self {
        Self {
            method: Method::Cg,
            rtol: 1e-5,
            atol: 0.0,
            maxiter: None,
            preconditioner: Preconditioner::default(),
            progress: None,
            global_sum: None,
        }
    }

    /// BiCGStab, for any square matrix. An iteration has two products.
    pub fn bicgstab() -> Self {
        Self { method: Method::Bicgstab, ..Self::cg() }
    }

    /// Sets the residual that is small enough, as a share of ‖b‖. The default is 10⁻⁵.
    pub fn rtol(self, rtol: f64) -> Self {
        Self { rtol, ..self }
    }

    /// Sets a residual that is small enough whatever b is. The default is 0.
    pub fn atol(self, atol: f64) -> Self {
        Self { atol, ..self }
    }

    /// Sets the most iterations. The default is ten for each unknown.
    pub fn maxiter(self, maxiter: usize) -> Self {
        Self { maxiter: Some(maxiter), ..self }
    }

    /// Sets the preconditioner. The default is [`Preconditioner::Jacobi`].
    pub fn preconditioner(self, preconditioner: Preconditioner) -> Self {
        Self { preconditioner, ..self }
    }

    /// Calls `progress` with the iterations so far and an estimate of ‖b − A·x‖/‖b‖: after each
    /// iteration on the CPU, and after every few on a GPU. If it fails, so does the solve.
    pub fn progress(self, progress: impl FnMut(usize, f64) -> Result<()> + 'a) -> Self {
        Self { progress: Some(Box::new(progress)), ..self }
    }

    /// Makes this process one of several that each hold some of the rows of A, b and x, or none.
    ///
    /// `sum` replaces a few numbers on b's device by their sums over all the processes, as
    /// `MPI_Allreduce` does, and must give each process the same bits. With equal settings they
    /// all make the same calls to it and to the [`Operator`], and get the same report.
    pub fn global_sum(self, sum: impl FnMut(SliceMut<'_, f64>) -> Result<()> + 'a) -> Self {
        Self { global_sum: Some(Box::new(sum)), ..self }
    }

    /// Improves x, which holds the first guess: zeros, or a nearby system's solution.
    ///
    /// It analyses A on each call. To keep a plan, or to use blocks, call [`solve_with`](Self::solve_with).
    pub fn solve<'b, T: Scalar, X: Indices>(
        &mut self,
        a: impl Into<CsrView<'b, T, X>>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        let a = a.into();
        self.solve_with((&SpmvPlan::new(a)?, a), b, x)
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
    /// near A⁻¹, and for CG positive definite. It changes the speed of a solve, never its test.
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
        let mut jacobi;
        let m: Option<&mut dyn Operator<T>> = match (m, self.preconditioner) {
            (Some(m), _) => Some(m),
            (None, Preconditioner::None) => None,
            (None, Preconditioner::Jacobi) => {
                jacobi = Jacobi::new(a)?;
                Some(&mut jacobi)
            }
        };
        let (name, empty) = (self.name(), || Vector::unwritten(b.device(), 0));
        let passes = Passes::new(b, self.global_sum.as_deref_mut().map(|sum| sum as _))?;
        let m = Preconditioning::new(name, b, m)?;
        let mut system = System { name, a, b, m, r: empty()?, allowances: empty()?, passes };
        system.r = system.vector()?;
        let method: &mut dyn method::Method<T> = match self.method {
            Method::Cg => &mut Cg::new(&mut system)?,
            Method::Bicgstab => &mut Bicgstab::new(&mut system)?,
        };
        let progress = self.progress.as_deref_mut().map(|progress| progress as _);
        Driver { system, method, progress, rtol: self.rtol, atol: self.atol, maxiter: self.maxiter }
            .run(x)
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
        if self.method == Method::Cg { "cg" } else { "bicgstab" }
    }
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Solver").field("method", &self.method))
            .field("rtol", &self.rtol)
            .field("atol", &self.atol)
            .field("maxiter", &self.maxiter)
            .field("preconditioner", &self.preconditioner)
            .finish_non_exhaustive()
    }
}

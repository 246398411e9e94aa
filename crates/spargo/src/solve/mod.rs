//! Solvers for A·x = b.
//!
//! | part | job |
//! |---|---|
//! | `choose.rs` | the search for a method and a preconditioner that suit a matrix |
//! | `across.rs` | the same calls for a matrix on several processes |
//! | `run.rs` | the checks, and the start of one method |
//! | `cg/`, `bicgstab/`, `gmres/`, `minres/` | the methods' recurrences, over any operator and preconditioner |
//! | `driver.rs` | scaling, restarts, and the outcome |
//! | `verdict/` | the test of convergence, on the true residual |
//! | `passes.rs`, `state.rs` | fused loops over the vectors, and the scalars that stay on the device |

mod across;
mod bicgstab;
mod cg;
mod choose;
mod driver;
mod gmres;
mod method;
mod minres;
mod passes;
mod report;
mod run;
mod state;
#[cfg(test)]
mod tests;
mod verdict;

use std::fmt;

pub use report::{Outcome, SolveReport};

use crate::base::Result;
use crate::device::SliceMut;

/// What stands for A⁻¹ to speed up a solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preconditioner {
    /// Nothing.
    None,
    /// The inverse of the diagonal. GMRES and MINRES take a zero there as 1, and MINRES drops the signs.
    #[default]
    Jacobi,
    /// [`Factorisation::ilu0`](crate::Factorisation::ilu0), which only [`Solver::solve`] can make.
    Ilu0,
    /// [`Factorisation::ic0`](crate::Factorisation::ic0), likewise.
    Ic0,
    /// [`Multigrid`](crate::Multigrid), likewise.
    Amg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Auto,
    Direct,
    Cg,
    Bicgstab,
    Gmres,
    Minres,
}

type Progress<'a> = dyn FnMut(usize, f64) -> Result<()> + 'a;
type GlobalSum<'a> = dyn FnMut(SliceMut<'_, f64>) -> Result<()> + 'a;

/// A method for A·x = b, with its settings.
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
    restart: usize,
    is_stepwise: bool,
    preconditioner: Preconditioner,
    progress: Option<Box<Progress<'a>>>,
    global_sum: Option<Box<GlobalSum<'a>>>,
}

impl<'a> Solver<'a> {
    /// For any square matrix. It tries direct factors, multigrid and incomplete factors, in the order that
    /// should finish soonest, and moves on when one fails. Its report names the last that helped. Given a
    /// preconditioner of yours, or an operator with no entries to look at, it is [`gmres`](Self::gmres).
    pub fn auto() -> Self {
        Self { method: Method::Auto, ..Self::cg() }
    }

    /// By [`DirectFactors`](crate::DirectFactors), whose solution is refined until it passes the test of
    /// convergence. It needs a matrix's entries, and fails as they do if it is singular.
    pub fn direct() -> Self {
        Self { method: Method::Direct, ..Self::cg() }
    }

    /// Conjugate gradients, for a symmetric or Hermitian matrix that is positive definite.
    pub fn cg() -> Self {
        Self {
            method: Method::Cg,
            rtol: 1e-5,
            atol: 0.0,
            maxiter: None,
            restart: 30,
            is_stepwise: false,
            preconditioner: Preconditioner::default(),
            progress: None,
            global_sum: None,
        }
    }

    /// BiCGStab, for any square matrix. An iteration has two products.
    pub fn bicgstab() -> Self {
        Self { method: Method::Bicgstab, ..Self::cg() }
    }

    /// Restarted GMRES, for any square matrix. Its residual never rises, and its preconditioner may
    /// change from one iteration to the next.
    pub fn gmres() -> Self {
        Self { method: Method::Gmres, ..Self::cg() }
    }

    /// MINRES, for a symmetric or Hermitian matrix, which may be indefinite.
    pub fn minres() -> Self {
        Self { method: Method::Minres, ..Self::cg() }
    }

    /// Sets the iterations after which GMRES restarts. Each keeps a vector, or two if the preconditioner
    /// is not a diagonal. The default is 30.
    pub fn restart(self, restart: usize) -> Self {
        Self { restart, ..self }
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

    /// Calls [`progress`](Self::progress) after every iteration, with x up to date, for a front end that
    /// can show x. GMRES moves x only when it restarts.
    #[doc(hidden)]
    pub fn stepwise(self, is_stepwise: bool) -> Self {
        Self { is_stepwise, ..self }
    }

    /// Makes this process one of several that each hold some of the rows of A, b and x, or none.
    ///
    /// `sum` replaces a few numbers on b's device by their sums over all the processes, as
    /// `MPI_Allreduce` does, and must give each process the same bits. With equal settings they
    /// all make the same calls to it and to the [`Operator`](crate::Operator), and get the same report.
    pub fn global_sum(self, sum: impl FnMut(SliceMut<'_, f64>) -> Result<()> + 'a) -> Self {
        Self { global_sum: Some(Box::new(sum)), ..self }
    }
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Solver").field("method", &self.method))
            .field("rtol", &self.rtol)
            .field("atol", &self.atol)
            .field("maxiter", &self.maxiter)
            .field("restart", &self.restart)
            .field("preconditioner", &self.preconditioner)
            .finish_non_exhaustive()
    }
}

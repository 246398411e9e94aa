//! How a solve ended.

use std::fmt;

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The exact residual is within the tolerance.
    Converged,
    /// All the iterations that were allowed are done.
    Maxiter,
    /// A restart did not lower the true residual. If that is small, the tolerance is finer than this
    /// precision can reach. If it is large, A is singular or nearly so, or GMRES restarts too soon.
    Stagnated,
    /// CG found that the matrix is not positive definite.
    Indefinite,
    /// BiCGStab would divide by zero, even after a restart.
    Breakdown,
    /// A, b or the first guess holds NaN or an infinity, or the iteration overflowed.
    NotFinite,
    /// Jacobi preconditioning of CG or BiCGStab would divide by a zero of the diagonal.
    ZeroDiagonal,
    /// The residual has grown, and more iterations would not help.
    Diverged,
    /// CG or MINRES failed on a matrix that is not symmetric, or for complex values not Hermitian.
    NotSymmetric,
    /// MINRES found that the preconditioner is not positive definite.
    IndefinitePreconditioner,
    /// [`Solver::auto`](crate::Solver::auto) failed, and its direct factors found that the matrix is singular.
    Singular,
}

impl Outcome {
    /// The word for it in Python and in JSON, such as `"not_symmetric"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::Maxiter => "maxiter",
            Self::Stagnated => "stagnated",
            Self::Indefinite => "indefinite",
            Self::Breakdown => "breakdown",
            Self::NotFinite => "not_finite",
            Self::ZeroDiagonal => "zero_diagonal",
            Self::Diverged => "diverged",
            Self::NotSymmetric => "not_symmetric",
            Self::IndefinitePreconditioner => "indefinite_preconditioner",
            Self::Singular => "singular",
        }
    }
}

/// What a solve achieved. Whatever the outcome, the residuals are those of the x that it left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a solve that does not converge is no error"]
pub struct SolveReport {
    /// Why it stopped.
    pub outcome: Outcome,
    /// How many iterations changed x.
    pub iterations: usize,
    /// ‖b − A·x‖, computed from x in twice double precision, and not by the method's recurrence.
    pub residual: f64,
    /// ‖b − A·x‖/‖b‖, or 0 if b is.
    pub relative_residual: f64,
    /// The same, with each row of A and b divided by the row's largest entry. It is far larger where a few
    /// huge rows, such as boundary values set by a penalty, make up nearly all of ‖b‖. To converge, it
    /// must then be within rtol too.
    pub scaled_residual: f64,
    /// `"cg"`, `"bicgstab"`, `"gmres"`, `"minres"` or `"direct"`.
    pub method: &'static str,
    /// `"none"`, `"jacobi"`, `"ilu0"`, `"ic0"`, `"amg"`, or `"custom"` for the caller's own. For a direct solve,
    /// `"cholesky"` or `"lu"`.
    pub preconditioner: &'static str,
}

impl SolveReport {
    pub(super) const EXACT: Self = Self {
        outcome: Outcome::Converged,
        iterations: 0,
        residual: 0.0,
        relative_residual: 0.0,
        scaled_residual: 0.0,
        method: "",
        preconditioner: "",
    };

    /// Whether the outcome is [`Outcome::Converged`].
    pub fn converged(&self) -> bool {
        self.outcome == Outcome::Converged
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Maxiter => "reached the limit of iterations",
            Self::Stagnated => "stagnated, since a restart did not lower the residual",
            Self::Diverged => "diverged",
            Self::NotSymmetric => "found that the matrix is not symmetric or Hermitian",
            Self::Indefinite => "found that the matrix is not positive definite",
            Self::IndefinitePreconditioner => {
                "found that the preconditioner is not positive definite"
            }
            Self::Singular => "found that the matrix is singular",
            Self::Breakdown => "broke down on a division by zero",
            Self::NotFinite => "met NaN or an infinity",
            Self::ZeroDiagonal => {
                "found a zero on the diagonal, which Jacobi preconditioning divides by"
            }
        })
    }
}

impl fmt::Display for SolveReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            outcome, iterations, relative_residual: relative, scaled_residual: scaled, ..
        } = *self;
        let plural = if iterations == 1 { "" } else { "s" };
        write!(f, "{outcome}; {iterations} iteration{plural}, relative residual {relative:.2e}")?;
        if !self.converged() && scaled > 10.0 * relative {
            write!(f, ", or {scaled:.2e} with the rows scaled alike")?;
        }
        Ok(())
    }
}

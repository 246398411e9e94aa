//! How a solve ended.

use std::fmt;

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The true residual is within the tolerance.
    Converged,
    /// All the iterations that were allowed are done.
    Maxiter,
    /// The true residual has stopped falling: the tolerance is finer than this precision can reach.
    Stagnated,
    /// CG found that the matrix is not positive definite.
    Indefinite,
    /// BiCGStab would divide by zero, even after a restart.
    Breakdown,
    /// A, b or the first guess holds NaN or an infinity, or the iteration overflowed.
    NotFinite,
    /// Jacobi preconditioning would divide by a zero of the diagonal.
    ZeroDiagonal,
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
    /// ‖b − A·x‖, from a product with x and not from the method's recurrence.
    pub residual: f64,
    /// ‖b − A·x‖/‖b‖, or 0 if b is.
    pub relative_residual: f64,
}

impl SolveReport {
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
            Self::Stagnated => {
                "stagnated, since the tolerance is finer than this precision can reach"
            }
            Self::Indefinite => "found that the matrix is not positive definite",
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
        let Self { outcome, iterations, relative_residual, .. } = self;
        let plural = if *iterations == 1 { "" } else { "s" };
        write!(
            f,
            "{outcome}; {iterations} iteration{plural}, relative residual {relative_residual:.2e}"
        )
    }
}

//! What `spargo solve` says of how it ended.

use std::time::Duration;

use serde_json::{Value, json};
use spargo::{Device, Dtype, Outcome, SolveReport};

use super::{Inverse, Method, Solve, name};

impl Solve {
    /// `shift` is that of incomplete factors, and `time` includes their making.
    pub(super) fn as_json(
        &self,
        report: &SolveReport,
        shift: f64,
        device: &Device,
        time: Duration,
    ) -> Value {
        let is_chosen = matches!(self.method(), Method::Auto | Method::Direct);
        json!({
            "converged": report.converged(),
            "outcome": report.outcome.name(),
            "iterations": report.iterations,
            "residual": report.residual,
            "relative_residual": report.relative_residual,
            "scaled_residual": report.scaled_residual,
            "method": report.method,
            "preconditioner": if is_chosen { report.preconditioner.into() } else { name(self.inverse()).replace('-', "_") },
            "shift": shift,
            "device": device.to_string(),
            "seconds": time.as_secs_f64(),
        })
    }

    /// What to try after a failure.
    pub(super) fn advice(&self, report: &SolveReport, dtype: Dtype) -> &'static str {
        let is_single = dtype.is_single();
        let is_plain = self.inverse() == Inverse::None;
        // Rounding alone leaves a small residual.
        let is_near = report.relative_residual.max(report.scaled_residual) < 1e-2;
        match report.outcome {
            Outcome::Maxiter if is_near || self.maxiter.is_some() => "; raise --maxiter",
            Outcome::Stagnated if is_near && is_single => "; raise --rtol, or use double precision",
            Outcome::Stagnated if is_near => "; raise --rtol",
            Outcome::Maxiter | Outcome::Stagnated if self.method() == Method::Gmres => {
                "; raise --restart or try another --preconditioner, unless A is singular"
            }
            Outcome::Maxiter | Outcome::Stagnated | Outcome::Diverged if is_plain => {
                "; A may be singular or badly scaled, so try --preconditioner jacobi"
            }
            Outcome::Maxiter | Outcome::Stagnated | Outcome::Diverged => {
                "; A may be singular, or too ill-conditioned for this method"
            }
            Outcome::Indefinite => "; try --method minres",
            Outcome::NotSymmetric => "; try --method bicgstab or gmres",
            Outcome::IndefinitePreconditioner => "; try --method gmres",
            Outcome::ZeroDiagonal => "; try --preconditioner none",
            Outcome::Singular => {
                "; if b allows a solution, try --method minres or gmres with --preconditioner none"
            }
            _ => "",
        }
    }
}

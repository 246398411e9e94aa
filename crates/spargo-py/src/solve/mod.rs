//! The solvers, for a matrix or for Python's own operator and global sum.
#![allow(unsafe_code)]

mod callbacks;

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use spargo::{Outcome, Preconditioner, Solver};

use self::callbacks::Callbacks;
use crate::array::Array;
use crate::error::Raised;
use crate::matrix::Matrix;
use crate::queue;

/// How long a solve runs between looks for Ctrl-C, each of which takes the GIL.
const PATIENCE: Duration = Duration::from_millis(100);

/// The attributes of `Settings` in `_solvers.py`.
#[derive(FromPyObject)]
pub struct Settings {
    method: String,
    rtol: f64,
    atol: f64,
    maxiter: Option<usize>,
    preconditioner: Option<String>,
}

#[derive(FromPyObject)]
pub enum System {
    Matrix(Matrix),
    Callbacks(Callbacks),
}

impl Settings {
    fn solver<'a>(&self) -> Solver<'a> {
        let solver = if self.method == "cg" { Solver::cg() } else { Solver::bicgstab() };
        let preconditioner =
            self.preconditioner.as_ref().map_or(Preconditioner::None, |_| Preconditioner::Jacobi);
        let solver = solver.rtol(self.rtol).atol(self.atol).preconditioner(preconditioner);
        self.maxiter.into_iter().fold(solver, Solver::maxiter)
    }
}

/// Improves x in place. Gives the outcome's name, the iterations, the three residuals and a message.
#[pyfunction]
pub fn solve(
    py: Python<'_>,
    a: System,
    b: &Array,
    x: &Array,
    settings: Settings,
) -> PyResult<(&'static str, usize, [f64; 3], String)> {
    b.check_packed("b", x.dtype()).and(x.check_packed("x", x.dtype()))?;
    x.check_output("x", &[("b", b)])?;
    let raised = &Raised::default();
    let solver = || {
        let mut last = Instant::now();
        settings.solver().progress(move |_, _| {
            if last.elapsed() < PATIENCE {
                return Ok(());
            }
            last = Instant::now();
            raised.attach(|py| py.check_signals())
        })
    };
    let result = match &a {
        System::Matrix(a) => {
            x.check_output("x", &[("the matrix", &a.values)])?;
            queue::run(py, x.device(), || {
                // SAFETY: x was checked against b and the values, and no array reaches the indices.
                a.inner.solve(&mut solver(), b.items(), unsafe { x.items_mut() })
            })
        }
        System::Callbacks(callbacks) => {
            callbacks.check(x)?;
            // SAFETY: x was checked against b, and is new to the operator.
            queue::run(py, x.device(), || unsafe { callbacks.solve(solver(), raised, b, x) })
        }
    };
    let report = result.map_err(|error| raised.take().unwrap_or(error))?;
    Ok((
        name(report.outcome),
        report.iterations,
        [report.residual, report.relative_residual, report.scaled_residual],
        report.to_string(),
    ))
}

fn name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Converged => "converged",
        Outcome::Maxiter => "maxiter",
        Outcome::Stagnated => "stagnated",
        Outcome::Indefinite => "indefinite",
        Outcome::Breakdown => "breakdown",
        Outcome::NotFinite => "not_finite",
        Outcome::ZeroDiagonal => "zero_diagonal",
        Outcome::Diverged => "diverged",
        Outcome::NotSymmetric => "not_symmetric",
        other => unreachable!("{other:?} has no name in Python"),
    }
}

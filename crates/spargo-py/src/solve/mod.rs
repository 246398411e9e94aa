//! The solvers, for a matrix or for Python's own operator and global sum.
#![allow(unsafe_code)]

mod callbacks;
mod network;
mod precond;
mod triangular;

use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::Solver;
use spargo_dyn::{Slice, SliceMut};

use self::callbacks::Callbacks;
use self::network::OwnRows;
use self::precond::Inverse;
pub use self::precond::Preconditioner;
pub use self::triangular::TriangularPlan;
use crate::array::Array;
use crate::error::Raised;
use crate::matrix::Matrix;
use crate::queue;

/// How long a solve runs between looks for Ctrl-C, each of which takes the GIL.
const PATIENCE: Duration = Duration::from_millis(100);

/// The attributes of `Settings` in `_solving/system.py`.
#[derive(FromPyObject)]
pub struct Settings {
    method: String,
    rtol: f64,
    atol: f64,
    maxiter: Option<usize>,
    preconditioner: Option<String>,
    restart: usize,
}

#[derive(FromPyObject)]
pub enum System {
    Matrix(Matrix),
    Callbacks(Callbacks),
    OwnRows(OwnRows),
}

impl Settings {
    fn solver<'a>(&self) -> Solver<'a> {
        let solver = match self.method.as_str() {
            "auto" => Solver::auto(),
            "cg" => Solver::cg(),
            "bicgstab" => Solver::bicgstab(),
            "gmres" => Solver::gmres().restart(self.restart),
            _ => Solver::minres(),
        };
        let preconditioner = match self.preconditioner {
            Some(_) => spargo::Preconditioner::Jacobi,
            None => spargo::Preconditioner::None,
        };
        let solver = solver.rtol(self.rtol).atol(self.atol).preconditioner(preconditioner);
        self.maxiter.into_iter().fold(solver, Solver::maxiter)
    }
}

/// Improves x in place. Gives the names of the outcome, the method and the preconditioner, the iterations, the three residuals and a message.
///
/// `watch` gets the count and the estimate of the relative residual after each iteration.
#[pyfunction]
pub fn solve(
    py: Python<'_>,
    a: System,
    b: &Array,
    x: &Array,
    settings: Settings,
    inverse: Option<Inverse>,
    watch: Option<Py<PyAny>>,
) -> PyResult<([&'static str; 3], usize, [f64; 3], String)> {
    b.check_packed("b", x.dtype()).and(x.check_packed("x", x.dtype()))?;
    x.check_output("x", &[("b", b)])?;
    let (raised, watch) = (&Raised::default(), &watch);
    let mut apply = inverse.as_ref().map(|m| |x: Slice<'_>, y: SliceMut<'_>| m.apply(raised, x, y));
    let solver = || {
        let mut last = Instant::now();
        settings.solver().stepwise(watch.is_some()).progress(move |iterations, residual| {
            if let Some(watch) = watch {
                raised.attach(|py| watch.call1(py, (iterations, residual)).map(drop))?;
            }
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
                let m = apply.as_mut().map(|apply| apply as _);
                // SAFETY: x was checked against b and the values, and no array reaches the indices.
                a.inner.solve(&mut solver(), m, b.items(), unsafe { x.items_mut() })
            })
        }
        System::OwnRows(rows) => {
            x.check_output("x", &[("the matrix", &rows.matrix.values)])?;
            queue::run(py, x.device(), || {
                // SAFETY: as for a whole matrix.
                let x = unsafe { x.items_mut() };
                rows.matrix.inner.solve_across(&mut solver(), &rows.halo()?, b.items(), x)
            })
        }
        System::Callbacks(callbacks) => {
            callbacks.check(x)?;
            queue::run(py, x.device(), || {
                let m = apply.as_mut().map(|apply| apply as _);
                // SAFETY: x was checked against b, and is new to the operator.
                unsafe { callbacks.solve(solver(), m, raised, b, x) }
            })
        }
    };
    let report = result.map_err(|error| raised.take().unwrap_or(error))?;
    Ok((
        [report.outcome.name(), report.method, report.preconditioner],
        report.iterations,
        [report.residual, report.relative_residual, report.scaled_residual],
        report.to_string(),
    ))
}

/// Copies a row of one packed array to a row of another. A vector is one row.
#[pyfunction]
pub fn copy_row(
    py: Python<'_>,
    target: &Array,
    to: usize,
    source: &Array,
    row: usize,
) -> PyResult<()> {
    source
        .check_packed("the source", target.dtype())
        .and(target.check_packed("the target", target.dtype()))?;
    target.check_output("the target", &[("the source", source)])?;
    let range = |array: &Array, row: usize| match *array.extents() {
        [len] if row == 0 => Ok(0..len),
        [rows, len] if row < rows => Ok(row * len..(row + 1) * len),
        _ => Err(PyValueError::new_err(format!("the array has no row {row}"))),
    };
    let (to, from) = (range(target, to)?, range(source, row)?);
    queue::run(py, target.device(), || {
        // SAFETY: the target was checked against the source.
        unsafe { target.items_mut() }.slice(to).copy_from(source.items().slice(from))
    })
}

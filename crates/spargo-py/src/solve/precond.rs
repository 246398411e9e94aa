//! Preconditioners: the library's own, and those that are written in Python.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use spargo::{Factorisation, Result};
use spargo_dyn::{Levels, Recipe, Slice, SliceMut, Vector};

use super::network::OwnRows;
use crate::array::Array;
use crate::error::Raised;
use crate::matrix::Matrix;
use crate::queue;

/// It is locked only without the GIL, and for one call at a time.
#[pyclass(frozen, module = "spargo._native")]
pub struct Preconditioner(Mutex<spargo_dyn::Preconditioner>);

#[derive(FromPyObject)]
enum Coarsened {
    Whole(Matrix),
    OwnRows(OwnRows),
}

impl Preconditioner {
    fn new(py: Python<'_>, a: &Matrix, recipe: Recipe<'_>) -> PyResult<Self> {
        queue::run(py, a.inner.device(), || spargo_dyn::Preconditioner::new(&a.inner, recipe))
            .map(|made| Self(made.into()))
    }

    fn lock(&self) -> MutexGuard<'_, spargo_dyn::Preconditioner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Preconditioner {
    #[staticmethod]
    fn factors(
        py: Python<'_>,
        a: &Matrix,
        is_cholesky: bool,
        shift: Option<f64>,
        is_coloured: bool,
    ) -> PyResult<Self> {
        let factorisation = if is_cholesky { Factorisation::ic0() } else { Factorisation::ilu0() };
        let factorisation = shift.into_iter().fold(factorisation, Factorisation::shift);
        Self::new(py, a, Recipe::Factors(factorisation.multicolor(is_coloured)))
    }

    #[staticmethod]
    fn block_jacobi(py: Python<'_>, a: &Matrix, size: usize) -> PyResult<Self> {
        Self::new(py, a, Recipe::BlockJacobi(size))
    }

    #[staticmethod]
    fn multigrid(
        py: Python<'_>,
        a: Coarsened,
        block: Option<usize>,
        near_null: Option<&Array>,
    ) -> PyResult<Self> {
        let (a, halo) = match &a {
            Coarsened::Whole(a) => (a, None),
            Coarsened::OwnRows(rows) => {
                (&rows.matrix, Some(queue::run(py, rows.matrix.inner.device(), || rows.halo())?))
            }
        };
        near_null.map_or(Ok(()), |it| it.check_matrix("near_null", a.inner.dtype()))?;
        let near_null = near_null.map(Array::matrix);
        Self::new(py, a, Recipe::Multigrid { block, near_null, halo: halo.as_ref() })
    }

    fn levels(&self, py: Python<'_>) -> Levels {
        py.detach(|| self.lock().levels()).unwrap_or_default()
    }

    #[getter]
    fn shift(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.lock().shift())
    }

    /// The matrix as `update` takes it at once. It raises if `update` would refuse the pattern.
    fn adopt(&self, py: Python<'_>, a: &Matrix) -> PyResult<Matrix> {
        let inner = queue::run(py, a.inner.device(), || self.lock().adopt(&a.inner))?;
        Ok(Matrix { inner, ..a.clone() })
    }

    fn update(&self, py: Python<'_>, a: &Matrix) -> PyResult<()> {
        queue::run(py, a.inner.device(), || self.lock().update(&a.inner))
    }

    /// y ← M·x.
    fn apply(&self, py: Python<'_>, x: &Array, y: &Array) -> PyResult<()> {
        x.check_packed("x", y.dtype()).and(y.check_packed("y", y.dtype()))?;
        y.check_output("y", &[("x", x)])?;
        // SAFETY: y was checked against x, and no array reaches the preconditioner's own.
        queue::run(py, x.device(), || self.lock().apply(x.items(), unsafe { y.items_mut() }))
    }
}

/// What a solve was given as its preconditioner.
#[derive(FromPyObject)]
pub enum Inverse {
    Kept(Py<Preconditioner>),
    /// `apply(x, y)` writes M·x to y.
    Callback(Py<PyAny>),
}

impl Inverse {
    pub fn apply(&self, raised: &Raised, x: Slice<'_>, mut y: SliceMut<'_>) -> Result<()> {
        match self {
            Self::Kept(kept) => kept.get().lock().apply(x, y),
            // It gets arrays of its own, which it may keep past the solve.
            Self::Callback(apply) => {
                let given = Array::owning(x.to_device(x.device())?);
                let result = Array::owning(Vector::zeros(x.device(), x.dtype(), x.len())?);
                raised.attach(|py| apply.call1(py, (given, result.clone())).map(drop))?;
                y.copy_from(result.items())
            }
        }
    }
}

//! The direct solver.

use pyo3::prelude::*;
use spargo::{Device, Dtype, Op};

use super::Matrix;
use crate::array::Array;
use crate::queue;

#[pyclass(frozen, module = "spargo._native")]
pub struct DirectFactors {
    inner: spargo_dyn::DirectFactors,
    device: Device,
    dtype: Dtype,
}

#[pymethods]
impl DirectFactors {
    #[new]
    fn new(py: Python<'_>, a: &Matrix, refined: bool) -> PyResult<Self> {
        let inner = a.run(py, |a| spargo_dyn::DirectFactors::new(a, refined))?;
        Ok(Self { inner, device: a.inner.device().clone(), dtype: a.inner.dtype() })
    }

    fn method(&self) -> &'static str {
        self.inner.method()
    }

    /// Solves op(A)·x = b for each column of b.
    fn solve(&self, py: Python<'_>, op: usize, b: &Array, x: &Array) -> PyResult<()> {
        let op = [Op::None, Op::Transpose, Op::ConjugateTranspose][op.min(2)];
        b.check_matrix("b", self.dtype).and(x.check_matrix("x", self.dtype))?;
        x.check_output("x", &[("b", b)])?;
        queue::run(py, &self.device, || {
            // SAFETY: x was checked against b, and no array reaches the factors.
            self.inner.solve(op, b.matrix(), unsafe { x.matrix_mut() })
        })
    }
}

//! Matrices whose values can no longer change.

use pyo3::prelude::*;
use spargo::{Device, Dtype, Op};
use spargo_dyn::{Facts, Number};

use super::Matrix;
use crate::array::Array;
use crate::queue;

#[pyclass(frozen, module = "spargo._native")]
pub struct Frozen {
    inner: spargo_dyn::Frozen,
    device: Device,
    dtype: Dtype,
}

#[pymethods]
impl Frozen {
    #[new]
    fn new(py: Python<'_>, a: &Matrix) -> PyResult<Self> {
        let inner = a.run(py, |a| a.freeze())?;
        Ok(Self { inner, device: a.inner.device().clone(), dtype: a.inner.dtype() })
    }

    /// The number of entries, the layout in words, and the bytes that it holds.
    fn facts(&self) -> (usize, &'static str, usize) {
        let Facts { nnz, strategy, bytes, .. } = self.inner.facts();
        (nnz, strategy, bytes)
    }

    /// The matrix as CSR, with values of its own.
    fn thawed(&self, py: Python<'_>) -> PyResult<Matrix> {
        queue::run(py, &self.device, || self.inner.to_csr().map(Matrix::new))
    }

    /// As the method of `Matrix`, for packed vectors.
    fn multiply(
        &self,
        py: Python<'_>,
        op: usize,
        alpha: Number,
        x: &Array,
        beta: Number,
        y: &Array,
    ) -> PyResult<()> {
        let op = [Op::None, Op::Transpose, Op::ConjugateTranspose][op.min(2)];
        x.check_packed("x", self.dtype).and(y.check_packed("y", self.dtype))?;
        y.check_output("out", &[("x", x)])?;
        queue::run(py, &self.device, || {
            // SAFETY: y was checked against x, and no array reaches a frozen matrix.
            self.inner.multiply(op, alpha.into(), x.items(), beta.into(), unsafe { y.items_mut() })
        })
    }
}

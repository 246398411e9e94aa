//! Triangular solves by a plan.

use pyo3::prelude::*;
use spargo::{Op, Triangle};

use crate::array::Array;
use crate::matrix::Matrix;
use crate::queue;

#[pyclass(frozen, module = "spargo._native")]
pub struct TriangularPlan(spargo_dyn::TriangularPlan);

#[pymethods]
impl TriangularPlan {
    /// Plans solves with a triangle of the stored matrix, under an op that is numbered as for products.
    #[new]
    fn new(py: Python<'_>, a: &Matrix, is_lower: bool, is_unit: bool, op: u8) -> PyResult<Self> {
        let triangle = match (is_lower, is_unit) {
            (true, false) => Triangle::Lower,
            (false, false) => Triangle::Upper,
            (true, true) => Triangle::UnitLower,
            (false, true) => Triangle::UnitUpper,
        };
        let op = [Op::None, Op::Transpose, Op::ConjugateTranspose][usize::from(op.min(2))];
        queue::run(py, a.inner.device(), || spargo_dyn::TriangularPlan::new(&a.inner, triangle, op))
            .map(Self)
    }

    fn solve(&self, py: Python<'_>, a: &Matrix, b: &Array, x: &Array) -> PyResult<()> {
        b.check_matrix("b", a.values.dtype()).and(x.check_matrix("x", a.values.dtype()))?;
        x.check_output("x", &[("b", b), ("the matrix", &a.values)])?;
        queue::run(py, a.inner.device(), || {
            // SAFETY: x was checked against b and the values, and no array reaches the indices.
            self.0.solve(&a.inner, b.matrix(), unsafe { x.matrix_mut() })
        })
    }
}

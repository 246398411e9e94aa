//! Sums by a plan.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use spargo::Dtype;
use spargo_dyn::Number;

use super::Matrix;
use crate::array::dtype;

#[pyclass(frozen, module = "spargo._native")]
pub struct AddPlan(spargo_dyn::AddPlan, Dtype);

#[pymethods]
impl AddPlan {
    /// Plans sums of these two patterns, with values of the named type.
    #[new]
    fn new(py: Python<'_>, a: &Matrix, b: &Matrix, typestr: &str) -> PyResult<Self> {
        let dtype = dtype::scalar_from_typestr(typestr)?;
        a.run(py, |a| spargo_dyn::AddPlan::new(a.pattern(), b.inner.pattern(), dtype))
            .map(|plan| Self(plan, dtype))
    }

    /// αA + βB, in the values of `out` or else in new ones.
    fn run(
        &self,
        py: Python<'_>,
        alpha: Number,
        a: &Matrix,
        beta: Number,
        b: &Matrix,
        out: Option<&Matrix>,
    ) -> PyResult<Matrix> {
        let (Self(plan, dtype), alpha, beta) = (self, alpha.into(), beta.into());
        if let Some(other) =
            [a, b, out.unwrap_or(a)].map(|it| it.inner.dtype()).iter().find(|&other| other != dtype)
        {
            return Err(PyTypeError::new_err(format!("add: {other} values among {dtype} ones")));
        }
        for ((name, matrix), planned) in [("A", a), ("B", b)].into_iter().zip(plan.inputs()) {
            if !matrix.inner.pattern().is(planned) {
                return Err(PyValueError::new_err(format!(
                    "add: the plan analysed another pattern than {name}'s; make a new plan, or \
                     assign the new values to the `data` of the matrix that it analysed"
                )));
            }
        }
        let Some(out) = out else {
            return a.run(py, |a| plan.run(alpha, a, beta, &b.inner).map(Matrix::new));
        };
        out.values.check_output("out", &[("A", &a.values), ("B", &b.values)])?;
        // SAFETY: out was checked against both.
        a.run(py, |a| unsafe { plan.run_into(alpha, a, beta, &b.inner, &out.inner) })
            .map(|()| out.clone())
    }
}

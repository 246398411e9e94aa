//! Products of sparse matrices, once or by a plan.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use spargo::Dtype;

use super::Matrix;
use crate::array::dtype;

/// AB, at the places of the mask if there is one.
#[pyfunction]
pub fn matmul(py: Python<'_>, a: &Matrix, b: &Matrix, mask: Option<&Matrix>) -> PyResult<Matrix> {
    let product = a.run(py, |a| match mask {
        Some(mask) => a.matmul_masked(&b.inner, &mask.inner),
        None => a.matmul(&b.inner),
    });
    product.map(Matrix::new)
}

#[pyclass(frozen, module = "spargo._native")]
pub struct MatmulPlan(spargo_dyn::MatmulPlan, Dtype);

#[pymethods]
impl MatmulPlan {
    /// Plans products of two or three patterns, with values of the named type.
    #[new]
    fn new(py: Python<'_>, factors: Vec<Matrix>, typestr: &str) -> PyResult<Self> {
        let dtype = dtype::scalar_from_typestr(typestr)?;
        let patterns: Vec<_> = factors.iter().map(|it| it.inner.pattern().clone()).collect();
        first(&factors)?
            .run(py, |_| spargo_dyn::MatmulPlan::new(&patterns, dtype))
            .map(|plan| Self(plan, dtype))
    }

    /// The product of the named factors, in the values of `out` or else in new ones.
    fn run(
        &self,
        py: Python<'_>,
        names: Vec<String>,
        factors: Vec<Matrix>,
        out: Option<&Matrix>,
    ) -> PyResult<Matrix> {
        let Self(plan, dtype) = self;
        if let Some(other) =
            factors.iter().chain(out).map(|it| it.inner.dtype()).find(|it| it != dtype)
        {
            return Err(PyTypeError::new_err(format!("matmul: {other} values among {dtype} ones")));
        }
        if names.len() != factors.len() {
            return Err(PyValueError::new_err("matmul: each factor needs a name"));
        }
        for ((name, matrix), planned) in names.iter().zip(&factors).zip(plan.inputs()) {
            if !matrix.inner.pattern().is(planned) {
                return Err(PyValueError::new_err(format!(
                    "matmul: the plan analysed another pattern than {name}'s; make a new plan, or \
                     assign the new values to the `data` of the matrix that it analysed"
                )));
            }
        }
        let inner: Vec<_> = factors.iter().map(|it| &it.inner).collect();
        let Some(out) = out else {
            return first(&factors)?.run(py, |_| plan.run(&inner).map(Matrix::new));
        };
        let inputs: Vec<_> =
            names.iter().zip(&factors).map(|(name, it)| (name.as_str(), &it.values)).collect();
        out.values.check_output("out", &inputs)?;
        // SAFETY: out was checked against each factor.
        out.run(py, |c| unsafe { plan.run_into(&inner, c) }).map(|()| out.clone())
    }
}

fn first(factors: &[Matrix]) -> PyResult<&Matrix> {
    factors.first().ok_or_else(|| PyValueError::new_err("matmul: there are no factors"))
}

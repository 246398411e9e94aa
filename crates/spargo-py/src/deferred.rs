//! A matrix's arrays as tensors, made when `torch.compile` first asks for them.

use pyo3::intern;
use pyo3::prelude::*;

/// Holds a weak reference to a storage.
///
/// The compiler traces an attribute that is written in Python, and could not follow one that makes tensors
/// of native arrays. A native attribute it simply reads: while it compiles, and again for each call.
#[pyclass(frozen, module = "spargo._native")]
pub struct Deferred(Py<PyAny>);

#[pymethods]
impl Deferred {
    #[new]
    fn new(reference: Py<PyAny>) -> Self {
        Self(reference)
    }

    #[getter]
    fn places<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        module(py)?.call_method1(intern!(py, "places_of_storage"), (self.0.call0(py)?,))
    }

    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        module(py)?.call_method1(intern!(py, "values_of_storage"), (self.0.call0(py)?,))
    }
}

fn module(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import(intern!(py, "spargo.torch._lending"))
}

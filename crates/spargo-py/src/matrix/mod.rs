//! Matrices whose values Python can see as an array.
#![allow(unsafe_code)]

mod add;
pub mod build;
mod direct;
pub mod entries;
mod files;
mod frozen;
mod methods;
mod parts;
mod products;

use pyo3::prelude::*;
use spargo::Result;

pub use self::add::AddPlan;
pub use self::direct::DirectFactors;
pub use self::files::{generate, read};
pub use self::frozen::Frozen;
pub use self::parts::{balance, percentile, read_share, split};
pub use self::products::{MatmulPlan, matmul};
use crate::array::Array;
use crate::queue;

#[pyclass(frozen, from_py_object, module = "spargo._native")]
#[derive(Clone)]
pub struct Matrix {
    pub inner: spargo_dyn::Matrix,
    /// The inner matrix's own.
    pub values: Array,
}

impl Matrix {
    /// A matrix whose values are new.
    fn new(inner: spargo_dyn::Matrix) -> Self {
        Self { values: Array::owning(inner.shared_values()), inner }
    }

    /// A matrix that was made from these values, and may have kept them.
    fn made_of(values: &Array, inner: spargo_dyn::Matrix) -> Self {
        let is_kept = (inner.values().as_ptr(), inner.nnz())
            == (values.items().as_ptr(), values.items().len());
        if is_kept { Self { inner, values: values.clone() } } else { Self::new(inner) }
    }

    /// Runs `work` on this matrix's device.
    fn run<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&spargo_dyn::Matrix) -> Result<R> + Send,
    ) -> PyResult<R> {
        queue::run(py, self.inner.device(), || work(&self.inner))
    }

    fn derive(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&spargo_dyn::Matrix) -> Result<spargo_dyn::Matrix> + Send,
    ) -> PyResult<Self> {
        self.run(py, work).map(|inner| Self::made_of(&self.values, inner))
    }
}

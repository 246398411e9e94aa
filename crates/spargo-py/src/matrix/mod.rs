//! Matrices whose format, value type and index width are known at run time.

mod add;
mod files;
mod methods;
mod parts;
mod pattern;
mod product;

use std::sync::Arc;

use pyo3::prelude::*;
use spargo::{Bsr, Csr, Device, Dtype, Layout, Result, Scalar, Structure};

pub use self::add::AddPlan;
pub use self::files::{generate, read};
pub use self::parts::{balance, percentile, read_share, split};
use self::pattern::{Pattern, Width, widening};
use crate::array::{Array, Element};
use crate::queue;

/// A canonical pattern and its values, either of which other matrices may share. For each call it
/// is lent to the library as a [`Csr`] or a [`Bsr`], which copies nothing.
#[pyclass(frozen, from_py_object, module = "spargo._native")]
#[derive(Clone)]
pub struct Matrix {
    shape: (usize, usize),
    format: Format,
    pattern: Arc<Pattern>,
    /// Packed, of type `dtype`, and on the pattern's device.
    values: Array,
    dtype: Dtype,
}

#[derive(Clone, Copy)]
enum Format {
    Entries(Structure),
    Blocks((usize, usize), Layout),
}

impl Matrix {
    fn device(&self) -> &Device {
        self.values.device()
    }

    /// The matrix as CSR. A block matrix is expanded.
    fn csr<T: Scalar, X: Width>(&self) -> Result<Csr<T, X>> {
        let Format::Entries(structure) = self.format else { return self.bsr()?.to_csr() };
        Csr::from_pattern(X::of(&self.pattern)?.clone(), self.values.adopted())?
            .assume_structure(structure)
    }

    /// The stored values as blocks, which for CSR are 1×1.
    fn bsr<T: Scalar, X: Width>(&self) -> Result<Bsr<T, X>> {
        let (block, layout) = match self.format {
            Format::Entries(_) => ((1, 1), Layout::RowMajor),
            Format::Blocks(block, layout) => (block, layout),
        };
        let pattern = X::of(&self.pattern)?.clone();
        Bsr::from_pattern(self.shape, block, layout, pattern, self.values.adopted())
    }

    /// Runs `work`, which is told whether to use wide indices, on this matrix's device.
    fn derive<R: Send>(
        &self,
        py: Python<'_>,
        work: impl Fn(bool) -> Result<R> + Send,
    ) -> PyResult<R> {
        queue::run(py, self.device(), move || widening(self.pattern.is_wide(), work))
    }
}

impl<T: Scalar, X: Width> From<Csr<T, X>> for Matrix {
    fn from(a: Csr<T, X>) -> Self {
        let (shape, format) = (a.shape(), Format::Entries(a.structure()));
        let (pattern, values) = a.into_parts();
        let values = Array::owning(values, Element::of_scalar::<T>());
        Self { shape, format, pattern: X::erase(pattern), values, dtype: T::DTYPE }
    }
}

impl<T: Scalar, X: Width> From<Bsr<T, X>> for Matrix {
    fn from(a: Bsr<T, X>) -> Self {
        let (shape, format) = (a.shape(), Format::Blocks(a.block_shape(), a.layout()));
        let (pattern, values) = a.into_parts();
        let values = Array::owning(values, Element::of_scalar::<T>());
        Self { shape, format, pattern: X::erase(pattern), values, dtype: T::DTYPE }
    }
}

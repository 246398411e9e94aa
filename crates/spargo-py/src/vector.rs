//! The operations on packed vectors.
#![allow(unsafe_code)]

use pyo3::prelude::*;
use spargo_dyn::{Coefficient, Number};

use crate::array::Array;
use crate::queue;

/// A number, or an array of one item that stays on its device.
#[derive(FromPyObject)]
pub enum Factor {
    Device(Array),
    Host(Number),
}

impl Factor {
    fn checked(&self, name: &str, y: &Array) -> PyResult<Coefficient<'_>> {
        match self {
            Self::Device(array) => {
                array.check_packed(name, y.dtype()).map(|()| Coefficient::Device(array.items()))
            }
            Self::Host(number) => Ok((*number).into()),
        }
    }
}

/// y ← α·x + β·y.
#[pyfunction]
pub fn axpby(py: Python<'_>, alpha: Factor, x: &Array, beta: Factor, y: &Array) -> PyResult<()> {
    x.check_packed("x", y.dtype())
        .and(y.check_packed("y", y.dtype()))
        .and(y.check_output("y", &[("x", x)]))?;
    let (alpha, beta) = (alpha.checked("alpha", y)?, beta.checked("beta", y)?);
    queue::run(py, y.device(), || {
        // SAFETY: y was checked against x, and the library checks it against α and β.
        spargo_dyn::axpby(alpha, x.items(), beta, unsafe { y.items_mut() })
    })
}

/// Writes the inner product of x and y to `out`, or without a y, the norm of x.
#[pyfunction]
pub fn reduce(py: Python<'_>, x: &Array, y: Option<&Array>, out: &Array) -> PyResult<()> {
    let other = y.unwrap_or(x);
    x.check_packed("x", x.dtype()).and(other.check_packed("y", x.dtype()))?;
    out.check_packed("out", y.map_or(x.dtype().real(), Array::dtype))?;
    out.check_output("out", &[("x", x), ("y", other)])?;
    // SAFETY: out was checked against both.
    let out = unsafe { out.items_mut() };
    queue::run(py, x.device(), || match y {
        Some(y) => spargo_dyn::dot_into(x.items(), y.items(), out),
        None => spargo_dyn::norm_into(x.items(), out),
    })
}

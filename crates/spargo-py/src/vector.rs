//! The operations on packed vectors.
#![allow(unsafe_code)]

use pyo3::prelude::*;
use spargo::{Coefficient, Complex, Scalar};

use crate::array::{Array, Element};
use crate::dispatch::{scalar, with_scalar};
use crate::queue;

/// A number, or an array of one item that stays on its device.
#[derive(FromPyObject)]
pub enum Factor {
    Device(Array),
    Host(Complex<f64>),
}

impl Factor {
    fn check(&self, name: &str, y: &Array) -> PyResult<()> {
        let Self::Device(array) = self else { return Ok(()) };
        array.check_packed(name, y.element())
    }

    fn get<T: Scalar>(&self) -> Coefficient<'_, T> {
        match self {
            Self::Device(array) => array.items().into(),
            Self::Host(number) => scalar::<T>(*number).into(),
        }
    }
}

/// y ← α·x + β·y.
#[pyfunction]
pub fn axpby(py: Python<'_>, alpha: Factor, x: &Array, beta: Factor, y: &Array) -> PyResult<()> {
    let dtype = y.element().dtype()?;
    [("x", x), ("y", y)]
        .iter()
        .try_for_each(|(name, array)| array.check_packed(name, y.element()))?;
    alpha.check("alpha", y).and(beta.check("beta", y)).and(y.check_output("y", &[("x", x)]))?;
    queue::run(py, y.device(), || {
        // SAFETY: y was checked against x, and the library checks it against α and β.
        with_scalar!(dtype, |T| spargo::axpby::<T>(alpha.get(), x.items(), beta.get(), unsafe {
            y.items_mut()
        }))
    })
}

/// Writes the inner product of x and y to `out`, or without a y, the norm of x.
#[pyfunction]
pub fn reduce(py: Python<'_>, x: &Array, y: Option<&Array>, out: &Array) -> PyResult<()> {
    let (dtype, other) = (x.element().dtype()?, y.unwrap_or(x));
    let real = with_scalar!(dtype, |T| Element::of_scalar::<<T as Scalar>::Real>());
    x.check_packed("x", x.element()).and(other.check_packed("y", x.element()))?;
    out.check_packed("out", y.map_or(real, Array::element))?;
    out.check_output("out", &[("x", x), ("y", other)])?;
    queue::run(py, x.device(), || {
        // SAFETY: out was checked against both.
        with_scalar!(dtype, |T| unsafe {
            match y {
                Some(y) => spargo::dot_into::<T>(x.items(), y.items(), out.items_mut()),
                None => spargo::norm_into::<T>(x.items(), out.items_mut()),
            }
        })
    })
}

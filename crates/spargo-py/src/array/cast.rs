//! Casting, packing and scaling on a card, where numpy cannot reach and CuPy may be absent.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::internal::{AXES, Cast, Strided};
use spargo_dyn::Number;

use super::{Array, Layout};
use crate::queue;

pub fn run(
    py: Python<'_>,
    target: &Array,
    source: &Array,
    factor: Number,
    conjugate: bool,
) -> PyResult<()> {
    let (to, from, device) = (&target.layout, &source.layout, target.device());
    if source.device() != device {
        return Err(PyValueError::new_err("the two arrays are not on one device"));
    }
    if to.shape != from.shape || to.shape.len() > AXES {
        return Err(PyValueError::new_err(format!(
            "cannot convert shape {:?} to {:?}",
            from.shape, to.shape
        )));
    }
    if !(to.is_aligned() && from.is_aligned()) {
        return Err(PyValueError::new_err(format!(
            "an array on {device} is not aligned for its type"
        )));
    }
    target.check_output("the target", &[("the source", source)])?;
    let strided = |it: &Layout| Strided {
        address: it.address,
        dtype: it.dtype,
        strides: padded(&it.strides, 0),
    };
    let cast = Cast {
        shape: padded(&to.shape, 1),
        from: strided(from),
        to: strided(to),
        factor,
        conjugate,
    };
    // SAFETY: both arrays are aligned and on this device, and the target was checked against the source.
    queue::run(py, device, || unsafe { cast.run(device) })
}

/// The numbers of an array's axes, after `filler` for each axis that it lacks.
fn padded<N: Copy>(numbers: &[N], filler: N) -> [N; AXES] {
    let mut all = [filler; AXES];
    all[AXES - numbers.len()..].copy_from_slice(numbers);
    all
}

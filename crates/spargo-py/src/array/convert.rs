//! Casting, packing and scaling on a card, where numpy cannot reach and CuPy may be absent.

use bytemuck::NoUninit;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::Complex;
use spargo_gpu::{Define, Grid, Program};

use super::Array;
use crate::queue;

static CONVERT: Program<Args> =
    Program::new("convert", &[("convert.cu", include_str!("convert.cu"))]);

const AXES: usize = 3;
const THREADS: u32 = 256;
const BLOCKS_PER_MULTIPROCESSOR: u32 = 16;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    from: usize,
    to: usize,
    shape: [usize; AXES],
    from_strides: [isize; AXES],
    to_strides: [isize; AXES],
    factor: Complex<f64>,
    conjugate: u64,
}

pub fn run(
    py: Python<'_>,
    target: &Array,
    source: &Array,
    factor: Complex<f64>,
    conjugate: bool,
) -> PyResult<()> {
    let (to, from, device) = (&target.layout, &source.layout, target.device());
    let Some(gpu) = device.as_gpu().filter(|_| source.device() == device) else {
        return Err(PyValueError::new_err("the two arrays are not on one card"));
    };
    if to.shape != from.shape || to.shape.len() > AXES {
        let (from, to) = (&from.shape, &to.shape);
        return Err(PyValueError::new_err(format!("cannot convert shape {from:?} to {to:?}")));
    }
    if !(to.is_aligned() && from.is_aligned()) {
        return Err(PyValueError::new_err(format!(
            "an array on {device} is not aligned for its type"
        )));
    }
    target.check_output("the target", &[("the source", source)])?;
    // Anything else goes through double precision, which would round the largest integers.
    let is_plain_copy = to.element == from.element && factor == Complex::ONE && !conjugate;
    if !is_plain_copy {
        to.element.dtype()?;
    }

    let defines = [
        Define::Type("From", from.element.kernel_type),
        Define::Type("To", to.element.kernel_type),
        Define::Int("PLAIN_COPY", is_plain_copy.into()),
    ];
    let args = Args {
        from: from.address,
        to: to.address,
        shape: padded(&to.shape, 1),
        from_strides: padded(&from.strides, 0),
        to_strides: padded(&to.strides, 0),
        factor,
        conjugate: conjugate.into(),
    };
    let most = gpu.info().multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    let blocks = to.len().div_ceil(THREADS as usize).min(most as usize) as u32;
    queue::run(py, device, || {
        let kernel = gpu.kernel(&CONVERT, &defines, "convert")?;
        // SAFETY: the kernel touches the items of two aligned arrays of this shape on this card.
        Ok(unsafe {
            gpu.launch(kernel, Grid { blocks, threads: THREADS, shared_bytes: 0 }, &args)
        }?)
    })
}

/// The numbers of an array's axes, after `filler` for each axis that it lacks.
fn padded<N: Copy>(numbers: &[N], filler: N) -> [N; AXES] {
    let mut all = [filler; AXES];
    all[AXES - numbers.len()..].copy_from_slice(numbers);
    all
}

//! The dense work of a set-up: a vector of noise, and the inverse of the coarsest matrix.
#![allow(unsafe_code)]

use std::ops::Range;

use spargo_gpu::{Address, Program, kernel_args};

use super::launch::launch;
use crate::algo::reduce::{narrowed, quotient, widened};
use crate::algo::row_teams::Teams;
use crate::base::{Complex, I32, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::device::{Device, Vector};
use crate::format::{Csr, Layout};
use crate::kernel::{grid_of_tiles, grid_striding, program};

static DENSE: Program<Args> = program!(
    "multigrid dense",
    ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh"],
    ["reals.cuh", "dense.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        items: Address as "Value*",
        len: usize,
        first: usize,
        /// Room for a row and a column.
        spare: Address as "Value*",
        noise: [f64; 2],
    }
}

/// A stretch of numbers between −1 and 1 that look random, and are the same on every run.
pub fn scattered<T: Scalar>(device: &Device, stretch: Range<usize>) -> Result<Vector<T>> {
    let (first, len) = (stretch.start, stretch.len());
    let mut items = Vector::unwritten(device, len)?;
    let Some(gpu) = device.as_gpu() else {
        split::in_pieces(items.as_mut_slice().host(), GRAIN, &|at, items| {
            for (count, item) in ((first + at) as u64 + 1..).zip(items) {
                let bits = (0..2)
                    .fold(count, |bits, _| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15));
                *item = T::from_re_im(bits as i64 as f64 / 2_f64.powi(63), 0.0);
            }
        });
        return Ok(items);
    };
    let args = Args { items: items.as_mut_slice().address(), len, first, ..Args::default() };
    // SAFETY: the kernel writes only the vector.
    unsafe {
        launch::<T, I32, _>(
            gpu,
            (&DENSE, "scatter_signs"),
            grid_striding(gpu, len, Teams::BLOCK),
            &args,
        )
    }?;
    Ok(items)
}

/// The inverse of a small matrix with a unit diagonal, by Gauss and Jordan's elimination. A pivot up to
/// `noise[0]`, or a negative one up to `noise[1]`, is taken for zero, and so is its unknown. That solves a
/// singular system wherever it has a solution.
pub fn inverse<T: Scalar, X: Indices>(a: &Csr<T, X>, noise: [f64; 2]) -> Result<Csr<T, X>> {
    let (len, mut dense) = (a.shape().0, a.to_dense(Layout::RowMajor)?);
    if let Some(gpu) = a.device().as_gpu() {
        let spare = gpu.allocate::<T>(2 * len)?;
        let (items, spare) = (dense.values_mut().address(), spare.address());
        let args = Args { items, len, first: 0, spare, noise };
        // SAFETY: the matrix is square, and there is room for two of its lines.
        unsafe {
            launch::<T, I32, _>(gpu, (&DENSE, "invert"), grid_of_tiles(1, Teams::BLOCK), &args)
        }?;
        return Csr::from_dense(&dense);
    }
    let items = dense.values_mut().host();
    for k in 0..len {
        let pivot = widened(items[k * len + k]);
        let is_null = pivot.l1_norm() <= noise[usize::from(pivot.re < 0.0)];
        let reciprocal = if is_null { T::ZERO } else { narrowed(quotient(Complex::ONE, pivot)) };
        items[k * len + k] = T::ONE;
        let pivot_row: Vec<_> =
            items[k * len..][..len].iter().map(|&item| item * reciprocal).collect();
        for row in items.chunks_mut(len) {
            let factor = -std::mem::replace(&mut row[k], T::ZERO);
            row.iter_mut().zip(&pivot_row).for_each(|(item, &above)| *item += factor * above);
        }
        items[k * len..][..len].copy_from_slice(&pivot_row);
    }
    Csr::from_dense(&dense)
}

//! The largest eigenvalue of a level's matrix, by a few steps of Lanczos's method.

use std::mem::swap;

use crate::algo::reduce::widened;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::Csr;
use crate::ops::dense::vector::{axpby, dot, norm};
use crate::ops::product::spmv::{Op, spmv};

/// Enough to come within a few percent.
const STEPS: usize = 10;

/// An estimate from below, for a matrix that is nearly Hermitian. It is NaN if an entry is not finite.
pub fn spectral_radius<T: Scalar, X: Indices>(a: &Csr<T, X>, start: Slice<'_, T>) -> Result<f64> {
    let real = |number: f64| T::from_re_im(number, 0.0);
    let (mut v, mut w) =
        (Vector::from_slice(a.device(), start)?, Vector::unwritten(a.device(), start.len())?);
    // The vectors are not normalised. These are the norm of v, and the factor of the one before, in w.
    let (mut size, mut earlier) = (widened(norm(&v)?).re, 0.0);
    let (mut diagonal, mut beside) = (Vec::new(), vec![0.0]);
    for _ in 0..STEPS {
        spmv(Op::None, real(size.recip()), a, &v, real(earlier), &mut w)?;
        let alpha = widened(dot(&v, &w)?).re / size;
        axpby(real(-alpha / size), &v, T::ONE, &mut w)?;
        let beta = widened(norm(&w)?).re;
        if !(alpha + beta).is_finite() {
            return Ok(f64::NAN);
        }
        diagonal.push(alpha);
        if beta <= 1e-8 * alpha.abs() {
            break;
        }
        beside.push(beta);
        (size, earlier) = (beta, -beta / size);
        swap(&mut v, &mut w);
    }
    Ok(largest_eigenvalue(&diagonal, &beside))
}

/// Of a symmetric tridiagonal matrix, by bisection. `beside` has the entry before each of the diagonal.
fn largest_eigenvalue(diagonal: &[f64], beside: &[f64]) -> f64 {
    // A shift is above every eigenvalue if all pivots of shift·I − A are positive.
    let is_above = |shift: f64| {
        let pivot = |before: f64, (own, beside): (&f64, &f64)| {
            Some(shift - own - beside * beside / before).filter(|&pivot| pivot > 0.0)
        };
        diagonal.iter().zip(beside).try_fold(1.0, pivot).is_some()
    };
    let bound: f64 = diagonal.iter().chain(beside).map(|entry| entry.abs()).fold(0.0, f64::max);
    let bisect = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if is_above(middle) => (low, middle),
        middle => (middle, high),
    };
    (0..30).fold((0.0, 3.0 * bound), bisect).1
}

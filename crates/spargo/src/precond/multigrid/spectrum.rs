//! The largest eigenvalue of a level's matrix, by a few steps of Lanczos's method.

use std::mem::swap;

use super::dense::scattered;
use crate::algo::reduce::widened;
use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::Csr;
use crate::ops::dense::vector::{axpby, dot, norm};
use crate::ops::product::spmv::{Op, spmv};
use crate::partition::Halo;

/// Enough to come within a few percent.
const STEPS: usize = 10;

/// An estimate from below, for a matrix that is nearly Hermitian. It is NaN if an entry is not finite.
pub fn spectral_radius<T: Scalar, X: Indices>(a: &Csr<T, X>, halo: &Halo) -> Result<f64> {
    let real = |number: f64| T::from_re_im(number, 0.0);
    let (processes, first, own) = (halo.processes(), halo.own().start, || 0..a.shape().0);
    let length = |v: &Vector<T>| processes.norm(widened(norm(v.as_slice().slice(own()))?).re);
    let (mut v, mut w) = (
        scattered(a.device(), first..first + halo.len())?,
        Vector::unwritten(a.device(), halo.len())?,
    );
    // The vectors are not normalised. These are the norm of v, and the factor of the one before, in w.
    let (mut size, mut earlier) = (length(&v)?, 0.0);
    let (mut diagonal, mut beside) = (Vec::new(), vec![0.0]);
    for _ in 0..STEPS {
        halo.fill(v.as_mut_slice())?;
        let (own_v, mut own_w) = (v.as_slice().slice(own()), w.as_mut_slice().slice(own()));
        spmv(Op::None, real(size.recip()), a, &v, real(earlier), own_w.reborrow())?;
        let alpha = processes.sum(widened(dot(own_v, own_w.as_slice())?).re)? / size;
        axpby(real(-alpha / size), own_v, T::ONE, own_w)?;
        let beta = length(&w)?;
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

//! Vector work on the CPU.

use crate::algo::reduce::{Sums, inner, narrowed, quotient, sweep, widened};
use crate::base::{Complex, Scalar, scaled};
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, GRAIN};

pub(super) fn axpby<T: Scalar>(alpha: T, x: &[T], beta: T, y: &mut [T]) {
    split::in_pieces(y, GRAIN, &|start, y| {
        for (y, &x) in y.iter_mut().zip(&x[start..]) {
            *y = scaled(alpha, x) + scaled(beta, *y);
        }
    });
}

pub(super) fn fill<T: Scalar>(items: &mut [T], value: T) {
    split::in_pieces(items, 4 * GRAIN, &|_, items| items.fill(value));
}

pub(super) fn multiply<T: Scalar>(x: &[T], y: &[T], z: &mut [T]) {
    split::in_pieces(z, GRAIN, &|start, z| {
        for ((z, &x), &y) in z.iter_mut().zip(&x[start..]).zip(&y[start..]) {
            *z = x * y;
        }
    });
}

pub(super) fn invert<T: Scalar>(items: &mut [T]) {
    split::in_pieces(items, GRAIN, &|_, items| {
        for item in items {
            *item = match widened(*item) {
                Complex::ZERO => T::ZERO,
                wide if T::DTYPE.is_complex() => narrowed(quotient(Complex::ONE, wide)),
                wide => T::from_re_im(1.0 / wide.re, 0.0),
            };
        }
    });
}

pub(super) fn dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    let total = sweep::<T>(0..x.len(), [&mut [], &mut []], &|part, _| {
        Sums::pair(leaf_dot(&x[part.clone()], &y[part]), Complex::ZERO)
    });
    narrowed(total.first())
}

pub(super) fn norm<T: Scalar>(x: &[T]) -> f64 {
    let parts: &[T::Real] = bytemuck::cast_slice(x);
    let squares = sweep::<T>(0..parts.len(), [&mut [], &mut []], &|range, _| {
        let parts = &parts[range];
        match leaf_dot(parts, parts).re {
            plain if (2_f64.powi(-800)..2_f64.powi(800)).contains(&plain) => {
                Sums([0.0, plain, 0.0, 0.0])
            }
            _ => parts
                .iter()
                .fold(Sums::default(), |sums, part| sums + Sums::square(part.to_re_im().0)),
        }
    });
    squares.root()
}

fn leaf_dot<T: Scalar>(x: &[T], y: &[T]) -> Complex<f64> {
    vectorised(
        #[inline(always)]
        || inner(1.0, x, y),
    )
}

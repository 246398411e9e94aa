//! The real types of the layers, and the arithmetic that their CPU loops share.

use std::ops::Div;

use half::{bf16, f16};

use crate::base::{Element, Scalar};

/// A type that the layers of a graph network store: `f32`, `f64`, or the `half` crate's `f16` or `bf16`,
/// which are summed in `f32`.
pub trait Float: Element<Accumulator: Real> {
    /// The nearest such number.
    #[doc(hidden)]
    fn nearest(value: Self::Accumulator) -> Self;
}

/// `f32` or `f64`.
pub trait Real: Scalar + PartialOrd + Div<Output = Self> {
    #[doc(hidden)]
    const LOWEST: Self;

    #[doc(hidden)]
    fn exp(self) -> Self;

    #[doc(hidden)]
    fn of(value: f64) -> Self {
        Self::from_re_im(value, 0.0)
    }

    /// Whether it is NaN.
    #[doc(hidden)]
    fn is_unordered(self) -> bool;
}

macro_rules! floats {
    ($($type:ty: $nearest:expr),*) => {$(
        impl Float for $type {
            #[inline(always)]
            fn nearest(value: Self::Accumulator) -> Self {
                $nearest(value)
            }
        }
    )*};
}

floats!(f32: f32::from, f64: f64::from, f16: f16::from_f32, bf16: bf16::from_f32);

macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Real for $type {
            const LOWEST: Self = <$type>::MIN;

            #[inline(always)]
            fn exp(self) -> Self {
                self.exp()
            }
            #[inline(always)]
            fn is_unordered(self) -> bool {
                self.is_nan()
            }
        }
    )*};
}

reals!(f32, f64);

/// Σ a·b, in an order that depends on the length alone.
#[inline(always)]
pub fn dot<S: Element>(a: &[S], b: &[S]) -> S::Accumulator {
    const LANES: usize = 8;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [S::Accumulator::ZERO; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane].accumulated() * b[lane].accumulated();
        }
    }
    let mut sum =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (a, b) in a_rest.iter().zip(b_rest) {
        sum += a.accumulated() * b.accumulated();
    }
    sum
}

/// sums ← sums + factor·items
#[inline(always)]
pub fn add_scaled<S: Element>(sums: &mut [S::Accumulator], factor: S::Accumulator, items: &[S]) {
    for (sum, item) in sums.iter_mut().zip(items) {
        *sum += factor * item.accumulated();
    }
}

/// Stores factor·sums, and clears the sums.
#[inline(always)]
pub fn flush<S: Float>(to: &mut [S], factor: S::Accumulator, sums: &mut [S::Accumulator]) {
    for (to, sum) in to.iter_mut().zip(sums) {
        (*to, *sum) = (S::nearest(factor * *sum), Scalar::ZERO);
    }
}

/// 1/total, or 0 for a softmax in which nothing has any weight.
#[inline(always)]
pub fn reciprocal<T: Real>(total: T) -> T {
    if total == T::ZERO { T::ZERO } else { T::ONE / total }
}

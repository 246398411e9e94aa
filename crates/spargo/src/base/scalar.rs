//! The four value types.

use std::fmt::{self, Debug};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use bytemuck::Pod;
use num_complex::Complex;

/// A value type, as a run-time tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dtype {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `Complex<f32>`.
    C64,
    /// `Complex<f64>`.
    C128,
}

impl Dtype {
    /// Whether values have an imaginary part.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C64 | Self::C128)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::C64 => "c64",
            Self::C128 => "c128",
        })
    }
}

/// A value type: `f32`, `f64`, `Complex<f32>` or `Complex<f64>`.
pub trait Scalar:
    sealed::Sealed
    + Pod
    + Debug
    + PartialEq
    + Send
    + Sync
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// The type of a real part or a magnitude.
    type Real: Scalar<Real = Self::Real> + PartialOrd;

    /// This type's tag.
    const DTYPE: Dtype;
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;

    /// The nearest value to `re + im·i`. A real type ignores `im`.
    fn from_re_im(re: f64, im: f64) -> Self;
    /// The real and imaginary parts, exactly.
    fn to_re_im(self) -> (f64, f64);
    /// The complex conjugate; a real value itself.
    fn conj(self) -> Self;
}

/// The absolute value; NaN if either part is. It has the same bits as `magnitude` in `scalar.cuh`,
/// which a library's `hypot` would not promise.
#[inline]
pub(crate) fn magnitude<T: Scalar>(value: T) -> T::Real {
    let (re, im) = value.to_re_im();
    if !T::DTYPE.is_complex() {
        return T::Real::from_re_im(re.abs(), 0.0);
    }
    let scale = match re.abs().max(im.abs()) {
        big if big > 2_f64.powi(500) => 2_f64.powi(-600),
        big if big < 2_f64.powi(-500) => 2_f64.powi(600),
        _ => 1.0,
    };
    let (re, im) = (re * scale, im * scale);
    T::Real::from_re_im(re.mul_add(re, im * im).sqrt() / scale, 0.0)
}

/// β·y, which does not depend on y if β is 0.
#[inline(always)]
pub(crate) fn scaled<T: Scalar>(beta: T, y: T) -> T {
    match beta {
        _ if beta == T::ZERO => T::ZERO,
        _ if beta == T::ONE => y,
        _ => beta * y,
    }
}

/// The distance from 1 to the next number, and the smallest positive number, of `T`'s parts.
pub(crate) const fn precision<T: Scalar>() -> (f64, f64) {
    match T::DTYPE {
        Dtype::F32 | Dtype::C64 => (f32::EPSILON as f64, f32::from_bits(1) as f64),
        Dtype::F64 | Dtype::C128 => (f64::EPSILON, f64::from_bits(1)),
    }
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! scalars {
    ($real:ty, $real_tag:ident, $complex_tag:ident) => {
        impl sealed::Sealed for $real {}

        impl Scalar for $real {
            type Real = $real;
            const DTYPE: Dtype = Dtype::$real_tag;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;

            #[inline]
            fn from_re_im(re: f64, _: f64) -> Self {
                re as $real
            }
            #[inline]
            fn to_re_im(self) -> (f64, f64) {
                (self.into(), 0.0)
            }
            #[inline]
            fn conj(self) -> Self {
                self
            }
        }

        impl sealed::Sealed for Complex<$real> {}

        impl Scalar for Complex<$real> {
            type Real = $real;
            const DTYPE: Dtype = Dtype::$complex_tag;
            const ZERO: Self = Self::new(0.0, 0.0);
            const ONE: Self = Self::new(1.0, 0.0);

            #[inline]
            fn from_re_im(re: f64, im: f64) -> Self {
                Self::new(re as $real, im as $real)
            }
            #[inline]
            fn to_re_im(self) -> (f64, f64) {
                (self.re.into(), self.im.into())
            }
            #[inline]
            fn conj(self) -> Self {
                Self::new(self.re, -self.im)
            }
        }
    };
}

scalars!(f32, F32, C64);
scalars!(f64, F64, C128);

//! The types that numbers are stored in, and the four that they are computed in.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use bytemuck::Pod;
use half::{bf16, f16};
use num_complex::Complex;

use super::Dtype;

/// A type that numbers are stored in: a [`Scalar`], an integer, or the `half` crate's `f16` or `bf16`.
pub trait Element: sealed::Sealed + Pod + Debug + PartialEq + Send + Sync {
    /// The type that such numbers are summed in.
    type Accumulator: Scalar;

    /// This type's tag.
    #[doc(hidden)]
    const TYPE: Dtype;

    /// The nearest accumulator.
    #[doc(hidden)]
    fn accumulated(self) -> Self::Accumulator;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($($tag:ident $type:ty),* => $accumulator:ty: |$item:ident| $widened:expr;)*) => {$($(
        impl sealed::Sealed for $type {}

        impl Element for $type {
            type Accumulator = $accumulator;
            const TYPE: Dtype = Dtype::$tag;

            #[inline]
            fn accumulated(self) -> $accumulator {
                let $item = self;
                $widened
            }
        }

        const _: () = assert!(Dtype::$tag.accumulator() as u8 == <$accumulator>::TYPE as u8);
    )*)*};
}

elements! {
    F16 f16, BF16 bf16 => f32: |item| item.into();
    F32 f32 => f32: |item| item;
    F64 f64, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64 => f64: |item| item as f64;
    C64 Complex<f32> => Complex<f32>: |item| item;
    C128 Complex<f64> => Complex<f64>: |item| item;
}

/// A type that matrices hold and compute in: `f32`, `f64`, `Complex<f32>` or `Complex<f64>`.
pub trait Scalar:
    Element<Accumulator = Self>
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// The type of a real part or a magnitude.
    type Real: Scalar<Real = Self::Real> + PartialOrd;

    /// This type in single precision.
    #[doc(hidden)]
    type Single: Scalar;
    /// This type in double precision.
    #[doc(hidden)]
    type Double: Scalar;

    /// This type's tag.
    const DTYPE: Dtype = Self::TYPE;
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
    let tiniest = if T::DTYPE.is_single() { f32::from_bits(1) as f64 } else { f64::from_bits(1) };
    (T::DTYPE.epsilon(), tiniest)
}

macro_rules! scalars {
    ($real:ty) => {
        impl Scalar for $real {
            type Real = $real;
            type Single = f32;
            type Double = f64;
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

        impl Scalar for Complex<$real> {
            type Real = $real;
            type Single = Complex<f32>;
            type Double = Complex<f64>;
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

scalars!(f32);
scalars!(f64);

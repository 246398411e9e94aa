//! From types chosen at run time to generic code.

/// Evaluates `$body` with `$T` naming the value type of a [`spargo::Dtype`].
macro_rules! with_scalar {
    ($dtype:expr, |$T:ident| $body:expr) => {
        $crate::dispatch::with_scalar!(@each $dtype, $T, $body,
            F32: f32, F64: f64, C64: spargo::Complex<f32>, C128: spargo::Complex<f64>)
    };
    (@each $dtype:expr, $T:ident, $body:expr, $($tag:ident: $type:ty),*) => {
        match $dtype {
            $(spargo::Dtype::$tag => {
                type $T = $type;
                $body
            })*
            other => unreachable!("no array holds {other}"),
        }
    };
}

/// As [`with_scalar`], and `$X` names the index types. As in scipy, offsets and columns have one
/// width.
macro_rules! with_types {
    ($dtype:expr, $wide:expr, |$T:ident, $X:ident| $body:expr) => {
        if $wide {
            type $X = spargo::I64;
            $crate::dispatch::with_scalar!($dtype, |$T| $body)
        } else {
            type $X = spargo::I32;
            $crate::dispatch::with_scalar!($dtype, |$T| $body)
        }
    };
}

pub(crate) use {with_scalar, with_types};

/// A Python number as a value. The Python half never passes an imaginary part to a real type.
pub fn scalar<T: spargo::Scalar>(number: spargo::Complex<f64>) -> T {
    T::from_re_im(number.re, number.im)
}

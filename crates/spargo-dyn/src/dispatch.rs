//! The only matches on types: from run-time tags to generic code.

use spargo::{Dtype, Error, Result};

/// A pair of index types, from the narrowest up.
///
/// SpMV runs in all three. Any other operation widens `I64I32` to `I64` first, which saves compiling
/// it a third time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// 32-bit offsets and columns.
    I32,
    /// 64-bit offsets and 32-bit columns.
    I64I32,
    /// 64-bit offsets and columns.
    I64,
}

impl Width {
    /// The narrowest that numbers a matrix of this size.
    pub fn fitting((rows, columns): (usize, usize), entries: usize) -> Self {
        match (i32::try_from(rows.max(columns)), i32::try_from(entries)) {
            (Ok(_), Ok(_)) => Self::I32,
            (Ok(_), Err(_)) => Self::I64I32,
            (Err(_), _) => Self::I64,
        }
    }

    /// The types of an offset and of a column.
    pub fn dtypes(self) -> [Dtype; 2] {
        match self {
            Self::I32 => [Dtype::I32, Dtype::I32],
            Self::I64I32 => [Dtype::I64, Dtype::I32],
            Self::I64 => [Dtype::I64, Dtype::I64],
        }
    }

    /// The pair of these types, if they are one.
    pub fn of(dtypes: [Dtype; 2]) -> Option<Self> {
        [Self::I32, Self::I64I32, Self::I64].into_iter().find(|width| width.dtypes() == dtypes)
    }
}

/// Evaluates `$body`, a `Result`, with `$T` naming the scalar type of a [`Dtype`].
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
            other => Err($crate::dispatch::not_scalar(other).into()),
        }
    };
}

/// Evaluates `$body` with `$X` naming `I32`, or for any other [`Width`], `I64`.
macro_rules! with_indices {
    ($width:expr, |$X:ident| $body:expr) => {
        if $width == $crate::dispatch::Width::I32 {
            type $X = spargo::I32;
            $body
        } else {
            type $X = spargo::I64;
            $body
        }
    };
}

/// Evaluates `$body` with `$X` naming exactly the types of a [`Width`].
macro_rules! with_exact_indices {
    ($width:expr, |$X:ident| $body:expr) => {
        match $width {
            $crate::dispatch::Width::I64I32 => {
                type $X = spargo::I64I32;
                $body
            }
            width => $crate::dispatch::with_indices!(width, |$X| $body),
        }
    };
}

/// Both [`with_scalar`] and [`with_indices`].
macro_rules! with_types {
    ($dtype:expr, $width:expr, |$T:ident, $X:ident| $body:expr) => {
        $crate::dispatch::with_indices!($width, |$X| $crate::dispatch::with_scalar!($dtype, |$T| {
            $body
        }))
    };
}

pub(crate) use {with_exact_indices, with_indices, with_scalar, with_types};

pub(crate) fn not_scalar(dtype: Dtype) -> Error {
    Error::invalid_argument("dtype", format!("matrices do not hold {dtype}"))
}

/// Runs `work` with these indices, and again with the widest if its result outgrows them.
pub(crate) fn widening<R>(width: Width, work: &dyn Fn(Width) -> Result<R>) -> Result<R> {
    match work(width) {
        Err(Error::IndexOverflow { wider: Some(_), .. }) if width == Width::I32 => work(Width::I64),
        result => result,
    }
}

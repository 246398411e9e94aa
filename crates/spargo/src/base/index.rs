//! The integer types of row offsets and column indices.

use std::fmt::{Debug, Display};

use super::{Element, Error, Result};

/// An integer that a matrix stores: `i32` or `i64`.
pub trait Index: sealed::Sealed + Element + Display + Ord + Into<i64> {
    /// The largest value.
    #[doc(hidden)]
    const MAX: usize;

    /// Converts a value that is at most [`Self::MAX`].
    #[doc(hidden)]
    fn from_usize(value: usize) -> Self;
    /// Converts a value that is not negative. A negative one comes out larger than any length.
    #[doc(hidden)]
    fn to_usize(self) -> usize;
}

/// A pair of index types: [`I32`], [`I64I32`] or [`I64`].
pub trait Indices: sealed::Sealed + Copy + Debug + Send + Sync + 'static {
    /// The type of row offsets, which bounds the number of entries.
    type Offset: Index;
    /// The type of column indices, which bounds the numbers of rows and of columns.
    type Column: Index;
}

/// 32-bit offsets and columns: fewer than 2³¹ entries, rows and columns.
#[derive(Clone, Copy, Debug)]
pub enum I32 {}

/// 64-bit offsets and 32-bit columns: any number of entries, fewer than 2³¹ rows and columns.
#[derive(Clone, Copy, Debug)]
pub enum I64I32 {}

/// 64-bit offsets and columns.
#[derive(Clone, Copy, Debug)]
pub enum I64 {}

/// What the first row offset and the first column are numbered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    /// As in C and Python.
    #[default]
    Zero = 0,
    /// As in Fortran and Julia.
    One = 1,
}

pub(crate) mod sealed {
    pub trait Sealed {
        /// The type's name in Rust, and for an integer in kernel source too.
        const NAME: &'static str;
    }
}

macro_rules! index {
    ($integer:ident) => {
        impl sealed::Sealed for $integer {
            const NAME: &'static str = stringify!($integer);
        }

        impl Index for $integer {
            const MAX: usize = $integer::MAX as usize;

            #[inline]
            fn from_usize(value: usize) -> Self {
                debug_assert!(value <= <Self as Index>::MAX);
                value as Self
            }
            #[inline]
            fn to_usize(self) -> usize {
                self as usize
            }
        }
    };
}

macro_rules! indices {
    ($pair:ident, $offset:ty, $column:ty) => {
        impl sealed::Sealed for $pair {
            const NAME: &'static str = stringify!($pair);
        }

        impl Indices for $pair {
            type Offset = $offset;
            type Column = $column;
        }
    };
}

index!(i32);
index!(i64);
indices!(I32, i32, i32);
indices!(I64I32, i64, i32);
indices!(I64, i64, i64);

/// Checks that `X` can number a matrix of this size.
pub(crate) fn check_fit<X: Indices>(
    shape: (usize, usize),
    entries: usize,
    base: Base,
) -> Result<()> {
    fn check<I: Index>(
        what: &'static str,
        count: usize,
        spare: usize,
        wider: &'static str,
    ) -> Result<()> {
        if count <= I::MAX - spare {
            return Ok(());
        }
        let wider = (count <= <i64 as Index>::MAX - spare).then_some(wider);
        Err(Error::IndexOverflow { what, count, index: I::NAME, wider })
    }
    check::<X::Column>("rows", shape.0, 0, "I64")?;
    check::<X::Column>("columns", shape.1, 0, "I64")?;
    check::<X::Offset>("entries", entries, base as usize, "I64I32")
}

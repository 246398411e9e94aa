//! The types and constants that a program is specialised with.

use spargo_gpu::{Address, Define};

use crate::base::{Index, Indices, Scalar};

/// The names that `scalar.cuh` needs.
#[derive(Clone, Copy)]
pub struct ValueType {
    pub real: Define,
    pub complex: Define,
    pub bytes: usize,
}

impl ValueType {
    pub fn of<T: Scalar>() -> Self {
        Self {
            real: Define::Type("Real", T::DTYPE.real().in_kernels()),
            complex: flag("COMPLEX", T::DTYPE.is_complex()),
            bytes: size_of::<T>(),
        }
    }
}

/// The kernels' `Offset` and `Column`.
#[derive(Clone, Copy)]
pub struct IndexTypes {
    pub offset: Define,
    pub column: Define,
    pub column_bytes: usize,
}

impl IndexTypes {
    pub fn of<X: Indices>() -> Self {
        Self {
            offset: integer::<X::Offset>("Offset"),
            column: integer::<X::Column>("Column"),
            column_bytes: size_of::<X::Column>(),
        }
    }
}

/// Names an index type. Defines precede the header that calls these `i32` and `i64`.
pub fn integer<I: Index>(name: &'static str) -> Define {
    Define::Type(name, I::TYPE.in_kernels())
}

/// The `Word` and `WORDS` by which kernels move an `L`, which may be `()`. `addresses` has every bit
/// that is set in the address of one of its arrays.
pub fn load_words<L>(addresses: Address) -> [Define; 2] {
    let is_wide = size_of::<L>().is_multiple_of(8) && addresses.is_multiple_of(8);
    let (word, bytes) = if is_wide { ("long long", 8) } else { ("int", 4) };
    [Define::Type("Word", word), Define::Int("WORDS", (size_of::<L>() / bytes) as u32)]
}

/// A constant that is 0 or 1.
pub fn flag(name: &'static str, set: bool) -> Define {
    Define::Int(name, set.into())
}

//! The table of the types that an array can hold.

use std::fmt;

use half::{bf16, f16};
use num_complex::Complex;

/// The sort of number that a [`Dtype`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Bool,
    /// An integer with a sign.
    Signed,
    /// An integer with none.
    Unsigned,
    /// A floating-point number.
    Real,
    /// A pair of floating-point numbers.
    Complex,
}

struct Row {
    name: &'static str,
    kind: Kind,
    bytes: usize,
    accumulator: Dtype,
    in_kernels: &'static str,
}

macro_rules! table {
    ($($tag:ident $name:literal $type:ty, $kind:ident $accumulator:ident $in_kernels:literal;)*) => {
        /// The type of an array's items, as a run-time tag. Matrices hold the four [`Scalar`](crate::Scalar) types,
        /// and the others can be [cast](crate::Vector::cast) to those.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Dtype {
            $(#[doc = concat!("`", stringify!($type), "`.")] $tag),*
        }

        impl Dtype {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$tag),*];

            #[inline]
            const fn row(self) -> Row {
                match self {
                    $(Self::$tag => Row {
                        name: $name,
                        kind: Kind::$kind,
                        bytes: size_of::<$type>(),
                        accumulator: Self::$accumulator,
                        in_kernels: $in_kernels,
                    }),*
                }
            }
        }
    };
}

#[rustfmt::skip]
table! {
//  tag   name    stored as      kind      summed in  in kernels
    F32   "f32"   f32,           Real      F32        "float";
    F64   "f64"   f64,           Real      F64        "double";
    C64   "c64"   Complex<f32>,  Complex   C64        "struct Complex64";
    C128  "c128"  Complex<f64>,  Complex   C128       "struct Complex128";
    F16   "f16"   f16,           Real      F32        "struct Half";
    BF16  "bf16"  bf16,          Real      F32        "struct BrainHalf";
    I8    "i8"    i8,            Signed    F64        "signed char";
    I16   "i16"   i16,           Signed    F64        "short";
    I32   "i32"   i32,           Signed    F64        "int";
    I64   "i64"   i64,           Signed    F64        "long long";
    U8    "u8"    u8,            Unsigned  F64        "unsigned char";
    U16   "u16"   u16,           Unsigned  F64        "unsigned short";
    U32   "u32"   u32,           Unsigned  F64        "unsigned";
    U64   "u64"   u64,           Unsigned  F64        "unsigned long long";
    Bool  "bool"  bool,          Bool      F64        "bool";
}

impl Dtype {
    /// Its short name, such as `f64`.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The size of an item.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.row().bytes
    }

    /// Whether values have an imaginary part.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex)
    }
}

/// For spargo's other crates.
#[doc(hidden)]
impl Dtype {
    /// The types that implement [`Scalar`](crate::Scalar).
    pub const SCALARS: [Self; 4] = [Self::F32, Self::F64, Self::C64, Self::C128];

    /// The type of this kind and size, if there is one.
    pub fn of(kind: Kind, bytes: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|dtype| (dtype.kind(), dtype.bytes()) == (kind, bytes))
    }

    /// The sort of number that it is.
    #[inline]
    pub const fn kind(self) -> Kind {
        self.row().kind
    }

    /// What an item's address is a multiple of.
    #[inline]
    pub const fn alignment(self) -> usize {
        if self.is_complex() { self.bytes() / 2 } else { self.bytes() }
    }

    /// The scalar type in which such items are summed. A scalar type is its own.
    #[inline]
    pub const fn accumulator(self) -> Self {
        self.row().accumulator
    }

    /// Whether matrices can hold such values.
    pub fn is_scalar(self) -> bool {
        self.accumulator() == self
    }

    /// Whether it is summed in single precision.
    #[inline]
    pub const fn is_single(self) -> bool {
        self.accumulator().alignment() == 4
    }

    /// The real scalar type of the accumulator's precision.
    pub const fn real(self) -> Self {
        if self.is_single() { Self::F32 } else { Self::F64 }
    }

    /// The complex type of the accumulator's precision.
    pub const fn complex(self) -> Self {
        if self.is_single() { Self::C64 } else { Self::C128 }
    }

    /// The narrowest scalar type that holds the accumulators of both.
    pub const fn promoted(self, other: Self) -> Self {
        let finer = if self.is_single() { other } else { self };
        if self.is_complex() || other.is_complex() { finer.complex() } else { finer.real() }
    }

    /// The distance from 1 to the next number in the accumulator's precision.
    pub const fn epsilon(self) -> f64 {
        if self.is_single() { f32::EPSILON as f64 } else { f64::EPSILON }
    }

    pub(crate) const fn in_kernels(self) -> &'static str {
        self.row().in_kernels
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

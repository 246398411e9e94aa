//! Matrices as files hold them, with types known at run time. No parser is generic, so each is
//! compiled once, and only the last step to a [`Csr`](spargo::Csr) takes type parameters.

mod dense;
mod integers;
mod triplets;
mod values;

use spargo::{Index, Scalar};

pub use self::dense::{Dense, Order};
pub use self::integers::Integers;
pub use self::triplets::{Triplets, order_by};
pub use self::values::{Values, add_repeat, dtype_of, size_of_value};
use crate::{Error, ErrorKind, Result};

pub enum Matrix {
    Sparse(Triplets),
    Dense(Dense),
}

/// What an entry off the diagonal says of the one across from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

impl Symmetry {
    pub fn is_mirrored(self) -> bool {
        self != Self::General
    }

    /// The value across the diagonal from `value`.
    pub fn mirror<T: Scalar>(self, value: T) -> T {
        match self {
            Self::General | Self::Symmetric => value,
            Self::Skew => -value,
            Self::Hermitian => value.conj(),
        }
    }

    /// Matrix Market's word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::Symmetric => "symmetric",
            Self::Skew => "skew-symmetric",
            Self::Hermitian => "hermitian",
        }
    }
}

/// Checks that `I` can number `count` of `what`.
pub fn check_fit<I: Index>(count: usize, what: &str) -> Result<()> {
    if count <= I::MAX {
        return Ok(());
    }
    let wider = if what == "entries" { "I64I32" } else { "I64" };
    let cause = format!("{count} {what} are too many for 32-bit indices; use {wider}");
    Err(Error::new(ErrorKind::Type, cause))
}

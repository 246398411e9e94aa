//! Errors, and the types of values and indices.

mod dtype;
mod error;
mod index;
mod scalar;

pub use dtype::{Dtype, Kind};
pub use error::{Error, Result};
pub(crate) use index::check_fit;
pub use index::{Base, I32, I64, I64I32, Index, Indices};
pub use num_complex::Complex;
pub use scalar::{Element, Scalar};
pub(crate) use scalar::{magnitude, precision, scaled};

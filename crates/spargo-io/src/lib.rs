//! Sparse matrix files and test patterns for [`spargo`].

mod error;
mod generate;
mod memory;

pub use error::{Error, ErrorKind, Result};
pub use generate::{Recipe, generate};

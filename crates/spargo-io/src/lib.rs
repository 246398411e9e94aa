//! Sparse matrix files and test patterns for [`spargo`].
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("grid.mtx.gz");
//! use spargo::Csr;
//!
//! let a: Csr<f64> = spargo_io::generate(spargo_io::Recipe::Stencil7, Some(1000))?;
//! spargo_io::write(&path, &a)?;
//! let b: Csr<f64> = spargo_io::read(&path)?;
//! assert_eq!(a.values().to_vec()?, b.values().to_vec()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | format | read | written as |
//! |---|---|---|
//! | Matrix Market | matrices and vectors | `.mtx`, `.mtx.gz` |
//! | scipy's sparse `.npz` | csr, csc, coo, bsr, dia | `.npz` (csr) |
//! | numpy's `.npy` | vectors and dense matrices | `.npy` (vectors) |
//! | edge lists | matrices | `.txt`, `.csv` |
//! | one number a line | vectors | `.txt`, `.csv` |
//!
//! A file is known by its content, also inside gzip, bzip2, tar or zip. [`Reader`] sets options
//! and limits, reads streams, and tells a file's types. [`Writer`] writes to streams.

mod error;
mod generate;
mod input;
mod market;
mod matrix;
mod memory;
mod numpy;
mod parallel;
mod read;
mod table;
mod text;
mod write;

pub use error::{Error, ErrorKind, Result};
pub use generate::{Recipe, generate};
pub use input::{Column, Contents};
pub use read::{Reader, read, read_vector};
pub use write::{Writer, write, write_vector};

/// What spargo's other crates share with this one. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::write::AtomicOutput;
}

/// The example in the project's README runs as a test. A link brings that file into the package.
#[cfg(doctest)]
#[doc = include_str!("../tests/project-readme.md")]
struct Readme;

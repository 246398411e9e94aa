//! spargo's operations beside cuSPARSE's, in one run, with both results checked.
//!
//! This crate is an internal part of the `spargo` command, and its interface may change in any release.

mod arena;
mod blocks;
mod case;
mod chart;
mod clock;
mod cusparse;
mod editing;
mod frozen;
mod matmul;
mod measurement;
mod plain;
mod reference;
mod sddmm;
mod spmm;
mod spmv;
mod triangular;

pub use arena::Arena;
pub use case::{Case, Operation};
pub use chart::Chart;
pub use clock::bandwidth;
pub use matmul::thinned;
pub use measurement::Measurement;
pub use plain::along_diagonal;

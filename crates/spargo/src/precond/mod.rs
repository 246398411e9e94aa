//! Preconditioners: operators that stand for A⁻¹, cheaply and roughly.

mod block_jacobi;
mod direct;
mod incomplete;
mod jacobi;
mod multigrid;
mod source;
#[cfg(test)]
mod tests;

pub use block_jacobi::BlockJacobi;
pub use direct::{DirectFactors, GatheredFactors};
pub use incomplete::{Factorisation, IncompleteFactors};
pub use jacobi::Jacobi;
pub use multigrid::Multigrid;
pub use source::MatrixRef;

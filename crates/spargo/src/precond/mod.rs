//! Preconditioners: operators that stand for A⁻¹, cheaply and roughly.

mod block_jacobi;
mod incomplete;
mod jacobi;
mod source;
#[cfg(test)]
mod tests;

pub use block_jacobi::BlockJacobi;
pub use incomplete::{Factorisation, IncompleteFactors};
pub use jacobi::Jacobi;
pub use source::MatrixRef;

//! Preconditioners: operators that stand for A⁻¹, cheaply and roughly.

mod jacobi;

pub use jacobi::Jacobi;

//! Conversions between CSR, blocks and dense matrices.

pub mod dense;
pub mod expand;
pub mod reblock;

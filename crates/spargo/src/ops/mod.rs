//! One folder an operation: its checks and plan, its CPU loops, its kernels and its tests.

pub mod add;
pub mod assemble;
pub mod block_prune;
pub mod block_spmv;
pub mod dense;
pub mod expand;
pub mod lines;
pub mod prune;
pub mod reblock;
pub mod residual;
pub mod spmm;
pub mod spmv;
pub mod sums;
pub mod transpose;
pub mod vector;

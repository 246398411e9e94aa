//! One folder an operation: its checks and plan, its CPU loops, its kernels and its tests.

pub mod add;
pub mod assemble;
pub mod block_prune;
pub mod block_spmv;
pub mod expand;
pub mod prune;
pub mod reblock;
pub mod spmv;
pub mod transpose;

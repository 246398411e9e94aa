//! One folder an operation: its checks and plan, its CPU loops, its kernels and its tests.

pub mod add;
pub mod assemble;
pub mod prune;
pub mod spmv;
pub mod transpose;

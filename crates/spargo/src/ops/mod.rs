//! One folder an operation: its checks and plan, its CPU loops, its kernels and its tests.

pub mod assemble;
pub mod spmv;

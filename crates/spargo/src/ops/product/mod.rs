//! Products, and the reductions of rows and columns.

pub mod block_spmv;
pub mod frozen;
pub mod graph;
pub mod maxima;
pub mod residual;
pub mod sddmm;
pub mod spgemm;
pub mod spmm;
pub mod spmv;
pub mod sums;

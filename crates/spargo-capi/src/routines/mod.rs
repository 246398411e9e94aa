//! The routines. Each file declares their parameters once, and has one `run` for all precisions.

mod blocks;
mod csr2csc;
mod csr2gebsr;
mod csrgeam;
mod csrgemm;
mod csrilu0;
mod csrmm;
mod csrmv;
mod csrsm;
mod csrsv;
mod gebsr2csr;
mod gebsr2gebsr;
mod gebsrmv;
mod gemm_terms;
mod product;
mod prune;
mod prune_percentage;
mod pruning;
mod spmv;
mod triangle;

//! The routines. Each file declares their parameters once, and has one `run` for all precisions.

mod blocks;
mod csr2csc;
mod csr2gebsr;
mod csrgeam;
mod csrmm;
mod csrmv;
mod gebsr2csr;
mod gebsr2gebsr;
mod gebsrmv;
mod product;
mod prune;
mod prune_percentage;
mod pruning;
mod spmv;

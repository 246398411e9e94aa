//! The pieces that operations share, on the CPU and in kernels.

pub mod blocks;
pub mod group;
pub mod launch;
pub mod one_pass;
pub mod phases;
pub mod rank;
pub mod row_teams;
pub mod scan;
pub mod sort;
pub mod split;
pub mod sums;

//! The pieces that operations share, on the CPU and in kernels.

pub mod group;
pub mod launch;
pub mod split;

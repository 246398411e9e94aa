//! The CPU's resources: threads, memory and vector instructions.

pub mod memory;
pub mod simd;
pub mod threads;

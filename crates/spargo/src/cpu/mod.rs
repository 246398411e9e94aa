//! The CPU's resources: threads, the splitting of work among them, memory and vector instructions.

pub mod ceiling;
pub mod memory;
pub mod simd;
pub mod split;
pub mod threads;

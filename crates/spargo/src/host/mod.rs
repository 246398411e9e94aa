//! The CPU's resources: threads and memory.

pub mod memory;
pub mod threads;

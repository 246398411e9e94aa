//! Work in which each row waits for earlier ones: triangular solves and incomplete factors.

pub mod analysis;
pub mod factor;
pub mod substitute;

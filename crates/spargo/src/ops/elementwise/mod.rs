//! Operations that work on each entry by itself.

pub mod add;
pub mod scale;

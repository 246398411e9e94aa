//! Operations that work on each entry by itself.

pub mod add;
pub mod apply;
pub mod filter;
pub mod locate;
pub mod scale;

//! Operations that keep some of the entries, or set them.

pub mod assign;
pub mod block_prune;
pub mod diagonal;
pub mod prune;
pub mod take;

//! Operations that keep some of the entries.

pub mod block_prune;
pub mod diagonal;
pub mod prune;

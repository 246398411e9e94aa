//! The layers of a graph network: aggregation, softmax and attention over each row's entries. They are
//! fused, so none makes a vector for each entry.
//!
//! Each is one walk over the rows, which folds a row's entries into a small state. A backward pass walks
//! the transposed pattern in the same way, so nothing is added atomically, and all results repeat bit for
//! bit. `crews.cuh` says how a GPU shares the rows among its lanes, and how it splits hubs.

mod aggregation;
mod attention;
mod crews;
mod edges;
mod float;
mod softmax;
#[cfg(test)]
mod tests;

pub use aggregation::{Aggregation, Reduce, aggregate};
pub use attention::{Attention, Backward, Score};
pub use edges::Edges;
pub(crate) use float::dot;
pub use float::{Float, Real};
pub use softmax::{softmax, softmax_of};

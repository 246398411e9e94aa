//! Rows or columns that have been checked.

use std::ops::Range;

use crate::base::Indices;
use crate::device::Vector;

/// A pick that is known to be inside the matrix.
pub enum Picked<X: Indices> {
    Range(Range<usize>),
    List(List<X>),
}

pub struct List<X: Indices> {
    /// A copy, so that nothing can change it once it is checked.
    pub indices: Vector<X::Column>,
    /// Whether each is greater than the one before.
    pub ascends: bool,
}

/// What looking at a list finds: the place of the first index that is outside, and whether they ascend.
pub type Findings = (Option<usize>, bool);

impl<X: Indices> Picked<X> {
    pub fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::List(list) => list.indices.len(),
        }
    }
}

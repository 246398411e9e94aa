//! What the passes work on, on either device.

use super::state::State;
use crate::{Slice, SliceMut, Vector};

/// The vectors of a solve, as [`Pass`](super::state::Pass) names them. Those that it does not need are empty.
pub struct Workspace<'a, T> {
    pub b: Slice<'a, T>,
    pub x: SliceMut<'a, T>,
    pub r: Vector<T>,
    pub p: Vector<T>,
    pub v: Vector<T>,
    pub d: Vector<T>,
    pub shadow: Vector<T>,
    pub z: Vector<T>,
    pub t: Vector<T>,
    /// One [`Sums`](crate::primitives::sums::Sums).
    pub sums: Vector<f64>,
    pub state: Vector<State>,
}

/// What to do after a sweep: total its sums, have the state absorb the total, or both.
#[derive(Clone, Copy)]
pub struct Conclusion {
    pub totals: bool,
    pub absorbs: bool,
}

//! A triangle's values, in the order of its solve.

use crate::device::Vector;

pub struct Packed<T> {
    /// Off the diagonal, row by row in the order of the solve, each row's from far to near.
    pub values: Vector<T>,
    /// Of the diagonal, in the same order. It is empty if that is all ones.
    pub reciprocals: Vector<T>,
}

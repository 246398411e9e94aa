//! The inverse of the diagonal.

use crate::base::{Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::operator::Operator;
use crate::ops::dense::vector::{check_alike, invert, multiply};

/// Divides each item by its row's diagonal entry.
pub struct Jacobi<T> {
    /// A zero of the diagonal stays zero, for the solver to report.
    reciprocals: Vector<T>,
}

impl<T: Scalar> Jacobi<T> {
    pub fn new(a: &mut dyn Operator<T>) -> Result<Self> {
        let mut reciprocals = a.diagonal()?;
        invert(reciprocals.as_mut_slice())?;
        Ok(Self { reciprocals })
    }

    pub fn reciprocals(&mut self) -> SliceMut<'_, T> {
        self.reciprocals.as_mut_slice()
    }
}

impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn shape(&self) -> (usize, usize) {
        (self.reciprocals.len(), self.reciprocals.len())
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        for vector in [("x", x), ("y", y.as_slice())] {
            check_alike("jacobi", ("the diagonal", self.reciprocals.as_slice()), vector)?;
        }
        multiply(self.reciprocals.as_slice(), x, y)
    }

    fn as_scaling(&self) -> Option<Slice<'_, T>> {
        Some(self.reciprocals.as_slice())
    }
}

//! A process's rows as the operator that a solver sees.

use super::Halo;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::Csr;
use crate::operator::Operator;
use crate::ops::product::residual::Residual;
use crate::ops::product::spmv::SpmvPlan;

struct OwnRows<'a, T: Scalar, X: Indices> {
    rows: (Box<SpmvPlan<T, X>>, &'a Csr<T, X>),
    halo: &'a Halo,
    /// The last x, with its ghosts.
    extended: Vector<T>,
}

/// The rows A, whose columns the halo numbers.
pub fn operator<'a, T: Scalar, X: Indices>(
    a: &'a Csr<T, X>,
    halo: &'a Halo,
) -> Result<Box<dyn Operator<T> + 'a>> {
    let rows = (Box::new(SpmvPlan::new(a)?), a);
    if halo.processes().is_alone() {
        return Ok(Box::new(rows));
    }
    Ok(Box::new(OwnRows { rows, halo, extended: Vector::unwritten(a.device(), halo.len())? }))
}

impl<T: Scalar, X: Indices> OwnRows<'_, T, X> {
    fn extend(&mut self, x: Slice<'_, T>) -> Result<()> {
        self.extended.as_mut_slice().slice(0..x.len()).copy_from(x)?;
        self.halo.fill(self.extended.as_mut_slice())
    }
}

impl<T: Scalar, X: Indices> Operator<T> for OwnRows<'_, T, X> {
    fn shape(&self) -> (usize, usize) {
        (self.halo.own().len(), self.halo.own().len())
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.extend(x)?;
        self.rows.apply(self.extended.as_slice(), y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        self.rows.diagonal()
    }

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        match self.extend(x) {
            Ok(()) => self.rows.residual(b, self.extended.as_slice(), out),
            failure => Some(failure),
        }
    }
}

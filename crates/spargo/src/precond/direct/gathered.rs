//! The factors of a matrix on several processes, which the first of them makes and keeps.

use super::{DirectFactors, NAME};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::Csr;
use crate::operator::Operator;
use crate::partition::{Halo, Partition, Regrouping};

pub struct GatheredFactors<T> {
    /// Those of the other processes are empty.
    factors: DirectFactors<T>,
    pub method: &'static str,
    halo: Halo,
    first: Partition,
}

impl<T: Scalar> GatheredFactors<T> {
    /// As [`DirectFactors::within`], for canonical rows. All processes get the same kind of answer.
    pub fn within<X: Indices>(a: &Csr<T, X>, halo: &Halo, most_flops: f64) -> Result<Option<Self>> {
        let processes = halo.processes();
        let first = Partition::first_of(processes.size(), halo.partition().total());
        let leaving = if processes.rank() == 0 { Vec::new() } else { halo.own().collect() };
        let rows = Halo::connected(processes, first.clone(), leaving, a.device())?;
        let whole = Regrouping::collecting(&rows, (a.pattern(), halo), &first)?.changed(a)?;
        let made = DirectFactors::within(whole.as_ref().unwrap_or(a), most_flops);

        let bad_row = if let Err(Error::BadPivot { row, .. }) = made { row + 1 } else { 0 };
        if let Some(row) = processes.count(bad_row)?.checked_sub(1) {
            let cause = "the first process could not factor it".into();
            return Err(made.err().unwrap_or(Error::BadPivot { operation: NAME, row, cause }));
        }
        let made = processes.together(NAME, made)?;
        let is_lu = processes.rank() == 0 && made.as_ref().is_some_and(|it| it.method() == "lu");
        let method = if processes.any(is_lu)? { "lu" } else { "cholesky" };
        let is_declined = processes.any(made.is_none())?;
        Ok(made.filter(|_| !is_declined).map(|factors| Self {
            factors,
            method,
            halo: halo.clone(),
            first,
        }))
    }
}

impl<T: Scalar> Operator<T> for GatheredFactors<T> {
    fn shape(&self) -> (usize, usize) {
        (self.halo.own().len(), self.halo.own().len())
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        let (processes, spread, len) =
            (self.halo.processes(), self.halo.partition(), self.factors.shape().0);
        if processes.is_alone() {
            return self.factors.apply(x, y);
        }
        let (mut b, mut solution) =
            (Vector::unwritten(x.device(), len)?, Vector::unwritten(x.device(), len)?);
        processes.redistribute((spread, x), (&self.first, b.as_mut_slice()), 1)?;
        processes.together(NAME, self.factors.apply(b.as_slice(), solution.as_mut_slice()))?;
        processes.redistribute((&self.first, solution.as_slice()), (spread, y), 1)
    }
}

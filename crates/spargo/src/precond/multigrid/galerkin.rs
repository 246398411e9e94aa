//! The coarse matrix R·A·P, where R = Pᴴ.
//!
//! On several processes it is the product of the whole matrices. P first fetches the rows of A's ghosts, and
//! the coarse rows are collected by their owners.

use super::jacobi_step::count_terms;
use crate::base::{Indices, Result, Scalar};
use crate::format::Csr;
use crate::ops::product::spgemm::MatmulPlan;
use crate::ops::reorder::transpose::{TransposePlan, conjugate};
use crate::partition::{Numbered, Regrouping};

/// The plans for R, for A·P, and for R times that.
pub struct Galerkin<T: Scalar, X: Indices> {
    transpose: TransposePlan<T, X>,
    fetch: Regrouping<X>,
    inner: MatmulPlan<T, X>,
    outer: MatmulPlan<T, X>,
    pub collect: Regrouping<X>,
}

impl<T: Scalar, X: Indices> Galerkin<T, X> {
    /// Gives `None`, before the work is done, if a product has more terms than this on all processes together.
    pub fn new(
        (a, halo): Numbered<'_, X>,
        (p, coarse): Numbered<'_, X>,
        most_terms: usize,
    ) -> Result<Option<Self>> {
        let terms = |a, b| halo.processes().count(count_terms::<T, X>(a, b)?);
        if terms(a, p)? > most_terms {
            return Ok(None);
        }
        let fetch = Regrouping::fetching(halo, (p, coarse), coarse.partition())?;
        let inner = MatmulPlan::new(a, &fetch.pattern)?;
        if terms(p, inner.pattern())? > most_terms {
            return Ok(None);
        }
        let transpose = TransposePlan::new(p)?;
        let outer = MatmulPlan::new(transpose.pattern(), inner.pattern())?;
        let collect =
            Regrouping::collecting(coarse, (outer.pattern(), &fetch.columns), coarse.partition())?;
        Ok(Some(Self { transpose, fetch, inner, outer, collect }))
    }

    /// R and the coarse matrix.
    pub fn run(&self, a: &Csr<T, X>, p: &Csr<T, X>) -> Result<[Csr<T, X>; 2]> {
        // A·P is the largest matrix of all, so little else should be alive beside it.
        let product = self.inner.run(a, self.fetch.changed(p)?.as_ref().unwrap_or(p))?;
        let mut r = self.transpose.run(p)?;
        conjugate::<T, X>(r.values_mut())?;
        let parts = self.outer.run(&r, &product)?;
        drop(product);
        Ok([r, self.collect.run(parts)?])
    }
}

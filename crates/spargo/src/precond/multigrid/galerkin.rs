//! The coarse matrix R·A·P, where R = Pᴴ.
//!
//! On several processes it is the product of the whole matrices. P first fetches the rows of A's ghosts, and
//! the coarse rows are collected by their owners.

use super::jacobi_step::count_terms;
use crate::base::{Indices, Result, Scalar};
use crate::format::{Csr, Pattern};
use crate::ops::product::spgemm::{MatmulPlan, triple};
use crate::ops::reorder::transpose::{TransposePlan, conjugate};
use crate::partition::{Numbered, Regrouping};

pub struct Galerkin<T: Scalar, X: Indices> {
    transpose: TransposePlan<T, X>,
    fetch: Regrouping<X>,
    product: Product<T, X>,
    pub collect: Regrouping<X>,
}

enum Product<T: Scalar, X: Indices> {
    /// On the CPU.
    Fused(Pattern<X>),
    /// On a GPU, the plans for A·P and for R times that.
    Staged(Box<[MatmulPlan<T, X>; 2]>),
}

impl<T: Scalar, X: Indices> Galerkin<T, X> {
    /// Gives `None`, before much work is done, if on any process a product has more terms than it allows.
    pub fn new(
        (a, halo): Numbered<'_, X>,
        (p, coarse): Numbered<'_, X>,
        most_terms: usize,
    ) -> Result<Option<Self>> {
        let processes = halo.processes();
        if processes.any(count_terms::<T, X>(a, p)? > most_terms)? {
            return Ok(None);
        }
        let fetch = Regrouping::fetching(halo, (p, coarse), coarse.partition())?;
        let transpose = TransposePlan::new(p)?;
        let product = Product::new([transpose.pattern(), a, &fetch.pattern], p, most_terms)?;
        let (false, Some(product)) = (processes.any(product.is_none())?, product) else {
            return Ok(None);
        };
        let parts = (product.pattern(), &fetch.columns);
        let collect = Regrouping::collecting(coarse, parts, coarse.partition())?;
        Ok(Some(Self { transpose, fetch, product, collect }))
    }

    /// R and the coarse matrix.
    pub fn run(&self, a: &Csr<T, X>, p: &Csr<T, X>) -> Result<[Csr<T, X>; 2]> {
        let mut r = self.transpose.run(p)?;
        conjugate::<T, X>(r.values_mut())?;
        let parts = self.product.run([&r, a, self.fetch.changed(p)?.as_ref().unwrap_or(p)])?;
        Ok([r, self.collect.run(parts)?])
    }
}

impl<T: Scalar, X: Indices> Product<T, X> {
    /// R is the transpose of `own_p`, which lacks the rows that were fetched.
    fn new(
        [r, a, p]: [&Pattern<X>; 3],
        own_p: &Pattern<X>,
        most_terms: usize,
    ) -> Result<Option<Self>> {
        if !a.device().is_gpu() {
            return Ok(triple::pattern([r, a, p], most_terms)?.map(Self::Fused));
        }
        let inner = MatmulPlan::new(a, p)?;
        if count_terms::<T, X>(own_p, inner.pattern())? > most_terms {
            return Ok(None);
        }
        let outer = MatmulPlan::new(r, inner.pattern())?;
        Ok(Some(Self::Staged(Box::new([inner, outer]))))
    }

    fn pattern(&self) -> &Pattern<X> {
        match self {
            Self::Fused(pattern) => pattern,
            Self::Staged(plans) => plans[1].pattern(),
        }
    }

    fn run(&self, [r, a, p]: [&Csr<T, X>; 3]) -> Result<Csr<T, X>> {
        match self {
            Self::Fused(pattern) => triple::product([r, a, p], pattern),
            Self::Staged(plans) => plans[1].run(r, &plans[0].run(a, p)?),
        }
    }
}

//! From one level to the next: the patterns and plans, which are kept, and then the values.

use super::aggregates::Aggregates;
use super::equilibrate::NearNull;
use super::jacobi_step::{count_terms, jacobi_step};
use super::strength::strong_links;
use super::tentative::Tentative;
use crate::base::{Indices, Result, Scalar};
use crate::format::{Csr, Pattern};
use crate::ops::product::spgemm::MatmulPlan;
use crate::ops::reorder::transpose::{TransposePlan, conjugate};

/// The most terms that a Galerkin product may have, for each entry of A and each vector that a row gains.
/// Meshes stay well below. Where neighbourhoods grow faster, as in social graphs, smoothing would fill the
/// coarse matrix, and so is left out.
const MAX_TERMS: usize = 24;

pub struct Coarsening<T: Scalar, X: Indices> {
    tentative: Tentative<T, X>,
    /// The pattern of the Jacobi step, and the plan for its product with T.
    smoothing: Option<(Pattern<X>, MatmulPlan<T, X>)>,
    galerkin: Galerkin<T, X>,
}

/// The plans for R = Pᴴ, for A·P, and for R times that.
struct Galerkin<T: Scalar, X: Indices> {
    transpose: TransposePlan<T, X>,
    inner: MatmulPlan<T, X>,
    outer: MatmulPlan<T, X>,
}

/// The prolongator P, the restriction R, the coarse matrix R·A·P, and its near-null vectors.
pub struct Coarse<T: Scalar, X: Indices> {
    pub p: Csr<T, X>,
    pub r: Csr<T, X>,
    pub a: Csr<T, X>,
    pub near: NearNull<T>,
}

impl<T: Scalar, X: Indices> Coarsening<T, X> {
    /// For nodes of `block` rows, and `width` near-null vectors. Gives `None` if no smaller level is found.
    pub fn new(a: &Csr<T, X>, block: usize, width: usize) -> Result<Option<Self>> {
        let links = strong_links(a, block)?;
        let aggregates = Aggregates::of(&links)?;
        if !(1..a.shape().0 * 4 / 5).contains(&(aggregates.count * width)) {
            return Ok(None);
        }
        let tentative = Tentative::new(&aggregates, block, width)?;

        // Weak links are dropped only where one vector says how to lump them.
        let kept = if (block, width) == (1, 1) { links.pattern() } else { a.pattern() };
        let plan = MatmulPlan::new(kept, &tentative.pattern)?;
        let most_terms = MAX_TERMS * a.nnz() * (width * width).div_ceil(block * block);
        let smoothed = Galerkin::new(a.pattern(), plan.pattern(), most_terms)?;
        Ok(
            match smoothed.filter(|it| it.outer.pattern().nnz() <= a.nnz() * width.div_ceil(block))
            {
                Some(galerkin) => {
                    Some(Self { tentative, smoothing: Some((kept.clone(), plan)), galerkin })
                }
                None => Galerkin::new(a.pattern(), &tentative.pattern, usize::MAX)?
                    .map(|galerkin| Self { tentative, smoothing: None, galerkin }),
            },
        )
    }

    /// A has the pattern that `new` saw, and about this spectral radius.
    pub fn run(&self, a: &Csr<T, X>, radius: f64, near: &NearNull<T>) -> Result<Coarse<T, X>> {
        let (mut p, coarse) = self.tentative.run(near)?;
        if let Some((kept, plan)) = &self.smoothing {
            p =
                plan.run(&jacobi_step(a, 4.0 / 3.0 / radius, kept, near.vectors.as_slice())?, &p)?;
        }
        let Galerkin { transpose, inner, outer } = &self.galerkin;
        let mut r = transpose.run(&p)?;
        conjugate::<T, X>(r.values_mut())?;
        Ok(Coarse { a: outer.run(&r, &inner.run(a, &p)?)?, p, r, near: coarse })
    }
}

impl<T: Scalar, X: Indices> Galerkin<T, X> {
    /// Gives `None`, before the work is done, if a product has more terms than this.
    fn new(a: &Pattern<X>, p: &Pattern<X>, most_terms: usize) -> Result<Option<Self>> {
        if count_terms::<T, X>(a, p)? > most_terms {
            return Ok(None);
        }
        let inner = MatmulPlan::new(a, p)?;
        if count_terms::<T, X>(p, inner.pattern())? > most_terms {
            return Ok(None);
        }
        let transpose = TransposePlan::new(p)?;
        let outer = MatmulPlan::new(transpose.pattern(), inner.pattern())?;
        Ok(Some(Self { transpose, inner, outer }))
    }
}

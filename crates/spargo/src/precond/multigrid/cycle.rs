//! The V-cycle, in the precision that it was given.

use std::f64::consts::PI;
use std::sync::Arc;

use super::coarsening::Transfers;
use super::hierarchy;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::Csr;
use crate::ops::dense::vector::axpby;
use crate::ops::product::frozen::Frozen;
use crate::ops::product::spmv::{Op, SpmvPlan};
use crate::partition::Halo;

/// Smoothing must not magnify any error, so it allows for an estimate that is this much too low.
const MARGIN: f64 = 1.1;

pub struct Cycle<T: Scalar, X: Indices> {
    levels: Vec<Level<T, X>>,
    inverse: Option<Planned<T, X>>,
    /// For each level, the right-hand side and the solution.
    vectors: Vec<[Items<T>; 2]>,
    /// Those of all its matrices, for a later cycle with other values.
    plans: Vec<Arc<SpmvPlan<T, X>>>,
}

struct Level<T: Scalar, X: Indices> {
    a: Rows<T, X>,
    /// The polynomial in A that stands for its inverse, from the constant term up.
    smoother: [T; 3],
    transfers: Option<Transfers<Planned<T, X>>>,
    spare: Items<T>,
    /// How often it calls on the next level.
    visits: usize,
}

/// A level's vector, with room after its own items for the ghosts of any matrix that reads it.
struct Items<T> {
    all: Vector<T>,
    own: usize,
}

impl<T: Scalar> Items<T> {
    fn own(&self) -> Slice<'_, T> {
        self.all.as_slice().slice(0..self.own)
    }

    fn own_mut(&mut self) -> SliceMut<'_, T> {
        self.all.as_mut_slice().slice(0..self.own)
    }

    fn with_room(&mut self, halo: &Halo) -> SliceMut<'_, T> {
        self.all.as_mut_slice().slice(0..halo.len())
    }

    fn with_ghosts(&mut self, halo: &Halo) -> Result<Slice<'_, T>> {
        halo.fill(self.with_room(halo))?;
        Ok(self.all.as_slice().slice(0..halo.len()))
    }
}

struct Rows<T: Scalar, X: Indices>(Frozen<T, X>, Halo);

impl<T: Scalar, X: Indices> Rows<T, X> {
    /// y ← y + α·A·x
    fn add(&self, alpha: T, x: &mut Items<T>, y: &mut Items<T>) -> Result<()> {
        self.0.spmv(Op::None, alpha, x.with_ghosts(&self.1)?, T::ONE, y.own_mut())
    }
}

struct Planned<T: Scalar, X: Indices>(Arc<SpmvPlan<T, X>>, Csr<T, X>);

impl<T: Scalar, X: Indices> Planned<T, X> {
    /// y ← A·x + β·y
    fn run(&self, x: Slice<'_, T>, beta: T, y: SliceMut<'_, T>) -> Result<()> {
        self.0.run(T::ONE, &self.1, x, beta, y)
    }
}

impl<T: Scalar, X: Indices> Cycle<T, X> {
    pub fn new<S: Scalar>(
        given: Vec<hierarchy::Level<S, X>>,
        inverse: Option<Csr<S, X>>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (known, mut plans) = (earlier.map_or(&[][..], |cycle| &cycle.plans), Vec::new());
        let mut planned = |a: &Csr<S, X>| -> Result<Planned<T, X>> {
            let a = a.cast()?;
            let plan = match known.iter().find(|plan| plan.serves(a.pattern())) {
                Some(plan) => plan.clone(),
                None => Arc::new(SpmvPlan::new(&a)?),
            };
            plans.push(plan.clone());
            Ok(Planned(plan, a))
        };
        let (mut levels, mut vectors, is_deep) = (Vec::new(), Vec::new(), given.len() > 3);
        let like = |a: &Csr<S, X>, from_above: usize| {
            let (own, with_ghosts) = a.shape();
            Vector::unwritten(a.device(), with_ghosts.max(from_above)).map(|all| Items { all, own })
        };
        let mut from_above = 0;
        for hierarchy::Level { a, halo, radius, transfers } in given {
            vectors.push([like(&a, from_above)?, like(&a, from_above)?]);
            let transfers = match transfers {
                Some(Transfers { p, r, halo }) => {
                    from_above = halo.len();
                    Some(Transfers { p: planned(&p)?, r: planned(&r)?, halo })
                }
                None => None,
            };
            let degree = if levels.is_empty() { 2 } else { 3 };
            let smoother = chebyshev(degree, MARGIN * radius).map(|real| T::from_re_im(real, 0.0));
            // Each level of a deep hierarchy loses a little. A second visit to the third, which is small,
            // makes up for most of that.
            let visits = if levels.len() == 1 && is_deep { 2 } else { 1 };
            let (spare, Planned(plan, a)) = (like(&a, 0)?, planned(&a)?);
            let a = Rows(Frozen::with_plan(plan, a)?, halo);
            levels.push(Level { a, smoother, transfers, spare, visits });
        }
        if let Some(inverse) = &inverse {
            vectors.push([like(inverse, from_above)?, like(inverse, from_above)?]);
        }
        let inverse = inverse.as_ref().map(planned).transpose()?;
        Ok(Self { levels, inverse, vectors, plans })
    }

    /// Where the right-hand side goes.
    pub fn input(&mut self) -> SliceMut<'_, T> {
        self.vectors[0][0].own_mut()
    }

    /// Gives the solution, and spends the right-hand side. On one process it neither allocates nor waits.
    pub fn run(&mut self) -> Result<Slice<'_, T>> {
        visit(&mut self.levels, self.inverse.as_ref(), &mut self.vectors)?;
        Ok(self.vectors[0][1].own())
    }
}

fn visit<T: Scalar, X: Indices>(
    levels: &mut [Level<T, X>],
    inverse: Option<&Planned<T, X>>,
    vectors: &mut [[Items<T>; 2]],
) -> Result<()> {
    let ([b, x], coarser_vectors) = vectors.split_first_mut().expect("each level has its vectors");
    let Some((level, coarser)) = levels.split_first_mut() else {
        let inverse = inverse.expect("the last level with transfers has one below it");
        return inverse.run(b.own(), T::ZERO, x.own_mut());
    };
    level.smooth(b, T::ZERO, x)?;
    for Transfers { p, r, halo } in level.transfers.iter().cycle().take(level.visits) {
        axpby(T::ONE, b.own(), T::ZERO, level.spare.own_mut())?;
        level.a.add(-T::ONE, x, &mut level.spare)?;
        let coarse_b = &mut coarser_vectors[0][0];
        r.run(level.spare.own(), T::ZERO, coarse_b.with_room(halo))?;
        halo.collect(coarse_b.with_room(halo))?;
        visit(coarser, inverse, coarser_vectors)?;
        p.run(coarser_vectors[0][1].with_ghosts(halo)?, T::ONE, x.own_mut())?;
    }
    level.a.add(-T::ONE, x, b)?;
    level.smooth(b, T::ONE, x)
}

impl<T: Scalar, X: Indices> Level<T, X> {
    /// x ← p(A)·r + β·x, by Horner's rule.
    fn smooth(&mut self, r: &mut Items<T>, beta: T, x: &mut Items<T>) -> Result<()> {
        let Self { a, smoother: [constant, linear, square], spare, .. } = self;
        axpby(*constant, r.own(), beta, x.own_mut())?;
        if *square == T::ZERO {
            return a.add(*linear, r, x);
        }
        axpby(*linear, r.own(), T::ZERO, spare.own_mut())?;
        a.add(*square, r, spare)?;
        a.add(T::ONE, spare, x)
    }
}

/// The p for which 1 − λ·p(λ) is Chebyshev's polynomial of the fourth kind on [0, radius]. Lottes showed
/// that to be the smoother that suits a V-cycle, and it needs no guess at a lowest eigenvalue.
fn chebyshev(degree: u32, radius: f64) -> [f64; 3] {
    (1..=degree).fold([0.0; 3], |[constant, linear, square], k| {
        let weight =
            (radius * (PI * f64::from(k) / f64::from(2 * degree + 1)).sin().powi(2)).recip();
        [constant + weight, linear - weight * constant, square - weight * linear]
    })
}

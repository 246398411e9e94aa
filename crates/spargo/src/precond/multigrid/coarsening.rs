//! From one level to the next: the patterns and plans, which are kept, and then the values.

use super::adoption::Adoption;
use super::aggregates::{Aggregates, Spacing};
use super::equilibrate::NearNull;
use super::galerkin::Galerkin;
use super::jacobi_step::jacobi_step;
use super::strength::strong_links;
use super::tentative::Tentative;
use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::{Csr, Pattern};
use crate::ops::product::spgemm::MatmulPlan;
use crate::partition::{Halo, Partition, Regrouping};

/// The most terms that a Galerkin product may have, for each entry of A and each vector that a row gains.
/// Meshes stay well below. Where neighbourhoods grow faster, as in social graphs, smoothing would fill the
/// coarse matrix, and so is left out.
const MAX_TERMS: usize = 24;
/// With fewer rows than this to a process, messages cost more than products. Such a level is gathered
/// onto fewer processes, which then have about four times as many.
const FEWEST_ROWS: usize = 1000;

pub struct Coarsening<T: Scalar, X: Indices> {
    tentative: Tentative<T, X>,
    adoption: Option<Adoption<X>>,
    /// Who made which coarse rows, though they may go to others.
    makers: Partition,
    /// It numbers T's columns as their owners do, and fetches the rows that smoothing needs.
    basis: Regrouping<X>,
    /// The pattern of the Jacobi step, and the plan for its product with T.
    smoothing: Option<(Pattern<X>, MatmulPlan<T, X>)>,
    galerkin: Galerkin<T, X>,
}

/// The prolongator P, the restriction R = Pᴴ, and how P numbers its columns.
pub struct Transfers<M> {
    pub p: M,
    pub r: M,
    pub halo: Halo,
}

/// The way to the coarse matrix R·A·P, that matrix with its halo, and its near-null vectors.
pub struct Coarse<T: Scalar, X: Indices> {
    pub transfers: Transfers<Csr<T, X>>,
    pub a: Csr<T, X>,
    pub halo: Halo,
    pub near: NearNull<T>,
}

impl<T: Scalar, X: Indices> Coarsening<T, X> {
    /// For nodes of `block` rows, and `width` near-null vectors. Gives `None` if no level is found that is
    /// smaller, or on fewer processes.
    pub fn new(
        a: &Csr<T, X>,
        halo: &Halo,
        (block, width): (usize, usize),
        is_finest: bool,
    ) -> Result<Option<Self>> {
        let (processes, fine) = (halo.processes(), halo.partition());
        let (links, nodes) = strong_links(a, halo, block)?;
        let aggregates = Aggregates::of(&links, &nodes, Spacing::of(a, &links, is_finest))?;
        let makers = processes.partition(aggregates.count * width)?;
        let owners = &gathered(&makers, width)?;
        let is_progress =
            owners.total() < fine.total() * 4 / 5 || owners.holders() < fine.holders();
        if owners.total() == 0 || !is_progress {
            return Ok(None);
        }
        let tentative = Tentative::new(&aggregates, block, width)?;
        let t = (&tentative.pattern, &Halo::without_ghosts(processes, makers.clone()));
        let adoption = (processes.any(!aggregates.adopted.is_empty())?)
            .then(|| Adoption::new(&aggregates, (&nodes, block, width), t, owners))
            .transpose()?;
        let t = adoption.as_ref().map_or(t, |it| (&it.back.pattern, &it.back.columns));

        // Weak links are dropped only where one vector says how to lump them.
        let drops_links = (block, width) == (1, 1) && links.nnz() < a.nnz();
        let kept = &if drops_links { links.pattern() } else { a.pattern() }.clone();
        drop(links);
        let basis = Regrouping::fetching(halo, t, owners)?;
        let plan = MatmulPlan::new(kept, &basis.pattern)?;
        let (nnz, a) = (processes.count(a.nnz())?, (a.pattern(), halo));
        let most_terms = MAX_TERMS * nnz * (width * width).div_ceil(block * block);
        if let Some(galerkin) = Galerkin::new(a, (plan.pattern(), &basis.columns), most_terms)?
            && processes.count(galerkin.collect.pattern.nnz())? <= nnz * width.div_ceil(block)
        {
            let smoothing = Some((kept.clone(), plan));
            return Ok(Some(Self { tentative, adoption, makers, basis, smoothing, galerkin }));
        }
        let basis =
            Regrouping::fetching(&Halo::without_ghosts(processes, fine.clone()), t, owners)?;
        let galerkin = Galerkin::new(a, (&basis.pattern, &basis.columns), usize::MAX)?;
        Ok(galerkin.map(|galerkin| Self {
            tentative,
            adoption,
            makers,
            basis,
            smoothing: None,
            galerkin,
        }))
    }

    /// A has the pattern that `new` saw, and about this spectral radius.
    pub fn run(&self, a: &Csr<T, X>, radius: f64, near: &NearNull<T>) -> Result<Coarse<T, X>> {
        let (t, mut coarse) = match &self.adoption {
            None => self.tentative.run(near)?,
            Some(adoption) => adoption.around(near, |all| self.tentative.run(all))?,
        };
        self.deliver(&mut coarse.vectors, near.width)?;
        self.deliver(&mut coarse.weights, 1)?;
        let mut p = self.basis.run(t)?;
        if let Some((kept, plan)) = &self.smoothing {
            p =
                plan.run(&jacobi_step(a, 4.0 / 3.0 / radius, kept, near.vectors.as_slice())?, &p)?;
        }
        let [r, a] = self.galerkin.run(a, &p)?;
        let transfers = Transfers { p, r, halo: self.basis.columns.clone() };
        Ok(Coarse { a, halo: self.galerkin.collect.columns.clone(), transfers, near: coarse })
    }

    /// Moves a coarse vector, with so many items to a row, from its makers to its owners.
    fn deliver<U: Scalar>(&self, items: &mut Vector<U>, width: usize) -> Result<()> {
        let coarse = &self.basis.columns;
        if *coarse.partition() != self.makers {
            let mut moved = Vector::unwritten(items.device(), coarse.own().len() * width)?;
            let to = (coarse.partition(), moved.as_mut_slice());
            coarse.processes().redistribute((&self.makers, items.as_slice()), to, width)?;
            *items = moved;
        }
        Ok(())
    }
}

/// Who should own the coarse rows, in whole nodes. Owners are spread over the ranks, and so over machines.
fn gathered(makers: &Partition, width: usize) -> Result<Partition> {
    let (rows, parts) = (makers.total(), makers.parts());
    if makers.holders() <= 1 || rows >= FEWEST_ROWS * makers.holders() {
        return Ok(makers.clone());
    }
    let owners = (rows / (4 * FEWEST_ROWS)).max(1);
    let bound = |part: usize| rows / width * (part * owners).div_ceil(parts) / owners * width;
    Partition::new((0..=parts).map(bound).collect::<Vec<_>>())
}

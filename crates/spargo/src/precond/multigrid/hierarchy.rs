//! The set-up: all levels' matrices, in double precision.

use super::coarsening::{Coarse, Coarsening, Transfers};
use super::dense::inverse;
use super::equilibrate::{Equilibrated, NOISE, NearNull, equilibrate};
use super::spectrum::spectral_radius;
use super::{NAME, Size};
use crate::algo::reduce::widened;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::{Csr, Pattern};
use crate::ops::dense::vector::norm;
use crate::partition::Halo;

/// A level with so few rows is inverted.
const COARSEST: usize = 160;

/// What a set-up keeps, to run again with new values.
pub struct Skeleton<T: Scalar, X: Indices> {
    pub halo: Halo,
    block: usize,
    /// `width` items for each row.
    vectors: Vector<T>,
    width: usize,
    /// Both come from the first run.
    pattern: Option<Pattern<X>>,
    coarsenings: Option<Vec<Coarsening<T, X>>>,
}

/// A level that is smoothed. Its matrix has a unit diagonal.
pub struct Level<T: Scalar, X: Indices> {
    pub a: Csr<T, X>,
    pub halo: Halo,
    pub radius: f64,
    /// There are none if no level is coarser.
    pub transfers: Option<Transfers<Csr<T, X>>>,
}

pub struct Hierarchy<T: Scalar, X: Indices> {
    /// What the finest level's rows were multiplied by, and its columns.
    pub scales: [Vector<T>; 2],
    pub levels: Vec<Level<T, X>>,
    /// Of the coarsest matrix, if that is small. One process has it, and the others' is empty.
    pub inverse: Option<Csr<T, X>>,
    pub sizes: Vec<Size>,
    /// About the most by which a cycle magnifies a vector, which is the scaled matrix's condition number.
    pub gain: f64,
}

impl<T: Scalar, X: Indices> Skeleton<T, X> {
    pub fn new(halo: Halo, block: usize, vectors: Vector<T>, width: usize) -> Self {
        Self { halo, block, vectors, width, pattern: None, coarsenings: None }
    }

    /// The matrix is canonical, and after the first run has an equal pattern. Its values were rounded to `epsilon`.
    pub fn run(&mut self, given: Csr<T, X>, epsilon: f64) -> Result<Hierarchy<T, X>> {
        // Blocks or one triangle are expanded anew each time, but the plans know the first pattern.
        let (pattern, values) = given.into_parts();
        let given = Csr::from_pattern(self.pattern.get_or_insert(pattern).clone(), values)?;
        let (device, width) = (given.device(), self.width);
        let weights = Vector::filled(device, given.shape().0, 1.0)?;
        let mut near =
            NearNull { vectors: Vector::from_slice(device, &self.vectors)?, width, weights };
        let (mut halo, processes) = (self.halo.clone(), self.halo.processes());
        let Equilibrated { mut a, left, right } = equilibrate(given, &halo, &mut near, true)?;
        let mut hierarchy = Hierarchy {
            scales: [left, right],
            levels: Vec::new(),
            inverse: None,
            sizes: Vec::new(),
            gain: 1.0,
        };
        let mut found = Vec::new();
        loop {
            let (depth, owners) = (hierarchy.levels.len(), halo.partition());
            let (rows, holders) = (owners.total(), owners.holders());
            let weight = processes.norm(norm(near.weights.as_slice().slice(0..a.shape().0))?)?;
            hierarchy.sizes.push(Size { rows, nnz: processes.count(a.nnz())?, holders });
            hierarchy.gain = hierarchy.gain.max(weight);
            if rows <= COARSEST && holders <= 1 {
                let total = weight * (rows as f64).sqrt();
                let inverse = inverse(&a, [NOISE * total, NOISE.max(epsilon) * total])?;
                let size = processes.norm(widened(norm(inverse.values())?).re)?;
                hierarchy.gain = hierarchy.gain.max(weight * finite(size)?);
                hierarchy.inverse = Some(inverse);
                break;
            }

            // A unit diagonal makes it at least 1.
            let radius = finite(spectral_radius(&a, &halo)?)?.max(1.0);
            if self.coarsenings.is_none() {
                let block = if depth == 0 { self.block } else { width };
                found.extend(Coarsening::new(&a, &halo, (block, width), depth == 0)?);
            }
            let Some(coarsening) = self.coarsenings.as_ref().unwrap_or(&found).get(depth) else {
                hierarchy.levels.push(Level { a, halo, radius, transfers: None });
                break;
            };
            let Coarse { mut transfers, a: coarse, halo: coarse_halo, near: coarse_near } =
                coarsening.run(&a, radius, &near)?;
            near = coarse_near;
            let mut coarse = equilibrate(coarse, &coarse_halo, &mut near, false)?;
            transfers.halo.extend(&mut coarse.right)?;
            transfers.halo.extend(&mut coarse.left)?;
            transfers.p.scale_columns(&coarse.right)?;
            transfers.r.scale_rows(&coarse.left)?;
            hierarchy.levels.push(Level { a, halo, radius, transfers: Some(transfers) });
            (a, halo) = (coarse.a, coarse_halo);
        }
        self.coarsenings.get_or_insert(found);
        Ok(hierarchy)
    }
}

fn finite(number: f64) -> Result<f64> {
    let refusal = || {
        Error::invalid_argument(
            NAME,
            "the matrix or a near-null vector holds NaN or an infinity".into(),
        )
    };
    Some(number).filter(|number| number.is_finite()).ok_or_else(refusal)
}

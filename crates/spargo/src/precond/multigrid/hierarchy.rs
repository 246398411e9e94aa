//! The set-up: all levels' matrices, in double precision.

use super::coarsening::{Coarse, Coarsening};
use super::dense::{inverse, scattered};
use super::equilibrate::{Equilibrated, NOISE, NearNull, equilibrate};
use super::spectrum::spectral_radius;
use super::{NAME, Size};
use crate::algo::reduce::widened;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::Csr;
use crate::ops::dense::vector::norm;

/// A level with so few rows is inverted.
const COARSEST: usize = 160;

/// What a set-up keeps, to run again with new values.
pub struct Skeleton<T: Scalar, X: Indices> {
    block: usize,
    /// `width` items for each row.
    vectors: Vector<T>,
    width: usize,
    /// They are found by the first run.
    coarsenings: Option<Vec<Coarsening<T, X>>>,
}

/// A level that is smoothed. Its matrix has a unit diagonal.
pub struct Level<T: Scalar, X: Indices> {
    pub a: Csr<T, X>,
    pub radius: f64,
    /// P and R, unless no level is coarser.
    pub transfers: Option<[Csr<T, X>; 2]>,
}

pub struct Hierarchy<T: Scalar, X: Indices> {
    /// What the finest level's rows were multiplied by, and its columns.
    pub scales: [Vector<T>; 2],
    pub levels: Vec<Level<T, X>>,
    /// Of the coarsest matrix, if that is small.
    pub inverse: Option<Csr<T, X>>,
    pub sizes: Vec<Size>,
    /// About the most by which a cycle magnifies a vector, which is the scaled matrix's condition number.
    pub gain: f64,
}

impl<T: Scalar, X: Indices> Skeleton<T, X> {
    pub fn new(block: usize, vectors: Vector<T>, width: usize) -> Self {
        Self { block, vectors, width, coarsenings: None }
    }

    /// A is canonical, and after the first run has the same pattern. Its values were rounded to `epsilon`.
    pub fn run(&mut self, a: &Csr<T, X>, epsilon: f64) -> Result<Hierarchy<T, X>> {
        let (device, width) = (a.device(), self.width);
        let weights = Vector::filled(device, a.shape().0, 1.0)?;
        let mut near =
            NearNull { vectors: Vector::from_slice(device, &self.vectors)?, width, weights };
        let (noise, Equilibrated { mut a, left, right }) =
            (scattered::<T>(device, a.shape().0)?, equilibrate(a, &mut near, true)?);
        let mut hierarchy = Hierarchy {
            scales: [left, right],
            levels: Vec::new(),
            inverse: None,
            sizes: Vec::new(),
            gain: 1.0,
        };
        let mut found = Vec::new();
        loop {
            let (depth, rows, weight) = (hierarchy.levels.len(), a.shape().0, norm(&near.weights)?);
            hierarchy.sizes.push(Size { rows, nnz: a.nnz() });
            hierarchy.gain = hierarchy.gain.max(weight);
            if rows <= COARSEST {
                let total = weight * (rows as f64).sqrt();
                let inverse = inverse(&a, [NOISE * total, NOISE.max(epsilon) * total])?;
                hierarchy.gain =
                    hierarchy.gain.max(weight * finite(widened(norm(inverse.values())?).re)?);
                hierarchy.inverse = Some(inverse);
                break;
            }

            // A unit diagonal makes it at least 1.
            let radius = finite(spectral_radius(&a, noise.as_slice().slice(0..rows))?)?.max(1.0);
            if self.coarsenings.is_none() {
                found.extend(Coarsening::new(
                    &a,
                    if depth == 0 { self.block } else { width },
                    width,
                )?);
            }
            let Some(coarsening) = self.coarsenings.as_ref().unwrap_or(&found).get(depth) else {
                hierarchy.levels.push(Level { a, radius, transfers: None });
                break;
            };
            let Coarse { mut p, mut r, a: coarse, near: coarse_near } =
                coarsening.run(&a, radius, &near)?;
            near = coarse_near;
            let coarse = equilibrate(&coarse, &mut near, false)?;
            p.scale_columns(&coarse.right)?;
            r.scale_rows(&coarse.left)?;
            hierarchy.levels.push(Level { a, radius, transfers: Some([p, r]) });
            a = coarse.a;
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

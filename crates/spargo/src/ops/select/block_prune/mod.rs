//! Pruning whole blocks by their Frobenius norms.
//!
//! The norms, as the values of a CSR matrix, are pruned like any others. The values then follow
//! the pattern that is left.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::algo::percentile::{Share, percentile};
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, Vector};
use crate::format::{Blocking, Blocks, Bsr, BsrView, Csr, Layout, Pattern, PatternView};
use crate::ops::convert::reblock::{grouped, reblock};
use crate::ops::reorder::assemble::Ordering;

#[derive(Clone, Copy)]
enum Cut<'a, R> {
    At(Coefficient<'a, R>),
    Percent(f64),
}

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// The matrix without the blocks whose Frobenius norm is at most `threshold`. A block that
    /// holds NaN stays. Repeated blocks are judged by their sum.
    pub fn prune<'a>(&self, threshold: impl Into<Coefficient<'a, T::Real>>) -> Result<Self> {
        self.cut(Cut::At(threshold.into()))
    }

    /// The matrix without its smallest blocks: at most `percent` of them, by the rule of
    /// [`Csr::prune_percent`]. A block that holds NaN stays, and is not counted.
    pub fn prune_percent(&self, percent: f64) -> Result<Self> {
        self.cut(Cut::Percent(percent))
    }

    fn cut(&self, cut: Cut<'_, T::Real>) -> Result<Self> {
        self.as_canonical(|a| {
            let (pattern, values) = prune(a.view(), a.pattern(), a.block_shape(), cut)?;
            Ok(Self { blocking: a.blocking, pattern, values })
        })
    }
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The matrix without the entries of those blocks whose Frobenius norm is at most `threshold`.
    /// The blocks are those of [`to_bsr`](Self::to_bsr), but their zeros are never stored.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((1, 4), vec![0, 3], vec![0, 1, 2], vec![3.0, 4.0, 4.5])?;
    /// assert_eq!(a.prune_blocks((1, 2), 4.5)?.values().to_vec()?, [3.0, 4.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn prune_blocks<'a>(
        &self,
        block: (usize, usize),
        threshold: impl Into<Coefficient<'a, T::Real>>,
    ) -> Result<Self> {
        self.cut_blocks(block, Cut::At(threshold.into()))
    }

    /// As [`prune_blocks`](Self::prune_blocks), for the blocks that [`Bsr::prune_percent`] would drop.
    pub fn prune_blocks_percent(&self, block: (usize, usize), percent: f64) -> Result<Self> {
        self.cut_blocks(block, Cut::Percent(percent))
    }

    fn cut_blocks(&self, block: (usize, usize), cut: Cut<'_, T::Real>) -> Result<Self> {
        self.as_general(|a| {
            let (pattern, values) = prune(BsrView::of_entries(a.view()), a.pattern(), block, cut)?;
            Self::from_pattern(pattern, values)
        })
    }
}

/// What is left of `a`, whose canonical pattern this is. Its own blocks are 1×1 or of shape `block`.
fn prune<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    pattern: &Pattern<X>,
    block: (usize, usize),
    cut: Cut<'_, T::Real>,
) -> Result<(Pattern<X>, Vector<T>)> {
    let judged = Blocking::new(a.shape(), block, Layout::RowMajor)?;
    // A norm for each judged block, and where those are not A's own, for each entry that of its block.
    let (norms, spread) = if block == a.block_shape() {
        (norms(a, judged, pattern.view())?, None)
    } else if let Some(grouped) = grouped(pattern.view(), judged)? {
        let (norms, spread) = grouped_norms(a.values(), &grouped)?;
        (norms, Some(spread))
    } else {
        // SAFETY: the pattern is valid and canonical.
        let (blocks, _) = unsafe { reblock::<T, X>(a.into(), None, judged) }?;
        let norms = norms(a, judged, blocks.view())?;
        let spread = spread(a, Blocks::new(judged, blocks.view()), &norms)?;
        (norms, Some(spread))
    };

    let selected;
    let threshold = match cut {
        Cut::At(threshold) => threshold,
        Cut::Percent(percent) => {
            selected = percentile(norms.as_slice(), Share::AtMost(percent))?;
            Coefficient::from(&selected)
        }
    };
    let (kept, _) =
        Csr::from_pattern(pattern.clone(), spread.unwrap_or(norms))?.prune(threshold)?.into_parts();
    let values = restrict(a, kept.view())?;
    Ok((kept, values))
}

/// The norm of each of the blocks that overlap those of `a`.
fn norms<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    blocking: Blocking,
    blocks: PatternView<'_, X>,
) -> Result<Vector<T::Real>> {
    let mut norms = Vector::unwritten(a.device(), blocks.nnz())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::norms(gpu, a, blocking, blocks, norms.as_mut_slice())?,
        None => cpu::norms(a, blocking, blocks.host(), norms.as_mut_slice().host()),
    }
    Ok(norms)
}

/// The norm of each group of entries, and for each entry that of its group.
#[allow(clippy::type_complexity)]
fn grouped_norms<T: Scalar, X: Indices>(
    values: Slice<'_, T>,
    groups: &Ordering<X>,
) -> Result<(Vector<T::Real>, Vector<T::Real>)> {
    let mut norms = Vector::unwritten(values.device(), groups.starts.len())?;
    let mut spread = Vector::unwritten(values.device(), values.len())?;
    let outputs = [norms.as_mut_slice(), spread.as_mut_slice()];
    match values.device().as_gpu() {
        Some(gpu) => gpu::grouped_norms(gpu, values, groups, outputs)?,
        None => cpu::grouped_norms(values.host(), groups, outputs.map(|output| output.host())),
    }
    Ok((norms, spread))
}

/// For each entry of `a`, whose blocks are 1×1, the norm of the block that it falls in.
fn spread<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    blocks: Blocks<'_, X>,
    norms: &Vector<T::Real>,
) -> Result<Vector<T::Real>> {
    let mut spread = Vector::unwritten(a.device(), a.block_count())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::spread(gpu, a, blocks, norms.as_slice(), spread.as_mut_slice())?,
        None => cpu::spread(a, blocks, norms.as_slice().host(), spread.as_mut_slice().host()),
    }
    Ok(spread)
}

/// The values of those of `a`'s blocks that are in `kept`.
fn restrict<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    kept: PatternView<'_, X>,
) -> Result<Vector<T>> {
    let mut values = Vector::zeros(a.device(), kept.nnz() * a.blocking.area())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::restrict(gpu, a, kept, values.as_mut_slice())?,
        None => cpu::restrict(a, kept.host(), values.as_mut_slice().host()),
    }
    Ok(values)
}

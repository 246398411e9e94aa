//! From blocks to CSR.
//!
//! On a GPU, each warp writes an equal share of the entries, and fetches each from its block. The CPU
//! takes a row at a time.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use std::ptr;

use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::phases::{Arrays, Count, CountOutput, Target, check_offsets};
use crate::format::{Blocks, Bsr, Csr, Pattern};

const NAME: &str = "to_csr";

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// The same matrix with an entry for each value of each block, but none for the padding.
    /// A block's zeros stay; [`Csr::prune`] at 0 removes them.
    pub fn to_csr(&self) -> Result<Csr<T, X>> {
        // SAFETY: the matrix is valid and canonical.
        let (pattern, values) = self.as_canonical(|a| unsafe {
            expand(a.view().into(), Some(a.values().as_ptr()), true)
        })?;
        Csr::from_pattern(pattern, values)
    }

    /// The pattern of [`to_csr`](Self::to_csr), without its values.
    pub fn to_csr_pattern(&self) -> Result<Pattern<X>> {
        // SAFETY: the matrix is valid and canonical.
        self.as_canonical(|a| Ok(unsafe { expand::<T, X>(a.view().into(), None, true) }?.0))
    }

    /// Lends `work` this matrix, or if it needs one, a copy whose block columns strictly ascend.
    pub(crate) fn as_canonical<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.pattern.is_canonical() {
            return work(self);
        }
        let padded = Blocks::new(self.blocking.padded(), self.pattern.view());
        // SAFETY: the matrix is valid, and its block divides the padded shape.
        let (pattern, values) = unsafe { expand(padded, Some(self.values().as_ptr()), false) }?;
        let sorted =
            Csr::from_pattern(pattern, values)?.to_bsr(self.block_shape(), self.layout())?;
        work(&Self { blocking: self.blocking, ..sorted })
    }
}

/// Runs both phases.
///
/// # Safety
///
/// As for the input of [`fill`], and `canonical` is true of it.
pub(crate) unsafe fn expand<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: Option<*const T>,
    canonical: bool,
) -> Result<(Pattern<X>, Vector<T>)> {
    let (shape, from) = (a.blocking.shape, values.unwrap_or(ptr::null()));
    // Without padding the size is a product, so there is no need to wait for it.
    let known = a.count.filter(|_| a.blocking == a.blocking.padded());
    let known =
        || known.map(|blocks| Count::known(blocks.saturating_mul(a.blocking.area()), a.base));
    // SAFETY: the caller vouches for the input, and the new arrays are sized by its count.
    let Arrays { offsets, columns, values } = unsafe {
        Arrays::build(
            a.device(),
            (shape.0, a.base, values.is_some().into()),
            &|out| Ok(known().unwrap_or(count(a, out)?)),
            &|target| fill(a, from, target),
        )
    }?;
    Ok((Pattern::trusted(shape, a.base, offsets, columns, canonical), values))
}

/// Writes the row offsets of the blocks' entries.
///
/// # Safety
///
/// The pattern is valid, and no row has more entries than an offset can count. If the blocks'
/// width does not divide the matrix's, block columns strictly ascend.
pub unsafe fn count<X: Indices>(a: Blocks<'_, X>, out: CountOutput<'_, X>) -> Result<Count<X>> {
    check(a, out.offsets.as_slice())?;
    // SAFETY: the caller vouches for the pattern.
    unsafe {
        match a.device().as_gpu() {
            Some(gpu) => gpu::count(gpu, a, out),
            None => Ok(cpu::count(a.blocking, a.host(), out)),
        }
    }
}

/// Writes each row's entries in the order of its blocks. If `values` is null, only columns are written.
///
/// # Safety
///
/// As for [`count`], which wrote the target's offsets. `values` is null or has a block for each of
/// the pattern's. The target's arrays have the room that its offsets ask for, and overlap nothing else.
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: *const T,
    target: Target<'_, T, X>,
) -> Result<()> {
    check(a, target.offsets)?;
    // SAFETY: the caller vouches for the input and the target.
    unsafe {
        match a.device().as_gpu() {
            Some(gpu) => gpu::fill(gpu, a, values, target)?,
            None => cpu::fill(a, values, target),
        }
    }
    Ok(())
}

fn check<X: Indices>(a: Blocks<'_, X>, offsets: Slice<'_, X::Offset>) -> Result<()> {
    a.check(NAME)?;
    check_offsets(NAME, a.device(), a.blocking.shape.0, offsets)
}

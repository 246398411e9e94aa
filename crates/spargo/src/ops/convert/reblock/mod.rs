//! From blocks of one shape to blocks of another. CSR is the case of 1×1.
//!
//! A new block row meets a few old ones, and its columns are a merge of theirs.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
mod sweep;
mod tall;
#[cfg(test)]
mod tests;

use std::ptr;

pub(crate) use self::gpu::place;
pub(crate) use self::sweep::{Move, Sweep};
pub(crate) use self::tall::grouped;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::phases::{Arrays, Count, CountOutput, Target, check_offsets};
use crate::format::{Blocking, Blocks, Bsr, BsrView, Csr, Layout, Pattern};
use crate::ops::convert::expand;

const NAME: &str = "reblock";

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The same matrix in blocks of `block.0`×`block.1`. A block exists where it overlaps a stored
    /// entry, and holds zeros where there is none. Block columns ascend.
    ///
    /// ```
    /// use spargo::{Csr, Layout};
    ///
    /// let a: Csr<f64> = Csr::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0])?;
    /// let blocks = a.to_bsr((2, 2), Layout::RowMajor)?;
    /// assert_eq!(blocks.values().to_vec()?, [1.0, 0.0, 0.0, 3.0, 2.0, 0.0, 0.0, 0.0]);
    /// let rows = blocks.to_bsr((1, 3), Layout::RowMajor)?;
    /// assert_eq!(rows.values().to_vec()?, [1.0, 0.0, 2.0, 0.0, 3.0, 0.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn to_bsr(&self, block: (usize, usize), layout: Layout) -> Result<Bsr<T, X>> {
        let to = Blocking::new(self.shape(), block, layout)?;
        // SAFETY: the matrix is canonical.
        self.as_general(|a| unsafe { convert(BsrView::of_entries(a.view()), to) })
    }

    /// The number of blocks that [`to_bsr`](Self::to_bsr) would store, found from the pattern
    /// alone. The entries fill `nnz / (count · block.0 · block.1)` of them.
    pub fn count_blocks(&self, block: (usize, usize)) -> Result<usize> {
        let to = Blocking::new(self.shape(), block, Layout::RowMajor)?;
        self.as_general(|a| {
            if let Some(grouped) = grouped(a.pattern().view(), to)? {
                return Ok(grouped.pattern.nnz());
            }
            let mut offsets = Vector::unwritten(a.device(), to.grid().0 + 1)?;
            let out = CountOutput { base: a.pattern().base(), offsets: offsets.as_mut_slice() };
            // SAFETY: the matrix is canonical.
            unsafe { count(BsrView::of_entries(a.view()).into(), block, out) }?.wait()
        })
    }
}

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// The same matrix in blocks of another shape or layout. A new block exists where it overlaps
    /// an old one, whatever the values. Block columns ascend.
    pub fn to_bsr(&self, block: (usize, usize), layout: Layout) -> Result<Self> {
        let to = Blocking::new(self.shape(), block, layout)?;
        // SAFETY: the matrix is canonical.
        self.as_canonical(|a| unsafe { convert(a.view(), to) })
    }
}

/// # Safety
///
/// The block columns strictly ascend.
unsafe fn convert<T: Scalar, X: Indices>(a: BsrView<'_, T, X>, to: Blocking) -> Result<Bsr<T, X>> {
    // SAFETY: a view is valid, and the caller vouches for the order.
    let (pattern, values) = unsafe { reblock(a.into(), Some(a.values.as_ptr()), to) }?;
    Ok(Bsr { blocking: to, pattern, values })
}

/// Runs both phases.
///
/// # Safety
///
/// As for the input of [`fill`].
pub(crate) unsafe fn reblock<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: Option<*const T>,
    to: Blocking,
) -> Result<(Pattern<X>, Vector<T>)> {
    if to.block == (1, 1) {
        // SAFETY: the caller vouches for the input.
        return unsafe { expand::expand(a, values, true) };
    }
    let (from, each) = values.map_or((ptr::null(), 0), |values| (values, to.area()));
    // SAFETY: the caller vouches for the input, and the new arrays are sized by its count.
    let Arrays { offsets, columns, values } = unsafe {
        Arrays::build(
            a.device(),
            (to.grid().0, a.base, each),
            &|out| count(a, to.block, out),
            &|target| fill(a, from, to.block, to.layout, target),
        )
    }?;
    Ok((Pattern::trusted(to.grid(), a.base, offsets, columns, true), values))
}

/// Writes the row offsets of the blocks of this shape that overlap those of `a`.
///
/// # Safety
///
/// The pattern is valid, and each row's columns strictly ascend.
pub unsafe fn count<X: Indices>(
    a: Blocks<'_, X>,
    block: (usize, usize),
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    let to = check(a, block, Layout::RowMajor, out.offsets.as_slice())?;
    // SAFETY: the caller vouches for the pattern.
    unsafe {
        match a.device().as_gpu() {
            _ if block == (1, 1) => expand::count(a, out),
            Some(gpu) => gpu::count(gpu, a, to, out),
            None => Ok(cpu::count(a, to, out)),
        }
    }
}

/// Writes the blocks, with zeros where `a` has no value. If `values` is null, only columns are written.
///
/// # Safety
///
/// As for [`count`], which wrote the target's offsets. `values` is null or has a block for each of
/// the pattern's. The target's arrays have the room that its offsets ask for, and overlap nothing else.
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: *const T,
    block: (usize, usize),
    layout: Layout,
    target: Target<'_, T, X>,
) -> Result<()> {
    let to = check(a, block, layout, target.offsets)?;
    // SAFETY: the caller vouches for the input and the target.
    unsafe {
        match a.device().as_gpu() {
            _ if block == (1, 1) => expand::fill(a, values, target)?,
            Some(gpu) => gpu::fill(gpu, a, values, to, target)?,
            None => cpu::fill(a, values, to, target),
        }
    }
    Ok(())
}

fn check<X: Indices>(
    a: Blocks<'_, X>,
    block: (usize, usize),
    layout: Layout,
    offsets: Slice<'_, X::Offset>,
) -> Result<Blocking> {
    a.check(NAME)?;
    let to = Blocking::new(a.blocking.shape, block, layout)?;
    check_offsets(NAME, a.device(), to.grid().0, offsets).map(|()| to)
}

//! The phases of a product, which write to arrays that the caller owns. None waits for a GPU.
//!
//! They all need patterns in which each row's columns strictly ascend.

use super::{Factors, NAME, Product, cpu, gpu};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::phases::{Count, CountOutput, Target, check_offsets};
use crate::format::{CsrView, PatternView};

/// Writes the row offsets of AB + D.
///
/// # Safety
///
/// In each pattern, each row's columns strictly ascend.
pub unsafe fn count<X: Indices>(
    factors: Factors<'_, X>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    factors.check()?;
    check_offsets(NAME, factors.device(), factors.shape().0, out.offsets.as_slice())?;
    // SAFETY: the caller vouches for the order.
    unsafe { Symbolic::new(factors) }?.count(out)
}

/// Writes the entries of the product of the matrices as stored, with ascending columns.
///
/// # Safety
///
/// The target's offsets are what [`count`] wrote for the same patterns. Its arrays have the room
/// that those ask for, and overlap nothing else.
pub unsafe fn fill<T: Scalar, X: Indices>(
    product: Product<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let factors = product.factors();
    product.check()?;
    check_offsets(NAME, factors.device(), factors.shape().0, target.offsets)?;
    // SAFETY: the caller vouches for the patterns and the target.
    unsafe { Symbolic::new(factors)?.fill(product, target) }
}

/// Writes only the columns. The target's values are not used.
///
/// # Safety
///
/// As for [`fill`].
pub unsafe fn fill_columns<X: Indices>(
    factors: Factors<'_, X>,
    target: Target<'_, u8, X>,
) -> Result<()> {
    factors.check()?;
    check_offsets(NAME, factors.device(), factors.shape().0, target.offsets)?;
    // SAFETY: the caller vouches for the patterns and the target.
    unsafe { Symbolic::new(factors)?.fill_columns(target) }
}

/// Writes the product's value at each place of `c`, which may be any pattern of its shape.
///
/// # Safety
///
/// In each pattern, each row's columns strictly ascend. The values overlap nothing else.
pub unsafe fn fill_values<T: Scalar, X: Indices>(
    product: Product<'_, T, X>,
    c: PatternView<'_, X>,
    values: SliceMut<'_, T>,
) -> Result<()> {
    product.check()?;
    product.factors().check_alike("C", c)?;
    CsrView::new(c, values.as_slice())?;
    match c.device().as_gpu() {
        // SAFETY: the caller vouches for the order and the values.
        Some(gpu) => unsafe { gpu::sum_masked(gpu, product, c, values) },
        None => cpu::sum_masked(product, c, values.host()),
    }
}

/// What counting and filling both need to know of some patterns.
#[allow(clippy::large_enum_variant)]
pub enum Symbolic<'a, X: Indices> {
    Cpu(cpu::Symbolic<'a, X>),
    Gpu(gpu::Symbolic<'a, X>),
}

impl<'a, X: Indices> Symbolic<'a, X> {
    /// # Safety
    ///
    /// The factors have been checked, and are as for [`count`].
    pub unsafe fn new(factors: Factors<'a, X>) -> Result<Self> {
        match factors.device().as_gpu() {
            // SAFETY: the caller vouches for the patterns.
            Some(gpu) => unsafe { gpu::Symbolic::new(gpu, factors) }.map(Self::Gpu),
            None => cpu::Symbolic::new(factors).map(Self::Cpu),
        }
    }

    /// The output has been checked.
    pub fn count(&self, out: CountOutput<'_, X>) -> Result<Count<X>> {
        match self {
            Self::Cpu(symbolic) => Ok(symbolic.count(out)),
            Self::Gpu(symbolic) => symbolic.count(out),
        }
    }

    /// # Safety
    ///
    /// As for [`fill`], and the product has these patterns.
    pub unsafe fn fill<T: Scalar>(
        &self,
        product: Product<'_, T, X>,
        target: Target<'_, T, X>,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the target.
        unsafe {
            match self {
                Self::Cpu(symbolic) => cpu::fill(symbolic, product, target),
                Self::Gpu(symbolic) => gpu::fill(symbolic, product, target),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`fill`].
    pub unsafe fn fill_columns(&self, target: Target<'_, u8, X>) -> Result<()> {
        // SAFETY: the caller vouches for the target.
        unsafe {
            match self {
                Self::Cpu(symbolic) => symbolic.fill_columns(target),
                Self::Gpu(symbolic) => symbolic.fill_columns(target, true)?,
            }
        }
        Ok(())
    }
}

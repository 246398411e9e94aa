//! Dividing by pivots, and reporting bad ones. `pivots.cuh` has the twins.
//!
//! Work that meets a bad pivot goes on, and lowers a word on its device to the pivot's row. So the
//! caller decides when to wait for the answer.

use crate::algo::reduce::{narrowed, quotient, widened};
use crate::base::{Result, Scalar};
use crate::device::{Device, SliceMut, Vector};

/// What that word holds while all is well.
pub const NO_ROW: u64 = u64::MAX;

/// Lends `work` such a word, and waits for the first row that it reports.
pub fn first_reported(
    device: &Device,
    work: &mut dyn FnMut(SliceMut<'_, u64>) -> Result<()>,
) -> Result<Option<usize>> {
    let mut word = Vector::from_slice(device, &[NO_ROW])?;
    work(word.as_mut_slice())?;
    let row = word.into_vec()?[0];
    Ok((row != NO_ROW).then_some(row as usize))
}

/// Lowers a word on the host.
pub fn report(word: SliceMut<'_, u64>, row: u64) {
    let word = &mut word.host()[0];
    *word = row.min(*word);
}

/// a/b, which for real numbers is rounded correctly.
#[inline(always)]
pub fn divided<T: Scalar>(a: T, b: T) -> T {
    let (a, b) = (widened(a), widened(b));
    narrowed(if T::DTYPE.is_complex() { quotient(a, b) } else { (a.re / b.re).into() })
}

/// A zero pivot has been reported, and counts as 1.
#[inline(always)]
pub fn usable<T: Scalar>(pivot: T) -> T {
    if pivot == T::ZERO { T::ONE } else { pivot }
}

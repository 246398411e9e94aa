//! Pruning: dropping the entries of small magnitude.
//!
//! On a GPU, `count` marks each entry that stays with a bit, and reads the row offsets off the bits.
//! `fill` gives each thread block a long segment to compact. The threshold for a percentage is found by
//! radix selection.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::algo::percentile::{Share, percentile};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Slice};
use crate::format::phases::{Arrays, Count, CountOutput, Target, check_offsets};
use crate::format::{Csr, CsrView, Pattern};

const NAME: &str = "prune";

/// Which entries stay: those whose magnitude is above both the threshold and the floor.
#[derive(Clone, Copy, Debug)]
pub struct Keep<'a, R> {
    /// It may live on the device.
    pub threshold: Coefficient<'a, R>,
    /// A second threshold, which the host knows.
    pub floor: R,
    /// Whether an entry stays when it or the threshold is NaN.
    pub nan_stays: bool,
}

impl<'a, R: Scalar> Keep<'a, R> {
    /// The library's own rule, which loses nothing silently.
    pub fn above(threshold: impl Into<Coefficient<'a, R>>) -> Self {
        Self { threshold: threshold.into(), floor: -R::ONE, nan_stays: true }
    }
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The matrix without the entries whose magnitude is at most `threshold`. NaN stays.
    /// Repeated entries are judged by their sum.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((1, 3), vec![0, 3], vec![0, 1, 2], vec![-3.0, 0.5, 0.25])?;
    /// assert_eq!(a.prune(0.5)?.values().to_vec()?, [-3.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn prune<'a>(&self, threshold: impl Into<Coefficient<'a, T::Real>>) -> Result<Self> {
        let keep = Keep::above(threshold);
        if matches!(keep.threshold, Coefficient::Host(threshold) if threshold.to_re_im().0.is_nan())
        {
            return Err(Error::InvalidArgument {
                operation: NAME,
                cause: "the threshold is NaN".into(),
            });
        }
        keep.threshold.check(NAME, "the threshold", self.device())?;
        self.as_canonical(|a| {
            let (view, base) = (a.view(), a.pattern().base());
            // SAFETY: the arrays are new, and sized by a count of the same matrix under the same rule.
            let fill = |target: Target<'_, T, X>| unsafe { fill(view, keep, target) };
            let in_phases = || {
                Arrays::build(
                    a.device(),
                    (a.shape().0, base, 1),
                    &|out| count(view, keep, out),
                    &fill,
                )
            };
            let at_once = if a.device().is_gpu() { None } else { cpu::in_one_pass(view, keep) };
            let Arrays { offsets, columns, values } = at_once.map_or_else(in_phases, Ok)?;
            Ok(Self::from_pattern(
                Pattern::trusted(a.shape(), base, offsets, columns, true),
                values,
            )?
            .keeping(a.structure()))
        })
    }

    /// The matrix without its smallest entries: as many as can go without passing `percent` of them.
    /// Entries of equal magnitude all go or all stay. NaN stays, and is not counted; an entry that
    /// stands for two counts twice.
    pub fn prune_percent(&self, percent: f64) -> Result<Self> {
        let share = Share::AtMost(percent);
        self.as_canonical(|a| a.prune(&a.as_general(|whole| percentile(whole.values(), share))?))
    }
}

/// Writes the row offsets of the entries that stay. Rows may be in any order, and repeats are
/// judged one by one.
pub fn count<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    check(a, keep, out.offsets.as_slice())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::count(gpu, a, keep, out),
        None => Ok(cpu::count(a, keep, out)),
    }
}

/// Writes the entries that stay, in their order.
///
/// # Safety
///
/// The target's offsets are what [`count`] wrote for the same matrix and rule. Its arrays have the
/// room that those ask for, and overlap nothing else.
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    target: Target<'_, T, X>,
) -> Result<()> {
    check(a, keep, target.offsets)?;
    // SAFETY: the caller vouches for the target.
    unsafe {
        match a.device().as_gpu() {
            Some(gpu) => gpu::fill(gpu, a, keep, target)?,
            None => cpu::fill(a, keep, target),
        }
    }
    Ok(())
}

fn check<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    keep: Keep<'_, T::Real>,
    offsets: Slice<'_, X::Offset>,
) -> Result<()> {
    keep.threshold.check(NAME, "the threshold", a.device())?;
    check_offsets(NAME, a.device(), a.shape().0, offsets)
}

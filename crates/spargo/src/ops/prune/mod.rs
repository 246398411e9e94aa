//! Pruning: dropping the entries of small magnitude.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::primitives::phases::{Arrays, Count, Tally, Target, check_offsets};
use crate::{Coefficient, Csr, CsrView, Error, Indices, Pattern, Result, Scalar, Slice, Vector};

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
                    |tally| count(view, keep, tally),
                    fill,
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
    tally: Tally<'_, X>,
) -> Result<Count<X>> {
    check(a, keep, tally.offsets.as_slice())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::count(gpu, a, keep, tally),
        None => Ok(cpu::count(a, keep, tally)),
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

/// How many percent of the magnitudes that are not NaN should be at or below a threshold.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    /// The threshold is the smallest magnitude that takes in so many.
    AtLeast(f64),
    /// It is just below the smallest magnitude that would take in more.
    AtMost(f64),
}

impl Share {
    /// The share as the selection takes it. 16.1% of 1000 is 161, though the nearest double to 16.1
    /// makes it a hair more, so each is moved by a hair against its rounding.
    fn checked(self) -> Result<Self> {
        let (Self::AtLeast(percent) | Self::AtMost(percent)) = self;
        if !(0.0..=100.0).contains(&percent) {
            let cause = format!("the percentage is {percent}, not between 0 and 100");
            return Err(Error::InvalidArgument { operation: NAME, cause });
        }
        Ok(match self {
            Self::AtMost(_) if percent < 100.0 => {
                Self::AtMost(percent * (1.0 + 4.0 * f64::EPSILON))
            }
            _ => Self::AtLeast(percent * (1.0 - 4.0 * f64::EPSILON)),
        })
    }
}

/// The threshold for a share, which is negative if no magnitude may be at or below it. It is left on
/// the values' device, without waiting.
///
/// Magnitudes order as their bits do, so each pass finds a few more bits from a histogram.
pub fn percentile<T: Scalar>(values: Slice<'_, T>, share: Share) -> Result<Vector<T::Real>> {
    match values.device().as_gpu() {
        Some(gpu) => gpu::percentile(gpu, values, share.checked()?),
        None => Ok(vec![percentile_of_parts(values, share, &mut Ok)?].into()),
    }
}

/// The [`percentile`] of values that several processes hold, found on their hosts. `global_sum`
/// gives the sum of a histogram over them all, and each of them calls it equally often.
pub fn percentile_of_parts<T: Scalar>(
    values: Slice<'_, T>,
    share: Share,
    global_sum: &mut dyn FnMut(Vec<usize>) -> Result<Vec<usize>>,
) -> Result<T::Real> {
    cpu::percentile(&values.to_host()?, share.checked()?, global_sum)
}

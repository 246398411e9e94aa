//! Selection: the magnitude at or below which a given share of an array lies.

mod cpu;
mod gpu;

use crate::base::{Error, Result, Scalar};
use crate::device::{Slice, Vector};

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
            return Err(Error::InvalidArgument { operation: "prune", cause });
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

//! Selection: the magnitude at or below which a given share of an array lies.

mod cpu;
mod gpu;

use crate::base::{Error, Result, Scalar};
use crate::device::{Slice, Vector};

/// The bits of a magnitude that one pass finds, when the host picks them.
const DIGIT_BITS: u32 = 13;

/// What a pass counts: the bits from `shift` up to `unknown_bits`, of the magnitudes whose higher ones are `found`.
#[derive(Clone, Copy)]
struct Digit {
    found: u64,
    unknown_bits: u32,
    shift: u32,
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
        None => Ok(vec![percentile_of_parts(&[values], share, &mut Ok)?].into()),
    }
}

/// The [`percentile`] of arrays that several processes hold, on any devices. Only histograms come to the host.
/// `global_sum` gives the sum of one over all processes, and each of them calls it equally often.
pub fn percentile_of_parts<T: Scalar>(
    arrays: &[Slice<'_, T>],
    share: Share,
    global_sum: &mut dyn FnMut(Vec<usize>) -> Result<Vec<usize>>,
) -> Result<T::Real> {
    let (share, is_single) = (share.checked()?, T::DTYPE.is_single());
    let (mut found, mut unknown_bits, mut rank) = (0, if is_single { 31 } else { 63 }, None);
    while unknown_bits > 0 {
        let digit =
            Digit { found, unknown_bits, shift: u32::saturating_sub(unknown_bits, DIGIT_BITS) };
        let mut counts = vec![0; 1 << DIGIT_BITS];
        for &values in arrays {
            match values.device().as_gpu() {
                Some(gpu) => gpu::count_digits(gpu, values, digit, &mut counts)?,
                None => cpu::count_digits(values.host(), digit, &mut counts),
            }
        }
        let counts = global_sum(counts)?;
        let rank = rank.get_or_insert_with(|| {
            let total: usize = counts.iter().sum();
            total.min(match share {
                Share::AtLeast(percent) => (total as f64 * percent / 100.0).ceil() as usize,
                Share::AtMost(percent) => (total as f64 * percent / 100.0) as usize + 1,
            })
        });
        if *rank == 0 {
            return Ok(-T::Real::ONE);
        }
        let mut next = 0;
        while *rank > counts[next] {
            *rank -= counts[next];
            next += 1;
        }
        (found, unknown_bits) = (found | (next as u64) << digit.shift, digit.shift);
    }
    let threshold = match found.checked_sub(matches!(share, Share::AtMost(_)).into()) {
        None => -1.0,
        Some(bits) if is_single => f32::from_bits(bits as u32).into(),
        Some(bits) => f64::from_bits(bits),
    };
    Ok(T::Real::from_re_im(threshold, 0.0))
}

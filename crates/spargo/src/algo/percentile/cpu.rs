//! Selection on the CPU.

use super::Share;
use crate::base::{Result, Scalar, magnitude};
use crate::cpu::split;

/// The bits of a magnitude that one pass of the selection finds.
const DIGIT_BITS: u32 = 13;

pub fn percentile<T: Scalar>(
    values: &[T],
    share: Share,
    global_sum: &mut dyn FnMut(Vec<usize>) -> Result<Vec<usize>>,
) -> Result<T::Real> {
    let parts = split::evenly(values.len(), split::part_count(values.len(), 1));
    let (mut found, mut unknown_bits, mut rank) = (0_u64, u64::BITS - 1, None);
    while unknown_bits > 0 {
        let shift = unknown_bits.saturating_sub(DIGIT_BITS);
        let histograms = split::map(parts.clone(), |part| {
            let mut counts = vec![0_usize; 1 << DIGIT_BITS];
            let sizes = values[part]
                .iter()
                .map(|&value| magnitude(value).to_re_im().0)
                .filter(|size| !size.is_nan());
            for rest in
                sizes.map(|size| size.to_bits() ^ found).filter(|rest| rest >> unknown_bits == 0)
            {
                counts[(rest >> shift) as usize] += 1;
            }
            counts
        });
        let count = |digit: usize| histograms.iter().map(|counts| counts[digit]).sum::<usize>();
        let counts = global_sum((0..1 << DIGIT_BITS).map(count).collect())?;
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
        let mut digit = 0;
        while *rank > counts[digit] {
            *rank -= counts[digit];
            digit += 1;
        }
        (found, unknown_bits) = (found | (digit as u64) << shift, shift);
    }
    let threshold = match (share, f64::from_bits(found)) {
        (Share::AtLeast(_), size) => size,
        (Share::AtMost(_), 0.0) => -1.0,
        (Share::AtMost(_), size) if T::DTYPE.is_single() => (size as f32).next_down().into(),
        (Share::AtMost(_), size) => size.next_down(),
    };
    Ok(T::Real::from_re_im(threshold, 0.0))
}

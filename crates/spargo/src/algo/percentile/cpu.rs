//! Selection on the CPU.

use super::Digit;
use crate::base::{Scalar, magnitude};
use crate::cpu::split;

/// Adds the histogram of a digit to `counts`.
pub fn count_digits<T: Scalar>(values: &[T], digit: Digit, counts: &mut [usize]) {
    let (Digit { found, unknown_bits, shift }, digits) = (digit, counts.len());
    let bits = |size: f64| {
        if T::DTYPE.is_single() { (size as f32).to_bits().into() } else { size.to_bits() }
    };
    let histograms =
        split::map(split::evenly(values.len(), split::part_count(values.len(), 1)), |part| {
            let mut counts = vec![0_usize; digits];
            let sizes = values[part]
                .iter()
                .map(|&value| magnitude(value).to_re_im().0)
                .filter(|size| !size.is_nan());
            for rest in
                sizes.map(|size| bits(size) ^ found).filter(|rest| rest >> unknown_bits == 0)
            {
                counts[(rest >> shift) as usize] += 1;
            }
            counts
        });
    for histogram in histograms {
        counts.iter_mut().zip(histogram).for_each(|(total, count)| *total += count);
    }
}

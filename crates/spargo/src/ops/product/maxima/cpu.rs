//! The maxima on the CPU.

use crate::base::{Indices, Scalar};
use crate::cpu::split;
use crate::format::CsrView;

/// `a` is canonical and general, and has a column.
pub fn row_maxima<T: Scalar, X: Indices>(a: CsrView<'_, T, X>, maxima: &mut [T]) {
    let (rows, values, width) = (a.pattern.host(), a.values.host(), a.shape().1);
    split::by_rows(maxima, a.nnz(), &|start, maxima| {
        for (entries, maximum) in rows.each(start..start + maxima.len()).zip(maxima) {
            let stored = &values[entries];
            let first = if stored.len() < width { T::ZERO } else { stored[0] };
            *maximum = stored.iter().copied().fold(first, greater);
        }
    });
}

fn greater<T: Scalar>(a: T, b: T) -> T {
    let is_nan = |(re, im): (f64, f64)| re.is_nan() || im.is_nan();
    let (first, second) = (a.to_re_im(), b.to_re_im());
    if is_nan(first) || (!is_nan(second) && first >= second) { a } else { b }
}

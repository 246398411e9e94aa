//! The Kronecker product on the CPU.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::base::{Index, Indices, Result, Scalar};
use crate::format::CsrView;
use crate::format::phases::Arrays;

pub fn kron<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    b: CsrView<'_, T, X>,
) -> Result<Arrays<T, X>> {
    let (outer, inner, (height, width)) = (a.pattern.host(), b.pattern.host(), b.shape());
    let factors = move |row: usize| {
        let (i, k) = (row / height, row % height);
        (outer.entries(i..i + 1), inner.entries(k..k + 1))
    };
    let fill = |part: Range<usize>, columns: &mut [X::Column], values: &mut [T]| {
        let (left, right, mut slots) =
            (a.values.host(), b.values.host(), columns.iter_mut().zip(values));
        for (in_a, in_b) in part.map(factors).filter(|(_, in_b)| !in_b.is_empty()) {
            for i in in_a {
                let first = outer.column(i) * width + outer.base;
                for (j, (column, value)) in in_b.clone().zip(&mut slots) {
                    *column = X::Column::from_usize(first + inner.column(j));
                    *value = left[i] * right[j];
                }
            }
        }
    };
    Arrays::build(
        a.device(),
        (outer.count() * height, a.pattern.base, 1),
        &|out| {
            let length = |(in_a, in_b): (Range<usize>, Range<usize>)| in_a.len() * in_b.len();
            Ok(out.count_rows(|row| row, |part| part.map(factors).map(length)))
        },
        &|target| {
            let offsets = target.offsets.host();
            // SAFETY: the arrays are new, and sized by a count of the same pairs.
            unsafe { target.fill_rows(1, &|row| offsets[row].to_usize() + row, &fill) };
            Ok(())
        },
    )
}

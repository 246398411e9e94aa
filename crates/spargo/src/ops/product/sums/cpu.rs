//! The sums on the CPU. Their bits are the same for any number of threads.

use super::{Steps, Take};
use crate::algo::reduce::{narrowed, widened};
use crate::base::{Complex, Index, Indices, Scalar};
use crate::cpu::split;
use crate::format::CsrView;

/// `totals` has a zero for each real and each imaginary part of `sums`.
pub fn sums<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    steps: Steps,
    totals: &mut [f64],
    sums: &mut [T],
) {
    let (rows, values, is_complex) = (a.pattern.host(), a.values.host(), T::DTYPE.is_complex());
    let (term, parts) = (
        |take, row, at| taken(take, values[at], || rows.column(at) == row),
        1 + usize::from(is_complex),
    );
    if steps.by_column != Take::Nothing {
        for (row, entries) in rows.each(0..rows.count()).enumerate() {
            for (at, column) in entries.clone().zip(&rows.columns[entries]) {
                let (term, total) =
                    (term(steps.by_column, row, at), (column.to_usize() - rows.base) * parts);
                totals[total] += term.re;
                if is_complex {
                    totals[total + 1] += term.im;
                }
            }
        }
    }
    split::by_rows(sums, a.nnz(), &|start, sums| {
        for (row, sum) in (start..).zip(sums) {
            let mut total = Complex::new(
                totals[row * parts],
                if is_complex { totals[row * parts + 1] } else { 0.0 },
            );
            if steps.by_row != Take::Nothing {
                rows.entries(row..row + 1).for_each(|at| total += term(steps.by_row, row, at));
            }
            *sum = narrowed(total);
        }
    });
}

#[inline(always)]
fn taken<T: Scalar>(take: Take, value: T, is_diagonal: impl Fn() -> bool) -> Complex<f64> {
    match take {
        Take::All => widened(value),
        Take::Mirrored if !is_diagonal() => widened(value),
        Take::Conjugated if !is_diagonal() => widened(value).conj(),
        _ => Complex::ZERO,
    }
}

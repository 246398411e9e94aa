//! Incomplete LU and Cholesky factors with no fill, in place.
//!
//! Each row is eliminated with the rows left of its diagonal, in ascending order. A step needs the
//! columns that two rows share. Where one is far longer, it walks the other and searches that one, so a
//! hub costs its neighbours little.

mod cpu;
mod gpu;
#[cfg(test)]
pub mod tests;

use super::analysis::{Analysis, Order, Sides, report};
use super::substitute::Substitution;
use crate::base::{Complex, Indices, Result, Scalar, precision};
use crate::device::SliceMut;
use crate::format::{CsrView, PatternView};

/// A pivot within this many roundings of its diagonal entry is what cancellation has left of zero.
const NOISE: f64 = 16.0;

/// Which factors, and what is done about their pivots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// L·Lᴴ, in and from the lower triangle alone. Else L·U, with L's ones implied.
    pub is_cholesky: bool,
    /// Each diagonal entry first moves away from zero: by this share of itself for Cholesky, and of its
    /// row's largest entry for LU.
    pub shift: f64,
    /// Whether a row is bad if anything in it is not finite, or if its pivot is mere rounding, or for
    /// Cholesky negative. Else only a zero pivot is, and Cholesky takes the root of the magnitude.
    pub is_strict: bool,
    /// A tolerance, and the value that replaces a pivot of LU that is no larger.
    pub boost: Option<(f64, Complex<f64>)>,
}

impl Rules {
    /// The operation's name.
    pub fn name(&self) -> &'static str {
        if self.is_cholesky { "ic0" } else { "ilu0" }
    }

    /// A pivot is bad up to the first times its diagonal entry, and up to the second.
    fn floors<T: Scalar>(&self) -> [f64; 2] {
        let (epsilon, tiniest) = precision::<T>();
        if self.is_strict { [NOISE * epsilon, tiniest / epsilon] } else { [0.0; 2] }
    }
}

/// Queues the factorisation of a matrix whose plain lower triangle `lower` has analysed. It lowers the one
/// word of `bad_row` to the first bad row. A pivot that is zero or absent counts as 1.
pub fn factor_in_place<T: Scalar, X: Indices>(
    lower: &Substitution<X>,
    (pattern, values): (PatternView<'_, X>, SliceMut<'_, T>),
    rules: Rules,
    bad_row: SliceMut<'_, u64>,
) -> Result<()> {
    CsrView::new(pattern, values.as_slice())?;
    assert!(bad_row.len() == 1 && bad_row.device() == pattern.device());
    factor(lower.of_lower(rules.name(), pattern)?, (pattern, values), rules, bad_row)
}

/// The same, for operands that are known to fit.
pub(crate) fn factor<T: Scalar, X: Indices>(
    lower: &Analysis<X>,
    (pattern, values): (PatternView<'_, X>, SliceMut<'_, T>),
    rules: Rules,
    bad_row: SliceMut<'_, u64>,
) -> Result<()> {
    match &lower.order {
        Order::ByLevel(schedule) => gpu::factor(schedule, pattern, values, rules, bad_row),
        Order::Natural(splits, segments) => {
            let sides = Sides { rows: pattern.host(), splits };
            cpu::factor(sides, segments, values.host(), rules).map(|row| report(bad_row, row))
        }
    }
}

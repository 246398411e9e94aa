//! Judges an x by its true residual, whatever a method's recurrence says.
//!
//! Two tests must hold of r = b − A·x, unless ‖r‖ ≤ atol:
//!
//! 1. ‖r‖ ≤ rtol·‖b‖.
//! 2. The same, with each row of A and b divided by its largest entry. Without it a few huge rows, such
//!    as those of boundary values set by a penalty, would hide all the others. It is waived where the
//!    two relative residuals are near each other, since the first test then speaks for every row.
//!
//! Both count the bound on the residual's own error against x.

mod passes;
pub mod probe;

pub use self::passes::mend;
use super::method::System;
use crate::base::{Result, Scalar, precision};
use crate::device::{Slice, Vector};
use crate::ops::product::residual::Residual;

/// How near that is, as a ratio. Ordinary systems stay within it, and so stop where the first test does.
const SLACK: f64 = 100.0;

/// What is known of a system before any iteration, over all processes.
pub struct Survey {
    pub b_norm: f64,
    pub unknowns: usize,
    pub is_guess_zero: bool,
    /// Whether a diagonal preconditioner has a zero.
    pub has_zero_pivot: bool,
}

impl Survey {
    pub fn of<T: Scalar>(system: &mut System<'_, T>, x: Slice<'_, T>) -> Result<Self> {
        let reads = [system.b, x, system.m.diagonal];
        let [b_norm, unknowns, guessed, zeros] =
            norms(system, 1, &mut |system| passes::survey(&mut system.passes, reads))?;
        Ok(Self {
            b_norm,
            unknowns: unknowns as usize,
            is_guess_zero: guessed == 0.0,
            has_zero_pivot: zeros > 0.0,
        })
    }
}

/// When a residual is small enough.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub rtol: f64,
    pub atol: f64,
    pub b_norm: f64,
}

impl Tolerance {
    /// The largest ‖r‖ that passes the first test.
    pub fn target(&self) -> f64 {
        (self.rtol * self.b_norm).max(self.atol)
    }

    /// The ratio up to which the second test is waived. It shrinks where it would leave nothing to test.
    fn slack(&self) -> f64 {
        self.rtol.sqrt().recip().clamp(1.0, SLACK)
    }
}

/// The true residual of an x.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// ‖r‖.
    pub residual: f64,
    /// ‖r‖/‖b‖ with the rows scaled alike.
    pub scaled: f64,
    /// ‖b‖ with the rows scaled alike.
    scaled_b: f64,
    /// The most that ‖r‖ can be, and the least ‖r‖ that would speak for the scaled rows.
    bounds: [f64; 2],
    tolerance: Tolerance,
}

impl Verdict {
    /// Leaves the residual in the system, and the rows' sizes in the second spare vector.
    pub fn of<T: Scalar>(
        system: &mut System<'_, T>,
        tolerance: Tolerance,
        x: Slice<'_, T>,
        [errors, sizes]: [&mut Vector<T>; 2],
    ) -> Result<Self> {
        let out = Residual {
            values: system.r.as_mut_slice(),
            errors: errors.into(),
            row_sizes: sizes.into(),
        };
        match system.a.residual(system.b, x, out) {
            Some(done) => done?,
            None => probe::residual(system, x, errors, sizes)?,
        }
        let [residual, error, scaled_r, scaled_b] =
            norms(system, 4, &mut |System { b, r, passes, .. }| {
                passes::judge(passes, [r.as_slice(), errors.as_slice(), sizes.as_slice(), *b])
            })?;
        let scaled = if scaled_r == 0.0 { 0.0 } else { scaled_r / scaled_b };
        // The margin is for the rounding of the norms, which are summed in double precision.
        let bounds = [residual + error, scaled / tolerance.slack() * tolerance.b_norm]
            .map(|bound| bound * (1.0 + 1e-12));
        Ok(Self { residual, scaled, scaled_b, bounds, tolerance })
    }

    pub fn is_finite(&self) -> bool {
        self.bounds[0].is_finite() && self.tolerance.b_norm.is_finite()
    }

    pub fn is_converged(&self) -> bool {
        let scaled = if self.hides_rows() {
            self.bounds[1] * self.tolerance.slack()
        } else {
            self.bounds[1]
        };
        self.bounds[0] <= self.tolerance.atol
            || [self.bounds[0], scaled].iter().all(|&bound| bound <= self.tolerance.target())
    }

    /// How far x is from passing, as one number that must fall.
    pub fn distance(&self) -> f64 {
        self.bounds[0].max(self.bounds[1])
    }

    /// Whether small rows are further from their goal than ‖r‖ shows.
    pub fn hides_rows(&self) -> bool {
        self.bounds[1] > self.bounds[0]
    }

    /// Gives each row of the system the residual that it may keep if both tests are to hold at the
    /// full tolerance. A row that is already as exact as its item of b gets a residual of zero, so
    /// that the rounding of a huge one does not steer the iteration. Gives the ‖r‖ that is left.
    pub fn allot<T: Scalar>(&self, system: &mut System<'_, T>, sizes: &Vector<T>) -> Result<f64> {
        let Tolerance { rtol, atol, b_norm } = self.tolerance;
        let rtol = rtol.max(precision::<T>().0);
        let limits = [rtol * self.scaled_b, rtol * b_norm, atol.max(precision::<T>().1)];
        system.allowances = system.vector()?;
        let [residual, ..] =
            norms(system, 1, &mut |System { b, r, allowances, passes, .. }| {
                passes::allot(passes, limits, [sizes.as_slice(), *b], [r.into(), allowances.into()])
            })?;
        Ok(residual)
    }
}

/// Runs a pass whose first `count` sums are of squares, each of items that it first multiplies by
/// the like one of its `numbers`. Gives their roots, and the other sums as they are. Where a square
/// has overflowed or vanished, the pass runs once more at another scale.
fn norms<'a, T: Scalar>(
    system: &mut System<'a, T>,
    count: usize,
    pass: &mut dyn FnMut(&mut System<'a, T>) -> Result<()>,
) -> Result<[f64; 4]> {
    let mut at_scales = |scales| {
        system.passes.numbers = scales;
        pass(system)?;
        system.passes.sums(&passes::VERDICT).map(|sums| sums.0)
    };
    let mut scales = [1.0; 4];
    let mut sums = at_scales(scales)?;
    for (scale, &sum) in scales.iter_mut().zip(&sums).take(count) {
        *scale = if sum < 1e-240 {
            2_f64.powi(600)
        } else if sum > 1e300 {
            2_f64.powi(-600)
        } else {
            1.0
        };
    }
    if scales != [1.0; 4] {
        sums = at_scales(scales)?;
    }
    Ok(std::array::from_fn(|at| if at < count { sums[at].sqrt() / scales[at] } else { sums[at] }))
}

//! The operands of C = αAB + βD, and their checks.

use super::NAME;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Device};
use crate::format::{CsrView, PatternView};

/// The patterns of A, B and D.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Factors<'a, X: Indices> {
    pub a: PatternView<'a, X>,
    pub b: PatternView<'a, X>,
    pub d: Option<PatternView<'a, X>>,
}

/// αAB, or αAB + βD.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Product<'a, T, X: Indices> {
    pub alpha: Coefficient<'a, T>,
    pub a: CsrView<'a, T, X>,
    pub b: CsrView<'a, T, X>,
    pub addend: Option<(Coefficient<'a, T>, CsrView<'a, T, X>)>,
}

impl<'a, X: Indices> Factors<'a, X> {
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.a.shape.0, self.b.shape.1)
    }

    pub(super) fn device(&self) -> &'a Device {
        self.a.device()
    }

    /// The entries of all three.
    pub(super) fn nnz(&self) -> usize {
        self.a.nnz() + self.b.nnz() + self.d.map_or(0, |d| d.nnz())
    }

    pub(super) fn check(&self) -> Result<()> {
        check_chain(("A", self.a), ("B", self.b))?;
        self.d.map_or(Ok(()), |d| self.check_alike("D", d))
    }

    /// Checks that the operand called `name` has the shape and the device of AB.
    pub(super) fn check_alike(&self, name: &str, other: PatternView<'_, X>) -> Result<()> {
        let ((m, n), (rows, cols)) = (self.shape(), other.shape);
        if (m, n) != (rows, cols) {
            let cause = format!("the product is {m}×{n} but {name} is {rows}×{cols}");
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        self.device().check_holds(NAME, "A", &[(name, other.device())])
    }
}

/// Checks that two named matrices can be multiplied.
pub fn check_chain<X: Indices>(
    (first, a): (&str, PatternView<'_, X>),
    (second, b): (&str, PatternView<'_, X>),
) -> Result<()> {
    let ((m, inner), (rows, n)) = (a.shape, b.shape);
    if inner != rows {
        let cause =
            format!("{first} is {m}×{inner}, so {second} needs {inner} rows, but is {rows}×{n}");
        return Err(Error::ShapeMismatch { operation: NAME, cause });
    }
    a.device().check_holds(NAME, first, &[(second, b.device())])
}

impl<'a, T: Scalar, X: Indices> Product<'a, T, X> {
    pub(super) fn plain(a: CsrView<'a, T, X>, b: CsrView<'a, T, X>) -> Self {
        Self { alpha: T::ONE.into(), a, b, addend: None }
    }

    pub(super) fn factors(&self) -> Factors<'a, X> {
        Factors { a: self.a.pattern, b: self.b.pattern, d: self.addend.map(|(_, d)| d.pattern) }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.factors().check()?;
        self.alpha.check(NAME, "alpha", self.a.device())?;
        self.addend.map_or(Ok(()), |(beta, _)| beta.check(NAME, "beta", self.a.device()))
    }
}

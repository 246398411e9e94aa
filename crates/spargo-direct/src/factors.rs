//! Choosing a factorisation, judging it, and solving with it.
//!
//! Rounding hides most zero pivots, and a condition number depends on the scaling. So the factors
//! are put to a test instead. They solve for a random vector, and a step of refinement with an exact
//! residual measures that solution's error. For a singular matrix it is as large as the solution.

use faer::MatMut;

use crate::cholesky::Cholesky;
use crate::lu::Lu;
use crate::matrix::{Matrix, Scales};
use crate::number::{Number, largest};
use crate::{Fault, Input, Limits, Result, Solve, System, copied, filled, matching};

/// A solution with a larger share of error than this has no correct digit.
const NO_DIGIT: f64 = 0.1;
/// After a correction of this share, the next would be below the rounding.
const SETTLED: f64 = 1e-8;
const MOST_REFINEMENTS: usize = 2;
/// How many right-hand sides share a pass over the factors.
const BATCH: usize = 16;
const TRANSPOSE: System = System { transposed: true, conjugated: false };

pub struct Typed<T> {
    /// Scaled, as it was factored.
    a: Matrix<T>,
    scales: Scales,
    method: Method<T>,
}

enum Method<T> {
    Cholesky(Box<Cholesky<T>>),
    Lu(Lu<T>),
}

impl<T: Number> Typed<T> {
    pub fn new(input: Input<'_>, limits: Limits) -> Result<Self> {
        let mut a = Matrix::new(input)?;
        if a.may_be_definite()? {
            let scales = a.scale_by_diagonal()?;
            if let Some(factor) = Cholesky::new(&a, limits)? {
                return Self { a, scales, method: Method::Cholesky(Box::new(factor)) }
                    .tested(limits);
            }
            a = Matrix::new(input)?;
        }
        matching::check(&a.offsets, &a.columns)?;
        let scales = a.equilibrate()?;
        let method = Method::Lu(Lu::new(&a, limits)?);
        Self { a, scales, method }.tested(limits)
    }

    fn tested(self, limits: Limits) -> Result<Self> {
        let mut b = filled(self.len(), T::default())?;
        (0..self.a.size()).for_each(|row| b[row] = T::from_parts(noise(row), 0.0));
        let mut x = copied(&b)?;
        self.substitute(System::default(), &mut x)?;
        if self.refine(System::default(), &b, &mut x)? <= NO_DIGIT {
            return Ok(self);
        }
        Err(Fault::Singular(self.dependent_row(b, limits)?))
    }

    /// The row with the most weight in a combination of rows that vanishes. Solving with the
    /// transpose finds one, from any start.
    fn dependent_row(mut self, start: Vec<T>, limits: Limits) -> Result<usize> {
        let (n, mut weights) = (self.a.size(), copied(&start)?);
        self.substitute(TRANSPOSE, &mut weights)?;
        if largest(&weights).1.is_infinite() && matches!(self.method, Method::Lu(_)) {
            // A pivot was exactly zero. In a matrix close by, it is only tiny.
            for (at, value) in self.a.values.iter_mut().enumerate() {
                *value = *value * (1.0 + 1e-12 * noise(at));
            }
            drop(self.method);
            self.method = Method::Lu(Lu::new(&self.a, limits)?);
            weights = start;
            self.substitute(TRANSPOSE, &mut weights)?;
        }
        Ok(largest(&weights[..n]).0)
    }

    /// The length of the vectors that the factors take. Items past the matrix's size start as zeros.
    fn len(&self) -> usize {
        match &self.method {
            Method::Cholesky(_) => self.a.size(),
            Method::Lu(lu) => lu.size(),
        }
    }

    /// Solves for vectors that lie one after another, with the scaled matrix.
    fn substitute(&self, system: System, vectors: &mut [T]) -> Result<()> {
        let Some(count) = vectors.len().checked_div(self.len()) else { return Ok(()) };
        let x = MatMut::from_column_major_slice_mut(vectors, self.len(), count);
        match &self.method {
            Method::Cholesky(factor) => factor.solve(system, x),
            Method::Lu(lu) => lu.solve(system, x),
        }
    }

    /// Takes a step of refinement for each vector, and gives the largest correction's share of its x.
    fn refine(&self, system: System, b: &[T], x: &mut [T]) -> Result<f64> {
        let (n, len, mut steps) = (self.a.size(), self.len().max(1), copied(b)?);
        for (step, x) in steps.chunks_mut(len).zip(x.chunks(len)) {
            self.a.subtract_product(system, x, &mut step[..n])?;
        }
        self.substitute(system, &mut steps)?;
        let mut share = 0.0_f64;
        for (step, x) in steps.chunks(len).zip(x.chunks_mut(len)) {
            let (change, size) = (largest(&step[..n]).1, largest(&x[..n]).1);
            if change.is_finite() {
                share = share.max(change / size.max(f64::MIN_POSITIVE));
                x.iter_mut().zip(step).for_each(|(item, &step)| *item += step);
            } else {
                share = f64::INFINITY;
            }
        }
        Ok(share)
    }
}

impl<T: Number> Solve for Typed<T> {
    fn method(&self) -> &'static str {
        match self.method {
            Method::Cholesky(_) => "cholesky",
            Method::Lu(_) => "lu",
        }
    }

    fn solve(&self, system: System, refined: bool, vectors: &mut [f64]) -> Result<()> {
        let (len, stride) = (self.len(), (self.a.size() * T::PARTS).max(1));
        let Scales { rows, columns } = &self.scales;
        let (before, after) = if system.transposed { (columns, rows) } else { (rows, columns) };
        for batch in vectors.chunks_mut(BATCH * stride) {
            let mut x = filled(batch.len() / stride * len, T::default())?;
            for (x, parts) in x.chunks_mut(len).zip(batch.chunks(stride)) {
                for (row, &scale) in before.iter().enumerate() {
                    x[row] = T::read(parts, row) * scale;
                }
            }
            let b = refined.then(|| copied(&x)).transpose()?;
            self.substitute(system, &mut x)?;
            for b in b.iter().cycle().take(MOST_REFINEMENTS) {
                if self.refine(system, b, &mut x)? <= SETTLED {
                    break;
                }
            }
            for (x, parts) in x.chunks(len).zip(batch.chunks_mut(stride)) {
                for ((parts, &item), &scale) in parts.chunks_mut(T::PARTS).zip(x).zip(after) {
                    parts.copy_from_slice(&(item * scale).parts()[..T::PARTS]);
                }
            }
        }
        Ok(())
    }
}

/// A number between −1 and 1 that seems unrelated to those of other indices.
fn noise(index: usize) -> f64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let stir = |bits: u64| (bits ^ bits >> 32).wrapping_mul(GOLDEN);
    stir(stir(stir(index as u64 + 1))) as i64 as f64 / i64::MAX as f64
}

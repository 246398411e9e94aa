//! Functions of each entry: alone, or with a number, a dense matrix or another sparse one.
//!
//! The second operand is first lined up with the entries, by the steps of `locate`. All that is left is
//! one pass over plain arrays, whose function is a run-time argument.
#![allow(unsafe_code)]

mod cpu;
mod functions;
mod gpu;
#[cfg(test)]
mod tests;

pub use functions::{Binary, Unary};

use crate::base::{Complex, Error, Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::{Csr, DenseView};
use crate::ops::dense::cast::{Cast, Strided};
use crate::ops::elementwise::locate::{fetch, find_entries, sample};

const NAME: &str = "apply";

/// What is done to each item.
#[derive(Clone, Copy)]
enum Step<'a, T> {
    Alone(Unary),
    WithNumber(Binary, T),
    /// With an item of its own, on the same device.
    WithItems(Binary, Slice<'a, T>),
}

fn apply<T: Scalar>(items: Slice<'_, T>, step: Step<'_, T>) -> Result<Vector<T>> {
    let mut results = Vector::unwritten(items.device(), items.len())?;
    match items.device().as_gpu() {
        Some(gpu) => gpu::apply(gpu, items, step, results.as_mut_slice())?,
        None => cpu::apply(items.host(), step, results.as_mut_slice().host()),
    }
    Ok(results)
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The function of each entry. The result shares the pattern of a canonical, general matrix.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((1, 3), vec![0, 2], vec![0, 2], vec![-4.0, 9.0])?;
    /// assert_eq!(a.map(spargo::Unary::Sign)?.values().to_vec()?, [-1.0, 1.0]);
    /// assert_eq!(a.map_with(spargo::Binary::Maximum, 0.0)?.values().to_vec()?, [0.0, 9.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn map(&self, function: Unary) -> Result<Self> {
        if T::DTYPE.is_complex() && !function.takes_complex() {
            let cause = format!("{function:?} takes real values, not {}", T::DTYPE);
            return Err(Error::invalid_argument(NAME, cause));
        }
        self.as_general(|a| a.stepped(Step::Alone(function)))
    }

    /// The function of each entry and a number, as in [`map`](Self::map). Only stored entries are
    /// visited, whatever the function would make of a zero.
    pub fn map_with(&self, function: Binary, number: T) -> Result<Self> {
        self.as_general(|a| a.stepped(Step::WithNumber(function, number)))
    }

    /// As [`map_with`](Self::map_with), with the item of a dense matrix at each entry's place. A side of
    /// 1 stands for any length.
    pub fn map_with_dense<'a>(
        &self,
        function: Binary,
        dense: impl Into<DenseView<'a, T>>,
    ) -> Result<Self> {
        let dense = dense.into();
        self.as_general(|a| {
            let items = sample(NAME, a.pattern().view(), dense)?;
            a.stepped(Step::WithItems(function, items.as_slice()))
        })
    }

    /// The function of this matrix and another, wherever either has an entry. The other's is then zero
    /// if it has none.
    pub fn combine(&self, function: Binary, other: &Self) -> Result<Self> {
        let (union, _) = self.add(other)?.into_parts();
        let lined_up = |operand: &Self| {
            operand.as_general(|operand| {
                let positions = find_entries(union.view(), operand.pattern().view())?;
                // SAFETY: the positions were found in the operand.
                unsafe { fetch(operand, positions.as_slice()) }
            })
        };
        let (left, right) = (lined_up(self)?, lined_up(other)?);
        let results = apply(left.as_slice(), Step::WithItems(function, right.as_slice()))?;
        Self::from_pattern(union, results)
    }

    /// The real parts, as in [`map`](Self::map).
    pub fn real(&self) -> Result<Csr<T::Real, X>> {
        self.as_general(|a| {
            let mut parts = Vector::<T::Real>::unwritten(a.device(), a.nnz())?;
            let every = |address: u64, bytes: usize| Strided {
                address: address as usize,
                dtype: T::DTYPE.real(),
                strides: [0, 0, bytes as isize],
            };
            let from = every(a.values().address(), size_of::<T>());
            let to = every(parts.as_mut_slice().address(), size_of::<T::Real>());
            let (shape, factor) = ([1, 1, a.nnz()], Complex::ONE);
            // SAFETY: each value starts with its real part, and the target is new.
            unsafe { Cast { shape, from, to, factor, conjugate: false }.run(a.device()) }?;
            Csr::from_pattern(a.pattern().clone(), parts)
        })
    }

    fn stepped(&self, step: Step<'_, T>) -> Result<Self> {
        Self::from_pattern(self.pattern().clone(), apply(self.values(), step)?)
    }
}

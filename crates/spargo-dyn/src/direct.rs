//! The direct solver.

use std::sync::Arc;

use spargo::{Dtype, Op, Result};

use crate::dense::{DenseView, DenseViewMut};
use crate::dispatch::{widening, with_scalar, with_types};
use crate::matrix::Matrix;
use crate::pattern::Plan;

/// A [`spargo::DirectFactors`] of any type. Clones share it.
#[derive(Clone)]
pub struct DirectFactors {
    typed: Plan,
    dtype: Dtype,
    method: &'static str,
}

impl DirectFactors {
    /// Factors a matrix, whose blocks are expanded, for solves with iterative refinement or without.
    pub fn new(a: &Matrix, is_refined: bool) -> Result<Self> {
        let dtype = a.dtype();
        widening(a.width(), &|width| {
            with_types!(dtype, width, |T, X| {
                let a = a.csr::<T, X>()?;
                let factors = spargo::DirectFactors::new(&a)?;
                let factors = if is_refined { factors.refined() } else { factors };
                Ok(Self { method: factors.method(), typed: Arc::new(factors), dtype })
            })
        })
    }

    /// [`spargo::DirectFactors::method`].
    pub fn method(&self) -> &'static str {
        self.method
    }

    /// Solves op(A)·x = b for each column of b.
    pub fn solve(&self, op: Op, b: DenseView<'_>, x: DenseViewMut<'_>) -> Result<()> {
        with_scalar!(self.dtype, |T| {
            let factors: &spargo::DirectFactors<T> =
                self.typed.downcast_ref().expect("it has its tag's type");
            factors.solve_columns(op, b.typed::<T>("b")?, x.typed::<T>("x")?)
        })
    }
}

//! Matrices whose values can no longer change.

use std::sync::Arc;

use spargo::{Device, Dtype, Op, Result};

use crate::array::{Coefficient, Slice, SliceMut};
use crate::dispatch::{Width, widening, with_types};
use crate::matrix::Matrix;
use crate::pattern::Plan;

/// A [`spargo::Frozen`] of any types. Clones share it.
#[derive(Clone)]
pub struct Frozen {
    typed: Plan,
    dtype: Dtype,
    width: Width,
}

/// What a frozen matrix is, at one time.
#[allow(missing_docs)]
pub struct Facts {
    pub shape: (usize, usize),
    pub nnz: usize,
    pub dtype: Dtype,
    pub device: Device,
    pub strategy: &'static str,
    pub bytes: usize,
}

/// Evaluates `$body` with a frozen matrix's typed self.
macro_rules! with_frozen {
    ($erased:ident, |$a:ident: $T:ident| $body:expr) => {
        with_types!($erased.dtype, $erased.width, |$T, X| {
            let $a: &spargo::Frozen<$T, X> =
                $erased.typed.downcast_ref().expect("it has its tags' types");
            $body
        })
    };
}

impl Matrix {
    /// [`spargo::Csr::freeze`]. Blocks are expanded.
    pub fn freeze(&self) -> Result<Frozen> {
        let dtype = self.dtype();
        widening(self.width(), &|width| {
            with_types!(dtype, width, |T, X| {
                Ok(Frozen { typed: Arc::new(self.csr::<T, X>()?.freeze()?), dtype, width })
            })
        })
    }
}

impl Frozen {
    /// Computes y ← α·op(A)·x + β·y.
    pub fn multiply(
        &self,
        op: Op,
        alpha: Coefficient<'_>,
        x: Slice<'_>,
        beta: Coefficient<'_>,
        y: SliceMut<'_>,
    ) -> Result<()> {
        with_frozen!(self, |a: T| {
            let (alpha, beta) = (alpha.typed::<T>("alpha")?, beta.typed::<T>("beta")?);
            a.spmv(op, alpha, x.typed("x")?, beta, y.typed("y")?)
        })
    }

    /// The matrix as CSR, with values of its own.
    pub fn to_csr(&self) -> Result<Matrix> {
        with_frozen!(self, |a: T| a.to_csr().map(Matrix::of_csr))
    }

    /// What it is.
    pub fn facts(&self) -> Facts {
        let facts: Result<_> = with_frozen!(self, |a: T| {
            let (shape, nnz, device) = (a.shape(), a.nnz(), a.device().clone());
            Ok(Facts {
                shape,
                nnz,
                dtype: self.dtype,
                device,
                strategy: a.strategy(),
                bytes: a.bytes(),
            })
        });
        facts.expect("a matrix's values are scalars")
    }
}

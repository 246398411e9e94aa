//! Sums, once or by a plan.
#![allow(unsafe_code)]

use std::sync::Arc;

use spargo::{Csr, Dtype, Error, Result};

use crate::array::{Coefficient, Vector};
use crate::dispatch::{widening, with_types};
use crate::matrix::Matrix;
use crate::pattern::{Known, Pattern, Plan};
use crate::view::Format;

impl Matrix {
    /// α·self + β·other, as CSR.
    pub fn add(&self, alpha: Coefficient<'_>, beta: Coefficient<'_>, other: &Self) -> Result<Self> {
        widening(self.width().max(other.width()), &|width| {
            with_types!(self.dtype(), width, |T, X| {
                let (alpha, beta) = (alpha.typed::<T>("alpha")?, beta.typed::<T>("beta")?);
                spargo::add::<T, X>(alpha, &self.csr()?, beta, &other.csr()?).map(Self::of_csr)
            })
        })
    }
}

/// A [`spargo::AddPlan`] for general CSR matrices of one value type.
pub struct AddPlan {
    typed: Plan,
    dtype: Dtype,
    inputs: [Pattern; 2],
    /// Every result shares this, and so its plans for products.
    pattern: Pattern,
}

impl AddPlan {
    /// Plans sums of matrices with these patterns, and values of this type.
    pub fn new(a: &Pattern, b: &Pattern, dtype: Dtype) -> Result<Self> {
        widening(a.width().max(b.width()), &|width| {
            with_types!(dtype, width, |T, X| {
                let plan = spargo::AddPlan::<T, X>::new(X::of(a)?, X::of(b)?)?;
                let pattern = X::erase(plan.pattern().clone());
                Ok(Self { typed: Arc::new(plan), dtype, inputs: [a.clone(), b.clone()], pattern })
            })
        })
    }

    /// The patterns of A and of B.
    pub fn inputs(&self) -> &[Pattern; 2] {
        &self.inputs
    }

    /// αA + βB, as a new matrix.
    pub fn run(
        &self,
        alpha: Coefficient<'_>,
        a: &Matrix,
        beta: Coefficient<'_>,
        b: &Matrix,
    ) -> Result<Matrix> {
        let values =
            Vector::unwritten(a.device(), self.dtype, self.pattern.view().columns().len())?;
        let c = Matrix {
            shape: a.shape,
            format: Format::GENERAL,
            pattern: self.pattern.clone(),
            values,
        };
        // SAFETY: the values are new.
        unsafe { self.run_into(alpha, a, beta, b, &c) }.map(|()| c)
    }

    /// Overwrites the values of `c`, a result of this plan, with αA + βB.
    ///
    /// # Safety
    ///
    /// Those values may be written, and nothing else uses them meanwhile, not even as A's or B's.
    pub unsafe fn run_into(
        &self,
        alpha: Coefficient<'_>,
        a: &Matrix,
        beta: Coefficient<'_>,
        b: &Matrix,
        c: &Matrix,
    ) -> Result<()> {
        if !c.pattern.is(&self.pattern) {
            return Err(Error::invalid_argument("add", "out is not a result of this plan".into()));
        }
        with_types!(self.dtype, self.pattern.width(), |T, X| {
            let plan: &spargo::AddPlan<T, X> =
                self.typed.downcast_ref().expect("it has its tags' types");
            let (alpha, beta) = (alpha.typed::<T>("alpha")?, beta.typed::<T>("beta")?);
            let mut sum = Csr::from_pattern(plan.pattern().clone(), c.values.typed("out")?)?;
            plan.run_into(alpha, &a.csr()?, beta, &b.csr()?, &mut sum)
        })
    }
}

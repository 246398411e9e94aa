//! Products of sparse matrices: once, by a plan, or in phases.
#![allow(unsafe_code, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use std::sync::Arc;

use spargo::internal::phases as typed;
use spargo::{Csr, Dtype, Error, GalerkinPlan, I32, Result, Scalar};

use crate::array::{Coefficient, SliceMut, Vector};
use crate::dispatch::{Width, widening, with_scalar, with_types};
use crate::matrix::Matrix;
use crate::pattern::{Known, Pattern, PatternView, Plan};
use crate::phases::{Count, CountOutput, Target, of};
use crate::view::{Format, MatrixView};

impl Matrix {
    /// self·other, as CSR.
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        widening(self.width().max(other.width()), &|width| {
            with_types!(self.dtype(), width, |T, X| {
                self.csr::<T, X>()?.matmul(&other.csr()?).map(Self::of_csr)
            })
        })
    }

    /// α·self·other + β·addend, as CSR.
    pub fn matmul_add(
        &self,
        alpha: Coefficient<'_>,
        other: &Self,
        beta: Coefficient<'_>,
        addend: &Self,
    ) -> Result<Self> {
        widening(self.width().max(other.width()).max(addend.width()), &|width| {
            with_types!(self.dtype(), width, |T, X| {
                let (alpha, beta) = (alpha.typed::<T>("alpha")?, beta.typed::<T>("beta")?);
                spargo::matmul_add::<T, X>(alpha, &self.csr()?, &other.csr()?, beta, &addend.csr()?)
                    .map(Self::of_csr)
            })
        })
    }

    /// self·other at the places of `mask`, whose values may have any type. It shares the pattern of a
    /// general CSR mask, and so its plans.
    pub fn matmul_masked(&self, other: &Self, mask: &Self) -> Result<Self> {
        let mask = mask.to_general()?;
        let widths = [self, other, &mask].map(Self::width);
        let values = widening(widths.into_iter().fold(Width::I32, Width::max), &|width| {
            with_types!(self.dtype(), width, |T, X| {
                let c = self.csr::<T, X>()?.matmul_masked(&other.csr()?, X::of(&mask.pattern)?)?;
                Ok(Vector::of(c.into_parts().1))
            })
        })?;
        Ok(Self { values, ..mask })
    }
}

/// A [`spargo::MatmulPlan`] for two general CSR matrices of one value type, or a [`GalerkinPlan`] for three.
pub struct MatmulPlan {
    typed: Plan,
    dtype: Dtype,
    inputs: Vec<Pattern>,
    /// Every result shares this, and so its plans for products.
    pattern: Pattern,
    bytes: usize,
}

fn miscounted(factors: usize, expected: &str) -> Error {
    Error::invalid_argument("matmul", format!("the plan takes {expected} factors, not {factors}"))
}

impl MatmulPlan {
    /// Plans products of matrices with these patterns, and values of this type.
    pub fn new(inputs: &[Pattern], dtype: Dtype) -> Result<Self> {
        widening(inputs.iter().map(Pattern::width).fold(Width::I32, Width::max), &|width| {
            with_types!(dtype, width, |T, X| {
                let (pattern, bytes, typed): (_, _, Plan) = match inputs {
                    [a, b] => {
                        let plan = spargo::MatmulPlan::<T, X>::new(X::of(a)?, X::of(b)?)?;
                        (plan.pattern().clone(), plan.bytes(), Arc::new(plan))
                    }
                    [r, a, p] => {
                        let plan = GalerkinPlan::<T, X>::new(X::of(r)?, X::of(a)?, X::of(p)?)?;
                        (plan.pattern().clone(), plan.bytes(), Arc::new(plan))
                    }
                    _ => return Err(miscounted(inputs.len(), "2 or 3")),
                };
                Ok(Self {
                    typed,
                    dtype,
                    inputs: inputs.to_vec(),
                    pattern: X::erase(pattern),
                    bytes,
                })
            })
        })
    }

    /// The patterns of the factors.
    pub fn inputs(&self) -> &[Pattern] {
        &self.inputs
    }

    /// The memory that it held when it was made, besides the product's pattern.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The product, as a new matrix.
    pub fn run(&self, factors: &[&Matrix]) -> Result<Matrix> {
        let (pattern, columns) = (self.pattern.clone(), self.pattern.view().columns());
        let values = Vector::unwritten(columns.device(), self.dtype, columns.len())?;
        let c = Matrix { shape: pattern.view().shape(), format: Format::GENERAL, pattern, values };
        // SAFETY: the values are new.
        unsafe { self.run_into(factors, &c) }.map(|()| c)
    }

    /// Overwrites the values of `c`, a result of this plan, with the product.
    ///
    /// # Safety
    ///
    /// Those values may be written, and nothing else uses them meanwhile, not even as a factor's.
    pub unsafe fn run_into(&self, factors: &[&Matrix], c: &Matrix) -> Result<()> {
        if !c.pattern.is(&self.pattern) {
            return Err(Error::invalid_argument(
                "matmul",
                "out is not a result of this plan".into(),
            ));
        }
        with_types!(self.dtype, self.pattern.width(), |T, X| {
            let c: &mut Csr<T, X> = &mut c.csr()?;
            let plans = (
                self.typed.downcast_ref::<spargo::MatmulPlan<T, X>>(),
                self.typed.downcast_ref::<GalerkinPlan<T, X>>(),
            );
            match (plans, factors) {
                ((Some(plan), _), [a, b]) => plan.run_into(&a.csr()?, &b.csr()?, c),
                ((_, Some(plan)), [r, a, p]) => plan.run_into(&r.csr()?, &a.csr()?, &p.csr()?, c),
                _ => Err(miscounted(factors.len(), &self.inputs.len().to_string())),
            }
        })
    }
}

/// The patterns of A, B and D, for the phases. Each phase has the contract of the library's.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Factors<'a> {
    pub a: PatternView<'a>,
    pub b: PatternView<'a>,
    pub d: Option<PatternView<'a>>,
}

impl<'a> Factors<'a> {
    fn typed(self) -> Result<typed::Factors<'a, I32>> {
        let d = self.d.map(I32::of_view).transpose()?;
        Ok(typed::Factors { a: I32::of_view(self.a)?, b: I32::of_view(self.b)?, d })
    }

    /// Counts the entries of AB + D.
    pub unsafe fn count(self, out: CountOutput<'_>) -> Result<Count> {
        unsafe { typed::matmul_count(self.typed()?, out) }
    }

    /// Fills their columns alone.
    pub unsafe fn fill_columns(self, target: Target<'_>) -> Result<()> {
        unsafe { typed::matmul_columns(self.typed()?, of(target)) }
    }
}

/// αAB + βD, for the phases.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Product<'a> {
    pub alpha: Coefficient<'a>,
    pub a: MatrixView<'a>,
    pub b: MatrixView<'a>,
    pub addend: Option<(Coefficient<'a>, MatrixView<'a>)>,
}

impl<'a> Product<'a> {
    fn typed<T: Scalar>(self) -> Result<typed::Product<'a, T, I32>> {
        let addend = match self.addend {
            Some((beta, d)) => Some((beta.typed("beta")?, d.csr()?)),
            None => None,
        };
        Ok(typed::Product {
            alpha: self.alpha.typed("alpha")?,
            a: self.a.csr()?,
            b: self.b.csr()?,
            addend,
        })
    }

    /// Fills its columns and values.
    pub unsafe fn fill(self, target: Target<'_>) -> Result<()> {
        with_scalar!(self.a.dtype(), |T| unsafe {
            typed::matmul_fill(self.typed::<T>()?, of(target))
        })
    }

    /// Writes its values at the places of `c`.
    pub unsafe fn fill_values(self, c: PatternView<'_>, values: SliceMut<'_>) -> Result<()> {
        with_scalar!(self.a.dtype(), |T| unsafe {
            typed::matmul_values(self.typed::<T>()?, I32::of_view(c)?, values.typed("the values")?)
        })
    }
}

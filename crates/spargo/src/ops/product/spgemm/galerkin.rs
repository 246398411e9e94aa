//! The triple product of multigrid, with its pattern kept.

use std::fmt;

use super::factors::check_chain;
use super::{Factors, MatmulPlan, NAME, Product};
use crate::base::{I32, Indices, Result, Scalar};
use crate::device::{Scratch, Temporary};
use crate::format::{Csr, CsrView, Pattern, PatternView};

/// The pattern of R·A·P, after which only its values are computed.
///
/// This is the coarse operator of multigrid, where R restricts and P prolongs. It is computed as
/// R·(A·P) by two [`MatmulPlan`]s, and the values of A·P are the plan's scratch. If R is the transpose
/// of a P that changes, a [`TransposePlan`](crate::TransposePlan) keeps it up to date.
///
/// ```
/// use spargo::{Csr, GalerkinPlan};
///
/// let mut a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![2.0, -1.0, -1.0, 2.0])?;
/// let p: Csr<f64> = Csr::new((2, 1), vec![0, 1, 2], vec![0, 0], vec![1.0, 1.0])?;
/// let r = p.transpose()?;
/// let plan = GalerkinPlan::new(r.pattern(), a.pattern(), p.pattern())?;
/// let mut coarse = plan.run(&r, &a, &p)?;
/// a.scale_rows(&[3.0, 3.0])?;
/// plan.run_into(&r, &a, &p, &mut coarse)?;
/// assert_eq!(coarse.values().to_vec()?, [6.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct GalerkinPlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    /// A·P.
    inner: MatmulPlan<T, X>,
    /// R times that.
    outer: MatmulPlan<T, X>,
}

impl<T: Scalar, X: Indices> GalerkinPlan<T, X> {
    /// Plans the product of matrices with these patterns. The analysis runs on their device, and is awaited.
    pub fn new<'a>(
        r: impl Into<PatternView<'a, X>>,
        a: impl Into<PatternView<'a, X>>,
        p: impl Into<PatternView<'a, X>>,
    ) -> Result<Self> {
        let (r, a, p) = (r.into(), a.into(), p.into());
        check_chain(("R", r), ("A", a))?;
        check_chain(("A", a), ("P", p))?;
        let inner = MatmulPlan::queued(Factors { a, b: p, d: None })?;
        let scratch = Scratch::new::<T>(a.device(), inner.pattern().nnz())?;
        let outer = MatmulPlan::new(r, inner.pattern())?;
        Ok(Self { scratch, inner, outer })
    }

    /// The pattern of R·A·P.
    pub fn pattern(&self) -> &Pattern<X> {
        self.outer.pattern()
    }

    /// The memory that the plan holds besides that pattern, in bytes.
    pub fn bytes(&self) -> usize {
        let ap = self.inner.pattern();
        let pattern =
            ap.offsets().len() * size_of::<X::Offset>() + ap.nnz() * size_of::<X::Column>();
        pattern + self.scratch.bytes() + self.inner.bytes() + self.outer.bytes()
    }

    /// Computes R·A·P as a new matrix.
    pub fn run<'a>(
        &self,
        r: impl Into<CsrView<'a, T, X>>,
        a: impl Into<CsrView<'a, T, X>>,
        p: impl Into<CsrView<'a, T, X>>,
    ) -> Result<Csr<T, X>> {
        let mut c = self.outer.unwritten()?;
        self.run_into(r, a, p, &mut c).map(|()| c)
    }

    /// Overwrites the values of `c`, a general matrix with the plan's pattern, with R·A·P. As for
    /// [every plan](crate#plans), it neither allocates nor waits for a GPU, and runs on the operands' stream.
    pub fn run_into<'a>(
        &self,
        r: impl Into<CsrView<'a, T, X>>,
        a: impl Into<CsrView<'a, T, X>>,
        p: impl Into<CsrView<'a, T, X>>,
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        let (r, a, p) = (r.into(), a.into(), p.into());
        let (device, pattern) = (a.device(), self.inner.pattern().view());
        self.scratch.admit(NAME, device)?;
        let mut values = Temporary::new(Some(&self.scratch), device, pattern.nnz())?;
        self.inner.sum(Product::plain(a, p), ["A", "P", "D"], values.as_mut_slice())?;
        let ap = CsrView::new(pattern.awaited_on(device), values.as_slice())?;
        self.outer.overwrite(Product::plain(r, ap), ["R", "A", "D"], c)
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for GalerkinPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GalerkinPlan")
            .field("inner", &self.inner)
            .field("outer", &self.outer)
            .finish()
    }
}

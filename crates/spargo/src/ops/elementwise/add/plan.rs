//! Sums that keep their pattern.

use std::fmt;

use super::sources::{GROUP, Group};
use super::{NAME, check_coefficients, check_patterns, count, cpu, gpu};
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, Vector};
use crate::format::phases::CountOutput;
use crate::format::{Csr, CsrView, Identity, Pattern, Structure};
use crate::ops::reorder::assemble::Ordering;

/// The union of two patterns, after which αA + βB is one streaming pass over the values.
///
/// Every result shares the plan's [`pattern`](Self::pattern), so one [`SpmvPlan`](crate::SpmvPlan)
/// serves them all. Symmetric and Hermitian matrices must go through [`Csr::into_general`] first.
///
/// ```
/// use spargo::{AddPlan, Csr};
///
/// let m: Csr<f64> = Csr::new((1, 2), vec![0, 1], vec![0], vec![1.0])?;
/// let k: Csr<f64> = Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![2.0, -2.0])?;
/// let mut sum = AddPlan::new(m.pattern(), k.pattern())?;
/// let mut system = sum.run(1.0, &m, 0.5, &k)?;
/// sum.run_into(1.0, &m, 0.25, &k, &mut system)?;
/// assert_eq!(system.values().to_vec()?, [1.5, -0.5]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct AddPlan<T: Scalar, X: Indices = I32> {
    inputs: [Input<T, X>; 2],
    pattern: Pattern<X>,
    groups: Vector<Group>,
}

struct Input<T, X: Indices> {
    pattern: Identity,
    /// For a pattern that is not canonical: how to make it so, and room for the values.
    reordered: Option<(Ordering<X>, Vector<T>)>,
}

impl<T: Scalar, X: Indices> Input<T, X> {
    /// Also gives the canonical pattern.
    fn new(pattern: &Pattern<X>) -> Result<(Self, Pattern<X>)> {
        let identity = pattern.view().identity();
        if pattern.is_canonical() {
            return Ok((Self { pattern: identity, reordered: None }, pattern.clone()));
        }
        let ordering = Ordering::of(pattern.view())?;
        let canonical = ordering.pattern.clone();
        let sums = Vector::unwritten(pattern.device(), canonical.nnz())?;
        Ok((Self { pattern: identity, reordered: Some((ordering, sums)) }, canonical))
    }

    fn check(&self, name: &str, matrix: CsrView<'_, T, X>) -> Result<()> {
        if matrix.pattern.identity() != self.pattern {
            return Err(Error::WrongPlan {
                operation: NAME,
                cause: format!("the plan analysed another pattern than {name}'s"),
            });
        }
        if matrix.structure.is_mirrored() {
            let cause = format!(
                "{name} is {:?} and stores one triangle; plan with its `into_general`",
                matrix.structure
            );
            return Err(Error::InvalidArgument { operation: NAME, cause });
        }
        Ok(())
    }

    fn canonical_values<'a>(&'a mut self, values: Slice<'a, T>) -> Result<Slice<'a, T>> {
        let Some((ordering, sums)) = &mut self.reordered else { return Ok(values) };
        ordering.sum(values, sums.as_mut_slice())?;
        Ok(sums.as_slice())
    }
}

impl<T: Scalar, X: Indices> AddPlan<T, X> {
    /// Plans sums of matrices with these patterns.
    pub fn new(a: &Pattern<X>, b: &Pattern<X>) -> Result<Self> {
        check_patterns(a.view(), b.view())?;
        let ((first, a), (second, b)) = (Input::new(a)?, Input::new(b)?);
        let (device, base) = (a.device(), a.base());
        let mut offsets = Vector::unwritten(device, a.shape().0 + 1)?;
        // SAFETY: both patterns are canonical.
        let nnz = unsafe {
            count(a.view(), b.view(), CountOutput { base, offsets: offsets.as_mut_slice() })
        }?
        .wait()?;
        let (mut columns, mut groups) =
            (Vector::unwritten(device, nnz)?, Vector::zeros(device, nnz.div_ceil(GROUP))?);
        match device.as_gpu() {
            // SAFETY: both patterns are canonical, and the outputs are sized by their count.
            Some(gpu) => unsafe {
                gpu::record(gpu, a.view(), b.view(), columns.as_mut_slice(), groups.as_mut_slice())
            }?,
            None => cpu::record(
                a.view(),
                b.view(),
                offsets.as_slice().host(),
                columns.as_mut_slice().host(),
                groups.as_mut_slice().host(),
            ),
        }
        Ok(Self {
            inputs: [first, second],
            pattern: Pattern::trusted(a.shape(), base, offsets, columns, true),
            groups,
        })
    }

    /// The pattern of the sum.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// Computes αA + βB as a new matrix.
    pub fn run<'a>(
        &mut self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        beta: impl Into<Coefficient<'a, T>>,
        b: impl Into<CsrView<'a, T, X>>,
    ) -> Result<Csr<T, X>> {
        let mut c = Csr::from_pattern(
            self.pattern.clone(),
            Vector::unwritten(self.pattern.device(), self.pattern.nnz())?,
        )?;
        self.run_into(alpha, a, beta, b, &mut c)?;
        Ok(c)
    }

    /// Overwrites the values of `c`, a general matrix with the plan's pattern, with αA + βB. It
    /// neither allocates nor waits for a GPU.
    pub fn run_into<'a>(
        &mut self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        beta: impl Into<Coefficient<'a, T>>,
        b: impl Into<CsrView<'a, T, X>>,
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        let (alpha, a, beta, b) = (alpha.into(), a.into(), beta.into(), b.into());
        let (device, [first, second]) = (self.pattern.device(), &mut self.inputs);
        first.check("A", a)?;
        second.check("B", b)?;
        check_coefficients(device, alpha, beta)?;
        if c.pattern().view().identity() != self.pattern.view().identity()
            || c.structure() != Structure::General
        {
            let cause =
                "C is not a general matrix with the plan's pattern; get one from `run`".into();
            return Err(Error::InvalidArgument { operation: NAME, cause });
        }
        let terms = [
            (alpha, first.canonical_values(a.values)?),
            (beta, second.canonical_values(b.values)?),
        ];
        match device.as_gpu() {
            Some(gpu) => {
                // SAFETY: the values are those of the patterns that the groups record.
                unsafe { gpu::replay::<T, X>(gpu, self.groups.as_slice(), terms, c.values_mut()) }?
            }
            None => cpu::replay(self.groups.as_slice().host(), terms, c.values_mut().host()),
        }
        Ok(())
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for AddPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AddPlan")
            .field("shape", &self.pattern.shape())
            .field("nnz", &self.pattern.nnz())
            .finish()
    }
}

//! Sums that keep their pattern.

use std::fmt;
use std::marker::PhantomData;

use super::sources::{GROUP, Group};
use super::{NAME, check_coefficients, check_patterns, count, cpu, gpu};
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, SliceMut, Temporary, Vector};
use crate::format::phases::CountOutput;
use crate::format::{Csr, CsrView, Identity, Pattern, PatternView, Structure};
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
/// let sum = AddPlan::new(m.pattern(), k.pattern())?;
/// let mut system = sum.run(1.0, &m, 0.5, &k)?;
/// sum.run_into(1.0, &m, 0.25, &k, &mut system)?;
/// assert_eq!(system.values().to_vec()?, [1.5, -0.5]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct AddPlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    inputs: [Input<X>; 2],
    pattern: Pattern<X>,
    groups: Vector<Group>,
    values: PhantomData<T>,
}

/// An operand of a plan that works on canonical matrices.
pub struct Input<X: Indices> {
    pattern: Identity,
    /// For a pattern that is not canonical: how to make it so.
    ordering: Option<Ordering<X>>,
}

impl<X: Indices> Input<X> {
    pub fn new(pattern: PatternView<'_, X>) -> Result<Self> {
        let ordering = (!pattern.is_canonical).then(|| Ordering::of(pattern)).transpose()?;
        Ok(Self { pattern: pattern.identity(), ordering })
    }

    pub fn canonical<'a>(&'a self, given: PatternView<'a, X>) -> PatternView<'a, X> {
        self.ordering.as_ref().map_or(given, |ordering| ordering.pattern.view())
    }

    /// The values that reordering needs room for.
    pub fn scratch_len(&self) -> usize {
        self.ordering.as_ref().map_or(0, |ordering| ordering.pattern.nnz())
    }

    /// Checks the operand called `name`, and gives it in canonical order.
    pub fn matrix<'a, T: Scalar>(
        &'a self,
        operation: &'static str,
        name: &str,
        a: CsrView<'a, T, X>,
        room: &'a mut SliceMut<'_, T>,
    ) -> Result<CsrView<'a, T, X>> {
        self.pattern.check(operation, name, a.pattern)?;
        if a.structure.is_mirrored() {
            let cause = format!(
                "{name} is {:?} and stores one triangle; plan with its `into_general`",
                a.structure
            );
            return Err(Error::InvalidArgument { operation, cause });
        }
        let Some(ordering) = &self.ordering else { return Ok(a) };
        ordering.sum(a.values, room.reborrow())?;
        CsrView::new(ordering.pattern.view().awaited_on(a.device()), room.as_slice())
    }
}

impl<T: Scalar, X: Indices> AddPlan<T, X> {
    /// Plans sums of matrices with these patterns. The analysis runs on their device, and is awaited.
    pub fn new<'a>(
        a: impl Into<PatternView<'a, X>>,
        b: impl Into<PatternView<'a, X>>,
    ) -> Result<Self> {
        let (a, b) = (a.into(), b.into());
        check_patterns(a, b)?;
        let (device, inputs) = (a.device(), [Input::new(a)?, Input::new(b)?]);
        let (pattern, groups) = union(inputs[0].canonical(a), inputs[1].canonical(b))?;
        let scratch = Scratch::new::<T>(device, inputs[0].scratch_len() + inputs[1].scratch_len())?;
        device.synchronize()?;
        Ok(Self { scratch, inputs, pattern, groups, values: PhantomData })
    }

    /// The pattern of the sum.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// Computes αA + βB as a new matrix.
    pub fn run<'a>(
        &self,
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

    /// Overwrites the values of `c`, a general matrix with the plan's pattern, with αA + βB. As for
    /// [every plan](crate#plans), it neither allocates nor waits for a GPU, and runs on the stream of A and B.
    pub fn run_into<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        beta: impl Into<Coefficient<'a, T>>,
        b: impl Into<CsrView<'a, T, X>>,
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        let (alpha, a, beta, b) = (alpha.into(), a.into(), beta.into(), b.into());
        let (device, [first, second]) = (a.device(), &self.inputs);
        self.scratch.admit(NAME, device)?;
        device.check_holds(NAME, "A", &[("B", b.device())])?;
        check_coefficients(device, alpha, beta)?;
        let sums = c.values_of_plan(NAME, &self.pattern, Structure::General)?.on(device)?;
        let mut room = Temporary::new(
            Some(&self.scratch),
            device,
            first.scratch_len() + second.scratch_len(),
        )?;
        let (mut of_a, mut of_b) = room.as_mut_slice().split_at(first.scratch_len());
        let terms = [
            (alpha, first.matrix(NAME, "A", a, &mut of_a)?.values),
            (beta, second.matrix(NAME, "B", b, &mut of_b)?.values),
        ];
        match device.as_gpu() {
            // SAFETY: the values are those of the patterns that the groups record.
            Some(gpu) => unsafe { gpu::replay::<T, X>(gpu, self.groups.as_slice(), terms, sums) }?,
            None => cpu::replay(self.groups.as_slice().host(), terms, sums.host()),
        }
        Ok(())
    }
}

/// The union of two canonical patterns, and where each of its entries comes from.
fn union<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
) -> Result<(Pattern<X>, Vector<Group>)> {
    let (device, base) = (a.device(), a.base());
    let mut offsets = Vector::unwritten(device, a.shape().0 + 1)?;
    // SAFETY: both patterns are canonical.
    let nnz =
        unsafe { count(a, b, CountOutput { base, offsets: offsets.as_mut_slice() }) }?.wait()?;
    let (mut columns, mut groups) =
        (Vector::unwritten(device, nnz)?, Vector::zeros(device, nnz.div_ceil(GROUP))?);
    match device.as_gpu() {
        Some(gpu) => {
            // SAFETY: both patterns are canonical, and the outputs are sized by their count.
            unsafe { gpu::record(gpu, a, b, columns.as_mut_slice(), groups.as_mut_slice()) }?
        }
        None => cpu::record(
            a,
            b,
            offsets.as_slice().host(),
            columns.as_mut_slice().host(),
            groups.as_mut_slice().host(),
        ),
    }
    Ok((Pattern::trusted(a.shape(), base, offsets, columns, true), groups))
}

impl<T: Scalar, X: Indices> fmt::Debug for AddPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AddPlan")
            .field("shape", &self.pattern.shape())
            .field("nnz", &self.pattern.nnz())
            .finish()
    }
}

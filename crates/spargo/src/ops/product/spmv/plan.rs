//! Products that share an analysis.

use std::fmt;
use std::marker::PhantomData;

use super::backend::Backend;
use super::form::{Form, NAME, Op, Operands};
use crate::base::{I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, Slice, SliceMut};
use crate::format::{CsrView, Identity, Pattern, Structure};

/// The analysis of one pattern, which makes each product with it faster.
///
/// The plan keeps no values, so they may change between products, and it serves every matrix
/// that shares the [`Pattern`](crate::Pattern). Results are as [`spmv`](crate::spmv) describes, though their last
/// bits may differ from its.
///
/// Most strategies keep a short code for each entry's column. The owner of foreign arrays may sort their
/// rows later, which would move the entries from under the codes, so unsorted foreign rows get none.
///
/// ```
/// use spargo::{Csr, Device, SpmvPlan, Vector};
///
/// let device = Device::best();
/// let a: Csr<f32> = Csr::new((2, 2), vec![0, 1, 2], vec![1, 0], vec![2.0, 3.0])?.into_device(&device)?;
/// let x = Vector::from_slice(&device, &[1.0, 10.0])?;
/// let mut y = Vector::zeros(&device, 2)?;
///
/// let plan = SpmvPlan::new(&a)?;
/// for _ in 0..3 {
///     plan.run(1.0, &a, &x, 1.0, &mut y)?;
/// }
/// assert_eq!(y.to_vec()?, [60.0, 9.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct SpmvPlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    op: Op,
    structure: Structure,
    pattern: Identity,
    backend: Backend,
    types: PhantomData<(T, X)>,
}

impl<T: Scalar, X: Indices> SpmvPlan<T, X> {
    /// Plans products with A itself.
    pub fn new<'a>(a: impl Into<CsrView<'a, T, X>>) -> Result<Self> {
        Self::with_op(a, Op::None)
    }

    /// Plans products with op(A). The analysis runs on the matrix's device, and is awaited.
    pub fn with_op<'a>(a: impl Into<CsrView<'a, T, X>>, op: Op) -> Result<Self> {
        let a = a.into();
        let backend = Backend::analyse::<T, X>(a.pattern, Form::of(op, a.structure))?;
        let scratch = Scratch::new::<T>(a.device(), backend.scratch_len())?;
        a.device().synchronize()?;
        Ok(Self {
            scratch,
            op,
            structure: a.structure,
            pattern: a.pattern.identity(),
            backend,
            types: PhantomData,
        })
    }

    /// Computes y ← α·op(A)·x + β·y. As for [every plan](crate#plans), it neither allocates nor waits
    /// for a GPU, and runs on its operands' stream.
    pub fn run<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        x: impl Into<Slice<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        self.run_checked(Operands::check(
            self.op,
            alpha.into(),
            a.into(),
            x.into(),
            beta.into(),
            y.into(),
        )?)
    }

    fn run_checked(&self, operands: Operands<'_, T, X>) -> Result<()> {
        let a = operands.a;
        a.check_planned(NAME, self.pattern, self.structure)?;
        self.scratch.admit(NAME, a.device())?;
        self.backend.run(Some(&self.scratch), operands)
    }

    /// Whether this is the pattern that was analysed.
    pub(crate) fn serves(&self, pattern: &Pattern<X>) -> bool {
        self.pattern == pattern.view().identity()
    }

    /// The analysis of A, if it multiplies by the entries just as they are stored.
    pub(super) fn backend_as_stored(&self, a: CsrView<'_, T, X>) -> Result<Option<&Backend>> {
        a.check_planned(NAME, self.pattern, self.structure)?;
        Ok((!Form::of(self.op, self.structure).scatters).then_some(&self.backend))
    }

    /// The method that the analysis chose, in words. The same pattern on the same device always
    /// gets the same one. The words are for people, and may change between releases.
    pub fn strategy(&self) -> &'static str {
        self.backend.strategy()
    }

    /// The memory that the plan holds on its device.
    pub fn bytes(&self) -> usize {
        self.backend.bytes() + self.scratch.bytes()
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for SpmvPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = f.debug_struct("SpmvPlan");
        plan.field("op", &self.op)
            .field("strategy", &self.strategy())
            .field("bytes", &self.bytes())
            .finish()
    }
}

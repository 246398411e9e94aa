//! The matrix-vector product, y ← α·op(A)·x + β·y.

mod cpu;
mod form;
mod gpu;
#[cfg(test)]
mod tests;

use std::fmt;
use std::marker::PhantomData;

pub use form::Op;
pub(crate) use form::Operands;
use form::{Form, NAME};

use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{CsrView, Identity, Structure};

/// Computes y ← α·op(A)·x + β·y with no set-up. For many products with one pattern, a
/// [`SpmvPlan`] is faster.
///
/// If β is 0, y is not read; if α is 0, A and x are not. On a GPU the work is queued, not awaited.
///
/// With [`Op::None`] and a general or triangular matrix, the result has the same bits on every run
/// on one device, and on the CPU for any number of threads. The other forms add in an order that
/// depends on the number of threads, or on a GPU's timing.
///
/// ```
/// use spargo::{Csr, Op};
///
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![1.0, 2.0, 3.0, 4.0])?;
/// let mut y = [0.0; 2];
/// spargo::spmv(Op::None, 1.0, &a, &[5.0, 6.0], 0.0, &mut y)?;
/// assert_eq!(y, [17.0, 39.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn spmv<'a, T: Scalar, X: Indices>(
    op: Op,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Into<CsrView<'a, T, X>>,
    x: impl Into<Slice<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let operands = Operands::check(op, alpha.into(), a.into(), x.into(), beta.into(), y.into())?;
    let Operands { a, form, .. } = operands;
    match a.device().as_gpu() {
        Some(gpu) => gpu::Plan::quick::<T, X>(gpu, a.pattern, form)?.run(gpu, operands),
        None => {
            cpu::Plan::quick(a.pattern, form)?.run(operands);
            Ok(())
        }
    }
}

/// The analysis of one pattern, which makes each product with it faster.
///
/// The plan keeps no values, so they may change between products, and it serves every matrix
/// that shares the [`Pattern`](crate::Pattern). Results are as [`spmv`] describes, though their last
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
/// let mut plan = SpmvPlan::new(&a)?;
/// for _ in 0..3 {
///     plan.run(1.0, &a, &x, 1.0, &mut y)?;
/// }
/// assert_eq!(y.to_vec()?, [60.0, 9.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct SpmvPlan<T: Scalar, X: Indices = I32> {
    op: Op,
    structure: Structure,
    pattern: Identity,
    backend: Backend<T>,
    indices: PhantomData<X>,
}

enum Backend<T> {
    Cpu(cpu::Plan<T>),
    Gpu(Box<gpu::Plan>),
}

impl<T: Scalar, X: Indices> SpmvPlan<T, X> {
    /// Plans products with A itself.
    pub fn new<'a>(a: impl Into<CsrView<'a, T, X>>) -> Result<Self> {
        Self::with_op(a, Op::None)
    }

    /// Plans products with op(A). The analysis runs on the matrix's device, and is awaited.
    pub fn with_op<'a>(a: impl Into<CsrView<'a, T, X>>, op: Op) -> Result<Self> {
        let a = a.into();
        let form = Form::of(op, a.structure);
        let backend = match a.device().as_gpu() {
            Some(gpu) => Backend::Gpu(Box::new(gpu::Plan::analyse::<T, X>(gpu, a.pattern, form)?)),
            None => Backend::Cpu(cpu::Plan::analyse(a.pattern, form)?),
        };
        a.device().synchronize()?;
        Ok(Self {
            op,
            structure: a.structure,
            pattern: a.pattern.identity(),
            backend,
            indices: PhantomData,
        })
    }

    /// Computes y ← α·op(A)·x + β·y. It neither allocates nor waits for a GPU, so it can be
    /// captured in a CUDA graph.
    pub fn run<'a>(
        &mut self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        x: impl Into<Slice<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let a = a.into();
        let wrong = |cause: String| Err(Error::WrongPlan { operation: NAME, cause });
        if a.pattern.identity() != self.pattern {
            return wrong("the plan analysed another pattern than this matrix's".into());
        }
        if a.structure != self.structure {
            return wrong(format!(
                "the plan is for a {:?} matrix, but this one is {:?}",
                self.structure, a.structure
            ));
        }
        let operands = Operands::check(self.op, alpha.into(), a, x.into(), beta.into(), y.into())?;
        match (&mut self.backend, a.device().as_gpu()) {
            (Backend::Gpu(plan), Some(gpu)) => plan.run(gpu, operands),
            (Backend::Cpu(plan), None) => {
                plan.run(operands);
                Ok(())
            }
            _ => wrong(format!("the plan was not made on {}", a.device())),
        }
    }

    /// The method that the analysis chose, in words. The same pattern on the same device always
    /// gets the same one. The words are for people, and may change between releases.
    pub fn strategy(&self) -> &'static str {
        match &self.backend {
            Backend::Cpu(plan) => plan.strategy(),
            Backend::Gpu(plan) => plan.strategy(),
        }
    }

    /// The memory that the plan holds on its device.
    pub fn bytes(&self) -> usize {
        match &self.backend {
            Backend::Cpu(plan) => plan.bytes(),
            Backend::Gpu(plan) => plan.bytes(),
        }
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

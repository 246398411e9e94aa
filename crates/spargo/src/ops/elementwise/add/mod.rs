//! Addition, C = αA + βB, on the union of the two patterns.
//!
//! On a GPU, the entries of both matrices and the ends of the rows are merged into one sequence, of
//! which each thread block takes an equal tile. A block learns where to write from a look-back scan
//! over the earlier ones. A plan keeps two bit masks for each 32 entries of the sum, which say whether
//! A and B have them.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
mod plan;
mod sources;
#[cfg(test)]
mod tests;

pub use plan::{AddPlan, Input};

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Device};
use crate::format::phases::{Arrays, Count, CountOutput, Target, check_offsets};
use crate::format::{Csr, CsrView, Pattern, PatternView, Structure};
use crate::ops::reorder::transpose::mirror_image;

const NAME: &str = "add";

/// A matrix and what it is multiplied by.
type Term<'a, T, X> = (Coefficient<'a, T>, CsrView<'a, T, X>);

/// Computes αA + βB as a new general matrix, with A's index base.
///
/// It has an entry wherever either has one, even where the result is zero, so its pattern never
/// depends on values. For many sums with the same two patterns, an [`AddPlan`] is faster.
///
/// ```
/// use spargo::Csr;
///
/// let a: Csr<f64> = Csr::new((1, 3), vec![0, 2], vec![0, 1], vec![1.0, 2.0])?;
/// let b: Csr<f64> = Csr::new((1, 3), vec![0, 2], vec![1, 2], vec![4.0, 5.0])?;
/// assert_eq!(spargo::add(2.0, &a, -1.0, &b)?.values().to_vec()?, [2.0, 0.0, -5.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn add<'a, T: Scalar, X: Indices>(
    alpha: impl Into<Coefficient<'a, T>>,
    a: &Csr<T, X>,
    beta: impl Into<Coefficient<'a, T>>,
    b: &Csr<T, X>,
) -> Result<Csr<T, X>> {
    let (alpha, beta) = (alpha.into(), beta.into());
    check_patterns(a.pattern().view(), b.pattern().view())?;
    a.as_general(|a| b.as_general(|b| add_stored(alpha, a, beta, b)))
}

/// Adds the entries that two canonical matrices store.
fn add_stored<T: Scalar, X: Indices>(
    alpha: Coefficient<'_, T>,
    a: &Csr<T, X>,
    beta: Coefficient<'_, T>,
    b: &Csr<T, X>,
) -> Result<Csr<T, X>> {
    check_coefficients(a.device(), alpha, beta)?;
    let (base, first, second) = (a.pattern().base(), (alpha, a.view()), (beta, b.view()));
    // SAFETY: both are canonical, and the arrays are new and sized by their count.
    let in_phases = || unsafe {
        let count = |out: CountOutput<'_, X>| count(first.1.pattern, second.1.pattern, out);
        Arrays::build(a.device(), (a.shape().0, base, 1), &count, &|target| {
            fill(first, second, target)
        })
    };
    let at_once = if a.device().is_gpu() { None } else { cpu::in_one_pass(first, second) };
    let Arrays { offsets, columns, values } = at_once.map_or_else(in_phases, Ok)?;
    Csr::from_pattern(Pattern::trusted(a.shape(), base, offsets, columns, true), values)
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// A + B. See [`add`].
    pub fn add(&self, other: &Self) -> Result<Self> {
        add(T::ONE, self, T::ONE, other)
    }

    /// The matrix that this one stands for, with every entry stored: a symmetric or Hermitian one
    /// gets its other triangle.
    pub fn into_general(self) -> Result<Self> {
        if self.structure().is_mirrored() {
            self.expanded()
        } else {
            Ok(self.keeping(Structure::General))
        }
    }

    /// Lends `work` this matrix, or a copy if it needs one to be canonical and have every entry stored.
    pub(crate) fn as_general<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.structure().is_mirrored() {
            work(&self.expanded()?)
        } else {
            self.as_canonical(work)
        }
    }

    fn expanded(&self) -> Result<Self> {
        self.as_canonical(|a| {
            add_stored(T::ONE.into(), a, T::ONE.into(), &mirror_image(a.view(), true)?)
        })
    }
}

/// Writes the row offsets of the union of two patterns.
///
/// # Safety
///
/// In both, each row's columns strictly ascend.
pub unsafe fn count<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    check_patterns(a, b)?;
    check_offsets(NAME, a.device(), a.shape.0, out.offsets.as_slice())?;
    match a.device().as_gpu() {
        // SAFETY: the caller vouches for the order.
        Some(gpu) => unsafe { gpu::count(gpu, a, b, out) },
        None => Ok(cpu::count(a, b, out)),
    }
}

/// Writes the entries of the sum of the two matrices as stored, with ascending columns.
///
/// # Safety
///
/// The target's offsets are what [`count`] wrote for the same patterns. Its arrays have the room
/// that those ask for, and overlap nothing else.
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Term<'_, T, X>,
    b: Term<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let device = a.1.device();
    check_patterns(a.1.pattern, b.1.pattern)?;
    check_coefficients(device, a.0, b.0)?;
    check_offsets(NAME, device, a.1.shape().0, target.offsets)?;
    // SAFETY: the caller vouches for the patterns and the target.
    unsafe {
        match device.as_gpu() {
            Some(gpu) => gpu::fill(gpu, a, b, target)?,
            None => cpu::fill(a, b, target),
        }
    }
    Ok(())
}

fn check_patterns<X: Indices>(a: PatternView<'_, X>, b: PatternView<'_, X>) -> Result<()> {
    if a.shape != b.shape {
        let cause =
            format!("A is {}×{} but B is {}×{}", a.shape.0, a.shape.1, b.shape.0, b.shape.1);
        return Err(Error::ShapeMismatch { operation: NAME, cause });
    }
    a.device().check_holds(NAME, "A", &[("B", b.device())])
}

fn check_coefficients<T: Scalar>(
    device: &Device,
    alpha: Coefficient<'_, T>,
    beta: Coefficient<'_, T>,
) -> Result<()> {
    alpha.check(NAME, "alpha", device)?;
    beta.check(NAME, "beta", device)
}

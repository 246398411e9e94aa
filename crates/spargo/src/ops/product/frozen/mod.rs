//! A matrix whose values can no longer change, and so may be kept in the layout that multiplies fastest.
//!
//! With its values in place, a product is bound by the eight bytes of each. But neighbouring rows of real
//! matrices share many: a graph may have one, and a constant stencil a few. So such rows keep a table of
//! their distinct values, and each entry a place in it.

#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::base::{I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Device, Slice, SliceMut, Vector};
use crate::format::{Csr, CsrView, DenseView, DenseViewMut, Pattern, Structure};
use crate::ops::product::spmm::spmm;
use crate::ops::product::spmv::{Aim, Op, Packed, SpmvPlan, check_vectors};

/// A copy of a matrix, for products only. [`Csr::freeze`] makes one. Every value is kept exactly.
///
/// Products follow the rules of [a plan](crate#plans), and transposed ones too repeat bit for bit. The first
/// product with Aᵀ, or with a complex Aᴴ, freezes that matrix as well, and waits for it. A product with a
/// dense matrix, and a solve, need the entries as CSR, which are then kept. [`bytes`](Self::bytes) counts all.
///
/// ```
/// use spargo::{Csr, Op};
///
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 1], vec![1.0, 2.0, 3.0])?;
/// let (frozen, mut y) = (a.freeze()?, [0.0; 2]);
/// frozen.spmv(Op::Transpose, 1.0, &[1.0, 10.0], 0.0, &mut y)?;
/// assert_eq!(y, [1.0, 32.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct Frozen<T: Scalar, X: Indices = I32> {
    shape: (usize, usize),
    nnz: usize,
    device: Device,
    plain: Factor<T, X>,
    /// Aᵀ and Aᴴ.
    transposes: [OnceLock<Factor<T, X>>; 2],
}

/// One matrix to multiply by.
enum Factor<T: Scalar, X: Indices> {
    Packed(Packed<T, X>, OnceLock<Csr<T, X>>),
    /// Where packing would gain nothing.
    Planned(Arc<SpmvPlan<T, X>>, Csr<T, X>),
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// A copy that multiplies faster, since its values can never change. It has every entry that this
    /// matrix stands for, sorted and summed. Freezing runs on the matrix's device, and is awaited.
    pub fn freeze(&self) -> Result<Frozen<T, X>> {
        self.as_general(|a| Ok(Frozen::of(a.pattern(), Factor::of(a)?)))
    }
}

impl<T: Scalar, X: Indices> Frozen<T, X> {
    fn of(pattern: &Pattern<X>, plain: Factor<T, X>) -> Self {
        let (shape, nnz, device) = (pattern.shape(), pattern.nnz(), pattern.device().clone());
        Self { shape, nnz, device, plain, transposes: Default::default() }
    }

    /// Freezes a general, canonical matrix whose product has been planned.
    pub(crate) fn with_plan(plan: Arc<SpmvPlan<T, X>>, a: Csr<T, X>) -> Result<Self> {
        let pattern = a.pattern().clone();
        let plain = Factor::packed(&plan, a.view())?.unwrap_or(Factor::Planned(plan, a));
        Ok(Self::of(&pattern, plain))
    }

    /// Computes y ← α·op(A)·x + β·y, as [`spmv`](crate::spmv) does.
    pub fn spmv<'a>(
        &self,
        op: Op,
        alpha: impl Into<Coefficient<'a, T>>,
        x: impl Into<Slice<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (alpha, x, beta, y) = (alpha.into(), x.into(), beta.into(), y.into());
        check_vectors(op, (self.shape, self.device_for(x.device())), [alpha, beta], x, &y)?;
        match self.factor(op)? {
            Factor::Packed(packed, _) => packed.run(alpha, x, beta, y),
            Factor::Planned(plan, a) => plan.run(alpha, a.view().on(x.device())?, x, beta, y),
        }
    }

    /// Computes Y ← α·op(A)·X + β·Y, as [`spmm`] does.
    pub fn spmm<'a>(
        &self,
        op: Op,
        alpha: impl Into<Coefficient<'a, T>>,
        x: impl Into<DenseView<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<DenseViewMut<'a, T>>,
    ) -> Result<()> {
        let x: DenseView<'_, T> = x.into();
        let a = self.factor(op)?.entries()?.view().on(self.device_for(x.device()))?;
        spmm(Op::None, alpha.into(), a, x, beta.into(), y.into())
    }

    /// The matrix as CSR, with values of its own.
    pub fn to_csr(&self) -> Result<Csr<T, X>> {
        self.plain.to_csr()
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The number of entries.
    pub fn nnz(&self) -> usize {
        self.nnz
    }

    /// Where the matrix is.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The layout that was chosen, in words for people. They may change between releases.
    pub fn strategy(&self) -> &'static str {
        match &self.plain {
            Factor::Packed(packed, _) => packed.strategy(),
            Factor::Planned(plan, _) => plan.strategy(),
        }
    }

    /// The memory that it holds on its device.
    pub fn bytes(&self) -> usize {
        self.transposes
            .iter()
            .filter_map(OnceLock::get)
            .chain([&self.plain])
            .map(Factor::bytes)
            .sum()
    }

    /// The entries as CSR, which are kept.
    pub(crate) fn entries(&self) -> Result<&Csr<T, X>> {
        self.plain.entries()
    }

    /// The stream of an operand on this matrix's card, and else the matrix's own.
    fn device_for<'a>(&'a self, operand: &'a Device) -> &'a Device {
        if operand.shares_memory_with(&self.device) { operand } else { &self.device }
    }

    fn factor(&self, op: Op) -> Result<&Factor<T, X>> {
        if op == Op::None {
            return Ok(&self.plain);
        }
        let is_conjugated = op == Op::ConjugateTranspose && T::DTYPE.is_complex();
        kept(&self.transposes[usize::from(is_conjugated)], &|| {
            let a = self.to_csr()?;
            Factor::of(&if is_conjugated { a.conjugate_transpose()? } else { a.transpose()? })
        })
    }
}

impl<T: Scalar, X: Indices> Factor<T, X> {
    /// `a` is canonical, and has every entry stored.
    fn of(a: &Csr<T, X>) -> Result<Self> {
        let view = a.view().assume_structure(Structure::General)?;
        let plan = SpmvPlan::new(view)?;
        Self::packed(&plan, view)?.map_or_else(|| Ok(Self::Planned(plan.into(), copy_of(a)?)), Ok)
    }

    fn packed(plan: &SpmvPlan<T, X>, a: CsrView<'_, T, X>) -> Result<Option<Self>> {
        Ok(Packed::of(plan, a, Aim::SpeedOrMemory)?.map(|it| Self::Packed(it, OnceLock::new())))
    }

    fn entries(&self) -> Result<&Csr<T, X>> {
        match self {
            Self::Packed(packed, entries) => kept(entries, &|| packed.unpack()),
            Self::Planned(_, a) => Ok(a),
        }
    }

    fn to_csr(&self) -> Result<Csr<T, X>> {
        match self {
            Self::Packed(packed, _) => packed.unpack(),
            Self::Planned(_, a) => copy_of(a),
        }
    }

    fn bytes(&self) -> usize {
        let of_entries = |a: &Csr<T, X>| {
            a.nnz() * (size_of::<T>() + size_of::<X::Column>())
                + (a.shape().0 + 1) * size_of::<X::Offset>()
        };
        match self {
            Self::Packed(packed, entries) => packed.bytes() + entries.get().map_or(0, of_entries),
            Self::Planned(plan, a) => plan.bytes() + of_entries(a),
        }
    }
}

/// A general matrix that shares the pattern.
fn copy_of<T: Scalar, X: Indices>(a: &Csr<T, X>) -> Result<Csr<T, X>> {
    Csr::from_pattern(a.pattern().clone(), Vector::from_slice(a.device(), a.values())?)
}

/// What a cell holds, which `make` gives the first time. No lock is held meanwhile, so a fork is safe.
fn kept<'a, V>(cell: &'a OnceLock<V>, make: &dyn Fn() -> Result<V>) -> Result<&'a V> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

impl<T: Scalar, X: Indices> fmt::Debug for Frozen<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Frozen").field("shape", &self.shape).field("nnz", &self.nnz))
            .field("strategy", &self.strategy())
            .field("bytes", &self.bytes())
            .finish()
    }
}

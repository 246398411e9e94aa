//! Owned, validated patterns.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::validate::Sides;
use super::{PatternView, validate};
use crate::base::{Base, I32, Indices, Result};
use crate::device::{Device, Slice, Vector};

/// The positions of a CSR matrix's entries: validated once, then immutable. Clones share the arrays.
///
/// ```
/// use spargo::{Base, Csr, Pattern, SpmvPlan};
///
/// // [* 0]
/// // [* *]
/// let pattern: Pattern = Pattern::new((2, 2), Base::One, vec![1, 2, 4], vec![1, 1, 2])?;
/// let a = Csr::from_pattern(pattern.clone(), vec![1.0, 2.0, 3.0])?;
/// let b = Csr::from_pattern(pattern, vec![4.0, 5.0, 6.0])?;
///
/// // A plan serves every matrix that shares the pattern.
/// let mut y = vec![0.0; 2];
/// SpmvPlan::new(&a)?.run(1.0, &b, &[1.0, 1.0], 0.0, &mut y)?;
/// assert_eq!(y, [4.0, 11.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern<X: Indices = I32>(Arc<Shared<X>>);

#[derive(Debug)]
struct Shared<X: Indices> {
    shape: (usize, usize),
    base: Base,
    offsets: Vector<X::Offset>,
    columns: Vector<X::Column>,
    canonical: bool,
    serial: u64,
    /// Found when first asked for.
    sides: OnceLock<Sides>,
}

impl<X: Indices> Pattern<X> {
    /// Takes the row offsets and the columns of a `shape.0`×`shape.1` matrix, counted from `base`.
    ///
    /// The offsets, one more than the rows, start at the base, never fall, and end at the number
    /// of entries plus the base. Each column is in range. A row's columns may come in any order
    /// and may repeat; repeated entries add up. Anything else is an error that names its place.
    pub fn new(
        shape: (usize, usize),
        base: Base,
        offsets: impl Into<Vector<X::Offset>>,
        columns: impl Into<Vector<X::Column>>,
    ) -> Result<Self> {
        let (offsets, columns) = (offsets.into(), columns.into());
        let canonical = validate::contents(PatternView::<X>::measured(
            shape,
            base,
            offsets.as_slice(),
            columns.as_slice(),
        )?)?;
        Ok(Self::trusted(shape, base, offsets, columns, canonical))
    }

    /// Takes arrays that an operation has made valid.
    pub(crate) fn trusted(
        shape: (usize, usize),
        base: Base,
        offsets: Vector<X::Offset>,
        columns: Vector<X::Column>,
        canonical: bool,
    ) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Shared {
            shape,
            base,
            offsets,
            columns,
            canonical,
            serial,
            sides: OnceLock::new(),
        }))
    }

    /// This pattern on `device`: a clone if it is there, and else a copy.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        if self.device() == device {
            return Ok(self.clone());
        }
        let (offsets, columns) = (
            Vector::from_slice(device, self.offsets())?,
            Vector::from_slice(device, self.columns())?,
        );
        Ok(Self::trusted(self.shape(), self.base(), offsets, columns, self.is_canonical()))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.0.shape
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.0.columns.len()
    }

    /// What offsets and columns count from.
    pub fn base(&self) -> Base {
        self.0.base
    }

    /// Where each row starts, and then where the last one ends.
    pub fn offsets(&self) -> Slice<'_, X::Offset> {
        self.0.offsets.as_slice()
    }

    /// The column of each entry.
    pub fn columns(&self) -> Slice<'_, X::Column> {
        self.0.columns.as_slice()
    }

    /// Whether every row's columns ascend, with none repeated.
    pub fn is_canonical(&self) -> bool {
        self.0.canonical
    }

    /// Whether no entry is above the diagonal, or none below. The first such question waits for a GPU.
    pub fn is_triangular(&self) -> Result<bool> {
        self.sides().map(|sides| !(sides.below && sides.above))
    }

    /// Whether every place on the main diagonal has an entry.
    pub fn has_full_diagonal(&self) -> Result<bool> {
        self.sides().map(|sides| sides.diagonal == self.shape().0.min(self.shape().1))
    }

    /// Whether another has the same entries in the same order. They are compared on the host.
    #[doc(hidden)]
    pub fn equals(&self, other: &Self) -> Result<bool> {
        let (own, other) = (self.to_device(&Device::cpu())?, other.to_device(&Device::cpu())?);
        let (own_rows, rows) = (own.view().host(), other.view().host());
        Ok((own.shape(), own.nnz()) == (other.shape(), other.nnz())
            && own_rows.each(0..rows.count()).eq(rows.each(0..rows.count()))
            && (0..own.nnz()).all(|at| own_rows.column(at) == rows.column(at)))
    }

    fn sides(&self) -> Result<Sides> {
        match self.0.sides.get() {
            Some(&sides) => Ok(sides),
            None => validate::sides(self.view()).map(|sides| *self.0.sides.get_or_init(|| sides)),
        }
    }

    /// Where the arrays are.
    pub fn device(&self) -> &Device {
        self.0.offsets.device()
    }

    /// Lends the pattern.
    pub fn view(&self) -> PatternView<'_, X> {
        let Shared { shape, base, serial, canonical, .. } = *self.0;
        PatternView {
            shape,
            base,
            offsets: self.offsets(),
            columns: self.columns(),
            serial,
            is_canonical: canonical,
        }
    }
}

impl<'a, X: Indices> From<&'a Pattern<X>> for PatternView<'a, X> {
    fn from(pattern: &'a Pattern<X>) -> Self {
        pattern.view()
    }
}

//! Borrowed matrices: what every operation takes.

use spargo_gpu::Gpu;

use super::Rows;
use crate::algo::rank::rows_of_offsets;
use crate::base::{Base, Error, I32, Indices, Result, Scalar, check_fit};
use crate::device::{Device, Slice, Vector};

/// Which matrix the stored entries stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Structure {
    /// The stored entries are the matrix.
    #[default]
    General,
    /// The stored entries are the matrix, and lie in one triangle.
    Triangular,
    /// One triangle is stored, and the other is its transpose.
    Symmetric,
    /// One triangle is stored, and the other is its conjugate transpose. The diagonal is used as stored.
    Hermitian,
}

impl Structure {
    /// Whether each entry off the diagonal stands for two.
    pub(crate) fn is_mirrored(self) -> bool {
        matches!(self, Self::Symmetric | Self::Hermitian)
    }
}

/// The borrowed positions of a CSR matrix's entries.
#[derive(Clone, Copy, Debug)]
pub struct PatternView<'a, X: Indices = I32> {
    pub(crate) shape: (usize, usize),
    pub(crate) base: Base,
    pub(crate) offsets: Slice<'a, X::Offset>,
    pub(crate) columns: Slice<'a, X::Column>,
    /// The number of the `Pattern` that lent this view, or 0 for foreign arrays.
    pub(crate) serial: u64,
    /// Whether the rows are known to ascend strictly.
    pub(crate) is_canonical: bool,
}

/// What a plan remembers of a pattern, to know it again. Addresses alone would not do, since
/// allocators reuse them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    serial: u64,
    addresses: [usize; 2],
    shape: (usize, usize),
    nnz: usize,
    base: Base,
}

impl Identity {
    /// Checks that the operand called `name` has the pattern that was analysed.
    pub fn check<X: Indices>(
        self,
        operation: &'static str,
        name: &str,
        pattern: PatternView<'_, X>,
    ) -> Result<()> {
        if pattern.identity() == self {
            return Ok(());
        }
        Err(Error::WrongPlan {
            operation,
            cause: format!("the plan analysed another pattern than {name}'s"),
        })
    }
}

impl<'a, X: Indices> PatternView<'a, X> {
    /// Views arrays that something else owns. Their lengths and devices are checked, their contents not.
    ///
    /// # Safety
    ///
    /// The contents are valid, as [`Pattern::new`](crate::Pattern::new) defines it. A plan knows
    /// such a view by its addresses, so the contents must be the ones that it analysed, except that
    /// rows may be sorted in place after a [`SpmvPlan`](crate::SpmvPlan) is made.
    #[allow(unsafe_code)]
    pub unsafe fn new_unchecked(
        shape: (usize, usize),
        base: Base,
        offsets: Slice<'a, X::Offset>,
        columns: Slice<'a, X::Column>,
    ) -> Result<Self> {
        Self::measured(shape, base, offsets, columns)
    }

    /// Checks all that needs no look at the contents.
    pub(super) fn measured(
        shape: (usize, usize),
        base: Base,
        offsets: Slice<'a, X::Offset>,
        columns: Slice<'a, X::Column>,
    ) -> Result<Self> {
        check_fit::<X>(shape, columns.len(), base)?;
        if offsets.len() != shape.0 + 1 {
            let (rows, found) = (shape.0, offsets.len());
            return Err(Error::invalid_matrix(format!(
                "{rows} rows need {} row offsets, not {found}",
                rows + 1
            )));
        }
        offsets.device().check_holds(
            "pattern",
            "the offset array",
            &[("the column array", columns.device())],
        )?;
        Ok(Self { shape, base, offsets, columns, serial: 0, is_canonical: false })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.columns.len()
    }

    /// What offsets and columns count from.
    pub fn base(&self) -> Base {
        self.base
    }

    /// Where each row starts, and then where the last one ends.
    pub fn offsets(&self) -> Slice<'a, X::Offset> {
        self.offsets
    }

    /// The column of each entry.
    pub fn columns(&self) -> Slice<'a, X::Column> {
        self.columns
    }

    /// Where the arrays are.
    pub fn device(&self) -> &'a Device {
        self.offsets.device()
    }

    /// The same pattern, for use on another stream of its GPU. See [`Slice::on`].
    pub fn on(self, device: &'a Device) -> Result<Self> {
        Ok(Self { offsets: self.offsets.on(device)?, columns: self.columns.on(device)?, ..self })
    }

    /// A plan's own pattern on the stream of a run. The plan orders its uses, with no event for each.
    #[doc(hidden)]
    pub fn awaited_on(self, device: &'a Device) -> Self {
        Self {
            offsets: self.offsets.awaited_on(device),
            columns: self.columns.awaited_on(device),
            ..self
        }
    }

    /// Whether the arrays are a caller's, who may change them, and not those of a `Pattern`.
    pub(crate) fn is_foreign(&self) -> bool {
        self.serial == 0
    }

    /// Whether the rows ascend strictly. It waits for a look at foreign arrays.
    pub(crate) fn ascends(&self) -> Result<bool> {
        if self.is_foreign() { super::validate::contents(*self) } else { Ok(self.is_canonical) }
    }

    pub(crate) fn identity(&self) -> Identity {
        let addresses = [self.offsets.location(), self.columns.location()];
        Identity {
            serial: self.serial,
            addresses,
            shape: self.shape,
            nnz: self.nnz(),
            base: self.base,
        }
    }

    /// The row of each entry, counted from `base`.
    pub(crate) fn rows_of_entries(&self, gpu: &Gpu, base: Base) -> Result<Vector<X::Column>> {
        rows_of_offsets(gpu, (self.offsets, self.base), self.nnz(), base)
    }

    /// The arrays of a pattern whose device has been checked to be the CPU.
    pub(crate) fn host(&self) -> Rows<'a, X> {
        Rows {
            offsets: self.offsets.host(),
            columns: self.columns.host(),
            base: self.base as usize,
        }
    }
}

/// A borrowed CSR matrix. Products and plans take anything that converts to one, such as `&Csr`.
#[derive(Clone, Copy, Debug)]
pub struct CsrView<'a, T, X: Indices = I32> {
    pub(crate) pattern: PatternView<'a, X>,
    pub(crate) values: Slice<'a, T>,
    pub(crate) structure: Structure,
}

impl<'a, T: Scalar, X: Indices> CsrView<'a, T, X> {
    /// The general matrix with these values, one for each entry of the pattern.
    pub fn new(
        pattern: impl Into<PatternView<'a, X>>,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<Self> {
        let (pattern, values) = (pattern.into(), values.into());
        if values.len() != pattern.nnz() {
            return Err(Error::invalid_matrix(format!(
                "{} entries have {} values",
                pattern.nnz(),
                values.len()
            )));
        }
        pattern.device().check_holds(
            "matrix",
            "the pattern",
            &[("the value array", values.device())],
        )?;
        Ok(Self { pattern, values, structure: Structure::General })
    }

    /// Declares the structure without looking at the entries, unlike
    /// [`Csr::with_structure`](crate::Csr::with_structure). If both triangles are stored, a
    /// symmetric or Hermitian matrix mirrors them both.
    pub fn assume_structure(self, structure: Structure) -> Result<Self> {
        let (rows, cols) = self.shape();
        if structure.is_mirrored() && rows != cols {
            return Err(Error::invalid_matrix(format!(
                "a {rows}×{cols} matrix is not square, so not {structure:?}"
            )));
        }
        Ok(Self { structure, ..self })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.pattern.shape
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.pattern.nnz()
    }

    /// The positions of the entries.
    pub fn pattern(&self) -> PatternView<'a, X> {
        self.pattern
    }

    /// The value of each entry.
    pub fn values(&self) -> Slice<'a, T> {
        self.values
    }

    /// Which matrix the stored entries stand for.
    pub fn structure(&self) -> Structure {
        self.structure
    }

    /// Where the arrays are.
    pub fn device(&self) -> &'a Device {
        self.pattern.device()
    }

    /// The same matrix, for use on another stream of its GPU. See [`Slice::on`].
    pub fn on(self, device: &'a Device) -> Result<Self> {
        Ok(Self { pattern: self.pattern.on(device)?, values: self.values.on(device)?, ..self })
    }

    /// Checks that it has the pattern and the structure that a plan analysed.
    pub(crate) fn check_planned(
        &self,
        operation: &'static str,
        pattern: Identity,
        structure: Structure,
    ) -> Result<()> {
        pattern.check(operation, "this matrix", self.pattern)?;
        if self.structure == structure {
            return Ok(());
        }
        let cause =
            format!("the plan is for a {structure:?} matrix, but this one is {:?}", self.structure);
        Err(Error::WrongPlan { operation, cause })
    }

    /// Whether any of its arrays shares memory with `output`.
    pub(crate) fn overlaps<U>(&self, output: &Slice<'_, U>) -> bool {
        self.values.overlaps(output)
            || self.pattern.offsets.overlaps(output)
            || self.pattern.columns.overlaps(output)
    }
}

//! Owned matrices: how they are made, and what they are.

use spargo::internal::phases::Blocking;
use spargo::{Bsr, Csr, Device, Dtype, Error, Result, Scalar, Structure};

use crate::array::{Slice, Vector};
use crate::dense::DenseView;
use crate::dispatch::{Width, widening, with_types};
use crate::pattern::{Known, Pattern, with_narrowed};
use crate::view::{Format, MatrixView};

/// A canonical pattern and its values, either of which other matrices may share. For each call it is
/// lent to the library as a [`Csr`] or a [`Bsr`], which copies nothing.
#[derive(Clone)]
pub struct Matrix {
    pub(crate) shape: (usize, usize),
    pub(crate) format: Format,
    pub(crate) pattern: Pattern,
    pub(crate) values: Vector,
}

impl Matrix {
    /// Copies the indices to the values' device and validates them. It keeps the values, unless it must
    /// sort or sum them.
    pub fn compressed(
        shape: (usize, usize),
        format: Format,
        offsets: Slice<'_>,
        columns: Slice<'_>,
        values: Vector,
    ) -> Result<Self> {
        let (block, layout) = format.block();
        let grid = Blocking::new(shape, block, layout)?.grid();
        let pattern = Pattern::narrowed(values.as_slice().device(), grid, offsets, columns)?;
        let given = Self { shape, format, pattern, values };
        with_types!(given.dtype(), given.width(), |T, X| match (
            format,
            given.pattern.is_canonical()
        ) {
            (Format::Entries(_), true) => given.csr::<T, X>().map(|_| given),
            (Format::Entries(_), false) => given.csr::<T, X>()?.into_canonical().map(Self::of_csr),
            (Format::Blocks(..), true) => given.bsr::<T, X>().map(|_| given),
            (Format::Blocks(..), false) =>
                given.bsr::<T, X>()?.to_bsr(block, layout).map(Self::of_bsr),
        })
    }

    /// The general CSR matrix of a canonical pattern, and a value on its device for each entry.
    pub fn of_pattern(pattern: Pattern, values: Vector) -> Result<Self> {
        let (shape, items) = (pattern.view().shape(), values.as_slice());
        if !pattern.is_canonical()
            || !items.dtype().is_scalar()
            || (items.len(), items.device()) != (pattern.view().columns().len(), pattern.device())
        {
            return Err(Error::invalid_argument("values", "they do not fit the pattern".into()));
        }
        Ok(Self { shape, format: Format::GENERAL, pattern, values })
    }

    /// [`Csr::from_triplets`]. The rows and the columns are both `i32` or both `i64`, on any device. The result
    /// is on that of the values, with 32-bit indices if they are enough.
    pub fn from_triplets(
        shape: (usize, usize),
        rows: Slice<'_>,
        columns: Slice<'_>,
        values: Slice<'_>,
    ) -> Result<Self> {
        let place = (values.device(), Width::fitting(shape, values.len()));
        let a = with_narrowed(place, [rows, columns], &|[rows, columns]| {
            let (rows, columns) = (rows.as_slice(), columns.as_slice());
            let width = if rows.dtype() == Dtype::I32 { Width::I32 } else { Width::I64 };
            with_types!(values.dtype(), width, |T, X| {
                let (rows, columns) = (rows.typed("the rows")?, columns.typed("the columns")?);
                Csr::<T, X>::from_triplets(shape, rows, columns, values.typed("the values")?)
                    .map(Self::of_csr)
            })
        })?;
        if Width::fitting(shape, a.nnz()) == Width::I32 { a.with_width(Width::I32) } else { Ok(a) }
    }

    /// [`Csr::from_dense`].
    pub fn from_dense(dense: DenseView<'_>) -> Result<Self> {
        widening(Width::I32, &|width| {
            with_types!(dense.values.dtype(), width, |T, X| Csr::<T, X>::from_dense(
                dense.typed("the source")?
            )
            .map(Self::of_csr))
        })
    }

    /// [`Csr::identity`].
    pub fn identity(device: &Device, dtype: Dtype, n: usize) -> Result<Self> {
        with_types!(dtype, Width::fitting((n, n), n), |T, X| Csr::<T, X>::identity(device, n)
            .map(Self::of_csr))
    }

    /// The numbers of rows and of columns, without padding.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The number of stored values.
    pub fn nnz(&self) -> usize {
        self.values().len()
    }

    /// The size of its three arrays.
    pub fn bytes(&self) -> usize {
        let pattern = self.pattern.view();
        pattern.offsets().bytes() + pattern.columns().bytes() + self.values().bytes()
    }

    /// The type of the values.
    pub fn dtype(&self) -> Dtype {
        self.values().dtype()
    }

    /// The types of the indices.
    pub fn width(&self) -> Width {
        self.pattern.width()
    }

    /// Where the arrays are.
    pub fn device(&self) -> &Device {
        self.values().device()
    }

    /// What the pattern's entries are.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Their positions.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Their values.
    pub fn values(&self) -> Slice<'_> {
        self.values.as_slice()
    }

    /// A share of the values.
    pub fn shared_values(&self) -> Vector {
        self.values.clone()
    }

    /// Lends the matrix.
    pub fn view(&self) -> MatrixView<'_> {
        MatrixView {
            shape: self.shape,
            format: self.format,
            pattern: self.pattern.view().awaited_on(self.device()),
            values: self.values(),
        }
    }

    /// The same pattern with as many other values, on their device.
    pub fn with_values(&self, values: Vector) -> Result<Self> {
        let (found, needed) = (values.as_slice(), self.nnz());
        if found.len() != needed || !found.dtype().is_scalar() {
            let cause = format!(
                "{} values of {} do not replace {needed} of {}",
                found.len(),
                found.dtype(),
                self.dtype()
            );
            return Err(Error::invalid_argument("values", cause));
        }
        Ok(Self { pattern: self.pattern.to_device(found.device())?, values, ..*self })
    }

    /// Moves the matrix to `device`, which costs nothing if it is there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        Ok(Self {
            pattern: self.pattern.to_device(device)?,
            values: self.values.into_device(device)?,
            ..self
        })
    }

    /// The matrix with other index types.
    pub fn with_width(self, width: Width) -> Result<Self> {
        Ok(Self { pattern: self.pattern.with_width(width)?, ..self })
    }

    /// The same entries as a CSR matrix of this structure, which is checked.
    pub fn with_structure(&self, structure: Structure) -> Result<Self> {
        let entries = self.to_csr()?;
        with_types!(self.dtype(), entries.width(), |T, X| entries
            .csr::<T, X>()?
            .with_structure(structure)
            .map(drop))?;
        Ok(Self { format: Format::Entries(structure), ..entries })
    }

    /// The matrix as CSR. It shares all of one that is, and expands blocks.
    pub fn to_csr(&self) -> Result<Self> {
        match self.format {
            Format::Entries(_) => Ok(self.clone()),
            Format::Blocks(..) => widening(self.width(), &|width| {
                with_types!(self.dtype(), width, |T, X| self.csr::<T, X>().map(Self::of_csr))
            }),
        }
    }

    /// The matrix as CSR. A block matrix is expanded.
    pub(crate) fn csr<T: Scalar, X: Known>(&self) -> Result<Csr<T, X>> {
        let Format::Entries(structure) = self.format else { return self.bsr()?.to_csr() };
        Csr::from_pattern(X::of(&self.pattern)?.clone(), self.values.typed("the matrix")?)?
            .assume_structure(structure)
    }

    /// The stored values as blocks, which for CSR are 1×1.
    pub(crate) fn bsr<T: Scalar, X: Known>(&self) -> Result<Bsr<T, X>> {
        let (block, layout) = self.format.block();
        Bsr::from_pattern(
            self.shape,
            block,
            layout,
            X::of(&self.pattern)?.clone(),
            self.values.typed("the matrix")?,
        )
    }

    pub(crate) fn of_csr<T: Scalar, X: Known>(a: Csr<T, X>) -> Self {
        let (shape, format) = (a.shape(), Format::Entries(a.structure()));
        let (pattern, values) = a.into_parts();
        Self { shape, format, pattern: X::erase(pattern), values: Vector::of(values) }
    }

    pub(crate) fn of_bsr<T: Scalar, X: Known>(a: Bsr<T, X>) -> Self {
        let (shape, format) = (a.shape(), Format::Blocks(a.block_shape(), a.layout()));
        let (pattern, values) = a.into_parts();
        Self { shape, format, pattern: X::erase(pattern), values: Vector::of(values) }
    }
}

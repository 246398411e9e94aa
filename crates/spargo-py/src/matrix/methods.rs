//! What Python sees of a matrix.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::internal::phases::Blocking;
use spargo::{Base, Complex, Csr, Device, Index, Layout, Op, Scalar, Structure, Vector};

use super::pattern::{Width, widening};
use super::{Format, Matrix, add, files, product};
use crate::array::{Array, Element};
use crate::dispatch::{scalar, with_types};
use crate::queue;

type Pair = (usize, usize);

const STRUCTURES: [(&str, Structure); 4] = [
    ("general", Structure::General),
    ("triangular", Structure::Triangular),
    ("symmetric", Structure::Symmetric),
    ("hermitian", Structure::Hermitian),
];

fn layout(column_major: bool) -> Layout {
    if column_major { Layout::ColumnMajor } else { Layout::RowMajor }
}

/// Checks the arrays that a matrix is made of, and tells whether its indices are wide.
fn check_arrays(indices: [&Array; 2], values: &Array) -> PyResult<bool> {
    let is_wide = indices[0].element() == Element::of_index::<i64>();
    let element = if is_wide { Element::of_index::<i64>() } else { Element::of_index::<i32>() };
    indices.iter().try_for_each(|array| array.check_packed("an index array", element))?;
    values.check_packed("the value array", values.element())?;
    Ok(is_wide)
}

/// A copy that no Python code can reach.
fn private<I: Index>(device: &Device, indices: &Array) -> spargo::Result<Vector<I>> {
    Vector::from_slice(device, indices.items())
}

#[pymethods]
impl Matrix {
    /// Copies and validates the indices. It shares the values, unless it must sort or sum them.
    #[staticmethod]
    fn compressed(
        py: Python<'_>,
        shape: Pair,
        offsets: &Array,
        columns: &Array,
        values: &Array,
        blocks: Option<(Pair, bool)>,
    ) -> PyResult<Self> {
        let (is_wide, dtype) =
            (check_arrays([offsets, columns], values)?, values.element().dtype()?);
        let (device, cpu) = (values.device(), &Device::cpu());
        let (block, order) = blocks
            .map_or(((1, 1), Layout::RowMajor), |(block, by_column)| (block, layout(by_column)));
        let format =
            blocks.map_or(Format::Entries(Structure::General), |_| Format::Blocks(block, order));
        queue::run(py, device, || {
            let grid = Blocking::new(shape, block, order)?.grid();
            with_types!(dtype, is_wide, |T, X| {
                let pattern = spargo::Pattern::<X>::new(
                    grid,
                    Base::Zero,
                    private(cpu, offsets)?,
                    private(cpu, columns)?,
                )?;
                let (is_canonical, pattern) =
                    (pattern.is_canonical(), X::erase(pattern.to_device(device)?));
                let given = Self { shape, format, pattern, values: values.clone(), dtype };
                Ok(match format {
                    Format::Entries(_) if is_canonical => given.csr::<T, X>().map(|_| given)?,
                    Format::Entries(_) => given.csr::<T, X>()?.into_canonical()?.into(),
                    Format::Blocks(..) if is_canonical => given.bsr::<T, X>().map(|_| given)?,
                    Format::Blocks(..) => given.bsr::<T, X>()?.to_bsr(block, order)?.into(),
                })
            })
        })
    }

    /// Assembles triplets on the device of the values.
    #[staticmethod]
    fn triplets(
        py: Python<'_>,
        shape: Pair,
        rows: &Array,
        columns: &Array,
        values: &Array,
    ) -> PyResult<Self> {
        let (is_wide, dtype) = (check_arrays([rows, columns], values)?, values.element().dtype()?);
        let device = values.device();
        queue::run(py, device, || {
            with_types!(dtype, is_wide, |T, X| {
                let (rows, columns) = (private(device, rows)?, private(device, columns)?);
                Ok(Csr::<T, X>::from_triplets(shape, &rows, &columns, values.items())?.into())
            })
        })
    }

    /// The items of a dense matrix that are not zero.
    #[staticmethod]
    fn from_dense(py: Python<'_>, dense: &Array) -> PyResult<Self> {
        dense.check_matrix("the source", dense.element())?;
        let dtype = dense.element().dtype()?;
        let build = |wide| {
            with_types!(dtype, wide, |T, X| Ok(Csr::<T, X>::from_dense(dense.matrix()?)?.into()))
        };
        queue::run(py, dense.device(), || widening(false, build))
    }

    #[staticmethod]
    fn identity(py: Python<'_>, device: &str, n: usize, typestr: &str) -> PyResult<Self> {
        let (device, dtype) = (&queue::open(device)?, Element::from_typestr(typestr)?.dtype()?);
        let build =
            |wide| with_types!(dtype, wide, |T, X| Ok(Csr::<T, X>::identity(device, n)?.into()));
        queue::run(py, device, || widening(false, build))
    }

    #[getter]
    fn shape(&self) -> Pair {
        self.shape
    }

    /// The shape of a block and whether it is column-major; nothing for CSR.
    #[getter]
    fn blocks(&self) -> Option<(Pair, bool)> {
        let Format::Blocks(block, layout) = self.format else { return None };
        Some((block, layout == Layout::ColumnMajor))
    }

    #[getter]
    fn structure(&self) -> &'static str {
        let is_own = |structure| matches!(self.format, Format::Entries(own) if own == structure);
        STRUCTURES.iter().find(|(_, structure)| is_own(*structure)).unwrap_or(&STRUCTURES[0]).0
    }

    #[getter]
    fn values(&self) -> Array {
        self.values.clone()
    }

    /// A copy on `device` of the columns, or else of the offsets.
    fn indices(&self, py: Python<'_>, of_columns: bool, device: &str) -> PyResult<Array> {
        fn copy<I: Index>(indices: spargo::Slice<'_, I>, device: &Device) -> spargo::Result<Array> {
            Ok(Array::owning(Vector::from_slice(device, indices)?, Element::of_index::<I>()))
        }
        fn either<X: Width>(
            a: &Matrix,
            of_columns: bool,
            device: &Device,
        ) -> spargo::Result<Array> {
            let pattern = X::of(&a.pattern)?;
            if of_columns {
                copy(pattern.columns(), device)
            } else {
                copy(pattern.offsets(), device)
            }
        }
        let device = &queue::open(device)?;
        let either =
            if self.pattern.is_wide() { either::<spargo::I64> } else { either::<spargo::I32> };
        queue::run(py, self.device(), || either(self, of_columns, device))
    }

    /// The same pattern with as many other values, on their device.
    fn with_values(&self, py: Python<'_>, values: &Array) -> PyResult<Self> {
        values.check_packed("the value array", values.element())?;
        if values.extents() != self.values.extents() {
            let (found, needed) = (values.extents(), self.values.extents());
            return Err(PyValueError::new_err(format!(
                "{found:?} values do not replace {needed:?}"
            )));
        }
        let pattern = match values.device() {
            device if device == self.device() => self.pattern.clone(),
            device => queue::run(py, device, || self.pattern.to_device(device))?,
        };
        Ok(Self { pattern, values: values.clone(), dtype: values.element().dtype()?, ..*self })
    }

    /// The same entries as a CSR matrix of this structure, which is checked.
    fn declared(&self, py: Python<'_>, structure: &str) -> PyResult<Self> {
        let known = STRUCTURES.iter().find(|(name, _)| *name == structure);
        let (Some(&(_, structure)), Format::Entries(_)) = (known, self.format) else {
            let names = STRUCTURES.map(|(name, _)| name).join(", ");
            return Err(PyValueError::new_err(format!(
                "the structure is {structure:?}, not one of {names}"
            )));
        };
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| self
                .csr::<T, X>()?
                .with_structure(structure)
                .map(drop))
        })?;
        Ok(Self { format: Format::Entries(structure), ..self.clone() })
    }

    /// The matrix as general CSR, which shares all that it can.
    fn general(&self, py: Python<'_>) -> PyResult<Self> {
        if let Format::Entries(Structure::General | Structure::Triangular) = self.format {
            return Ok(Self { format: Format::Entries(Structure::General), ..self.clone() });
        }
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| Ok(self.csr::<T, X>()?.into_general()?.into()))
        })
    }

    /// The transpose, as CSR.
    fn transposed(&self, py: Python<'_>) -> PyResult<Self> {
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| Ok(self.csr::<T, X>()?.transpose()?.into()))
        })
    }

    /// The "dense" items by rows, the "diagonal", or the sums of the "rows" or of the "columns".
    fn extract(&self, py: Python<'_>, what: &str) -> PyResult<Array> {
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| {
                let items = match what {
                    "dense" => self.csr::<T, X>()?.to_dense(Layout::RowMajor)?.into_values(),
                    "diagonal" => self.bsr::<T, X>()?.diagonal()?,
                    "rows" => self.csr::<T, X>()?.row_sums()?,
                    _ => self.csr::<T, X>()?.column_sums()?,
                };
                Ok(Array::owning(items, Element::of_scalar::<T>()))
            })
        })
    }

    /// Scales the rows of a CSR matrix in place, or else its columns.
    fn scale(&self, py: Python<'_>, of_rows: bool, factors: &Array) -> PyResult<()> {
        factors.check_packed("the factor array", self.values.element())?;
        self.values.check_output("the matrix", &[("the factors", factors)])?;
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| match (self.csr::<T, X>()?, of_rows) {
                (mut a, true) => a.scale_rows(factors.items()),
                (mut a, false) => a.scale_columns(factors.items()),
            })
        })
    }

    fn blocked(&self, py: Python<'_>, block: Pair, column_major: bool) -> PyResult<Self> {
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| match self.format {
                Format::Entries(_) => self.csr::<T, X>()?.to_bsr(block, layout(column_major)),
                Format::Blocks(..) => self.bsr::<T, X>()?.to_bsr(block, layout(column_major)),
            }
            .map(Self::from))
        })
    }

    fn count_blocks(&self, py: Python<'_>, block: Pair) -> PyResult<usize> {
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| self.csr::<T, X>()?.count_blocks(block))
        })
    }

    /// Prunes at `cut`, a percentage or else a threshold. A block matrix is judged by its own
    /// blocks, and CSR by those of shape `block` or else by its entries.
    fn pruned(
        &self,
        py: Python<'_>,
        cut: f64,
        is_percent: bool,
        block: Option<Pair>,
    ) -> PyResult<Self> {
        self.derive(py, |wide| {
            with_types!(self.dtype, wide, |T, X| {
                let threshold = scalar::<<T as Scalar>::Real>(cut.into());
                let (csr, bsr) = (|| self.csr::<T, X>(), || self.bsr::<T, X>());
                Ok(match (self.format, block, is_percent) {
                    (Format::Blocks(..), _, false) => bsr()?.prune(threshold)?.into(),
                    (Format::Blocks(..), _, true) => bsr()?.prune_percent(cut)?.into(),
                    (_, None, false) => csr()?.prune(threshold)?.into(),
                    (_, None, true) => csr()?.prune_percent(cut)?.into(),
                    (_, Some(block), false) => csr()?.prune_blocks(block, threshold)?.into(),
                    (_, Some(block), true) => csr()?.prune_blocks_percent(block, cut)?.into(),
                })
            })
        })
    }

    /// α·self + β·other, as CSR.
    fn add(
        &self,
        py: Python<'_>,
        alpha: Complex<f64>,
        beta: Complex<f64>,
        other: &Self,
    ) -> PyResult<Self> {
        add::once(py, (alpha, self), (beta, other))
    }

    /// y ← α·op(A)·x + β·y for packed vectors or for dense matrices. `op` is 0 for
    /// A, 1 for its transpose and 2 for its conjugate transpose.
    fn multiply(
        &self,
        py: Python<'_>,
        op: u8,
        alpha: Complex<f64>,
        x: &Array,
        beta: Complex<f64>,
        y: &Array,
    ) -> PyResult<()> {
        let op = match op {
            0 => Op::None,
            1 => Op::Transpose,
            _ => Op::ConjugateTranspose,
        };
        product::multiply(py, op, alpha, self, x, beta, y)
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<Pair> {
        files::write(py, &path, self)
    }
}

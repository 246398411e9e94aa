//! What Python sees of a matrix.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Among, Extreme, Layout, Op, Structure};
use spargo_dyn::{Axis, Cut, Dense, Format, Number};

use super::{Matrix, files};
use crate::array::{Array, dtype};
use crate::error::raise;
use crate::pattern::{Items, Pattern};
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

fn axis(of_rows: bool) -> Axis {
    if of_rows { Axis::Rows } else { Axis::Columns }
}

/// Checks the arrays that a matrix is made of.
fn check_arrays(indices: [&Array; 2], values: &Array) -> PyResult<()> {
    indices
        .iter()
        .try_for_each(|array| array.check_packed("an index array", indices[0].dtype()))?;
    values.check_packed("the value array", values.dtype())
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
        check_arrays([offsets, columns], values)?;
        let format = blocks
            .map_or(Format::GENERAL, |(block, by_column)| Format::Blocks(block, layout(by_column)));
        let build = || {
            spargo_dyn::Matrix::compressed(
                shape,
                format,
                offsets.items(),
                columns.items(),
                values.adopted(),
            )
        };
        queue::run(py, values.device(), build).map(|inner| Self::made_of(values, inner))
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
        check_arrays([rows, columns], values)?;
        queue::run(py, values.device(), || {
            spargo_dyn::Matrix::from_triplets(shape, rows.items(), columns.items(), values.items())
                .map(Self::new)
        })
    }

    /// The items of a dense matrix that are not zero.
    #[staticmethod]
    fn from_dense(py: Python<'_>, dense: &Array) -> PyResult<Self> {
        dense.check_matrix("the source", dense.dtype())?;
        queue::run(py, dense.device(), || {
            spargo_dyn::Matrix::from_dense(dense.matrix()).map(Self::new)
        })
    }

    #[staticmethod]
    fn identity(py: Python<'_>, device: &str, n: usize, typestr: &str) -> PyResult<Self> {
        let (device, dtype) = (&queue::open(device)?, dtype::scalar_from_typestr(typestr)?);
        queue::run(py, device, || spargo_dyn::Matrix::identity(device, dtype, n).map(Self::new))
    }

    #[getter]
    fn shape(&self) -> Pair {
        self.inner.shape()
    }

    /// The memory of its three arrays.
    #[getter]
    fn nbytes(&self) -> usize {
        self.inner.bytes()
    }

    /// The shape of a block and whether it is column-major; nothing for CSR.
    #[getter]
    fn blocks(&self) -> Option<(Pair, bool)> {
        let Format::Blocks(block, layout) = self.inner.format() else { return None };
        Some((block, layout == Layout::ColumnMajor))
    }

    #[getter]
    fn structure(&self) -> &'static str {
        STRUCTURES
            .iter()
            .find(|known| known.1 == self.inner.format().structure())
            .unwrap_or(&STRUCTURES[0])
            .0
    }

    #[getter]
    fn values(&self) -> Array {
        self.values.clone()
    }

    /// The pattern of a general CSR matrix.
    #[getter]
    fn pattern(&self) -> Option<Pattern> {
        let is_general = matches!(
            self.inner.format(),
            Format::Entries(Structure::General | Structure::Triangular)
        );
        is_general.then(|| Pattern(self.inner.pattern().clone()))
    }

    /// The general CSR matrix that shares a pattern and these values.
    #[staticmethod]
    fn of_pattern(pattern: &Pattern, values: &Array) -> PyResult<Self> {
        values.check_packed("the value array", values.dtype())?;
        let inner = spargo_dyn::Matrix::of_pattern(pattern.0.clone(), values.adopted());
        Ok(Self { inner: inner.map_err(raise)?, values: values.clone() })
    }

    /// A copy on `device` of the columns, or else of the offsets.
    fn indices(&self, py: Python<'_>, of_columns: bool, device: &str) -> PyResult<Array> {
        let (device, pattern) = (&queue::open(device)?, self.inner.pattern().view());
        self.run(py, |_| {
            if of_columns { pattern.columns() } else { pattern.offsets() }
                .to_device(device)
                .map(Array::owning)
        })
    }

    /// The same pattern with as many other values, on their device.
    fn with_values(&self, py: Python<'_>, values: &Array) -> PyResult<Self> {
        values.check_packed("the value array", values.dtype())?;
        let replace = || self.inner.with_values(values.adopted());
        let inner = if values.device() == self.inner.device() {
            replace().map_err(raise)
        } else {
            queue::run(py, values.device(), replace)
        };
        Ok(Self { inner: inner?, values: values.clone() })
    }

    /// The same entries as a CSR matrix of this structure, which is checked.
    fn declared(&self, py: Python<'_>, structure: &str) -> PyResult<Self> {
        let Some(&(_, structure)) = STRUCTURES.iter().find(|(name, _)| *name == structure) else {
            let names = STRUCTURES.map(|(name, _)| name).join(", ");
            return Err(PyValueError::new_err(format!(
                "the structure is {structure:?}, not one of {names}"
            )));
        };
        self.derive(py, |a| a.with_structure(structure))
    }

    /// The matrix as general CSR, which shares all that it can.
    fn general(&self, py: Python<'_>) -> PyResult<Self> {
        if self.inner.format() == Format::GENERAL {
            Ok(self.clone())
        } else {
            self.derive(py, |a| a.to_general())
        }
    }

    /// The transpose, as CSR.
    fn transposed(&self, py: Python<'_>) -> PyResult<Self> {
        self.derive(py, |a| a.transpose())
    }

    /// Every item, by rows.
    fn dense(&self, py: Python<'_>) -> PyResult<Array> {
        self.run(py, |a| a.to_dense().map(Array::owning))
    }

    fn diagonal(&self, py: Python<'_>) -> PyResult<Array> {
        self.run(py, |a| a.diagonal().map(Array::owning))
    }

    /// The sums of the rows, or else of the columns.
    fn sums(&self, py: Python<'_>, of_rows: bool) -> PyResult<Array> {
        self.run(py, |a| a.sums(axis(of_rows)).map(Array::owning))
    }

    /// The maximum of each row, or else its minimum, and the first column that holds it. Zeros that are
    /// not stored count unless `of_entries`.
    fn extremes(&self, py: Python<'_>, largest: bool, of_entries: bool) -> PyResult<[Array; 2]> {
        let extreme = if largest { Extreme::Max } else { Extreme::Min };
        let among = if of_entries { Among::Stored } else { Among::All };
        self.run(py, |a| Ok(a.row_extremes(extreme, among)?.map(Array::owning)))
    }

    /// Scales the rows of a CSR matrix in place, or else its columns.
    fn scale(&self, py: Python<'_>, of_rows: bool, factors: &Array) -> PyResult<()> {
        factors.check_packed("the factor array", self.values.dtype())?;
        self.values.check_output("the matrix", &[("the factors", factors)])?;
        // SAFETY: the values were checked against the factors.
        self.run(py, |a| unsafe { a.scale(axis(of_rows), factors.items()) })
    }

    fn blocked(&self, py: Python<'_>, block: Pair, column_major: bool) -> PyResult<Self> {
        self.derive(py, |a| a.to_bsr(block, layout(column_major)))
    }

    fn count_blocks(&self, py: Python<'_>, block: Pair) -> PyResult<usize> {
        self.run(py, |a| a.count_blocks(block))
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
        self.derive(py, |a| {
            a.prune(if is_percent { Cut::Percent(cut) } else { Cut::Threshold(cut) }, block)
        })
    }

    /// α·self + β·other, as CSR.
    fn add(&self, py: Python<'_>, alpha: Number, beta: Number, other: &Self) -> PyResult<Self> {
        self.run(py, |a| a.add(alpha.into(), beta.into(), &other.inner).map(Self::new))
    }

    /// y ← α·op(A)·x + β·y for packed vectors or for dense matrices. `op` is 0 for
    /// A, 1 for its transpose and 2 for its conjugate transpose. `stream` is the current one of x's library.
    #[pyo3(signature = (op, alpha, x, beta, y, stream = 0))]
    #[allow(clippy::too_many_arguments)]
    fn multiply(
        &self,
        py: Python<'_>,
        op: u8,
        alpha: Number,
        x: &Array,
        beta: Number,
        y: &Array,
        stream: usize,
    ) -> PyResult<()> {
        let op = match op {
            0 => Op::None,
            1 => Op::Transpose,
            _ => Op::ConjugateTranspose,
        };
        let is_dense = x.extents().len() == 2;
        let check = if is_dense { Array::check_matrix } else { Array::check_packed };
        check(x, "x", self.values.dtype()).and(check(y, "y", self.values.dtype()))?;
        y.check_output("out", &[("x", x), ("the matrix", &self.values)])?;
        let home = self.inner.device();
        if x.device() != home || y.device() != home {
            return Err(PyValueError::new_err(format!("x and y are not both on {home}")));
        }
        let (alpha, beta) = (alpha.into(), beta.into());
        // SAFETY: y was checked against x and the values, no array reaches the indices, and the queue orders
        // the streams, of which a current one is live.
        unsafe {
            queue::run_on_current(py, home, stream, |stream| {
                let a = self.inner.on(stream);
                if !is_dense {
                    let (x, y) = (Items::of(x.items()), Items::of(y.items()));
                    return a.multiply(op, alpha, x.on(stream), beta, y.mutable_on(stream));
                }
                let (x, Dense { shape, layout, leading, values }) = (x.matrix(), y.matrix());
                let x = Dense { values: Items::of(x.values).on(stream), ..x };
                let y =
                    Dense { shape, layout, leading, values: Items::of(values).mutable_on(stream) };
                a.multiply_dense(op, alpha, x, beta, y)
            })
        }
    }

    /// Y ← A·X for packed arrays of the matrix's type and `width` columns, by the rules of a `Pattern`'s methods.
    fn multiply_at(
        &self,
        py: Python<'_>,
        stream: usize,
        x: usize,
        y: usize,
        width: usize,
    ) -> PyResult<()> {
        let ((rows, cols), dtype) = (self.inner.shape(), self.inner.dtype());
        let [x, y] = [(x, cols), (y, rows)].map(|(address, height)| Items {
            address,
            dtype,
            len: height * width,
        });
        // SAFETY: the Python half vouches for the arrays and the stream.
        unsafe {
            queue::run_on(py, self.inner.device(), stream, |stream| {
                self.inner.on(stream).multiply_rows((x.on(stream), width), y.mutable_on(stream))
            })
        }
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<Pair> {
        files::write(py, &path, self)
    }
}

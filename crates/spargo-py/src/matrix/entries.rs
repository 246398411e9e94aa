//! Indexing and elementwise work. Each new matrix is general CSR.

use std::fmt::Debug;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Binary, Dtype, Unary};
use spargo_dyn::Number;

use super::Matrix;
use crate::array::Array;

#[rustfmt::skip]
const UNARY: &[Unary] = {
    use Unary::*;
    &[Abs, Sign, Imag, Sqrt, Rint, Floor, Ceil, Trunc, Expm1, Log1p,
      Sin, Tan, Arcsin, Arctan, Sinh, Tanh, Arcsinh, Arctanh]
};

#[rustfmt::skip]
const BINARY: &[Binary] = {
    use Binary::*;
    &[Multiply, Divide, Power, Maximum, Minimum, Fmax, Fmin,
      Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual]
};

/// The function that numpy calls `name`.
fn named<F: Copy + Debug>(functions: &[F], name: &str) -> PyResult<F> {
    let letters = name.replace('_', "");
    let found = functions.iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(&letters));
    found.copied().ok_or_else(|| PyValueError::new_err(format!("there is no function {name}")))
}

/// Rows or columns: a start, a step and a length, or an array of int64.
#[derive(FromPyObject)]
pub enum Pick {
    Steps(usize, isize, usize),
    List(Array),
}

impl Pick {
    fn lent(&self) -> PyResult<spargo_dyn::Pick<'_>> {
        Ok(match self {
            &Self::Steps(start, step, len) => spargo_dyn::Pick::Steps(start, step, len),
            Self::List(list) => {
                list.check_packed("the index array", Dtype::I64)?;
                spargo_dyn::Pick::List(list.items())
            }
        })
    }
}

#[derive(FromPyObject)]
pub enum Operand {
    Sparse(Matrix),
    Dense(Array),
    Number(Number),
}

/// The submatrix of these rows and columns.
#[pyfunction]
pub fn select(py: Python<'_>, a: &Matrix, rows: Pick, columns: Pick) -> PyResult<Matrix> {
    let places = [rows.lent()?, columns.lent()?];
    a.run(py, |a| a.select(places).map(Matrix::new))
}

/// The entries on the diagonals from `first` to `last`.
#[pyfunction]
pub fn band(py: Python<'_>, a: &Matrix, first: i64, last: i64) -> PyResult<Matrix> {
    a.run(py, |a| a.band(first, last).map(Matrix::new))
}

/// The item at each (row, column).
#[pyfunction]
pub fn get(py: Python<'_>, a: &Matrix, rows: Pick, columns: Pick) -> PyResult<Array> {
    let places = [rows.lent()?, columns.lent()?];
    a.run(py, |a| a.get(places).map(Array::owning))
}

/// Sets the item at each (row, column) of a CSR matrix from an array, or their submatrix from a matrix.
/// If that takes a new pattern, `a` is unchanged, and the new matrix is returned.
#[pyfunction]
pub fn assign(
    py: Python<'_>,
    a: &Matrix,
    rows: Pick,
    columns: Pick,
    values: Operand,
) -> PyResult<Option<Matrix>> {
    let places = [rows.lent()?, columns.lent()?];
    a.values.check_output("the matrix", &[])?;
    let grown = match &values {
        // SAFETY: the matrix may be written.
        Operand::Sparse(block) => a.run(py, |a| unsafe { a.set_block(places, &block.inner) }),
        Operand::Dense(items) => {
            items.check_packed("the value array", a.values.dtype())?;
            // SAFETY: the matrix may be written, and the library checks it against the items.
            a.run(py, |a| unsafe { a.set(places, items.items()) })
        }
        Operand::Number(_) => Err(PyValueError::new_err("the values are not an array or a matrix")),
    };
    Ok(grown?.map(Matrix::new))
}

/// The function that numpy calls `name`, of each entry: alone, with a number, with the item of a dense
/// matrix there, or with another matrix wherever either has an entry.
#[pyfunction]
#[pyo3(signature = (name, a, b = None))]
pub fn apply(py: Python<'_>, name: &str, a: &Matrix, b: Option<Operand>) -> PyResult<Matrix> {
    let result = match b {
        None if name == "real" => a.run(py, |a| a.real()),
        None => named(UNARY, name).and_then(|function| a.run(py, |a| a.map(function))),
        Some(b) => {
            let function = named(BINARY, name)?;
            if let Operand::Dense(dense) = &b {
                dense.check_matrix("the other operand", a.values.dtype())?;
            }
            a.run(py, |a| match &b {
                Operand::Sparse(b) => a.combine(function, &b.inner),
                Operand::Dense(dense) => a.map_with_dense(function, dense.matrix()),
                Operand::Number(number) => a.map_with(function, *number),
            })
        }
    };
    result.map(Matrix::new)
}

/// The elementwise product, where both have an entry. A side of 1 in `b` stands for any length.
#[pyfunction]
pub fn multiply_entries(py: Python<'_>, a: &Matrix, b: &Matrix) -> PyResult<Matrix> {
    a.run(py, |a| a.multiply_entries(&b.inner).map(Matrix::new))
}

/// The row and the column of each stored entry.
#[pyfunction]
pub fn coordinates(py: Python<'_>, a: &Matrix) -> PyResult<[Array; 2]> {
    a.run(py, |a| Ok(a.coordinates()?.map(Array::owning)))
}

/// How many stored entries each row has.
#[pyfunction]
pub fn row_lengths(py: Python<'_>, a: &Matrix) -> PyResult<Array> {
    a.run(py, |a| a.row_lengths().map(Array::owning))
}

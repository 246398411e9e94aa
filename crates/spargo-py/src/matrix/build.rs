//! Matrices that are made of others, all of one value type. Each result is general CSR.

use pyo3::prelude::*;
use spargo::Device;
use spargo_dyn::{Number, Vector};

use super::Matrix;
use crate::array::{Array, dtype};
use crate::queue;

type Pair = (usize, usize);

fn made(
    py: Python<'_>,
    device: Option<&Device>,
    make: impl FnOnce() -> spargo::Result<spargo_dyn::Matrix> + Send,
) -> PyResult<Matrix> {
    queue::run(py, device.unwrap_or(&Device::cpu()), make).map(Matrix::new)
}

/// The matrix of a grid of blocks, given by rows.
#[pyfunction]
pub fn from_blocks(py: Python<'_>, grid: Vec<Vec<Option<Matrix>>>) -> PyResult<Matrix> {
    let row = |row: Vec<Option<Matrix>>| row.into_iter().map(|it| Some(it?.inner)).collect();
    let grid: Vec<Vec<_>> = grid.into_iter().map(row).collect();
    let device = grid.iter().flatten().flatten().next().map(spargo_dyn::Matrix::device);
    made(py, device, || spargo_dyn::Matrix::from_blocks(&grid))
}

#[pyfunction]
pub fn block_diagonal(py: Python<'_>, blocks: Vec<Matrix>) -> PyResult<Matrix> {
    let blocks: Vec<_> = blocks.into_iter().map(|block| block.inner).collect();
    let device = blocks.first().map(spargo_dyn::Matrix::device);
    made(py, device, || spargo_dyn::Matrix::block_diagonal(&blocks))
}

/// The matrix with these diagonals, each with its number and all its items.
#[pyfunction]
pub fn from_diagonals(
    py: Python<'_>,
    shape: Pair,
    diagonals: Vec<(i64, Array)>,
) -> PyResult<Matrix> {
    diagonals.iter().try_for_each(|(_, items)| items.check_packed("a diagonal", items.dtype()))?;
    made(py, diagonals.first().map(|first| first.1.device()), || {
        let lent: Vec<_> = diagonals.iter().map(|(number, it)| (*number, it.items())).collect();
        spargo_dyn::Matrix::from_diagonals(shape, &lent)
    })
}

#[pyfunction]
pub fn kron(py: Python<'_>, a: &Matrix, b: &Matrix) -> PyResult<Matrix> {
    a.run(py, |a| a.kron(&b.inner).map(Matrix::new))
}

/// The same items, read by rows, in another shape.
#[pyfunction]
pub fn reshape(py: Python<'_>, a: &Matrix, shape: Pair) -> PyResult<Matrix> {
    a.run(py, |a| a.reshape(shape).map(Matrix::new))
}

/// An array of `len` copies of a number, as a diagonal or an assignment needs.
#[pyfunction]
pub fn full(
    py: Python<'_>,
    device: &str,
    len: usize,
    typestr: &str,
    number: Number,
) -> PyResult<Array> {
    let (device, dtype) = (&queue::open(device)?, dtype::scalar_from_typestr(typestr)?);
    queue::run(py, device, || Vector::filled(device, dtype, len, number).map(Array::owning))
}

//! What `spargo.mpi` needs of the library to make its matrices.

use std::path::PathBuf;

use pyo3::prelude::*;
use spargo::Partition;
use spargo_dyn::phases::{Share, percentile_of_parts};
use spargo_dyn::{Split, files};
use spargo_io::Reader;

use super::Matrix;
use super::files::{Reading, until_interrupted};
use crate::array::Array;
use crate::error::{Raised, raise};
use crate::queue;

type Pair = (usize, usize);

/// The bounds of [`Partition::balanced`].
#[pyfunction]
pub fn balance(len: usize, parts: usize, entries_before: Py<PyAny>) -> PyResult<Vec<usize>> {
    let raised = Raised::default();
    let ask = |row: usize| raised.attach(|py| entries_before.call1(py, (row,))?.extract(py));
    let partition = Partition::balanced(len, parts, |row| ask(row).unwrap_or(0));
    raised.take().map_or_else(|| Ok(partition.map_err(raise)?.bounds().into()), Err)
}

/// The fields of a [`Split`].
type Fields = (Matrix, Matrix, Array, Array);

/// Splits a part's rows, into matrices with narrow indices if those fit.
#[pyfunction]
pub fn split(py: Python<'_>, rows: &Matrix, bounds: Vec<usize>, part: usize) -> PyResult<Fields> {
    let columns = &Partition::new(bounds).map_err(raise)?;
    let Split { inner, outer, border, ghosts } = rows.run(py, |rows| rows.split(columns, part))?;
    Ok((Matrix::new(inner), Matrix::new(outer), integers(border), integers(ghosts)))
}

/// The threshold that prunes `percent` of the values of all processes' two matrices. `global_sum` takes
/// an array of int64, and gives its sum over all of them as a list.
#[pyfunction]
pub fn percentile(
    py: Python<'_>,
    matrices: [Matrix; 2],
    percent: f64,
    global_sum: Py<PyAny>,
) -> PyResult<f64> {
    let (raised, arrays) = (Raised::default(), matrices.each_ref().map(|it| it.values.items()));
    let sum =
        &mut |counts| raised.attach(|py| global_sum.call1(py, (integers(counts),))?.extract(py));
    let threshold = queue::run(py, arrays[0].device(), || {
        percentile_of_parts(arrays, Share::AtMost(percent), sum)
    });
    threshold.map_err(|error| raised.take().unwrap_or(error))
}

/// A file's shape, the rows, columns and values of one share of its entries, and its notes.
#[pyfunction]
pub fn read_share(
    py: Python<'_>,
    path: PathBuf,
    reading: Reading,
    part: usize,
    parts: usize,
) -> PyResult<(Pair, [Array; 3], Vec<String>)> {
    let (reader, dtype) = reading.applied(Reader::new().share(part, parts))?;
    until_interrupted(py, reader, move |reader| {
        let contents = reader.load(path)?;
        let (shape, dtype, notes) =
            (contents.shape(), dtype.unwrap_or(contents.dtype()), contents.notes().to_vec());
        Ok((shape, files::entries(contents, dtype)?.map(Array::owning), notes))
    })
}

fn integers(items: Vec<usize>) -> Array {
    Array::owning(items.into_iter().map(|item| item as i64).collect::<Vec<_>>().into())
}

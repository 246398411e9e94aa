//! What `spargo.mpi` needs of the library. Its messages are all sent from Python.

use std::path::PathBuf;

use pyo3::prelude::*;
use spargo::{Index, Partition, Scalar, Split, Vector};
use spargo_io::{Contents, Reader};

use super::Matrix;
use super::files::Reading;
use super::pattern::{Width, widening};
use crate::array::{Array, Element};
use crate::dispatch::{with_scalar, with_types};
use crate::error::{Raised, raise};

type Pair = (usize, usize);

/// The bounds of [`Partition::balanced`].
#[pyfunction]
pub fn balance(len: usize, parts: usize, entries_before: Py<PyAny>) -> PyResult<Vec<usize>> {
    let raised = Raised::default();
    let ask = |row: usize| raised.attach(|py| entries_before.call1(py, (row,))?.extract(py));
    let partition = Partition::balanced(len, parts, |row| ask(row).unwrap_or(0));
    raised.take().map_or_else(|| Ok(partition.map_err(raise)?.bounds().into()), Err)
}

/// The fields of a [`Split`], with each source as its part, start and end.
type Fields = (Matrix, Matrix, Array, Array, Vec<(usize, usize, usize)>);

/// Splits a part's rows, into matrices with narrow indices if those fit.
#[pyfunction]
pub fn split(py: Python<'_>, rows: &Matrix, bounds: Vec<usize>, part: usize) -> PyResult<Fields> {
    fn fields<T: Scalar, X: Width>(split: Split<T, X>) -> Fields {
        let list = |list: Vec<usize>| indices(list.into_iter().map(i64::from_usize).collect());
        let sources = split.sources.iter().map(|(part, at)| (*part, at.start, at.end)).collect();
        (split.inner.into(), split.outer.into(), list(split.border), list(split.ghosts), sources)
    }
    let columns = &Partition::new(bounds).map_err(raise)?;
    rows.derive(py, |wide| {
        with_types!(rows.dtype, wide, |T, X| {
            let rows = &rows.csr::<T, X>()?;
            widening(false, |wide| match wide {
                false => Split::<T>::new(rows, columns, part).map(fields),
                true => Split::<T, X>::new(rows, columns, part).map(fields),
            })
        })
    })
}

/// The threshold that prunes `percent` of the values that several processes hold on their CPUs.
/// `global_sum` takes an array of int64, and gives its sum over all of them as a list.
#[pyfunction]
pub fn percentile(
    py: Python<'_>,
    values: &Array,
    percent: f64,
    global_sum: Py<PyAny>,
) -> PyResult<f64> {
    values.check_packed("the value array", values.element())?;
    let (dtype, raised) = (values.element().dtype()?, Raised::default());
    let sum = &mut |counts: Vec<usize>| {
        let counts = indices(counts.into_iter().map(i64::from_usize).collect());
        raised.attach(|py| global_sum.call1(py, (counts,))?.extract(py))
    };
    let threshold = py.detach(|| {
        with_scalar!(dtype, |T| {
            spargo::internal::percentile_of_parts::<T>(
                values.items(),
                spargo::internal::phases::Share::AtMost(percent),
                sum,
            )
            .map(|threshold| threshold.to_re_im().0)
        })
    });
    threshold.map_err(|error| raised.take().unwrap_or_else(|| raise(error)))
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
    fn arrays<T: Scalar, I: Index>(contents: Contents) -> spargo_io::Result<[Array; 3]> {
        let (rows, columns, values) = contents.into_entries::<T, I>()?;
        let values = Array::owning(Vector::from(values), Element::of_scalar::<T>());
        Ok([indices(rows), indices(columns), values])
    }
    let (reader, dtype) = reading.applied(Reader::new().share(part, parts))?;
    let load = move |reader: &Reader| {
        let contents = reader.load(path)?;
        let (shape, notes) = (contents.shape(), contents.notes().to_vec());
        let is_wide = i32::try_from(shape.0.max(shape.1)).is_err();
        let arrays = with_types!(dtype.unwrap_or(contents.dtype()), is_wide, |T, X| {
            arrays::<T, <X as spargo::Indices>::Column>(contents)?
        });
        Ok((shape, arrays, notes))
    };
    super::files::until_interrupted(py, reader, load)
}

fn indices<I: Index>(items: Vec<I>) -> Array {
    Array::owning(Vector::from(items), Element::of_index::<I>())
}

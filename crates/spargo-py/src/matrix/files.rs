//! Matrices from files and generators, and to files.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use spargo::{Base, Dtype, I32, I64};
use spargo_io::{ErrorKind, Reader, Recipe, Writer};

use super::{Format, Matrix};
use crate::array::Element;
use crate::dispatch::with_types;
use crate::error::raise_io;

/// The attributes of `Reading` in `_reading.py`.
#[derive(FromPyObject)]
pub struct Reading {
    typestr: Option<String>,
    index_base: Option<u8>,
    max_dimension: Option<usize>,
    max_entries: Option<usize>,
    max_line: Option<usize>,
    max_expansion: Option<usize>,
}

impl Reading {
    /// The reader with these options, and the type that they ask for.
    pub fn applied(&self, mut reader: Reader) -> PyResult<(Reader, Option<Dtype>)> {
        let typestr = self.typestr.as_deref();
        let dtype = typestr.map(|typestr| Element::from_typestr(typestr)?.dtype()).transpose()?;
        let base = self.index_base.map(|base| if base == 0 { Base::Zero } else { Base::One });
        reader = dtype.into_iter().fold(reader, Reader::dtype);
        reader = base.into_iter().fold(reader, Reader::index_base);
        reader = self.max_dimension.into_iter().fold(reader, Reader::max_dimension);
        reader = self.max_entries.into_iter().fold(reader, Reader::max_entries);
        reader = self.max_line.into_iter().fold(reader, Reader::max_line);
        Ok((self.max_expansion.into_iter().fold(reader, Reader::max_expansion), dtype))
    }
}

/// The matrix of a file on the CPU, with what had to be assumed to read it.
#[pyfunction]
pub fn read(py: Python<'_>, path: PathBuf, reading: Reading) -> PyResult<(Matrix, Vec<String>)> {
    let (reader, dtype) = reading.applied(Reader::new())?;
    py.detach(|| load(&reader, &path, dtype)).map_err(raise_io)
}

fn load(
    reader: &Reader,
    path: &Path,
    dtype: Option<Dtype>,
) -> spargo_io::Result<(Matrix, Vec<String>)> {
    let contents = reader.load(path)?;
    let ((rows, columns), notes) = (contents.shape(), contents.notes().to_vec());
    let is_wide = i32::try_from(rows.max(columns).max(contents.nnz_bound())).is_err();
    let matrix = with_types!(dtype.unwrap_or(contents.dtype()), is_wide, |T, X| {
        contents.into_csr::<T, X>()?.into()
    });
    Ok((matrix, notes))
}

/// A test matrix in double precision, on the CPU.
#[pyfunction]
pub fn generate(py: Python<'_>, name: &str, entries: Option<usize>) -> PyResult<Matrix> {
    let recipe: Recipe = name.parse().map_err(raise_io)?;
    let generate = || match spargo_io::generate::<f64, I32>(recipe, entries) {
        Err(error) if error.kind() == ErrorKind::Type => {
            spargo_io::generate::<f64, I64>(recipe, entries).map(Matrix::from)
        }
        narrow => narrow.map(Matrix::from),
    };
    py.detach(generate).map_err(raise_io)
}

/// Gives the shape that the file has, which is the padded one if its format holds blocks.
pub fn write(py: Python<'_>, path: &Path, a: &Matrix) -> PyResult<(usize, usize)> {
    let write = |wide| {
        with_types!(a.dtype, wide, |T, X| Ok(match a.format {
            Format::Entries(_) => spargo_io::write(path, &a.csr::<T, X>()?).map(|()| a.shape),
            Format::Blocks(..) => {
                let blocks = a.bsr::<T, X>()?;
                Writer::create(path).and_then(|writer| writer.write_bsr(&blocks))
            }
        }))
    };
    a.derive(py, write)?.map_err(raise_io)
}

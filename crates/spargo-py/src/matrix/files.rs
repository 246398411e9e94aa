//! Matrices from files and generators, and to files.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{panic, thread};

use pyo3::prelude::*;
use spargo::{Base, Dtype};
use spargo_dyn::files;
use spargo_io::{Column, Reader, Recipe, Writer};

use super::Matrix;
use crate::array::dtype;
use crate::error::{Raised, raise_io};

/// How long a read or a write runs between looks for Ctrl-C, each of which takes the GIL.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(FromPyObject)]
enum NameOrPosition {
    Name(String),
    Position(usize),
}

/// The attributes of `Reading` in `_reading.py`.
#[derive(FromPyObject)]
pub struct Reading {
    typestr: Option<String>,
    columns: Option<Vec<NameOrPosition>>,
    shape: Option<(usize, usize)>,
    symmetric: Option<bool>,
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
        let dtype = typestr.map(dtype::scalar_from_typestr).transpose()?;
        let base = self.index_base.map(|base| if base == 0 { Base::Zero } else { Base::One });
        let columns = self.columns.iter().map(|columns| {
            columns.iter().map(|column| match column {
                NameOrPosition::Name(name) => Column::Name(name.clone()),
                NameOrPosition::Position(position) => Column::Position(*position),
            })
        });
        reader = columns.fold(reader, Reader::columns);
        reader = self.shape.into_iter().fold(reader, Reader::shape);
        reader = self.symmetric.into_iter().fold(reader, Reader::symmetric);
        reader = dtype.into_iter().fold(reader, Reader::dtype);
        reader = base.into_iter().fold(reader, Reader::index_base);
        reader = self.max_dimension.into_iter().fold(reader, Reader::max_dimension);
        reader = self.max_entries.into_iter().fold(reader, Reader::max_entries);
        reader = self.max_line.into_iter().fold(reader, Reader::max_line);
        Ok((self.max_expansion.into_iter().fold(reader, Reader::max_expansion), dtype))
    }
}

/// The matrix of a file on the CPU, what had to be assumed to read it, and whether it held booleans.
#[pyfunction]
pub fn read(
    py: Python<'_>,
    path: PathBuf,
    reading: Reading,
) -> PyResult<(Matrix, Vec<String>, bool)> {
    let (reader, dtype) = reading.applied(Reader::new())?;
    until_interrupted(py, reader, move |reader| load(reader, &path, dtype))
}

/// Reads on a thread of its own, since only this one learns of Ctrl-C. That returns at once, even
/// from a sort or a silent pipe, and the other thread ends at its next look at the file.
pub fn until_interrupted<R: Send + 'static>(
    py: Python<'_>,
    reader: Reader,
    load: impl FnOnce(&Reader) -> spargo_io::Result<R> + Send + 'static,
) -> PyResult<R> {
    let waiting = Arc::new(());
    let caller = Arc::downgrade(&waiting);
    let reader = reader.proceed_while(move |_| caller.strong_count() > 0);
    let (running, mut ended) = mpsc::channel::<()>();
    let worker = thread::Builder::new().spawn(move || {
        let _running = running;
        load(&reader)
    })?;
    let is_running = |ended: &mut mpsc::Receiver<()>| {
        py.detach(move || ended.recv_timeout(PATIENCE)) == Err(RecvTimeoutError::Timeout)
    };
    while is_running(&mut ended) {
        py.check_signals()?;
    }
    worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).map_err(raise_io)
}

fn load(
    reader: &Reader,
    path: &Path,
    dtype: Option<Dtype>,
) -> spargo_io::Result<(Matrix, Vec<String>, bool)> {
    let contents = reader.load(path)?;
    let (dtype, notes) = (dtype.unwrap_or(contents.dtype()), contents.notes().to_vec());
    let is_boolean = contents.is_boolean();
    Ok((Matrix::new(files::matrix(contents, dtype)?), notes, is_boolean))
}

/// A test matrix in double precision, on the CPU.
#[pyfunction]
pub fn generate(py: Python<'_>, name: &str, entries: Option<usize>) -> PyResult<Matrix> {
    let recipe: Recipe = name.parse().map_err(raise_io)?;
    py.detach(|| files::generate(recipe, Dtype::F64, entries)).map(Matrix::new).map_err(raise_io)
}

/// Gives the shape that scipy sees in the file, which is the padded one if it holds blocks.
pub fn write(py: Python<'_>, path: &Path, a: &Matrix) -> PyResult<(usize, usize)> {
    let (raised, looked) = (Raised::default(), Mutex::new(Instant::now()));
    // The last report comes just before an earlier file is replaced, and always looks.
    let goes_on = |share: f64| match looked.lock() {
        Ok(mut looked) if share == 1.0 || looked.elapsed() >= PATIENCE => {
            *looked = Instant::now();
            raised.attach(|py| py.check_signals()).is_ok()
        }
        _ => true,
    };
    let write = |a: &_| {
        Ok(Writer::create(path).and_then(|writer| files::write(writer.proceed_while(goes_on), a)))
    };
    a.run(py, write)?.map_err(|error| raised.take().unwrap_or_else(|| raise_io(error)))
}

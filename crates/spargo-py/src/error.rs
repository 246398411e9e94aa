//! The one mapping from the library's errors to Python's exceptions, and their way back.

use std::io;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::{
    PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use spargo::Error;
use spargo_io::ErrorKind;

pyo3::import_exception!(numpy.linalg, LinAlgError);

pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        // The library's remedy names a Rust method.
        Error::DeviceMismatch { operation, cause, .. } => {
            PyValueError::new_err(format!("{operation}: {cause}; move one with `to`"))
        }
        Error::BadPivot { .. } => LinAlgError::new_err(message),
        Error::InvalidArgument { operation: "index", cause, .. } => PyIndexError::new_err(cause),
        Error::IndexOverflow { .. } => PyOverflowError::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::Unavailable { .. } | Error::Driver { .. } => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// The options that the reader's messages name, as Rust spells them and as Python does.
const SPELLINGS: [(&str, &str); 4] = [
    ("`columns([source, target, weight])`", "`columns=(source, target, weight)`"),
    ("`shape((rows, columns))`", "`shape=(rows, columns)`"),
    ("`symmetric(true)`", "`symmetric=True`"),
    ("`symmetric(false)`", "`symmetric=False`"),
];

pub fn raise_io(error: spargo_io::Error) -> PyErr {
    let message = SPELLINGS.iter().fold(error.to_string(), |text, (a, b)| text.replace(a, b));
    match error.kind() {
        ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Device => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// An exception on its way through the library.
#[derive(Default)]
pub struct Raised(Mutex<Option<PyErr>>);

impl Raised {
    /// Runs Python code, and keeps what it raises.
    pub fn attach<R>(&self, work: impl FnOnce(Python<'_>) -> PyResult<R>) -> spargo::Result<R> {
        Python::attach(work).map_err(|error| {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            Error::callback("Python raised an exception")
        })
    }

    pub fn take(&self) -> Option<PyErr> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

//! The one mapping from the library's errors to Python's exceptions.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError};
use spargo::Error;
use spargo_io::ErrorKind;

pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        // The library's remedy names a Rust method.
        Error::DeviceMismatch { operation, cause, .. } => {
            PyValueError::new_err(format!("{operation}: {cause}; move one with `to`"))
        }
        Error::IndexOverflow { .. } => PyOverflowError::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::Unavailable { .. } | Error::Driver { .. } => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn raise_io(error: spargo_io::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Device => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

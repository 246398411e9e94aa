//! Vectors that an option may name, and that otherwise have a default.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use spargo::{Device, Dtype, Scalar, Vector};
use spargo_io::Contents;

use crate::files;
use crate::settings::Settings;

/// Reads a vector, if one is named, and checks that it has the length that the `job` needs.
pub fn read(
    settings: &Settings,
    (job, name): (&str, &str),
    path: &Option<PathBuf>,
    needed: usize,
    dtype: Dtype,
) -> Result<Option<Contents>> {
    let Some(path) = path else { return Ok(None) };
    let vector = settings.reading.vector(path, dtype)?;
    let (rows, columns) = vector.shape();
    ensure!(
        [(needed, 1), (1, needed)].contains(&(rows, columns)),
        "{}: {name} is {rows}×{columns}, but this {job} needs a vector of length {needed}",
        files::input_name(path)
    );
    Ok(Some(vector))
}

/// A file's vector, or else `len` of `default`.
pub fn on<T: Scalar>(
    device: &Device,
    file: Option<Contents>,
    len: usize,
    default: T,
) -> Result<Vector<T>> {
    Ok(match file {
        Some(file) => Vector::from(file.into_vector()?).into_device(device)?,
        None => Vector::filled(device, len, default)?,
    })
}

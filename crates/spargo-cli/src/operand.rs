//! Vectors that an option may name: inputs, which otherwise have a default, and results.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use spargo::{Device, Dtype};
use spargo_dyn::{Matrix, Vector};
use spargo_io::{Contents, Writer};

use crate::settings::Settings;
use crate::{files, scalars};

/// Reads a vector, if one is named, and checks that it has the length that the `job` needs.
pub fn read(
    settings: &Settings,
    (job, name): (&str, &str),
    path: &Option<PathBuf>,
    needed: usize,
) -> Result<Option<Contents>> {
    let Some(path) = path else { return Ok(None) };
    let vector = settings.reading.vector(path, settings.dtype.unwrap_or(Dtype::C128))?;
    let (rows, columns) = vector.shape();
    ensure!(
        [(needed, 1), (1, needed)].contains(&(rows, columns)),
        "{}: {name} is {rows}×{columns}, but this {job} needs a vector of length {needed}",
        files::input_name(path)
    );
    Ok(Some(vector))
}

/// The type that holds the values of the matrix and of each vector that was read.
pub fn widest(a: &Contents, vectors: [&Option<Contents>; 2]) -> Dtype {
    vectors.into_iter().flatten().fold(a.dtype(), |dtype, vector| dtype.promoted(vector.dtype()))
}

/// A file's vector, or else `len` of `default`, in the matrix's type and on its device.
pub fn beside(a: &Matrix, file: Option<Contents>, len: usize, default: f64) -> Result<Vector> {
    Ok(match file {
        Some(file) => spargo_dyn::files::vector(file, a.dtype())?.into_device(a.device())?,
        None => Vector::filled(a.device(), a.dtype(), len, default.into())?,
    })
}

/// Writes a result to its output, or with none, prints a summary.
pub fn deliver(name: &str, vector: Vector, output: Option<Writer<'_>>) -> Result<()> {
    let vector = vector.into_device(&Device::cpu())?;
    match output {
        Some(output) => spargo_dyn::files::write_vector(output, vector.as_slice())?,
        None => writeln!(io::stdout(), "{}", scalars::summary(name, vector.as_slice())?)?,
    }
    Ok(())
}

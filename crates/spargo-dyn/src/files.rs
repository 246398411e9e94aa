//! Matrices and vectors from files and generators, and to files. What is read is on the CPU, with
//! 32-bit indices if those number it.

use spargo::{Dtype, Indices};
use spargo_io::{Contents, ErrorKind, Recipe, Result, Writer};

use crate::array::{Slice, Vector};
use crate::dispatch::{Width, with_scalar, with_types};
use crate::matrix::Matrix;
use crate::view::Format;

/// [`Contents::into_csr`].
pub fn matrix(contents: Contents, dtype: Dtype) -> Result<Matrix> {
    with_types!(dtype, Width::fitting(contents.shape(), contents.nnz_bound()), |T, X| contents
        .into_csr::<T, X>()
        .map(Matrix::of_csr))
}

/// [`Contents::into_vector`].
pub fn vector(contents: Contents, dtype: Dtype) -> Result<Vector> {
    with_scalar!(dtype, |T| Ok(Vector::of(contents.into_vector::<T>()?.into())))
}

/// The rows, columns and values as the file lists them, and then their mirror images, if any.
pub fn entries(contents: Contents, dtype: Dtype) -> Result<[Vector; 3]> {
    with_types!(dtype, Width::fitting(contents.shape(), 0), |T, X| {
        let (rows, columns, values) = contents.into_entries::<T, <X as Indices>::Column>()?;
        Ok([rows.into(), columns.into(), Vector::of(values.into())])
    })
}

/// [`spargo_io::generate()`].
pub fn generate(recipe: Recipe, dtype: Dtype, entries: Option<usize>) -> Result<Matrix> {
    let generate = |width| {
        with_types!(dtype, width, |T, X| spargo_io::generate::<T, X>(recipe, entries)
            .map(Matrix::of_csr))
    };
    match generate(Width::I32) {
        Err(error) if error.kind() == ErrorKind::Type => generate(Width::I64),
        narrow => narrow,
    }
}

/// Writes a matrix, and gives the shape that other programs see in the file.
pub fn write(writer: Writer<'_>, a: &Matrix) -> Result<(usize, usize)> {
    // Most formats list a block's values as entries, which the offsets must be able to count.
    let width = a.width().max(Width::fitting(a.shape, a.nnz()));
    with_types!(a.dtype(), width, |T, X| match a.format {
        Format::Entries(_) => writer.write(&a.csr::<T, X>()?).map(|()| a.shape),
        Format::Blocks(..) => writer.write_bsr(&a.bsr::<T, X>()?),
    })
}

/// [`Writer::write_vector`].
pub fn write_vector(writer: Writer<'_>, vector: Slice<'_>) -> Result<()> {
    with_scalar!(vector.dtype(), |T| writer.write_vector(vector.typed::<T>("the vector")?))
}

//! What a file held.

use std::fmt;
use std::path::PathBuf;

use spargo::{Csr, Dtype, Index, Indices, Scalar};

use crate::Result;
use crate::error::refuse;
use crate::matrix::{Dense, Matrix, Order, Symmetry, Triplets};

/// A file that has been read and checked, and is not yet tied to value or index types.
pub struct Contents {
    matrix: Matrix,
    format: String,
    notes: Vec<String>,
    pub(crate) path: Option<PathBuf>,
}

impl Contents {
    pub(crate) fn new(matrix: Matrix, format: String, notes: Vec<String>) -> Self {
        Self { matrix, format, notes, path: None }
    }

    /// Records a layer that the file was packed in.
    pub(crate) fn packed_in(mut self, layer: &str) -> Self {
        self.format = format!("{}, {layer}", self.format);
        self
    }

    pub(crate) fn noting(mut self, note: String) -> Self {
        self.notes.insert(0, note);
        self
    }

    /// The numbers of rows and of columns. A vector is one column, unless its file says otherwise.
    pub fn shape(&self) -> (usize, usize) {
        match &self.matrix {
            Matrix::Sparse(triplets) => triplets.shape,
            Matrix::Dense(dense) => dense.shape,
        }
    }

    /// The type that the values are held in. Integers and patterns are held as `f64`, and so is
    /// text, unless [`Reader::dtype`](crate::Reader::dtype) asked for single precision.
    pub fn dtype(&self) -> Dtype {
        match &self.matrix {
            Matrix::Sparse(triplets) => triplets.values.dtype(),
            Matrix::Dense(dense) => dense.values.dtype(),
        }
    }

    /// The most entries that [`Self::into_csr`] can give, which with the shape decides the index
    /// types. It gives fewer if entries repeat, or if a dense file has zeros.
    pub fn nnz_bound(&self) -> usize {
        match &self.matrix {
            Matrix::Sparse(triplets) => triplets.expanded_len(),
            Matrix::Dense(dense) => dense.shape.0 * dense.shape.1,
        }
    }

    /// The format in words, for people: `Matrix Market (coordinate real symmetric), gzip`.
    pub fn format(&self) -> &str {
        &self.format
    }

    /// What had to be assumed, such as an edge list's index base, in sentences to show the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The matrix, as [`read`](crate::read) gives it. Values are rounded to `T`; one that is too
    /// large for it is an error, and so is a complex file if `T` is real.
    pub fn into_csr<T: Scalar, X: Indices>(self) -> Result<Csr<T, X>> {
        self.convert(Triplets::into_csr)
    }

    /// The rows, columns and values as they are listed, and then their mirror images, if any.
    #[doc(hidden)]
    pub fn into_entries<T: Scalar, I: Index>(self) -> Result<(Vec<I>, Vec<I>, Vec<T>)> {
        self.convert(Triplets::into_entries)
    }

    fn convert<R>(self, convert: impl FnOnce(Triplets) -> Result<R>) -> Result<R> {
        let triplets = match self.matrix {
            Matrix::Sparse(triplets) => Ok(triplets),
            Matrix::Dense(dense) => dense.into_triplets(),
        };
        triplets.and_then(convert).map_err(|error| error.in_file(self.path.as_deref()))
    }

    /// The values of a matrix of one row or one column, with zeros where none is stored.
    pub fn into_vector<T: Scalar>(self) -> Result<Vec<T>> {
        vector_of(self.shape(), self.matrix).map_err(|error| error.in_file(self.path.as_deref()))
    }
}

fn vector_of<T: Scalar>((rows, columns): (usize, usize), matrix: Matrix) -> Result<Vec<T>> {
    if rows != 1 && columns != 1 {
        refuse!("this is a {rows}×{columns} matrix, and a vector has one row or one column");
    }
    match matrix {
        Matrix::Sparse(triplets) => triplets.into_vector(),
        // A skew-symmetric 1×1 array stores no value.
        Matrix::Dense(Dense { order: Order::Columns(Symmetry::Skew), .. }) => Ok(vec![T::ZERO]),
        Matrix::Dense(dense) => dense.values.into_vec(),
    }
}

impl fmt::Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Contents").field("format", &self.format))
            .field("shape", &self.shape())
            .field("dtype", &self.dtype())
            .finish_non_exhaustive()
    }
}

//! What a file held.

use std::fmt;
use std::path::PathBuf;

use spargo::{Base, Csr, Dtype, Index, Indices, Scalar, Structure};

use super::{Numbering, Options};
use crate::Result;
use crate::error::refuse;
use crate::matrix::{Dense, Matrix, Order, Symmetry, Triplets};

const ASSUMED_BASE: &str =
    "the nodes count from 1, since node 0 is not used (`index_base` 0 overrides this)";

/// A file that has been read and checked, and is not yet tied to value or index types.
pub struct Contents {
    matrix: Matrix,
    format: String,
    notes: Vec<String>,
    /// Present in an edge list.
    numbering: Option<Numbering>,
    pub(crate) path: Option<PathBuf>,
    is_boolean: bool,
}

impl Contents {
    pub(crate) fn new(matrix: Matrix, format: String, notes: Vec<String>) -> Self {
        Self { matrix, format, notes, numbering: None, path: None, is_boolean: false }
    }

    pub(crate) fn numbered(mut self, numbering: Numbering) -> Self {
        self.notes.extend(numbering.base.is_none().then(|| ASSUMED_BASE.into()));
        Self { numbering: Some(numbering), ..self }
    }

    /// Refuses options that a file with a shape and a symmetry of its own contradicts.
    pub(crate) fn agreeing_with(self, options: &Options) -> Result<Self> {
        let ((rows, columns), format) = (self.shape(), &self.format);
        if options.shape.is_some_and(|shape| shape != (rows, columns)) {
            refuse!("the file's own shape is {rows}×{columns}; leave out `shape`");
        }
        let is_symmetric = self.symmetry().is_mirrored();
        if options.symmetric.is_some_and(|symmetric| symmetric != is_symmetric) {
            refuse!("{format} has a symmetry of its own; leave out `symmetric`");
        }
        Ok(self)
    }

    fn symmetry(&self) -> Symmetry {
        match self.matrix {
            Matrix::Sparse(Triplets { symmetry, .. })
            | Matrix::Dense(Dense { order: Order::Columns(symmetry), .. }) => symmetry,
            Matrix::Dense(_) => Symmetry::General,
        }
    }

    /// Whether the file said that it is symmetric or Hermitian. Both triangles are read in any case.
    pub fn structure(&self) -> Structure {
        match self.symmetry() {
            Symmetry::Symmetric => Structure::Symmetric,
            Symmetry::Hermitian => Structure::Hermitian,
            Symmetry::General | Symmetry::Skew => Structure::General,
        }
    }

    /// Numbers the nodes of two edge lists alike, as the terms of a sum need: from 0 if either
    /// counts from 0, and up to the highest of both. Other formats, and stated shapes, stay.
    pub fn number_like(&mut self, other: &Self) -> Result<()> {
        let (Some(ours), Some(theirs), Matrix::Sparse(edges)) =
            (&mut self.numbering, &other.numbering, &mut self.matrix)
        else {
            return Ok(());
        };
        let is_rebased = ours.base.is_none() && theirs.base == Some(Base::Zero);
        let mut joint = Numbering { base: ours.base.or(theirs.base), ..*ours };
        let placed = |error: crate::Error| error.in_file(self.path.as_deref());
        // The other's own fault is named when its turn comes.
        if let Ok((rows, columns)) =
            (Numbering { base: theirs.base.or(ours.base), ..*theirs }).shape()
            && rows == columns
        {
            joint.least_square = joint.least_square.map(|least| least.max(rows as u64));
        }
        edges.shape = joint.shape().map_err(placed)?;
        *ours = joint;
        if is_rebased {
            edges.shift(1);
            self.notes.retain(|note| note != ASSUMED_BASE);
            self.notes.push("the nodes count from 0, as in the other edge list".into());
        }
        Ok(())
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

    pub(crate) fn of_booleans(self, is_boolean: bool) -> Self {
        Self { is_boolean, ..self }
    }

    /// Whether the file held numpy's booleans, which are read as 0 and 1.
    #[doc(hidden)]
    pub fn is_boolean(&self) -> bool {
        self.is_boolean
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

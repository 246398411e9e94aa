//! Owned CSR matrices.

use super::{CsrView, Pattern, Structure, validate};
use crate::base::{Base, Error, I32, Indices, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};

/// A matrix in compressed sparse row form, on any device. Its values may change, its pattern not.
///
/// ```
/// // [1 0 2]
/// // [0 3 0]
/// let a: spargo::Csr<f64> = spargo::Csr::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0])?;
/// assert_eq!(a.nnz(), 3);
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Debug)]
pub struct Csr<T: Scalar, X: Indices = I32> {
    pattern: Pattern<X>,
    values: Vector<T>,
    structure: Structure,
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// Takes the three arrays of a matrix, counted from 0. [`Pattern::new`] says what is valid,
    /// and takes other bases.
    pub fn new(
        shape: (usize, usize),
        offsets: impl Into<Vector<X::Offset>>,
        columns: impl Into<Vector<X::Column>>,
        values: impl Into<Vector<T>>,
    ) -> Result<Self> {
        Self::from_pattern(Pattern::new(shape, Base::Zero, offsets, columns)?, values)
    }

    /// The general matrix with these values, one for each entry of the pattern. Matrices that
    /// share a pattern can share plans.
    pub fn from_pattern(pattern: Pattern<X>, values: impl Into<Vector<T>>) -> Result<Self> {
        let values = values.into();
        CsrView::new(&pattern, &values)?;
        Ok(Self { pattern, values, structure: Structure::General })
    }

    /// Declares a structure that an operation has kept true.
    pub(crate) fn keeping(self, structure: Structure) -> Self {
        Self { structure, ..self }
    }

    /// Declares the structure. Any but [`Structure::General`] refuses a matrix with entries on
    /// both sides of the diagonal.
    pub fn with_structure(self, structure: Structure) -> Result<Self> {
        self.view().assume_structure(structure)?;
        if structure != Structure::General
            && self.structure == Structure::General
            && !self.pattern.is_triangular()?
        {
            return Err(validate::both_sides(self.pattern.view(), structure));
        }
        Ok(Self { structure, ..self })
    }

    /// As [`CsrView::assume_structure`], for a front end that has checked these entries before.
    #[doc(hidden)]
    pub fn assume_structure(self, structure: Structure) -> Result<Self> {
        self.view().assume_structure(structure)?;
        Ok(self.keeping(structure))
    }

    /// A copy on `device`. If the matrix is there already, the copy shares its pattern.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        let values = Vector::from_slice(device, &self.values)?;
        Ok(Self { pattern: self.pattern.to_device(device)?, values, structure: self.structure })
    }

    /// Moves the matrix to `device`, which costs nothing if it is there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        if self.device() == device { Ok(self) } else { self.to_device(device) }
    }

    /// Gives up the pattern and the values.
    pub fn into_parts(self) -> (Pattern<X>, Vector<T>) {
        (self.pattern, self.values)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.pattern.shape()
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.pattern.nnz()
    }

    /// The positions of the entries.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// The value of each entry.
    pub fn values(&self) -> Slice<'_, T> {
        self.values.as_slice()
    }

    /// The values, to change. Plans stay valid, and see the change.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        self.values.as_mut_slice()
    }

    /// The values, for a plan to overwrite, if this is a matrix that its `run` could have given.
    pub(crate) fn values_of_plan(
        &mut self,
        operation: &'static str,
        pattern: &Pattern<X>,
        structure: Structure,
    ) -> Result<SliceMut<'_, T>> {
        if self.pattern.view().identity() != pattern.view().identity()
            || self.structure != structure
        {
            let kind = format!("{structure:?}").to_lowercase();
            let cause =
                format!("C is not a {kind} matrix with the plan's pattern; get one from `run`");
            return Err(Error::InvalidArgument { operation, cause });
        }
        Ok(self.values_mut())
    }

    /// Which matrix the stored entries stand for.
    pub fn structure(&self) -> Structure {
        self.structure
    }

    /// Where the arrays are.
    pub fn device(&self) -> &Device {
        self.pattern.device()
    }

    /// Lends the matrix.
    pub fn view(&self) -> CsrView<'_, T, X> {
        CsrView { pattern: self.pattern.view(), values: self.values(), structure: self.structure }
    }
}

impl<'a, T: Scalar, X: Indices> From<&'a Csr<T, X>> for CsrView<'a, T, X> {
    fn from(matrix: &'a Csr<T, X>) -> Self {
        matrix.view()
    }
}

//! The matrices that preconditioners are made from.

use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Device, Slice, SliceMut};
use crate::format::{Bsr, Csr, Identity, Structure};
use crate::ops::triangular::substitute::check_square;

/// A matrix to make a preconditioner from. It converts from `&Csr` and from `&Bsr`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum MatrixRef<'a, T: Scalar, X: Indices = I32> {
    /// Its entries, of any structure.
    Csr(&'a Csr<T, X>),
    /// Every value of a stored block counts as an entry.
    Bsr(&'a Bsr<T, X>),
}

impl<'a, T: Scalar, X: Indices> From<&'a Csr<T, X>> for MatrixRef<'a, T, X> {
    fn from(a: &'a Csr<T, X>) -> Self {
        Self::Csr(a)
    }
}

impl<'a, T: Scalar, X: Indices> From<&'a Bsr<T, X>> for MatrixRef<'a, T, X> {
    fn from(a: &'a Bsr<T, X>) -> Self {
        Self::Bsr(a)
    }
}

/// What a preconditioner remembers of its matrix, to check later operands against.
#[derive(PartialEq)]
pub struct Origin {
    pub name: &'static str,
    pub len: usize,
    pub device: Device,
    columns: usize,
    pattern: Identity,
    structure: Structure,
    block: (usize, usize),
}

impl<T: Scalar, X: Indices> MatrixRef<'_, T, X> {
    /// Refuses a matrix that is not square.
    pub(super) fn origin(self, name: &'static str) -> Result<Origin> {
        check_square(name, self.shape()).map(|()| self.origin_of_rows(name))
    }

    pub(crate) fn shape(self) -> (usize, usize) {
        match self {
            Self::Csr(a) => a.shape(),
            Self::Bsr(a) => a.shape(),
        }
    }

    /// It may have columns for ghosts.
    pub(super) fn origin_of_rows(self, name: &'static str) -> Origin {
        let (pattern, structure, block) = match self {
            Self::Csr(a) => (a.pattern(), a.structure(), (1, 1)),
            Self::Bsr(a) => (a.pattern(), Structure::General, a.block_shape()),
        };
        let (device, pattern) = (pattern.device().clone(), pattern.view().identity());
        Origin {
            name,
            len: self.shape().0,
            columns: self.shape().1,
            device,
            pattern,
            structure,
            block,
        }
    }

    /// The rows that belong together, which are those of a square block.
    #[doc(hidden)]
    pub fn node_rows(self) -> usize {
        match self {
            Self::Bsr(a)
                if a.block_shape().0 == a.block_shape().1
                    && a.shape().0.is_multiple_of(a.block_shape().0) =>
            {
                a.block_shape().0
            }
            _ => 1,
        }
    }

    /// Lends `work` the matrix as canonical CSR with every entry stored. Its pattern depends only on the origin.
    pub(crate) fn as_entries<R>(self, work: &mut dyn FnMut(&Csr<T, X>) -> Result<R>) -> Result<R> {
        match self {
            Self::Csr(a) => a.as_general(work),
            Self::Bsr(a) => a.to_csr()?.as_general(work),
        }
    }
}

impl Origin {
    pub fn check_update<T: Scalar, X: Indices>(&self, a: MatrixRef<'_, T, X>) -> Result<()> {
        if a.origin_of_rows(self.name) == *self {
            return Ok(());
        }
        let cause = "this matrix does not share the pattern that was analysed".into();
        Err(Error::WrongPlan { operation: self.name, cause })
    }

    pub fn check_vectors<T: Scalar>(&self, x: Slice<'_, T>, y: &SliceMut<'_, T>) -> Result<()> {
        let Self { name: operation, len, ref device, .. } = *self;
        if let Some((name, found)) =
            [("x", x.len()), ("y", y.len())].into_iter().find(|it| it.1 != len)
        {
            let cause = format!("{name} has {found} items, but the preconditioner has {len} rows");
            return Err(Error::ShapeMismatch { operation, cause });
        }
        device.check_holds(
            operation,
            "the preconditioner",
            &[("x", x.device()), ("y", y.device())],
        )?;
        y.check_apart(operation, "y", &[("x", x.overlaps(&y.as_slice()))])
    }
}

//! Triangular solves that share an analysis.

use std::fmt;
use std::marker::PhantomData;

use super::{NAME, Operands, Reading, Substitution};
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{CsrView, DenseView, DenseViewMut, Layout};
use crate::ops::product::spmv::Op;
use crate::ops::triangular::analysis::first_reported;

/// The part of a square matrix that a triangular solve reads. It ignores all other entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// The diagonal, and what is below it.
    Lower,
    /// The diagonal, and what is above it.
    Upper,
    /// What is below the diagonal, with ones in its place.
    UnitLower,
    /// What is above the diagonal, with ones in its place.
    UnitUpper,
}

impl Triangle {
    fn is_lower(self) -> bool {
        matches!(self, Self::Lower | Self::UnitLower)
    }

    fn is_unit(self) -> bool {
        matches!(self, Self::UnitLower | Self::UnitUpper)
    }
}

/// The analysis of one triangle of a pattern, for solving with it.
///
/// The plan keeps no values, so they may change between solves. Results repeat bit for bit on one device.
///
/// ```
/// use spargo::{Csr, Triangle, TriangularPlan};
///
/// // L and U in one matrix:  [2 5]
/// //                         [3 4]
/// let a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![2.0, 5.0, 3.0, 4.0])?;
/// let (mut y, mut x) = ([0.0; 2], [0.0; 2]);
/// TriangularPlan::new(&a, Triangle::UnitLower)?.solve(&a, &[7.0, 25.0], &mut y)?;
/// TriangularPlan::new(&a, Triangle::Upper)?.solve(&a, &y, &mut x)?;
/// assert_eq!((y, x), ([7.0, 4.0], [1.0, 1.0]));
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct TriangularPlan<T: Scalar, X: Indices = I32> {
    substitution: Substitution<X>,
    triangle: Triangle,
    op: Op,
    values: PhantomData<T>,
}

impl<T: Scalar, X: Indices> TriangularPlan<T, X> {
    /// Plans solves with a triangle of A. A diagonal entry that it needs and A lacks is an
    /// [`Error::BadPivot`].
    pub fn new<'a>(a: impl Into<CsrView<'a, T, X>>, triangle: Triangle) -> Result<Self> {
        Self::with_op(a, triangle, Op::None)
    }

    /// Plans solves with op of a triangle of A. The analysis runs on the matrix's device, and is awaited.
    pub fn with_op<'a>(
        a: impl Into<CsrView<'a, T, X>>,
        triangle: Triangle,
        op: Op,
    ) -> Result<Self> {
        let a = stored_whole(a.into())?;
        let substitution =
            Substitution::with_room::<T>(a.pattern, triangle.is_lower(), op != Op::None)?;
        match substitution.first_absent().filter(|_| !triangle.is_unit()) {
            Some(row) => Err(singular(row, "is not stored")),
            None => Ok(Self { substitution, triangle, op, values: PhantomData }),
        }
    }

    /// Solves for x. It waits for a GPU, since a zero pivot is an [`Error::BadPivot`].
    pub fn solve<'a>(
        &self,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<Slice<'a, T>>,
        x: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (b, x) = (b.into(), x.into());
        let b = DenseView::new((b.len(), 1), Layout::ColumnMajor, b)?;
        self.solve_columns(a, b, DenseViewMut::new((x.len(), 1), Layout::ColumnMajor, x)?)
    }

    /// As [`solve`](Self::solve), for each column of B.
    pub fn solve_columns<'a>(
        &self,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<DenseView<'a, T>>,
        x: impl Into<DenseViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, mut x) = (a.into(), b.into(), x.into());
        let zero = first_reported(a.device(), &mut |bad_row| {
            let x = DenseViewMut { frame: x.frame, values: x.values.reborrow() };
            self.run(T::ONE, a, b, x, bad_row)
        })?;
        zero.map_or(Ok(()), |row| Err(singular(row, "is zero")))
    }

    /// Solves for α·B. As for [every plan](crate#plans), it neither allocates nor waits on a GPU.
    ///
    /// So a zero pivot is no error here. It counts as 1, and lowers the one item of `bad_row` to its row.
    /// Start that at `u64::MAX`, and read it after as many runs as you like.
    pub fn run<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<DenseView<'a, T>>,
        x: impl Into<DenseViewMut<'a, T>>,
        bad_row: impl Into<SliceMut<'a, u64>>,
    ) -> Result<()> {
        let reading = Reading {
            is_unit: self.triangle.is_unit(),
            conjugates_a: self.op == Op::ConjugateTranspose,
            conjugates_b: false,
        };
        let (alpha, b, x, bad_row) = (alpha.into(), Some(b.into()), x.into(), bad_row.into());
        self.substitution.run(stored_whole(a.into())?, Operands { alpha, b, x, reading, bad_row })
    }

    /// The memory that the plan holds on its device.
    pub fn bytes(&self) -> usize {
        self.substitution.bytes()
    }
}

fn stored_whole<T: Scalar, X: Indices>(a: CsrView<'_, T, X>) -> Result<CsrView<'_, T, X>> {
    if !a.structure.is_mirrored() {
        return Ok(a);
    }
    let cause = format!("the matrix is stored as {:?}, so call `into_general` first", a.structure);
    Err(Error::invalid_argument(NAME, cause))
}

fn singular(row: usize, cause: &str) -> Error {
    Error::BadPivot { operation: NAME, row, cause: format!("{cause}, so the triangle is singular") }
}

impl<T: Scalar, X: Indices> fmt::Debug for TriangularPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("TriangularPlan").field("triangle", &self.triangle))
            .field("op", &self.op)
            .field("bytes", &self.bytes())
            .finish()
    }
}

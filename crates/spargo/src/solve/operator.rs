//! What a solver needs of a matrix.

use crate::ops::lines::diagonal;
use crate::{
    Bsr, BsrView, CsrView, Device, Error, Indices, Op, Result, Scalar, Slice, SliceMut, SpmvPlan,
    Vector, bsr_spmv,
};

/// A linear map that a [`Solver`](crate::Solver) can invert: `&Bsr`, a plan with its matrix as
/// `(&mut plan, &a)`, or a type of your own, which fails with [`Error::callback`].
///
/// ```
/// use spargo::{Operator, Preconditioner, Result, Slice, SliceMut, Solver};
///
/// struct Twice(usize);
///
/// impl Operator<f64> for Twice {
///     fn shape(&self) -> (usize, usize) {
///         (self.0, self.0)
///     }
///     fn apply(&mut self, x: Slice<'_, f64>, y: SliceMut<'_, f64>) -> Result<()> {
///         spargo::axpby(2.0, x, 0.0, y)
///     }
/// }
///
/// let mut x = [0.0; 2];
/// let mut solver = Solver::cg().preconditioner(Preconditioner::None);
/// assert!(solver.solve_with(Twice(2), &[2.0, 6.0], &mut x)?.converged());
/// assert_eq!(x, [1.0, 3.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub trait Operator<T: Scalar> {
    /// The lengths of y and of x. Under a global sum, those of this process's parts.
    fn shape(&self) -> (usize, usize);

    /// Computes y ← A·x, without reading y. Both are on b's device, where work need only be queued.
    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()>;

    /// The main diagonal, on b's device. Only Jacobi preconditioning asks for it.
    fn diagonal(&mut self) -> Result<Vector<T>> {
        let cause = "the operator gives no diagonal, so use Preconditioner::None".into();
        Err(Error::InvalidArgument { operation: "solve", cause })
    }

    /// A vector that `apply` will be given. A front end makes it of memory that it can lend on.
    #[doc(hidden)]
    fn allocate(&mut self, device: &Device, len: usize) -> Result<Vector<T>> {
        Vector::unwritten(device, len)
    }
}

/// The plan must be for A itself, not for its transpose.
impl<'a, T: Scalar, X: Indices, A: Copy + Into<CsrView<'a, T, X>>> Operator<T>
    for (&mut SpmvPlan<T, X>, A)
{
    fn shape(&self) -> (usize, usize) {
        self.1.into().shape()
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        let a: CsrView<'_, T, X> = self.1.into();
        self.0.run(T::ONE, a, x, T::ZERO, y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        diagonal(BsrView::of_entries(self.1.into()))
    }
}

impl<T: Scalar, X: Indices> Operator<T> for &Bsr<T, X> {
    fn shape(&self) -> (usize, usize) {
        Bsr::shape(self)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        bsr_spmv(Op::None, T::ONE, *self, x, T::ZERO, y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        Bsr::diagonal(self)
    }
}

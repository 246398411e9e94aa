//! Linear maps: what a solver needs of a matrix, and of a preconditioner.

mod freezing;

use std::ops::Deref;

use self::freezing::MIN_ENTRIES;
pub use self::freezing::{Freezing, Product};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};
use crate::format::{Bsr, BsrView, CsrView};
use crate::ops::product::block_spmv::bsr_spmv;
use crate::ops::product::frozen::Frozen;
use crate::ops::product::residual::{Residual, residual};
use crate::ops::product::spmv::{Aim, Op, Packed, SpmvPlan};
use crate::ops::reorder::transpose::mirror_image;
use crate::ops::select::diagonal::diagonal;

/// A linear map that a [`Solver`](crate::Solver) can invert, or use as a preconditioner: `&Bsr`, `&Frozen`, a plan
/// with its matrix as `(&plan, &a)`, or a type of your own, which fails with [`Error::callback`].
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

    /// The factors, if the map multiplies each item by one. A solver then applies it as a
    /// preconditioner within its own passes over the vectors, and never calls `apply`.
    #[doc(hidden)]
    fn as_scaling(&self) -> Option<Slice<'_, T>> {
        None
    }

    /// Computes b − A·x with a bound on its error, if the operator can see its entries.
    #[doc(hidden)]
    fn residual(
        &mut self,
        _b: Slice<'_, T>,
        _x: Slice<'_, T>,
        _out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        None
    }

    /// A faster `apply`, if one can be had by packing the entries.
    #[doc(hidden)]
    fn frozen(&mut self) -> Result<Option<Product<T>>> {
        Ok(None)
    }

    /// Hears that about so many more products will follow.
    #[doc(hidden)]
    fn expect(&mut self, _products: usize) -> Result<()> {
        Ok(())
    }

    /// A vector that `apply` will be given. A front end makes it of memory that it can lend on.
    #[doc(hidden)]
    fn allocate(&mut self, device: &Device, len: usize) -> Result<Vector<T>> {
        Vector::unwritten(device, len)
    }
}

/// The plan must be for A itself, not for its transpose.
impl<'a, T: Scalar, X: Indices, P, A> Operator<T> for (P, A)
where
    P: Deref<Target = SpmvPlan<T, X>>,
    A: Copy + Into<CsrView<'a, T, X>>,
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

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        let a: CsrView<'_, T, X> = self.1.into();
        let image = a.structure().is_mirrored().then(|| mirror_image(a, false)).transpose();
        Some(image.and_then(|image| {
            let image = image.as_ref().map(|image| (BsrView::of_entries(image.view()), x));
            residual(b, ((BsrView::of_entries(a), x), image), out)
        }))
    }

    fn frozen(&mut self) -> Result<Option<Product<T>>> {
        let a: CsrView<'_, T, X> = self.1.into();
        if a.nnz() < MIN_ENTRIES {
            return Ok(None);
        }
        Ok(Packed::of(&self.0, a, Aim::Speed)?.map(|packed| -> Product<T> {
            Box::new(move |x, y| packed.run(T::ONE.into(), x, T::ZERO.into(), y))
        }))
    }
}

impl<T: Scalar, X: Indices> Operator<T> for &Frozen<T, X> {
    fn shape(&self) -> (usize, usize) {
        Frozen::shape(self)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.spmv(Op::None, T::ONE, x, T::ZERO, y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        self.entries()?.diagonal()
    }

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        Some(
            self.entries()
                .and_then(|a| residual(b, ((BsrView::of_entries(a.view()), x), None), out)),
        )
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

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        Some(residual(b, ((self.view(), x), None), out))
    }
}

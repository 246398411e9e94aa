//! Complete factors of a matrix, made and kept on the host.

mod gathered;
mod host;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::gathered::GatheredFactors;
use self::host::HostFactors;
use crate::base::{Error, Indices, Result, Scalar};
use crate::cpu::memory::zeroed;
use crate::device::{Device, Slice, SliceMut};
use crate::format::{Csr, DenseView, DenseViewMut, Layout};
use crate::operator::Operator;
use crate::ops::product::spmv::Op;

const NAME: &str = "direct solve";

/// The Cholesky or LU factors of a square matrix, which solve A·x = b without iterating.
///
/// They are computed on the host, in double precision, whatever the matrix's device and type. Vectors
/// are on the matrix's device, and travel through the host, so a solve waits for a GPU. As an
/// [`Operator`] the factors stand for A⁻¹.
///
/// ```
/// use spargo::{Csr, DirectFactors, Op};
///
/// let a: Csr<f64> = Csr::from_triplets((2, 2), &[0, 1, 1], &[1, 0, 1], &[2.0, 4.0, 1.0])?;
/// let (factors, mut x) = (DirectFactors::new(&a)?, [0.0; 2]);
/// factors.solve(Op::None, &[4.0, 6.0], &mut x)?;
/// assert_eq!((factors.method(), x), ("lu", [1.0, 2.0]));
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct DirectFactors<T> {
    host: HostFactors,
    device: Device,
    values: std::marker::PhantomData<T>,
}

impl<T: Scalar> DirectFactors<T> {
    /// Scales the matrix and factors it: by Cholesky's method if it is Hermitian and positive
    /// definite, and else by LU with partial pivoting.
    ///
    /// A matrix that is singular, even just to working precision, is an [`Error::BadPivot`], as is one
    /// that holds NaN or an infinity. Factors that may not fit in memory are an
    /// [`Error::OutOfMemory`], before they are allocated.
    pub fn new<X: Indices>(a: &Csr<T, X>) -> Result<Self> {
        Ok(Self::within(a, f64::INFINITY)?.expect("no work is more than infinite"))
    }

    /// As [`Self::new`], but None if the pattern predicts more than `most_flops` real additions and
    /// multiplications. For LU the prediction is an upper bound.
    ///
    /// Each method is judged before its numeric work. So an indefinite matrix that looks definite may
    /// cost a failed Cholesky factorisation, within the limit, before its LU is declined.
    pub fn within<X: Indices>(a: &Csr<T, X>, most_flops: f64) -> Result<Option<Self>> {
        let (rows, columns) = a.shape();
        if rows != columns {
            let cause = format!("a {rows}×{columns} matrix is not square");
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        if most_flops.is_nan() {
            return Err(Error::invalid_argument(NAME, "most_flops is NaN".into()));
        }
        let host = a.to_device(&Device::cpu())?.as_general(|a| {
            let mut values = zeroed(a.nnz() * Self::PARTS)?;
            for (at, &value) in a.values().host().iter().enumerate() {
                Self::store(&mut values, at, value);
            }
            HostFactors::new(a.pattern().view().host(), &values, Self::PARTS == 2, most_flops)
        })?;
        Ok(host.map(|host| Self { host, device: a.device().clone(), values: Default::default() }))
    }

    /// Makes every solve take a step or two of iterative refinement, with a residual in twice double
    /// precision. That wins back the digits that ill conditioning costs.
    pub fn refined(mut self) -> Self {
        self.host.is_refined = true;
        self
    }

    /// `"cholesky"` or `"lu"`.
    pub fn method(&self) -> &'static str {
        self.host.method()
    }

    /// The matrix's shape.
    pub fn shape(&self) -> (usize, usize) {
        (self.host.size, self.host.size)
    }

    /// Solves op(A)·x = b. A solution too large for `T` is an error. NaN in b spreads to x.
    pub fn solve<'a>(
        &self,
        op: Op,
        b: impl Into<Slice<'a, T>>,
        x: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (b, x) = (b.into(), x.into());
        let b = DenseView::new((b.len(), 1), Layout::ColumnMajor, b)?;
        self.solve_views(op, b, DenseViewMut::new((x.len(), 1), Layout::ColumnMajor, x)?)
    }

    /// As [`Self::solve`], for each column of b.
    pub fn solve_columns<'a>(
        &self,
        op: Op,
        b: impl Into<DenseView<'a, T>>,
        x: impl Into<DenseViewMut<'a, T>>,
    ) -> Result<()> {
        self.solve_views(op, b.into(), x.into())
    }

    fn solve_views(&self, op: Op, b: DenseView<'_, T>, mut x: DenseViewMut<'_, T>) -> Result<()> {
        let (n, count) = (self.host.size, b.shape().1);
        self.host.check_shapes(b.shape(), x.shape())?;
        self.device.check_holds(NAME, "the matrix", &[("b", b.device()), ("x", x.device())])?;
        // Where an item of one of a frame's lines lies among vectors that follow each other.
        let place = |layout, line: usize, item: usize| match layout {
            Layout::ColumnMajor => line * n + item,
            Layout::RowMajor => item * n + line,
        };

        let (given, mut vectors) = (b.values.to_host()?, zeroed(n * count * Self::PARTS)?);
        for line in 0..b.frame.lines().0 {
            for (item, &value) in given[b.frame.line(line)].iter().enumerate() {
                Self::store(&mut vectors, place(b.frame.layout, line, item), value);
            }
        }
        let largest = if T::DTYPE.is_single() { f32::MAX.into() } else { f64::MAX };
        self.host.solve(op, &mut vectors, largest)?;

        let ((lines, length), mut packed) = (x.frame.lines(), zeroed::<T>(n * count)?);
        for (line, items) in packed.chunks_mut(length.max(1)).enumerate() {
            for (item, value) in items.iter_mut().enumerate() {
                let first = place(x.frame.layout, line, item) * Self::PARTS;
                *value = T::from_re_im(vectors[first], vectors[first + Self::PARTS - 1]);
            }
        }
        if x.values.len() == packed.len() {
            return x.values.copy_from(&packed[..]);
        }
        (0..lines).try_for_each(|line| {
            let items = &packed[line * length..][..length];
            x.values.reborrow().slice(x.frame.line(line)).copy_from(items)
        })
    }

    /// How many doubles hold a value.
    const PARTS: usize = if T::DTYPE.is_complex() { 2 } else { 1 };

    fn store(doubles: &mut [f64], index: usize, value: T) {
        let parts: [f64; 2] = value.to_re_im().into();
        doubles[index * Self::PARTS..][..Self::PARTS].copy_from_slice(&parts[..Self::PARTS]);
    }
}

impl<T: Scalar> Operator<T> for DirectFactors<T> {
    fn shape(&self) -> (usize, usize) {
        DirectFactors::shape(self)
    }

    fn apply(&mut self, x: Slice<'_, T>, mut y: SliceMut<'_, T>) -> Result<()> {
        self.solve(Op::None, x, y.reborrow())
    }
}

impl<T: Scalar> fmt::Debug for DirectFactors<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DirectFactors")
            .field("shape", &self.shape())
            .field("method", &self.method())
            .field("device", &self.device)
            .finish()
    }
}

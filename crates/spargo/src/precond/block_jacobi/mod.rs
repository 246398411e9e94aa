//! The inverses of the blocks along the diagonal, by Gauss-Jordan elimination with partial pivoting.

mod cpu;
mod gpu;

use std::fmt;

use super::source::{MatrixRef, Origin};
use crate::algo::gather::counting;
use crate::base::{Base, Error, I32, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Bsr, Layout, Pattern};
use crate::operator::Operator;
use crate::ops::triangular::analysis::{first_reported, report};

const NAME: &str = "block_jacobi";
/// The most rows of a block.
const LARGEST: usize = 64;

/// A preconditioner that solves each group of adjacent unknowns exactly, and ignores what links the groups.
///
/// ```
/// use spargo::{BlockJacobi, Csr, Operator};
///
/// // [0 2 7]
/// // [4 0 0]
/// // [0 0 5]
/// let a: Csr<f64> = Csr::new((3, 3), vec![0, 2, 3, 4], vec![1, 2, 0, 2], vec![2.0, 7.0, 4.0, 5.0])?;
/// let mut y = [0.0; 3];
/// BlockJacobi::new(&a, 2)?.apply((&[2.0, 8.0, 5.0]).into(), (&mut y).into())?;
/// assert_eq!(y, [2.0, 1.0, 1.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct BlockJacobi<T: Scalar, X: Indices = I32> {
    origin: Origin,
    inverses: Bsr<T, X>,
}

impl<T: Scalar, X: Indices> BlockJacobi<T, X> {
    /// Inverts the blocks of `size` rows, which is from 1 to 64. The last may be smaller. One that is
    /// singular is an [`Error::BadPivot`].
    pub fn new<'a>(a: impl Into<MatrixRef<'a, T, X>>, size: usize) -> Result<Self> {
        let a = a.into();
        let origin = a.origin(NAME)?;
        if !(1..=LARGEST).contains(&size) {
            let cause = format!("a block has from 1 to {LARGEST} rows, not {size}");
            return Err(Error::invalid_argument(NAME, cause));
        }
        let (device, count) = (&origin.device, origin.len.div_ceil(size));
        let (offsets, columns) = (counting(device, count + 1)?, counting(device, count)?);
        let pattern = Pattern::trusted((count, count), Base::Zero, offsets, columns, true);
        Ok(Self { inverses: inverses(a, origin.len, pattern, size)?, origin })
    }

    /// Takes a matrix that shares the first one's pattern. If it fails, the old inverses stay.
    pub fn update<'a>(&mut self, a: impl Into<MatrixRef<'a, T, X>>) -> Result<()> {
        let (a, old) = (a.into(), &self.inverses);
        self.origin.check_update(a)?;
        self.inverses = inverses(a, self.origin.len, old.pattern().clone(), old.block_shape().0)?;
        Ok(())
    }
}

fn inverses<T: Scalar, X: Indices>(
    a: MatrixRef<'_, T, X>,
    len: usize,
    pattern: Pattern<X>,
    size: usize,
) -> Result<Bsr<T, X>> {
    let mut values = Vector::zeros(pattern.device(), pattern.nnz() * size * size)?;
    let bad_row = a.as_entries(&mut |a| {
        first_reported(a.device(), &mut |bad_row| match a.device().as_gpu() {
            Some(gpu) => gpu::invert(gpu, a.view(), size, values.as_mut_slice(), bad_row),
            None => {
                report(bad_row, cpu::invert(a.view(), size, values.as_mut_slice().host()));
                Ok(())
            }
        })
    })?;
    let Some(row) = bad_row else {
        return Bsr::from_pattern((len, len), (size, size), Layout::RowMajor, pattern, values);
    };
    let cause = "is zero or not finite, so its block has no inverse".into();
    Err(Error::BadPivot { operation: NAME, row, cause })
}

impl<T: Scalar, X: Indices> Operator<T> for BlockJacobi<T, X> {
    fn shape(&self) -> (usize, usize) {
        self.inverses.shape()
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.origin.check_vectors(x, &y)?;
        (&self.inverses).apply(x, y)
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for BlockJacobi<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.inverses.block_shape().0;
        f.debug_struct("BlockJacobi").field("rows", &self.origin.len).field("size", &size).finish()
    }
}

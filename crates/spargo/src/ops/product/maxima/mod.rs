//! The largest or the smallest item of each row, or of each column, and where it is.
//!
//! Each row's stored values are reduced, along with a zero if the row is not full. The first such zero
//! is in the first column that differs from its entry's rank in the row. Columns are the rows of the
//! transpose, so no step needs an atomic operation.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::Csr;

/// Which end of the order is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// The maximum.
    Max,
    /// The minimum.
    Min,
}

/// Which of a row's items compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    /// All, with the zeros that are not stored.
    All,
    /// Its entries. A row with none gives zero, in column 0.
    Stored,
}

/// What [`Csr::row_extremes`] finds.
#[derive(Debug)]
pub struct Extremes<T: Scalar, X: Indices> {
    /// The extreme of each row.
    pub values: Vector<T>,
    /// The first column that holds it, counted from 0.
    pub columns: Vector<X::Column>,
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The largest item of each row, counting the zeros that are not stored.
    ///
    /// As in numpy, NaN beats every number, and complex numbers are ordered by their real parts and
    /// then by their imaginary ones. A matrix with no columns is refused.
    ///
    /// ```
    /// // [-1 -3]
    /// // [-2  0]
    /// let a: spargo::Csr<f64> = spargo::Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 0], vec![-1.0, -3.0, -2.0])?;
    /// assert_eq!(a.row_maxima()?.to_vec()?, [-1.0, 0.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn row_maxima(&self) -> Result<Vector<T>> {
        Ok(self.row_extremes(Extreme::Max, Among::All)?.values)
    }

    /// The extreme of each row, and its column. Items are ordered as in [`row_maxima`](Self::row_maxima),
    /// and NaN wins at both ends.
    pub fn row_extremes(&self, extreme: Extreme, among: Among) -> Result<Extremes<T, X>> {
        check_not_empty("columns", self.shape().1)?;
        self.as_general(|a| {
            let (device, (rows, width)) = (a.device(), a.shape());
            let (mut values, mut columns) =
                (Vector::unwritten(device, rows)?, Vector::unwritten(device, rows)?);
            let (to, width) = (
                (values.as_mut_slice(), columns.as_mut_slice()),
                if among == Among::All { width } else { 0 },
            );
            match device.as_gpu() {
                Some(gpu) => gpu::row_extremes(gpu, a.view(), extreme, width, to)?,
                None => cpu::row_extremes(a.view(), extreme, width, (to.0.host(), to.1.host())),
            }
            Ok(Extremes { values, columns })
        })
    }

    /// The largest item of each column, as in [`row_maxima`](Self::row_maxima).
    pub fn column_maxima(&self) -> Result<Vector<T>> {
        check_not_empty("rows", self.shape().0)?;
        self.transpose()?.row_maxima()
    }
}

fn check_not_empty(axis: &str, len: usize) -> Result<()> {
    if len == 0 {
        return Err(Error::invalid_argument(
            "a",
            format!("it has no {axis} to take an extreme over"),
        ));
    }
    Ok(())
}

//! The largest item of each row, or of each column.
//!
//! Each row's stored values are reduced, along with a zero if the row is not full. Columns are the
//! rows of the transpose, so no step needs an atomic operation.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::Csr;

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
        check_not_empty("columns", self.shape().1)?;
        self.as_general(|a| {
            let mut maxima = Vector::unwritten(a.device(), a.shape().0)?;
            match a.device().as_gpu() {
                Some(gpu) => gpu::row_maxima(gpu, a.view(), maxima.as_mut_slice())?,
                None => cpu::row_maxima(a.view(), maxima.as_mut_slice().host()),
            }
            Ok(maxima)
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
            format!("it has no {axis} to take a maximum over"),
        ));
    }
    Ok(())
}

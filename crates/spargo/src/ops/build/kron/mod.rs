//! The Kronecker product.
//!
//! Row i·p + k of the result pairs each entry of A's row i with each of B's row k, where B has p rows. Its
//! start follows from theirs, so nothing is counted, and a GPU shares the result out by entries.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Indices, Result, Scalar, check_fit};
use crate::format::Csr;

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The Kronecker product A ⊗ B, which has a multiple of B in the place of each entry of A.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0, 10.0])?;
    /// assert_eq!(a.kron(&a)?.values().to_vec()?, [1.0, 10.0, 10.0, 100.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn kron(&self, b: &Self) -> Result<Self> {
        self.device().check_holds("kron", "A", &[("B", b.device())])?;
        let (outer, inner) = (self.shape(), b.shape());
        let shape = (outer.0.saturating_mul(inner.0), outer.1.saturating_mul(inner.1));
        self.as_general(|a| {
            b.as_general(|b| {
                check_fit::<X>(shape, a.nnz().saturating_mul(b.nnz()), a.pattern().base())?;
                let arrays = match a.device().as_gpu() {
                    Some(gpu) => gpu::kron(gpu, a.view(), b.view(), shape)?,
                    None => cpu::kron(a.view(), b.view())?,
                };
                a.with_arrays(shape, arrays)
            })
        })
    }
}

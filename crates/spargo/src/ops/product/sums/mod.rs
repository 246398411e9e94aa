//! The sums of a matrix's rows or columns, in double precision whatever its type.
//!
//! The stored rows are reduced in a fixed order. For columns, each entry is added to its column's
//! total, on a GPU atomically. A matrix that stores one triangle for both needs both steps.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::{Csr, CsrView, Structure};

/// What a step does with the entries, if it takes them at all.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum Take {
    Nothing,
    All,
    /// The mirror images of those off the diagonal.
    Mirrored,
    /// The same, conjugated.
    Conjugated,
}

/// How the entries go to the total of their row, and to that of their column.
#[derive(Clone, Copy)]
struct Steps {
    by_row: Take,
    by_column: Take,
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The sum of each row.
    ///
    /// ```
    /// let mut a: spargo::Csr<f64> = spargo::Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 0], vec![1.0, 3.0, 2.0])?;
    /// let shares: Vec<_> = a.row_sums()?.to_vec()?.iter().map(|sum| 1.0 / sum).collect();
    /// a.scale_rows(&shares)?;
    /// assert_eq!(a.column_sums()?.to_vec()?, [1.25, 0.75]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn row_sums(&self) -> Result<Vector<T>> {
        let steps = Steps { by_row: Take::All, by_column: image(self.structure()) };
        sums(self.view(), steps, self.shape().0)
    }

    /// The sum of each column. On a GPU the order of its terms varies, and so may its last bits.
    pub fn column_sums(&self) -> Result<Vector<T>> {
        let steps = Steps { by_row: image(self.structure()), by_column: Take::All };
        sums(self.view(), steps, self.shape().1)
    }
}

/// The entries that a matrix stands for and does not store.
fn image(structure: Structure) -> Take {
    match structure {
        Structure::General | Structure::Triangular => Take::Nothing,
        Structure::Symmetric => Take::Mirrored,
        Structure::Hermitian => Take::Conjugated,
    }
}

fn sums<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    steps: Steps,
    len: usize,
) -> Result<Vector<T>> {
    let parts = size_of::<T>() / size_of::<T::Real>();
    let mut totals = Vector::<f64>::zeros(a.device(), len.saturating_mul(parts))?;
    let mut sums = Vector::unwritten(a.device(), len)?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::sums(gpu, a, steps, totals.as_mut_slice(), sums.as_mut_slice())?,
        None => cpu::sums(a, steps, totals.as_mut_slice().host(), sums.as_mut_slice().host()),
    }
    Ok(sums)
}

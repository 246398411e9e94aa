//! The product of two sparse matrices (SpGEMM), C = αAB + βD.
//!
//! A row of C is a sum of *lists*: a row of B for each entry of A's row, and then D's row. Each entry of
//! a list makes one *term*. No array of terms is ever formed, so scratch memory does not grow with them.
//!
//! The *symbolic* step finds C's pattern, once to count it and once to write it. The *numeric* step sums
//! the terms into a pattern that is given. So it also serves a mask, and a plan that keeps the pattern.
//! Terms are summed in a fixed order, so the bits repeat. `cpu` and `gpu` say how each device works.
#![allow(unsafe_code)]

mod cpu;
mod factors;
mod galerkin;
mod gpu;
mod phases;
mod plan;
#[cfg(test)]
mod tests;

pub use factors::{Factors, Product};
pub use galerkin::GalerkinPlan;
pub use phases::{count, fill, fill_columns, fill_values};
pub use plan::MatmulPlan;

use self::phases::Symbolic;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Vector};
use crate::format::phases::Arrays;
use crate::format::{Csr, Pattern};
use crate::ops::reorder::assemble::Ordering;

const NAME: &str = "matmul";

/// Computes αAB + βD as a new general matrix, with A's index base.
///
/// It has an entry wherever [AB](Csr::matmul) or D has one, even if α or β is zero.
///
/// ```
/// use spargo::Csr;
///
/// let a: Csr<f64> = Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0, 2.0])?;
/// let b: Csr<f64> = Csr::new((2, 2), vec![0, 1, 2], vec![0, 0], vec![3.0, 4.0])?;
/// assert_eq!(spargo::matmul_add(-1.0, &a, &b, 10.0, &a)?.values().to_vec()?, [-1.0, 20.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn matmul_add<'a, T: Scalar, X: Indices>(
    alpha: impl Into<Coefficient<'a, T>>,
    a: &Csr<T, X>,
    b: &Csr<T, X>,
    beta: impl Into<Coefficient<'a, T>>,
    d: &Csr<T, X>,
) -> Result<Csr<T, X>> {
    let (alpha, beta) = (alpha.into(), beta.into());
    let add = |product: Product<'_, T, X>| {
        d.as_general(|d| multiply(Product { alpha, addend: Some((beta, d.view())), ..product }))
    };
    with_factors(a, b, &add)
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The product of this matrix and `other`, as a new general matrix with this one's index base.
    ///
    /// It has an entry wherever two stored entries meet, even where the sum is zero, so its pattern
    /// never depends on values. Its columns ascend, and its bits repeat on one device. A result with too
    /// many entries for the indices or for the memory is refused before it is computed. For many
    /// products with the same two patterns, a [`MatmulPlan`] is faster.
    ///
    /// ```
    /// use spargo::Csr;
    ///
    /// let a: Csr<f64> = Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0, 2.0])?;
    /// let b: Csr<f64> = Csr::new((2, 3), vec![0, 1, 3], vec![2, 0, 1], vec![3.0, 4.0, 5.0])?;
    /// assert_eq!(a.matmul(&b)?.values().to_vec()?, [8.0, 10.0, 3.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        with_factors(self, other, &multiply)
    }

    /// The product at the places of `mask` alone. The rest is never formed.
    ///
    /// The result shares the mask's pattern, or has a sorted copy if that is not canonical. It stores a
    /// zero where no two entries meet. With a canonical mask, it does not wait for a GPU.
    ///
    /// ```
    /// use spargo::Csr;
    ///
    /// // The lower triangle of a graph in which 0, 1 and 2 form the only triangle.
    /// let l: Csr<f64> = Csr::from_triplets((4, 4), &[1, 2, 2, 3], &[0, 0, 1, 2], &[1.0; 4])?;
    /// assert_eq!(l.matmul_masked(&l, l.pattern())?.values().to_vec()?, [0.0, 1.0, 0.0, 0.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn matmul_masked(&self, other: &Self, mask: &Pattern<X>) -> Result<Self> {
        with_factors(self, other, &|product| {
            product.factors().check_alike("the mask", mask.view())?;
            let pattern =
                if mask.is_canonical() { mask.clone() } else { Ordering::of(mask.view())?.pattern };
            let mut values = Vector::unwritten(mask.device(), pattern.nnz())?;
            // SAFETY: all three patterns are canonical, and the values are new.
            unsafe { fill_values(product, pattern.view(), values.as_mut_slice()) }?;
            Csr::from_pattern(pattern, values)
        })
    }
}

type Finish<'a, T, X> = &'a dyn Fn(Product<'_, T, X>) -> Result<Csr<T, X>>;

/// Lends `finish` the product of the two matrices, each canonical and with every entry stored.
fn with_factors<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    b: &Csr<T, X>,
    finish: Finish<'_, T, X>,
) -> Result<Csr<T, X>> {
    Product::plain(a.view(), b.view()).check()?;
    let is_square = std::ptr::eq(a, b);
    a.as_general(|a| {
        let by = |b: &Csr<T, X>| finish(Product::plain(a.view(), b.view()));
        if is_square { by(a) } else { b.as_general(by) }
    })
}

/// Runs both phases on canonical operands, with one analysis between them.
fn multiply<T: Scalar, X: Indices>(product: Product<'_, T, X>) -> Result<Csr<T, X>> {
    product.check()?;
    let (factors, base) = (product.factors(), product.a.pattern.base);
    // SAFETY: the operands are canonical, and the arrays are new and sized by their count.
    let Arrays { offsets, columns, values } = unsafe {
        let symbolic = Symbolic::new(factors)?;
        Arrays::build(
            factors.device(),
            (factors.shape().0, base, 1),
            &|out| symbolic.count(out),
            &|target| symbolic.fill(product, target),
        )
    }?;
    Csr::from_pattern(Pattern::trusted(factors.shape(), base, offsets, columns, true), values)
}

//! The residual b − A·x, in twice double precision and with a bound on its error.
//!
//! An ordinary product is wrong by about ε·|A|·|x|, which can exceed the whole residual. Here each
//! product and each addition is split, exactly, into its rounded result and what the rounding lost.
//! The losses are summed apart and added last, as in Ogita, Rump and Oishi's Dot2. Only that second
//! sum rounds, so the sizes of its terms bound the error.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::BsrView;
use crate::ops::dense::vector::check_alike;

const NAME: &str = "residual";

/// Three vectors with an item for each row. The last two hold real numbers.
pub struct Residual<'a, T> {
    /// b − A·x.
    pub values: SliceMut<'a, T>,
    /// How far each of those can be from the exact one.
    pub errors: SliceMut<'a, T>,
    /// The largest real or imaginary part of an entry of the row, without its sign.
    pub row_sizes: SliceMut<'a, T>,
}

/// Some columns of a matrix, and their items of x.
pub type Term<'a, T, X> = (BsrView<'a, T, X>, Slice<'a, T>);

/// Computes the residual of a matrix that is stored in one or two terms with the same rows, such as
/// a triangle and its mirror image. It does not wait for a GPU.
pub fn residual<T: Scalar, X: Indices>(
    b: Slice<'_, T>,
    (first, second): (Term<'_, T, X>, Option<Term<'_, T, X>>),
    out: Residual<'_, T>,
) -> Result<()> {
    let terms = &[first, second.unwrap_or(first)][..1 + usize::from(second.is_some())];
    for (a, x) in terms {
        if a.shape() != (b.len(), x.len()) {
            let ((rows, cols), b, x) = (a.shape(), b.len(), x.len());
            let cause = format!("a {rows}×{cols} matrix does not take {x} items to {b}");
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        b.device().check_holds(NAME, "b", &[("the matrix", a.device()), ("x", x.device())])?;
    }
    for output in [&out.values, &out.errors, &out.row_sizes] {
        check_alike(NAME, ("b", b), ("an output", output.as_slice()))?;
    }
    match b.device().as_gpu() {
        Some(gpu) => gpu::residual(gpu, b, terms, out)?,
        None => cpu::residual(b.host(), terms, out),
    }
    Ok(())
}

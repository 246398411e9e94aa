//! What a product computes, in the terms that both back ends share.

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Device, Slice, SliceMut};
use crate::format::{CsrView, Structure};

pub(super) const NAME: &str = "spmv";

/// What is applied to a matrix before it multiplies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// A itself.
    #[default]
    None,
    /// Aᵀ.
    Transpose,
    /// Aᴴ, which for real values is Aᵀ.
    ConjugateTranspose,
}

/// What each stored entry (i, j) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// It adds its value times x[j] to y[i].
    pub gathers: bool,
    /// It adds its value times x[i] to y[j]. If it does both, a diagonal entry only gathers.
    pub scatters: bool,
    pub conjugate_gathered: bool,
    pub conjugate_scattered: bool,
    pub conjugate_diagonal: bool,
}

impl Form {
    /// The product with the entries just as they are stored.
    pub const PLAIN: Self = Self {
        gathers: true,
        scatters: false,
        conjugate_gathered: false,
        conjugate_scattered: false,
        conjugate_diagonal: false,
    };

    pub fn of(op: Op, structure: Structure) -> Self {
        let (transposed, conjugated) = (op != Op::None, op == Op::ConjugateTranspose);
        // The mirror image of a Hermitian entry is its conjugate, and transposing swaps the two.
        let hermitian = structure == Structure::Hermitian;
        Self {
            gathers: !transposed || structure.is_mirrored(),
            scatters: transposed || structure.is_mirrored(),
            conjugate_gathered: conjugated != (hermitian && transposed),
            conjugate_scattered: conjugated != (hermitian && !transposed),
            conjugate_diagonal: conjugated,
        }
    }
}

/// What packing a matrix must gain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// The matrix stays as it is too.
    Speed,
    /// The packed matrix takes the place of a copy.
    SpeedOrMemory,
}

/// The arguments of one product, which fit each other.
pub struct Operands<'a, T, X: Indices> {
    pub form: Form,
    pub alpha: Coefficient<'a, T>,
    pub a: CsrView<'a, T, X>,
    pub x: Slice<'a, T>,
    pub beta: Coefficient<'a, T>,
    pub y: SliceMut<'a, T>,
}

impl<'a, T: Scalar, X: Indices> Operands<'a, T, X> {
    pub fn check(
        op: Op,
        alpha: Coefficient<'a, T>,
        a: CsrView<'a, T, X>,
        x: Slice<'a, T>,
        beta: Coefficient<'a, T>,
        y: SliceMut<'a, T>,
    ) -> Result<Self> {
        check_vectors(op, (a.shape(), a.device()), [alpha, beta], x, &y)?;
        y.check_apart(NAME, "y", &[("the matrix", a.overlaps(&y.as_slice()))])?;
        Ok(Self { form: Form::of(op, a.structure), alpha, a, x, beta, y })
    }
}

/// Checks all that a product takes but its matrix, which has this shape and device.
pub fn check_vectors<T: Scalar>(
    op: Op,
    ((rows, cols), device): ((usize, usize), &Device),
    [alpha, beta]: [Coefficient<'_, T>; 2],
    x: Slice<'_, T>,
    y: &SliceMut<'_, T>,
) -> Result<()> {
    let (which, x_len, y_len) =
        if op == Op::None { ("a", cols, rows) } else { ("the transpose of a", rows, cols) };
    for (name, found, expected) in [("x", x.len(), x_len), ("y", y.len(), y_len)] {
        if found != expected {
            let cause = format!(
                "{name} has {found} items, but {which} {rows}×{cols} matrix needs {expected}"
            );
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
    }
    device.check_holds(NAME, "the matrix", &[("x", x.device()), ("y", y.device())])?;
    alpha.check(NAME, "alpha", device)?;
    beta.check(NAME, "beta", device)?;
    let output = &y.as_slice();
    let overlaps = [
        ("x", x.overlaps(output)),
        ("alpha", alpha.overlaps(output)),
        ("beta", beta.overlaps(output)),
    ];
    y.check_apart(NAME, "y", &overlaps)
}

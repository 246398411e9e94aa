//! The sampled product of two dense matrices (SDDMM): each entry of a pattern gets `U[i]·V[j]`.
//!
//! On a GPU a warp takes a tile of entries, one for each lane at a time. A team of up to eight lanes takes as
//! many entries, reads their rows of V together, and shares one reduction among them. If its entries lie
//! in one row or two, it reads those of U only once. Many long rows of like lengths take a warp each
//! instead of a tile, and so pass over V together.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Dtype, Element, Error, Indices, Result};
use crate::device::{Coefficient, SliceMut};
use crate::format::{Dense, DenseView, Layout, PatternView};
use crate::ops::dense::layout::in_other_layout;
use crate::ops::product::graph::Edges;

const NAME: &str = "sddmm";

/// Computes cᵢⱼ ← α·U\[i\]·V\[j\] + β·cᵢⱼ for each entry of a pattern, whose `values` are the cᵢⱼ. That is
/// α·U·Vᵀ + β·C at the places of C, so U has a row for each of its rows, and V one for each of its columns.
///
/// Nothing is conjugated. If β is 0, the values are not read; if α is 0, U and V are not. On a GPU the work
/// is queued, not awaited. Results repeat bit for bit on one device.
///
/// U and V hold scalars in either layout, though one by columns is copied. By rows they may also hold
/// `f16` or `bf16`, and the values are then `f32`.
///
/// ```
/// use spargo::{Base, Dense, Layout, Pattern};
///
/// let pattern: Pattern = Pattern::new((2, 2), Base::Zero, vec![0, 2, 3], vec![0, 1, 1])?;
/// let u = Dense::new((2, 2), Layout::RowMajor, vec![1.0, 2.0, 3.0, 4.0])?;
/// let mut values = [0.0; 3];
/// spargo::sddmm::<f64, _>(1.0, &u, &u, 0.0, &pattern, &mut values)?;
/// assert_eq!(values, [5.0, 11.0, 25.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn sddmm<'a, S: Element, X: Indices>(
    alpha: impl Into<Coefficient<'a, S::Accumulator>>,
    u: impl Into<DenseView<'a, S>>,
    v: impl Into<DenseView<'a, S>>,
    beta: impl Into<Coefficient<'a, S::Accumulator>>,
    pattern: impl Into<PatternView<'a, X>>,
    values: impl Into<SliceMut<'a, S::Accumulator>>,
) -> Result<()> {
    let edges = pattern.into().into();
    sddmm_of([alpha.into(), beta.into()], u.into(), v.into(), edges, values.into())
}

/// [`sddmm`] with α and β, compiled once for all index types.
pub fn sddmm_of<S: Element>(
    coefficients: [Coefficient<'_, S::Accumulator>; 2],
    u: DenseView<'_, S>,
    v: DenseView<'_, S>,
    a: Edges<'_>,
    values: SliceMut<'_, S::Accumulator>,
) -> Result<()> {
    if !(S::TYPE.is_scalar() || matches!(S::TYPE, Dtype::F16 | Dtype::BF16)) {
        return Err(Error::invalid_argument(NAME, format!("U and V hold {}", S::TYPE)));
    }
    let ((rows, cols), width) = (a.shape(), u.shape().1);
    for (name, (height, found), needed) in [("U", u.shape(), rows), ("V", v.shape(), cols)] {
        if (height, found) != (needed, width) {
            let cause = format!(
                "{name} is {height}×{found}, but a {rows}×{cols} matrix needs {needed}×{width}"
            );
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
    }
    let check = a.check(NAME).input("U", u.values, None)?.input("V", v.values, None)?;
    check.output("the value array", &values, Some(a.nnz()))?;
    for (name, coefficient) in ["alpha", "beta"].into_iter().zip(&coefficients) {
        coefficient.check(NAME, name, a.device())?;
        let overlaps = coefficient.overlaps(&values.as_slice());
        values.check_apart(NAME, "the value array", &[(name, overlaps)])?;
    }
    if values.is_empty() {
        return Ok(());
    }
    let (mut u_copy, mut v_copy) = (None, None);
    let (u, v) = (by_rows(u, &mut u_copy)?, by_rows(v, &mut v_copy)?);
    match a.device().as_gpu() {
        Some(gpu) => gpu::sample(gpu, coefficients, u, v, a, values)?,
        None => cpu::sample(coefficients.map(|it| it.host()), u, v, a, values.host()),
    }
    Ok(())
}

/// The matrix by rows, in `copy` if it needs one.
fn by_rows<'a, S: Element>(
    dense: DenseView<'a, S>,
    copy: &'a mut Option<Dense<S::Accumulator>>,
) -> Result<DenseView<'a, S>> {
    if let Some(frame) = dense.frame.recast(Layout::RowMajor) {
        return Ok(DenseView { frame, ..dense });
    }
    if !S::TYPE.is_scalar() {
        let cause = format!("a matrix of {} must be by rows", S::TYPE);
        return Err(Error::invalid_argument(NAME, cause));
    }
    let scalars = DenseView { frame: dense.frame, values: dense.values.reinterpreted() };
    let DenseView { frame, values } = copy.insert(in_other_layout(scalars, false)?).view();
    Ok(DenseView { frame, values: values.reinterpreted() })
}

//! Transposition: a stable sort of the entries by column. If the pattern is symmetric, as those of
//! many meshes and graphs are, on a GPU each entry looks up its mirror image instead.
//!
//! The GPU's sort has two passes. The first orders each tile by buckets of adjacent columns, and the
//! second gathers each bucket and sorts it in shared memory. If the columns scatter, or one is very
//! long, a radix sort takes over.

mod banded;
mod buckets;
mod cpu;
mod gpu;
mod plan;
#[cfg(test)]
mod tests;
mod values;

use bytemuck::Pod;
pub use plan::TransposePlan;
pub use plan::analyse as transposed_with_sources;

use crate::base::{Error, Indices, Result, Scalar, check_fit};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::phases::{CountOutput, check_offsets};
use crate::format::{Csr, CsrView, Pattern, PatternView, Structure};

const NAME: &str = "transpose";

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// Aᵀ, with its rows sorted and summed. If A's pattern is canonical and symmetric, the two share it.
    ///
    /// To multiply by it only a few times, pass [`Op::Transpose`](crate::Op::Transpose) instead.
    pub fn transpose(&self) -> Result<Self> {
        let may_be_symmetric = self.shape().0 == self.shape().1 && self.pattern().is_canonical();
        let sharing = |values| {
            Ok(Self::from_pattern(self.pattern().clone(), values)?.keeping(self.structure()))
        };
        if let Some(gpu) = self.device().as_gpu().filter(|_| may_be_symmetric) {
            let mut values = Vector::unwritten(self.device(), self.nnz())?;
            if values::mirror(gpu, self.view(), values.as_mut_slice())? {
                return sharing(values);
            }
        }
        let transposed = sorted_by_column(self.view(), self.pattern().is_canonical())?;
        if may_be_symmetric
            && !self.device().is_gpu()
            && cpu::are_equal(self.pattern().view(), transposed.pattern().view())
        {
            return sharing(transposed.into_parts().1);
        }
        transposed.keeping(self.structure()).into_canonical()
    }

    /// Aᴴ, with its rows sorted and summed.
    pub fn conjugate_transpose(&self) -> Result<Self> {
        let mut transposed = self.transpose()?;
        conjugate::<T, X>(transposed.values_mut())?;
        Ok(transposed)
    }
}

/// What a symmetric or Hermitian matrix stands for and does not store, with zeros where it has a
/// diagonal entry. Repeats stay apart, so it is canonical if A is.
pub(crate) fn mirror_image<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    is_canonical: bool,
) -> Result<Csr<T, X>> {
    let (pattern, mut values) = sorted_by_column(a, is_canonical)?.into_parts();
    if a.structure() == Structure::Hermitian {
        conjugate::<T, X>(values.as_mut_slice())?;
    }
    match a.device().as_gpu() {
        Some(gpu) => values::clear_diagonal(gpu, pattern.view(), values.as_mut_slice())?,
        None => cpu::clear_diagonal(pattern.view(), values.as_mut_slice().host()),
    }
    Csr::from_pattern(pattern, values)
}

/// Conjugates a matrix's values in place.
pub(crate) fn conjugate<T: Scalar, X: Indices>(values: SliceMut<'_, T>) -> Result<()> {
    match values.device().as_gpu() {
        _ if !T::DTYPE.is_complex() => {}
        Some(gpu) => values::conjugate::<T, X>(gpu, values)?,
        None => cpu::conjugate(values.host()),
    }
    Ok(())
}

/// Aᵀ, with any repeats still apart. Its rows come out sorted, so it is canonical if A is.
pub(crate) fn sorted_by_column<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    is_canonical: bool,
) -> Result<Csr<T, X>> {
    let (device, base, (rows, cols)) = (a.device(), a.pattern.base, a.shape());
    let mut offsets = Vector::unwritten(device, cols + 1)?;
    let (mut columns, mut values) =
        (Vector::unwritten(device, a.nnz())?, Vector::unwritten(device, a.nnz())?);
    transpose_into(
        a,
        CountOutput { base, offsets: offsets.as_mut_slice() },
        columns.as_mut_slice(),
        values.as_mut_slice(),
    )?;
    Csr::from_pattern(Pattern::trusted((cols, rows), base, offsets, columns, is_canonical), values)
}

/// Writes the three arrays of Aᵀ, without waiting. Its rows are sorted; repeats stay, in their order.
pub fn transpose_into<T: Scalar, X: Indices>(
    a: CsrView<'_, T, X>,
    out: CountOutput<'_, X>,
    columns: SliceMut<'_, X::Column>,
    values: SliceMut<'_, T>,
) -> Result<()> {
    check_room(a.pattern, values.as_slice())?;
    carrying(a.pattern, a.values, out, columns, values)
}

/// As [`transpose_into`], for a pattern alone.
pub fn pattern_into<X: Indices>(
    a: PatternView<'_, X>,
    out: CountOutput<'_, X>,
    columns: SliceMut<'_, X::Column>,
) -> Result<()> {
    carrying(
        a,
        Slice::from(&vec![(); a.nnz()]),
        out,
        columns,
        SliceMut::from(&mut vec![(); a.nnz()]),
    )
}

fn carrying<L: Pod + Send + Sync, X: Indices>(
    a: PatternView<'_, X>,
    loads: Slice<'_, L>,
    out: CountOutput<'_, X>,
    columns: SliceMut<'_, X::Column>,
    to_loads: SliceMut<'_, L>,
) -> Result<()> {
    check_offsets(NAME, a.device(), a.shape.1, out.offsets.as_slice())?;
    check_room(a, columns.as_slice())?;
    check_fit::<X>(a.shape, a.nnz(), out.base)?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::transpose(gpu, a, loads, out, columns, to_loads),
        None => cpu::transpose(a, loads.host(), out, columns.host(), to_loads.host()),
    }
}

fn check_room<I: Pod, X: Indices>(a: PatternView<'_, X>, output: Slice<'_, I>) -> Result<()> {
    if output.len() != a.nnz() {
        let cause = format!("the output has room for {} entries, not {}", output.len(), a.nnz());
        return Err(Error::ShapeMismatch { operation: NAME, cause });
    }
    a.device().check_holds(NAME, "the input", &[("the output", output.device())])
}

//! The count and fill phases, which write to arrays that the caller owns. Their indices are `i32`, as in
//! the C interface. Each function has the contract of the library's, which has the same name.
#![allow(unsafe_code, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use std::ffi::c_void;

use spargo::internal::phases as typed;
pub use spargo::internal::phases::{Blocking, Share};
use spargo::{Dtype, I32, Layout, Result, Scalar};

use crate::array::{Coefficient, Slice, SliceMut, Vector, scalar};
use crate::dispatch::with_scalar;
pub use crate::matmul::{Factors, Product};
use crate::pattern::{Known, PatternView};
use crate::view::MatrixView;

/// Where a count phase writes.
pub type CountOutput<'a> = typed::CountOutput<'a, I32>;
/// What it found, or is still finding.
pub type Count = typed::Count<I32>;
/// Where a fill phase writes.
pub type Target<'a> = typed::Target<'a, c_void, I32>;
/// The positions of a matrix's blocks.
pub type Blocks<'a> = typed::Blocks<'a, I32>;

pub(crate) fn of<T>(
    Target { base, offsets, columns, values }: Target<'_>,
) -> typed::Target<'_, T, I32> {
    typed::Target { base, offsets, columns, values: values.cast() }
}

/// Writes the offsets of a matrix with no entries.
pub fn count_none(out: CountOutput<'_>) -> Result<()> {
    spargo::internal::fill_sequence(out.offsets, out.base as usize, 0)
}

/// Counts the union of two patterns.
pub unsafe fn add_count(
    a: PatternView<'_>,
    b: PatternView<'_>,
    out: CountOutput<'_>,
) -> Result<Count> {
    unsafe { typed::add_count(I32::of_view(a)?, I32::of_view(b)?, out) }
}

/// Fills αA + βB.
pub unsafe fn add_fill(
    (alpha, a): (Coefficient<'_>, MatrixView<'_>),
    (beta, b): (Coefficient<'_>, MatrixView<'_>),
    target: Target<'_>,
) -> Result<()> {
    with_scalar!(a.dtype(), |T| unsafe {
        typed::add_fill::<T, I32>(
            (alpha.typed("alpha")?, a.csr()?),
            (beta.typed("beta")?, b.csr()?),
            of(target),
        )
    })
}

/// Which entries stay, as in the library's rule. The threshold is real.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Keep<'a> {
    pub threshold: Coefficient<'a>,
    pub floor: f64,
    pub nan_stays: bool,
}

impl<'a> Keep<'a> {
    fn typed<R: Scalar>(self) -> Result<typed::Keep<'a, R>> {
        Ok(typed::Keep {
            threshold: self.threshold.typed("the threshold")?,
            floor: scalar(self.floor.into()),
            nan_stays: self.nan_stays,
        })
    }
}

/// Counts the entries that stay.
pub fn prune_count(a: MatrixView<'_>, keep: Keep<'_>, out: CountOutput<'_>) -> Result<Count> {
    with_scalar!(a.dtype(), |T| typed::prune_count::<T, I32>(a.csr()?, keep.typed()?, out))
}

/// Fills them.
pub unsafe fn prune_fill(a: MatrixView<'_>, keep: Keep<'_>, target: Target<'_>) -> Result<()> {
    with_scalar!(a.dtype(), |T| unsafe {
        typed::prune_fill::<T, I32>(a.csr()?, keep.typed()?, of(target))
    })
}

/// The threshold for a share of the values, on their device.
pub fn percentile(values: Slice<'_>, share: Share) -> Result<Vector> {
    with_scalar!(values.dtype(), |T| typed::percentile::<T>(values.typed("the values")?, share)
        .map(Vector::of))
}

/// The same of values that several processes hold. `global_sum` sums a histogram over them all.
pub fn percentile_of_parts(
    arrays: [Slice<'_>; 2],
    share: Share,
    global_sum: &mut dyn FnMut(Vec<usize>) -> Result<Vec<usize>>,
) -> Result<f64> {
    with_scalar!(arrays[0].dtype(), |T| {
        let arrays = [arrays[0].typed::<T>("the values")?, arrays[1].typed("the values")?];
        Ok(spargo::internal::percentile_of_parts(&arrays, share, global_sum)?.to_re_im().0)
    })
}

/// Counts the entries of blocks.
pub unsafe fn expand_count(a: Blocks<'_>, out: CountOutput<'_>) -> Result<Count> {
    unsafe { typed::expand_count(a, out) }
}

/// Fills them, with values of this type.
pub unsafe fn expand_fill(
    a: Blocks<'_>,
    (dtype, values): (Dtype, *const c_void),
    target: Target<'_>,
) -> Result<()> {
    with_scalar!(dtype, |T| unsafe { typed::expand_fill::<T, I32>(a, values.cast(), of(target)) })
}

/// Counts the blocks of another shape.
pub unsafe fn reblock_count(
    a: Blocks<'_>,
    block: (usize, usize),
    out: CountOutput<'_>,
) -> Result<Count> {
    unsafe { typed::reblock_count(a, block, out) }
}

/// Fills them, with values of this type.
pub unsafe fn reblock_fill(
    a: Blocks<'_>,
    (dtype, values): (Dtype, *const c_void),
    (block, layout): ((usize, usize), Layout),
    target: Target<'_>,
) -> Result<()> {
    with_scalar!(dtype, |T| unsafe {
        typed::reblock_fill::<T, I32>(a, values.cast(), block, layout, of(target))
    })
}

/// Writes the three arrays of Aᵀ.
pub fn transpose(
    a: MatrixView<'_>,
    out: CountOutput<'_>,
    columns: SliceMut<'_>,
    values: SliceMut<'_>,
) -> Result<()> {
    with_scalar!(a.dtype(), |T| typed::transpose::<T, I32>(
        a.csr()?,
        out,
        columns.typed("the columns")?,
        values.typed("the values")?
    ))
}

/// Writes only its pattern.
pub fn transpose_pattern(
    a: PatternView<'_>,
    out: CountOutput<'_>,
    columns: SliceMut<'_>,
) -> Result<()> {
    typed::transpose_pattern(I32::of_view(a)?, out, columns.typed("the columns")?)
}

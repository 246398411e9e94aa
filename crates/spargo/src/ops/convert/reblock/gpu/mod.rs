//! Re-blocking on a GPU. A merge finds the pattern from indices alone. From CSR into small blocks it
//! moves the values too; otherwise each value searches the pattern for its place. Nothing here needs
//! scratch memory, or the host to know the number of blocks.
//!
//! In the merge, a team of lanes takes the old rows that a new block row meets, a warp's width of block
//! columns in each step. A whole thread block takes a long row. Small blocks are laid out in shared
//! memory, so that each place is written once; others are cleared first. A block is small if it has no
//! more rows than a warp has lanes, and each row takes at most 128 bytes.
#![allow(unsafe_code)]

mod merge;
mod place;

use spargo_gpu::Gpu;

use self::merge::Merge;
pub use self::place::place;
use crate::algo::scan::scan;
use crate::base::{Indices, Result, Scalar};
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{Blocking, Blocks};

/// # Safety
///
/// As for [`super::count`].
pub unsafe fn count<X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    to: Blocking,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    // SAFETY: the caller vouches for the pattern, and the offsets were checked.
    unsafe { Merge::new(gpu, a, Blocks::of_count(to, &out)).count_blocks() }?;
    Ok(Count::queued(gpu, scan(gpu, out.offsets, out.base as usize)?, out.base))
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocking,
    target: Target<'_, T, X>,
) -> Result<()> {
    let to = Blocks::of_target(to, &target);
    let merge = Merge::new(gpu, a, to);
    // SAFETY: the caller vouches for the input and the target.
    unsafe {
        if values.is_null() {
            merge.write_columns()
        } else if merge.can_write_blocks::<T>() {
            merge.write_blocks(values, target.values)
        } else {
            merge.write_columns()?;
            place::clear(gpu, a, to, target.values)?;
            place(gpu, a, values, to, target.values)
        }
    }
}

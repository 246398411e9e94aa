//! Index arrays that the caller owns: from offsets to each entry's row and back, and stable sorts in
//! place. Nothing here waits for a GPU.
//!
//! The arrays of a call are on one device and apart. Offsets start at their base and never fall, and
//! every index is at most its bound. The functions are unsafe where a kernel relies on that.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::algo::rank::{offsets_of_rows, rank};
use crate::base::{Base, Index, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::RunIf;

/// Writes the row of each entry. The rows count from `base`, as the offsets do.
pub unsafe fn rows_into<I: Index>(
    offsets: Slice<'_, I>,
    base: Base,
    rows: SliceMut<'_, I>,
) -> Result<()> {
    let (ends, base) = (offsets.slice(1..offsets.len()), base as usize);
    match rows.device().as_gpu() {
        Some(gpu) => rank(gpu, RunIf::ALWAYS, ends, base + 1, base, rows)?,
        None => cpu::rank(ends.host(), base + 1, base, rows.host()),
    }
    Ok(())
}

/// Writes the offsets of entries whose rows ascend.
pub unsafe fn offsets_into<I: Index>(
    rows: Slice<'_, I>,
    base: Base,
    offsets: SliceMut<'_, I>,
) -> Result<()> {
    match offsets.device().as_gpu() {
        Some(gpu) => offsets_of_rows(gpu, RunIf::ALWAYS, rows, base, offsets, base)?,
        None => cpu::rank(rows.host(), base as usize, base as usize, offsets.host()),
    }
    Ok(())
}

/// Writes the length of each row.
pub fn lengths_into<I: Index>(offsets: Slice<'_, I>, lengths: SliceMut<'_, I>) -> Result<()> {
    assert!(offsets.len() == lengths.len() + 1 && offsets.device() == lengths.device());
    match lengths.device().as_gpu() {
        Some(gpu) => gpu::lengths(gpu, offsets, lengths)?,
        None => cpu::lengths(offsets.host(), lengths.host()),
    }
    Ok(())
}

/// Makes indices that count from 0 count from `base`.
pub fn rebase<I: Index>(indices: SliceMut<'_, I>, base: Base) -> Result<()> {
    match indices.device().as_gpu() {
        _ if base == Base::Zero => {}
        Some(gpu) => gpu::increment(gpu, indices)?,
        None => cpu::increment(indices.host()),
    }
    Ok(())
}

/// Sorts entries by row and then by column. Each carries its item of `loads` along.
pub unsafe fn sort_entries<I: Index>(
    bounds: (usize, usize),
    [rows, columns, loads]: [SliceMut<'_, I>; 3],
) -> Result<()> {
    assert_eq!([columns.len(), loads.len()], [rows.len(); 2]);
    match rows.device().as_gpu() {
        Some(gpu) => gpu::sort_entries(gpu, bounds, [rows, columns, loads])?,
        None => cpu::sort_entries(rows.host(), columns.host(), loads.host()),
    }
    Ok(())
}

/// Sorts each row's entries by column. Each carries its item of `loads` along.
pub unsafe fn sort_rows<I: Index>(
    (offsets, base): (Slice<'_, I>, Base),
    bound: usize,
    [columns, loads]: [SliceMut<'_, I>; 2],
) -> Result<()> {
    assert_eq!(columns.len(), loads.len());
    if !columns.device().is_gpu() {
        cpu::sort_rows(offsets.host(), columns.host(), loads.host());
        return Ok(());
    }
    let mut rows = Vector::unwritten(columns.device(), columns.len())?;
    // SAFETY: the caller vouches for the offsets and the columns.
    unsafe {
        rows_into(offsets, base, rows.as_mut_slice())?;
        sort_entries((offsets.len() - 1, bound), [rows.as_mut_slice(), columns, loads])
    }
}

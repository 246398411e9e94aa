//! A block matrix's triangles are those of the matrix with its blocks filled in. So the solves and the
//! factorisations expand its pattern once, and its values on each call. `spgemm` expands both. Other matrices
//! pass through.

use std::ffi::c_void;
use std::ptr;

use spargo::{Dtype, Layout};
use spargo_dyn::phases::{Blocks, Target, expand_count, expand_fill, reblock_fill};
use spargo_dyn::{Slice, Vector, Width};

use super::blocks::Grid;
use crate::arrays::{Extent, count_output};
use crate::call::Call;
use crate::status::{Result, require};
use crate::stored::{Form, Rows, Stored};

/// The blocks, if there are any.
unsafe fn blocks<'a>(call: &Call<'a>, stored: Stored) -> Result<Option<Blocks<'a>>> {
    let (Extent { shape, nnz, base }, [ptr, col]) = (stored.extent, stored.pointers());
    let Form::Bsr(block, layout) = stored.form else { return Ok(None) };
    let grid = Grid { blocks: shape, block, layout, base, count: Some(nnz) };
    // SAFETY: the caller's promise.
    unsafe { grid.pattern(call, ptr, col) }.map(Some)
}

fn target<'a>(of: Blocks<'a>, columns: &Vector, values: *const c_void) -> Target<'a> {
    let columns = columns.as_slice().as_ptr().cast_mut().cast();
    Target { base: of.base, offsets: of.offsets, columns, values: values.cast_mut() }
}

/// The expanded pattern, as blocks of one entry.
unsafe fn singles<'a>(call: &Call<'a>, entries: &Rows) -> Result<Blocks<'a>> {
    let (Extent { shape, nnz, base }, [ptr, col]) = (entries.extent, entries.pointers());
    let grid =
        Grid { blocks: shape, block: (1, 1), layout: Layout::RowMajor, base, count: Some(nnz) };
    // SAFETY: the caller's promise.
    unsafe { grid.pattern(call, ptr, col) }
}

pub unsafe fn entries(call: &Call<'_>, stored: Stored) -> Result<Rows> {
    let (shape, nnz, base) = (stored.shape(), stored.value_count(), stored.extent.base);
    // SAFETY: the caller's promise, and the new arrays have the sizes that the blocks ask for.
    unsafe {
        let Some(a) = blocks(call, stored)? else { return stored.rows(call, stored.even_width()) };
        require!(nnz < i32::MAX as usize, InvalidSize, "the blocks have {nnz} values");
        let arrays = [call.room(Dtype::I32, shape.0 + 1)?, call.room(Dtype::I32, nnz)?];
        let entries = Rows::owning(Extent { shape, nnz, base }, Width::I32, arrays.clone());
        let offsets = count_output(call, entries.pointers()[0].cast_mut(), shape.0, base);
        drop(expand_count(a, offsets)?);
        let to = target(singles(call, &entries)?, &arrays[1], ptr::null());
        expand_fill(a, (Dtype::F32, ptr::null()), to)?;
        Ok(entries)
    }
}

/// The values in the order of the entries, unless they are so already.
pub unsafe fn values(
    call: &Call<'_>,
    stored: Stored,
    val: *const c_void,
    entries: &Rows,
) -> Result<Option<Vector>> {
    // SAFETY: the caller's promise, and the new arrays have room for the entries.
    unsafe {
        let Some(a) = blocks(call, stored)? else { return Ok(None) };
        // Other streams may be reading the analysis, so the columns are written aside.
        let nnz = entries.extent.nnz;
        let (columns, values) = (call.room(Dtype::I32, nnz)?, call.room(call.dtype(), nnz)?);
        if nnz > 0 {
            let to = target(singles(call, entries)?, &columns, values.as_slice().as_ptr());
            expand_fill(a, (call.dtype(), val), to)?;
        }
        Ok(Some(values))
    }
}

/// Puts such values back in their blocks.
pub unsafe fn restore(
    call: &Call<'_>,
    stored: Stored,
    val: *const c_void,
    entries: &Rows,
    values: Slice<'_>,
) -> Result {
    // SAFETY: the caller's promise, and the entries make exactly these blocks.
    unsafe {
        let Some(a) = blocks(call, stored)?.filter(|_| !values.is_empty()) else { return Ok(()) };
        let Form::Bsr(block, layout) = stored.form else { return Ok(()) };
        let (from, columns) =
            ((call.dtype(), values.as_ptr()), call.room(Dtype::I32, stored.extent.nnz)?);
        Ok(reblock_fill(singles(call, entries)?, from, (block, layout), target(a, &columns, val))?)
    }
}

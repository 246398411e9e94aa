//! Index arrays, and the places in a dense array that they list.

use std::ffi::c_void;

use spargo::internal::{self, coordinates};
use spargo::{Base, Dtype, Index, Result};

use crate::array::{Coefficient, Slice, SliceMut};
use crate::dispatch::with_scalar;

const NAME: &str = "the indices";

/// Evaluates `$body` with `$I` naming `i32`, or for any other type, `i64`.
macro_rules! with_index {
    ($dtype:expr, |$I:ident| $body:expr) => {
        if $dtype == Dtype::I32 {
            type $I = i32;
            $body
        } else {
            type $I = i64;
            $body
        }
    };
}

/// Writes 0, 1, 2 and so on.
pub fn count_out(to: SliceMut<'_>) -> Result<()> {
    with_index!(to.as_slice().dtype(), |I| internal::fill_sequence::<I>(to.typed(NAME)?, 0, 1))
}

/// Writes the row of each entry.
pub unsafe fn rows_into(offsets: Slice<'_>, base: Base, rows: SliceMut<'_>) -> Result<()> {
    with_index!(offsets.dtype(), |I| unsafe {
        coordinates::rows_into::<I>(offsets.typed(NAME)?, base, rows.typed(NAME)?)
    })
}

/// Writes the offsets of entries whose rows ascend.
pub unsafe fn offsets_into(rows: Slice<'_>, base: Base, offsets: SliceMut<'_>) -> Result<()> {
    with_index!(rows.dtype(), |I| unsafe {
        coordinates::offsets_into::<I>(rows.typed(NAME)?, base, offsets.typed(NAME)?)
    })
}

/// Writes the length of each row.
pub fn lengths_into(offsets: Slice<'_>, lengths: SliceMut<'_>) -> Result<()> {
    with_index!(offsets.dtype(), |I| coordinates::lengths_into::<I>(
        offsets.typed(NAME)?,
        lengths.typed(NAME)?
    ))
}

/// Makes indices that count from 0 count from `base`.
pub fn rebase(indices: SliceMut<'_>, base: Base) -> Result<()> {
    with_index!(indices.as_slice().dtype(), |I| coordinates::rebase::<I>(
        indices.typed(NAME)?,
        base
    ))
}

/// Sorts entries of 32-bit indices by row and then by column.
pub unsafe fn sort_entries(
    bounds: (usize, usize),
    [rows, columns, loads]: [SliceMut<'_>; 3],
) -> Result<()> {
    let arrays = [rows.typed(NAME)?, columns.typed(NAME)?, loads.typed(NAME)?];
    unsafe { coordinates::sort_entries::<i32>(bounds, arrays) }
}

/// Sorts each row's entries of 32-bit indices by column.
pub unsafe fn sort_rows(
    (offsets, base): (Slice<'_>, Base),
    bound: usize,
    [columns, loads]: [SliceMut<'_>; 2],
) -> Result<()> {
    let arrays = [columns.typed(NAME)?, loads.typed(NAME)?];
    unsafe { coordinates::sort_rows::<i32>((offsets.typed(NAME)?, base), bound, arrays) }
}

/// Places in a dense array, whose type is that of the packed one.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Places<'a> {
    pub dense: *mut c_void,
    pub indices: Slice<'a>,
    pub lines: Option<(Slice<'a>, usize)>,
    pub base: Base,
}

impl<'a> Places<'a> {
    /// Copies the item at each place to `packed`.
    pub unsafe fn gather(self, packed: SliceMut<'_>) -> Result<()> {
        with_index!(self.indices.dtype(), |I| with_scalar!(packed.as_slice().dtype(), |T| unsafe {
            self.typed::<T, I>()?.gather(packed.typed("the values")?)
        }))
    }

    /// Copies each item of `packed` to its place.
    pub unsafe fn scatter(self, packed: Slice<'_>) -> Result<()> {
        with_index!(self.indices.dtype(), |I| with_scalar!(packed.dtype(), |T| unsafe {
            self.typed::<T, I>()?.scatter(packed.typed("the values")?)
        }))
    }

    /// Adds α times each item of `packed` to its place.
    pub unsafe fn add(self, alpha: Coefficient<'_>, packed: Slice<'_>) -> Result<()> {
        with_index!(self.indices.dtype(), |I| with_scalar!(packed.dtype(), |T| unsafe {
            self.typed::<T, I>()?.add(alpha.typed("alpha")?, packed.typed("the values")?)
        }))
    }

    fn typed<T, I: Index>(self) -> Result<internal::Places<'a, T, I>> {
        let lines = match self.lines {
            Some((lines, leading)) => Some((lines.typed(NAME)?, leading)),
            None => None,
        };
        let (dense, indices) = (self.dense.cast(), self.indices.typed(NAME)?);
        Ok(internal::Places { dense, indices, lines, base: self.base })
    }
}

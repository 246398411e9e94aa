//! The caller's arrays: the checks that routines make of them, and the views that spargo takes.

use std::ffi::c_void;

use spargo::{Base, Slice, SliceMut};
use spargo_dyn::phases::{CountOutput, Target, count_none};
use spargo_dyn::{MatrixView, PatternView};

use crate::argument::{Arg, Pointer};
use crate::call::Call;
use crate::status::{Result, require};

/// The sizes of a matrix, in entries or in blocks, and its index base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub shape: (usize, usize),
    pub nnz: usize,
    pub base: Base,
}

impl Extent {
    pub fn check((m, n): (Arg<i32>, Arg<i32>), nnz: Arg<i32>, base: Base) -> Result<Self> {
        Ok(Self { shape: (m.size()?, n.size()?), nnz: nnz.size()?, base })
    }

    pub fn has_no_positions(self) -> bool {
        self.shape.0 == 0 || self.shape.1 == 0
    }

    pub fn has_no_entries(self) -> bool {
        self.has_no_positions() || self.nnz == 0
    }

    pub unsafe fn pattern<'a>(
        self,
        call: &Call<'a>,
        ptr: *const i32,
        col: *const i32,
    ) -> Result<PatternView<'a>> {
        let ([offset, column], device) = (call.width.dtypes(), call.device());
        // SAFETY: the caller's promise.
        Ok(unsafe {
            let offsets =
                spargo_dyn::Slice::from_raw_parts(device, offset, ptr.cast(), self.shape.0 + 1);
            let columns = spargo_dyn::Slice::from_raw_parts(device, column, col.cast(), self.nnz);
            PatternView::new_unchecked(self.shape, self.base, offsets, columns)
        }?)
    }
}

/// An input matrix.
#[derive(Clone, Copy)]
pub struct Input {
    pub val: Arg<*const c_void>,
    pub ptr: Arg<*const i32>,
    pub col: Arg<*const i32>,
}

impl Input {
    /// Values and columns may be null together, and only if there are no entries.
    pub fn check(self, nnz: usize) -> Result {
        let absent = are_absent(self.val, self.col)?;
        require!(
            !absent || nnz == 0,
            InvalidPointer,
            "{} is null, for {nnz} entries",
            self.val.name
        );
        Ok(())
    }

    pub unsafe fn view<'a>(self, call: &Call<'a>, extent: Extent) -> Result<MatrixView<'a>> {
        // SAFETY: the caller's promise.
        Ok(unsafe {
            MatrixView::new(
                extent.pattern(call, *self.ptr, *self.col)?,
                call.values(*self.val, extent.nnz),
            )
        })
    }
}

/// An output matrix, whose offsets a `_nnz` call has written.
#[derive(Clone, Copy)]
pub struct Output {
    pub val: Arg<*mut c_void>,
    pub ptr: Arg<*const i32>,
    pub col: Arg<*mut i32>,
}

impl Output {
    /// Where to fill, or `None` if the arrays are null and rightly so.
    pub unsafe fn target<'a>(
        self,
        call: &Call<'a>,
        rows: usize,
        base: Base,
    ) -> Result<Option<Target<'a>>> {
        // SAFETY: the caller's promise.
        unsafe {
            if are_absent(self.val, self.col)? {
                return check_no_entries(call, *self.ptr, rows, self.val.name).map(|()| None);
            }
            let offsets = Slice::from_raw_parts(call.device(), *self.ptr, rows + 1);
            Ok(Some(Target { base, offsets, columns: *self.col, values: *self.val }))
        }
    }
}

/// Whether a matrix's values and columns are both null. It is a failure if just one is.
pub fn are_absent(val: Arg<impl Pointer>, col: Arg<impl Pointer>) -> Result<bool> {
    let absent = val.is_null();
    let (null, other) = if absent { (val.name, col.name) } else { (col.name, val.name) };
    require!(absent == col.is_null(), InvalidPointer, "{null} is null, but {other} is not");
    Ok(absent)
}

/// The number of entries that the offsets show. This waits for the stream.
pub unsafe fn entries(call: &Call<'_>, ptr: *const i32, rows: usize) -> Result<usize> {
    // SAFETY: the caller's promise.
    let offsets = unsafe { Slice::from_raw_parts(call.device(), ptr, rows + 1) };
    let offset = |row| offsets.slice(row..row + 1).to_vec().map(|one| i64::from(one[0]));
    Arg { name: "the number of entries", value: offset(rows)? - offset(0)? }.size()
}

/// Excuses the null array `name` if the offsets show no entries. This waits for the stream.
pub unsafe fn check_no_entries(
    call: &Call<'_>,
    ptr: *const i32,
    rows: usize,
    name: &str,
) -> Result {
    // SAFETY: the caller's promise.
    let entries = unsafe { entries(call, ptr, rows) }?;
    require!(entries == 0, InvalidPointer, "{name} is null, for {entries} entries");
    Ok(())
}

/// Where a `_nnz` call writes the offsets of `rows` rows.
pub unsafe fn count_output<'a>(
    call: &Call<'a>,
    ptr: *mut i32,
    rows: usize,
    base: Base,
) -> CountOutput<'a> {
    // SAFETY: the caller's promise.
    CountOutput { base, offsets: unsafe { SliceMut::from_raw_parts(call.device(), ptr, rows + 1) } }
}

/// Writes the offsets and the count of a result with no entries. Either pointer may be null.
pub unsafe fn answer_empty(
    call: &Call<'_>,
    ptr: *mut i32,
    rows: usize,
    base: Base,
    count: *mut i32,
) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        if !ptr.is_null() {
            count_none(count_output(call, ptr, rows, base))?;
        }
        if count.is_null() { Ok(()) } else { call.answer(0, count) }
    }
}

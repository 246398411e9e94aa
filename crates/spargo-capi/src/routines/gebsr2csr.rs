//! From blocks to CSR.

use std::ffi::c_void;
use std::ptr;

use spargo::{Base, Dtype, Layout, Slice};
use spargo_dyn::phases::{Target, expand_count, expand_fill};

use super::blocks::Grid;
use crate::ROCM_6;
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{answer_empty, are_absent, check_no_entries, count_output};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::{Result, extension};

routine! {
    /// Writes all three arrays of C.
    struct Gebsr2csr {
        dir: Raw<Layout>, mb: i32, nb: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32, r: i32, c: i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *mut i32, col_c: *mut i32,
    }
    export [X "gebsr2csr"];
}

impl Gebsr2csr {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace_with(&self, |record| record.without("dir"));
        // SAFETY: the caller's promise.
        unsafe { self.convert(call) }
    }

    unsafe fn convert(self, call: &Call<'_>) -> Result {
        call.bench();
        let Self { dir, mb, nb, descr_a, val_a, ptr_a, col_a, r, c, descr_c, val_c, ptr_c, col_c } =
            self;
        let pattern = Pattern { dir, mb, nb, descr_a, ptr_a, col_a, r, c, descr_c, ptr_c, col_c };
        let nulls = || {
            are_absent(val_a, col_a)?;
            are_absent(val_c, col_c).map(drop)
        };
        // SAFETY: the caller's promise.
        unsafe { pattern.expand(call, *val_a, *val_c, nulls) }
    }
}

routine! {
    /// The same, from square blocks.
    struct Bsr2csr {
        dir: Raw<Layout>, mb: i32, nb: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32, dim: i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *mut i32, col_c: *mut i32,
    }
    export [X "bsr2csr"];
}

impl Bsr2csr {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace(&self);
        let Self { dir, mb, nb, descr_a, val_a, ptr_a, col_a, dim, descr_c, val_c, ptr_c, col_c } =
            self;
        let (r, c) = (dim, dim);
        let general = Gebsr2csr {
            dir,
            mb,
            nb,
            descr_a,
            val_a,
            ptr_a,
            col_a,
            r,
            c,
            descr_c,
            val_c,
            ptr_c,
            col_c,
        };
        // SAFETY: the caller's promise.
        unsafe { general.convert(call) }
    }
}

routine! {
    /// Writes C's offsets and columns.
    struct Pattern {
        dir: Raw<Layout>, mb: i32, nb: i32,
        descr_a: Object<Descr>, ptr_a: *const i32, col_a: *const i32, r: i32, c: i32,
        descr_c: Object<Descr>, ptr_c: *mut i32, col_c: *mut i32,
    }
    export rocsparse_gebsr2csr_nnz;
}

impl Pattern {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let nulls = || {
            non_null!(self.col_c);
            Ok(())
        };
        // SAFETY: the caller's promise. With null values, their type is never used.
        unsafe {
            self.expand(
                &call.with_types(Dtype::F32, call.width),
                ptr::null(),
                ptr::null_mut(),
                nulls,
            )
        }
    }

    /// Writes the pattern, and the values unless they are null. `nulls` is the routine's own check
    /// of which arrays may be.
    unsafe fn expand(
        &self,
        call: &Call<'_>,
        val_a: *const c_void,
        val_c: *mut c_void,
        nulls: impl FnOnce() -> Result,
    ) -> Result {
        let Self { dir, mb, nb, ptr_a, col_a, r, c, ptr_c, col_c, .. } = *self;
        let (base, base_c, layout) = (self.descr_a.base()?, self.descr_c.base()?, dir.known()?);
        let (blocks, block) = ((mb.size()?, nb.size()?), (r.positive()?, c.positive()?));
        let grid = Grid { blocks, block, layout, base, count: None };
        let rows = grid.shape()?.0;
        // SAFETY: the caller's promise; and the fill follows a count that did not overflow.
        unsafe {
            if grid.has_no_positions() {
                // Of ROCm 5's routines, only that for square blocks writes the offsets.
                if !ROCM_6 && call.name.contains("gebsr") {
                    return Ok(());
                }
                return answer_empty(call, *ptr_c, rows, base_c, ptr::null_mut());
            }
            non_null!(ptr_a, ptr_c);
            nulls()?;
            let absent =
                col_a.is_null().then_some(col_a.name).or(col_c.is_null().then_some(col_c.name));
            if let Some(name) = absent {
                check_no_entries(call, *ptr_a, blocks.0, name)?;
            }
            let refusal = || self.descr_a.check_sorted().and(self.descr_c.check_sorted());
            if ROCM_6 { refusal() } else { extension(refusal, *ptr_a) }?;
            self.descr_a.check_general()?;
            self.descr_c.check_general()?;

            let a = grid.pattern(call, *ptr_a, *col_a)?;
            let count = expand_count(a, count_output(call, *ptr_c, rows, base_c))?;
            if absent.is_some() {
                return Ok(());
            }
            if may_overflow(call, grid.shape()?, col_c, base_c) {
                count.wait()?;
            }
            let offsets = Slice::from_raw_parts(call.device(), *ptr_c, rows + 1);
            Ok(expand_fill(
                a,
                (call.dtype(), val_a),
                Target { base: base_c, offsets, columns: *col_c, values: val_c },
            )?)
        }
    }
}

/// Whether C could have more entries than its offsets can count. Only the device knows how many it
/// has, and asking waits; but they fit in its shape, and in the allocation made for their columns.
fn may_overflow(call: &Call<'_>, shape: (usize, usize), col_c: Arg<*mut i32>, base: Base) -> bool {
    let most = i32::MAX as usize - base as usize;
    let room = || call.device().as_gpu()?.allocation_bytes(col_c.addr() as u64);
    shape.0 * shape.1 > most && room().is_none_or(|bytes| bytes / size_of::<i32>() > most)
}

//! Dropping the entries whose magnitude is within a tolerance: pruning, under other names.

use std::ffi::c_void;

use spargo::{Dtype, Vector};
use spargo_dyn::phases::{prune_count, prune_fill};
use spargo_dyn::{MatrixView, foreign};

use super::pruning::rule;
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input, Output, are_absent, count_output, entries};
use crate::call::Call;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::{Result, require};

fn check(descr: &Arg<Object<Descr>>, tolerance: f64) -> Result {
    descr.check_sorted()?;
    let is_negative = tolerance < 0.0;
    require!(!is_negative, InvalidValue, "tolerance is {tolerance}");
    Ok(())
}

routine! {
    /// Counts the entries above the tolerance's real part: in each row, and where the pointer mode
    /// says, in all. It waits for the stream.
    struct Count {
        m: i32, descr: Object<Descr>, val: *const c_void, ptr: *const i32,
        counts: *mut i32, nnz_c: *mut i32, tolerance: Value as f64,
    }
    export [X "nnz_compress"];
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, ref descr, val, ptr, counts, nnz_c, tolerance } = self;
        call.trace(&self);
        let (base, rows) = (descr.base()?, m.size()?);
        check(descr, *tolerance)?;
        // SAFETY: the caller's promise.
        unsafe {
            if rows == 0 {
                return if nnz_c.is_null() { Ok(()) } else { call.answer(0, *nnz_c) };
            }
            non_null!(ptr, counts, nnz_c);
            let nnz = entries(call, *ptr, rows)?;
            if nnz > 0 {
                non_null!(val);
            }
            // The routine is given no columns, and counting reads none.
            let mut columns = Vector::<i32>::unwritten(call.device(), nnz)?;
            spargo::internal::fill_sequence(columns.as_mut_slice(), base as usize, 0)?;
            let pattern = Extent { shape: (rows, 1), nnz, base }.pattern(
                call,
                *ptr,
                columns.as_slice().as_ptr(),
            )?;
            let (a, offsets) = (
                MatrixView::new(pattern, call.values(*val, nnz)),
                call.room(Dtype::I32, rows + 1)?,
            );
            let output =
                count_output(call, offsets.as_slice().as_ptr().cast_mut().cast(), rows, base);
            let count = prune_count(a, rule((*tolerance).into()), output)?;
            foreign::lengths_into(offsets.as_slice(), call.array_mut(Dtype::I32, *counts, rows))?;
            call.answer_count(count, *nnz_c)
        }
    }
}

routine! {
    /// Writes all three arrays of C, with A's base.
    struct Fill {
        m: i32, n: i32, descr: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        nnz_a: i32, counts: *const i32, val_c: *mut c_void, ptr_c: *mut i32, col_c: *mut i32,
        tolerance: Value as f64,
    }
    export [X "csr2csr_compress"];
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, ref descr, nnz_a, counts, val_c, ptr_c, col_c, tolerance, .. } = self;
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        call.trace(&self);
        call.bench();
        let extent = Extent::check((m, n), nnz_a, descr.base()?)?;
        check(descr, *tolerance)?;
        if extent.has_no_positions() {
            return Ok(());
        }
        non_null!(a.ptr, ptr_c, counts);
        a.check(extent.nnz)?;
        are_absent(val_c, col_c)?;
        let (rows, base, keep) = (extent.shape.0, extent.base, rule((*tolerance).into()));
        // SAFETY: the caller's promise.
        unsafe {
            let a = a.view(call, extent)?;
            drop(prune_count(a, keep, count_output(call, *ptr_c, rows, base))?);
            let c = Output { val: val_c, ptr: ptr_c.read_only(), col: col_c };
            Ok(c.target(call, rows, base)?.map_or(Ok(()), |c| prune_fill(a, keep, c))?)
        }
    }
}

//! Addition: C = αA + βB.

use std::ffi::c_void;

use spargo_dyn::phases::{add_count, add_fill};

use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input, Output, answer_empty, count_output};
use crate::call::Call;
use crate::export::routine;
use crate::log::parts;
use crate::objects::Descr;
use crate::status::Result;

routine! {
    /// Writes C's offsets and count.
    struct Count {
        m: i32, n: i32,
        descr_a: Object<Descr>, nnz_a: i32, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, ptr_b: *const i32, col_b: *const i32,
        descr_c: Object<Descr>, ptr_c: *mut i32, nnz_c: *mut i32,
    }
    export rocsparse_csrgeam_nnz;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, nnz_a, ptr_a, col_a, nnz_b, ptr_b, col_b, ptr_c, nnz_c, .. } = self;
        non_null!(self.descr_a, self.descr_b, self.descr_c);
        call.trace(&self);
        let [a, b] =
            extents([&self.descr_a, &self.descr_b, &self.descr_c], (m, n), [nnz_a, nnz_b])?;
        non_null!(nnz_c);
        let (rows, base) = (a.shape.0, self.descr_c.base()?);
        // SAFETY: the caller's promise, which for this routine includes sorted rows.
        unsafe {
            if a.has_no_entries() && b.has_no_entries() {
                // ROCm 5 leaves the offsets alone if it is told of entries that the shape cannot hold.
                let ptr_c =
                    if crate::ROCM_6 || a.nnz + b.nnz == 0 { *ptr_c } else { std::ptr::null_mut() };
                return answer_empty(call, ptr_c, rows, base, *nnz_c);
            }
            non_null!(ptr_a, ptr_b, ptr_c);
            for (_, col) in [(a, col_a), (b, col_b)].into_iter().filter(|(input, _)| input.nnz > 0)
            {
                non_null!(col);
            }
            let a = a.pattern(call, *ptr_a, *col_a)?;
            let b = b.pattern(call, *ptr_b, *col_b)?;
            call.answer_count(add_count(a, b, count_output(call, *ptr_c, rows, base))?, *nnz_c)
        }
    }
}

routine! {
    /// Writes C's entries.
    struct Fill {
        m: i32, n: i32,
        alpha: *const c_void, descr_a: Object<Descr>, nnz_a: i32, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        beta: *const c_void, descr_b: Object<Descr>, nnz_b: i32, val_b: *const c_void, ptr_b: *const i32, col_b: *const i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32,
    }
    export [X "csrgeam"];
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, alpha, nnz_a, beta, nnz_b, .. } = self;
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let b = Input { val: self.val_b, ptr: self.ptr_b, col: self.col_b };
        let c = Output { val: self.val_c, ptr: self.ptr_c, col: self.col_c };
        non_null!(alpha, beta, self.descr_a, self.descr_b, self.descr_c);
        call.trace_with(&self, |record| {
            if call.handle.is_in_device_mode() {
                return record;
            }
            // SAFETY: the caller's promise.
            let [alpha, beta] =
                [alpha, beta].map(|scalar| parts(unsafe { call.peek(*scalar) }, call.dtype(), ','));
            record.with("alpha", alpha).with("beta", beta)
        });
        let [of_a, of_b] =
            extents([&self.descr_a, &self.descr_b, &self.descr_c], (m, n), [nnz_a, nnz_b])?;
        if of_a.has_no_entries() && of_b.has_no_entries() {
            return Ok(());
        }
        non_null!(a.ptr, b.ptr, c.ptr);
        a.check(of_a.nnz)?;
        b.check(of_b.nnz)?;
        // SAFETY: the caller's promise.
        unsafe {
            let Some(c) = c.target(call, of_a.shape.0, self.descr_c.base()?)? else {
                return Ok(());
            };
            let a = (call.scalar(*alpha)?, a.view(call, of_a)?);
            let b = (call.scalar(*beta)?, b.view(call, of_b)?);
            Ok(add_fill(a, b, c)?)
        }
    }
}

/// Checks the three descriptors, and the sizes of A and B.
fn extents(
    descrs: [&Arg<Object<Descr>>; 3],
    (m, n): (Arg<i32>, Arg<i32>),
    [nnz_a, nnz_b]: [Arg<i32>; 2],
) -> Result<[Extent; 2]> {
    descrs.iter().try_for_each(|descr| descr.check_general())?;
    descrs.iter().try_for_each(|descr| descr.check_sorted())?;
    Ok([
        Extent::check((m, n), nnz_a, descrs[0].base()?)?,
        Extent::check((m, n), nnz_b, descrs[1].base()?)?,
    ])
}

//! The triangular solve for one vector.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::Dense;

use super::triangle::{Triangle, answer_pivot};
use crate::argument::{Object, Out, non_null};
use crate::arrays::Input;
use crate::call::Call;
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::triangles::Family;
use crate::objects::{Descr, Info};
use crate::status::Result;

routine! {
    struct BufferSize {
        trans: Raw<Op>, m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export rocsparse_scsrsv_buffer_size: F32;
    export rocsparse_dcsrsv_buffer_size: F64;
    export rocsparse_ccsrsv_buffer_size: C64;
    export rocsparse_zcsrsv_buffer_size: C128;
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, ref descr, val, ptr, col, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        Triangle::check(Family::Csrsv, trans.known()?, [m, nnz], descr, Input { val, ptr, col })?
            .answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        trans: Raw<Op>, m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export rocsparse_scsrsv_analysis: F32;
    export rocsparse_dcsrsv_analysis: F64;
    export rocsparse_ccsrsv_analysis: C64;
    export rocsparse_zcsrsv_analysis: C128;
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, ref descr, val, ptr, col, ref info, analysis, solve, buffer } =
            self;
        non_null!(descr, info);
        call.trace(&self);
        let (op, policy, _) = (trans.known()?, analysis.known()?, solve.known()?);
        let a = Triangle::check(Family::Csrsv, op, [m, nnz], descr, Input { val, ptr, col })?;
        if a.is_empty() {
            return Ok(());
        }
        non_null!(buffer);
        // SAFETY: the caller's promise.
        unsafe { a.analyse(call, info.get()?, policy) }
    }
}

routine! {
    /// y ← α·op(A)⁻¹·x. The two may be one array.
    struct Solve {
        trans: Raw<Op>, m: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, x: *const c_void, y: *mut c_void, policy: Raw<SolvePolicy>,
        buffer: *mut c_void,
    }
    export rocsparse_scsrsv_solve: F32;
    export rocsparse_dcsrsv_solve: F64;
    export rocsparse_ccsrsv_solve: C64;
    export rocsparse_zcsrsv_solve: C128;
}

impl Solve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, alpha, ref descr, val, ptr, col, ref info, x, y, policy, buffer } =
            self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        let (op, _) = (trans.known()?, policy.known()?);
        let a = Triangle::check(Family::Csrsv, op, [m, nnz], descr, Input { val, ptr, col })?;
        if a.is_empty() {
            return Ok(());
        }
        non_null!(alpha, x, y, buffer);
        a.check_arrays()?;
        let (shape, layout) = ((a.extent.shape.0, 1), Layout::ColumnMajor);
        // SAFETY: the caller's promise.
        unsafe {
            let b = (x.addr() != y.addr())
                .then(|| Dense::packed(shape, layout, call.values(*x, shape.0)));
            let y = Dense::packed(shape, layout, call.values_mut(*y, shape.0));
            a.solve(call, info.get()?, call.scalar(*alpha)?, (b, false), y)
        }
    }
}

routine! {
    struct ZeroPivot { descr: Object<Descr>, info: Object<Info>, position: *mut i32 }
    export rocsparse_csrsv_zero_pivot;
}

impl ZeroPivot {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info.get()?;
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { answer_pivot(call, info, self.position) }
    }
}

routine! {
    /// Frees the analyses of both triangles, whatever the descriptor says.
    struct Clear { descr: Object<Descr>, info: Object<Info> }
    export rocsparse_csrsv_clear;
}

impl Clear {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let (_, info) = (self.descr.get()?, self.info.get()?);
        call.trace(&self);
        info.triangles().clear(Family::Csrsv);
        Ok(())
    }
}

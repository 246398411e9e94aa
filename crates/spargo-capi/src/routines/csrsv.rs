//! The triangular solve for one vector.

use std::ffi::c_void;

use spargo::Op;

use super::pivots::answer_pivot;
use super::triangle::Triangle;
use crate::argument::{Object, Out, non_null};
use crate::arrays::Input;
use crate::call::Call;
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::triangles::Family;
use crate::objects::{Descr, Info};
use crate::status::Result;
use crate::stored::Form;

routine! {
    struct BufferSize {
        trans: Raw<Op>, m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "csrsv_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, ref descr, val, ptr, col, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        Triangle::check(
            call,
            (trans.known()?, Form::Csr),
            [m, nnz],
            descr,
            Input { val, ptr, col },
        )?
        .answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        trans: Raw<Op>, m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "csrsv_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, ref descr, val, ptr, col, ref info, analysis, solve, buffer } =
            self;
        non_null!(descr, info);
        call.trace(&self);
        let (op, policy, _) = (trans.known()?, analysis.known()?, solve.known()?);
        let a = Triangle::check(call, (op, Form::Csr), [m, nnz], descr, Input { val, ptr, col })?;
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, info.get()?, policy, buffer) }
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
    export [X "csrsv_solve"];
}

impl Solve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, nnz, alpha, ref descr, val, ptr, col, ref info, x, y, policy, buffer } =
            self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        let (op, _) = (trans.known()?, policy.known()?);
        let a = Triangle::check(call, (op, Form::Csr), [m, nnz], descr, Input { val, ptr, col })?;
        // SAFETY: the caller's promise.
        unsafe { a.answer_solve(call, info.get()?, [alpha, x], [y, buffer]) }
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
        info.triangles().clear(Family::of(call));
        Ok(())
    }
}

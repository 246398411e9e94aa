//! The triangular solve for several vectors, in place.

use std::ffi::c_void;

use spargo::Op;

use super::triangle::Triangle;
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Input;
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::frame::Frame;
use crate::objects::{Descr, Info};
use crate::status::Result;
use crate::stored::Form;

/// A and op(B), with their sizes checked and their arrays not.
fn check(
    call: &Call<'_>,
    [trans_a, trans_b]: [Arg<Raw<Op>>; 2],
    [m, nrhs, nnz, ldb]: [Arg<i32>; 4],
    descr: &Arg<Object<Descr>>,
    (arrays, b): (Input, *const c_void),
) -> Result<(Triangle, Frame)> {
    let (op_a, op_b) = (trans_a.known()?, trans_b.known()?);
    let a = Triangle::check(call, (op_a, Form::Csr), [m, nnz], descr, arrays)?;
    Ok((a, Frame::of_columns(op_b, (m.size()?, nrhs.size()?), ldb, b)?))
}

routine! {
    struct BufferSize {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, nrhs: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *const c_void, ldb: i32, info: Object<Info>, policy: Raw<SolvePolicy>,
        buffer_size: Out<usize>,
    }
    export [X "csrsm_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        self.policy.known()?;
        let (a, frame) = check(
            call,
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            (Input { val, ptr, col }, *b),
        )?;
        if frame.is_empty() {
            return self.buffer_size.write(BUFFER_SIZE);
        }
        non_null!(alpha, b);
        a.answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, nrhs: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *const c_void, ldb: i32, info: Object<Info>, analysis: Raw<AnalysisPolicy>,
        solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "csrsm_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        let (policy, _) = (self.analysis.known()?, self.solve.known()?);
        let (a, frame) = check(
            call,
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            (Input { val, ptr, col }, *b),
        )?;
        if frame.is_empty() {
            return Ok(());
        }
        non_null!(alpha, b);
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, info.get()?, policy, self.buffer) }
    }
}

routine! {
    /// B ← α·op(A)⁻¹·op(B). The solution for a transposed B stays transposed.
    struct Solve {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, nrhs: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *mut c_void, ldb: i32, info: Object<Info>, policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "csrsm_solve"];
}

impl Solve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        self.policy.known()?;
        let (a, frame) = check(
            call,
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            (Input { val, ptr, col }, *b),
        )?;
        if frame.is_empty() {
            return Ok(());
        }
        non_null!(alpha, b, self.buffer);
        a.check_arrays()?;
        let is_conjugated = self.trans_b.known()? == Op::ConjugateTranspose;
        // SAFETY: the caller's promise.
        unsafe {
            a.solve(call, &mut info.get()?.triangles(), *alpha, (frame, is_conjugated), frame)
        }
    }
}

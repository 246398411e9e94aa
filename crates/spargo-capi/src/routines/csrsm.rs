//! The triangular solve for several vectors, in place.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::Dense;

use super::triangle::Triangle;
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Input;
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::triangles::Family;
use crate::objects::{Descr, Info};
use crate::status::{Result, require};

/// A and op(B), with their sizes checked and their arrays not. In place of its items, B has their count.
fn check(
    [trans_a, trans_b]: [Arg<Raw<Op>>; 2],
    [m, nrhs, nnz, ldb]: [Arg<i32>; 4],
    descr: &Arg<Object<Descr>>,
    arrays: Input,
) -> Result<(Triangle, Dense<usize>)> {
    let (op_a, op_b) = (trans_a.known()?, trans_b.known()?);
    let a = Triangle::check(Family::Csrsm, op_a, [m, nnz], descr, arrays)?;
    let (shape, leading) = ((m.size()?, nrhs.size()?), ldb.size()?);
    let (layout, lines, length) = match op_b {
        Op::None => (Layout::ColumnMajor, shape.1, shape.0),
        _ => (Layout::RowMajor, shape.0, shape.1),
    };
    require!(leading >= length, InvalidSize, "ldb is {leading}, for {length} rows");
    let values = if lines == 0 || length == 0 { 0 } else { (lines - 1) * leading + length };
    Ok((a, Dense { shape, layout, leading, values }))
}

routine! {
    struct BufferSize {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, nrhs: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *const c_void, ldb: i32, info: Object<Info>, policy: Raw<SolvePolicy>,
        buffer_size: Out<usize>,
    }
    export rocsparse_scsrsm_buffer_size: F32;
    export rocsparse_dcsrsm_buffer_size: F64;
    export rocsparse_ccsrsm_buffer_size: C64;
    export rocsparse_zcsrsm_buffer_size: C128;
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        self.policy.known()?;
        let (a, frame) = check(
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            Input { val, ptr, col },
        )?;
        if frame.values == 0 {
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
    export rocsparse_scsrsm_analysis: F32;
    export rocsparse_dcsrsm_analysis: F64;
    export rocsparse_ccsrsm_analysis: C64;
    export rocsparse_zcsrsm_analysis: C128;
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        let (policy, _) = (self.analysis.known()?, self.solve.known()?);
        let (a, frame) = check(
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            Input { val, ptr, col },
        )?;
        if frame.values == 0 {
            return Ok(());
        }
        non_null!(alpha, b, self.buffer);
        // SAFETY: the caller's promise.
        unsafe { a.analyse(call, info.get()?, policy) }
    }
}

routine! {
    /// B ← α·op(A)⁻¹·op(B). The solution for a transposed B stays transposed.
    struct Solve {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, nrhs: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *mut c_void, ldb: i32, info: Object<Info>, policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export rocsparse_scsrsm_solve: F32;
    export rocsparse_dcsrsm_solve: F64;
    export rocsparse_ccsrsm_solve: C64;
    export rocsparse_zcsrsm_solve: C128;
}

impl Solve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nrhs, nnz, alpha, ref descr, val, ptr, col, b, ldb, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        self.policy.known()?;
        let (a, Dense { shape, layout, leading, values: len }) = check(
            [self.trans_a, self.trans_b],
            [m, nrhs, nnz, ldb],
            descr,
            Input { val, ptr, col },
        )?;
        if len == 0 {
            return Ok(());
        }
        non_null!(alpha, b, self.buffer);
        a.check_arrays()?;
        let is_conjugated = self.trans_b.known()? == Op::ConjugateTranspose;
        // SAFETY: the caller's promise.
        unsafe {
            let x = Dense { shape, layout, leading, values: call.values_mut(*b, len) };
            a.solve(call, info.get()?, call.scalar(*alpha)?, (None, is_conjugated), x)
        }
    }
}

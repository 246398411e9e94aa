//! The triangular solves with a block matrix.

use std::ffi::c_void;

use spargo::{Layout, Op};

use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Input;
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::frame::Frame;
use crate::objects::{Descr, Info};
use crate::status::{Result, require};
use crate::stored::Form;

/// Logs a call, and gives the checked `Triangle` of its routine. Each spells those parameters alike.
macro_rules! triangle {
    ($routine:ident, $call:ident, $op:expr) => {{
        non_null!($routine.descr, $routine.info);
        $call.trace(&$routine);
        let val = $crate::argument::Arg { name: "val", value: *$routine.val as *const c_void };
        let arrays = Input { val, ptr: $routine.ptr, col: $routine.col };
        let form = $crate::routines::bsrsv::square_blocks($call, $routine.dir, $routine.dim)?;
        let sizes = [$routine.mb, $routine.nnzb];
        $crate::routines::triangle::Triangle::check(
            $call,
            ($op, form),
            sizes,
            &$routine.descr,
            arrays,
        )?
    }};
}
pub(super) use triangle;

pub fn square_blocks(call: &Call<'_>, dir: Arg<Raw<Layout>>, dim: Arg<i32>) -> Result<Form> {
    let layout = dir.known()?;
    let side = if call.name.contains("bsrsv") { super::blocks::side(dim) } else { dim.positive() }?;
    Ok(Form::Bsr((side, side), layout))
}

fn unconjugated(trans: Arg<Raw<Op>>) -> Result<Op> {
    let op = trans.known()?;
    require!(op != Op::ConjugateTranspose, NotImplemented, "{} is {op:?}", trans.name);
    Ok(op)
}

routine! {
    struct BufferSize {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "bsrsv_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        triangle!(self, call, unconjugated(self.trans)?).answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "bsrsv_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, unconjugated(self.trans)?);
        let (policy, _) = (self.analysis.known()?, self.solve.known()?);
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, self.info.get()?, policy, self.buffer) }
    }
}

routine! {
    /// y ← α·op(A)⁻¹·x. The two may be one array.
    struct Solve {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, x: *const c_void, y: *mut c_void, policy: Raw<SolvePolicy>,
        buffer: *mut c_void,
    }
    export [X "bsrsv_solve"];
}

impl Solve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, unconjugated(self.trans)?);
        call.bench();
        self.policy.known()?;
        // SAFETY: the caller's promise.
        unsafe {
            a.answer_solve(call, self.info.get()?, [self.alpha, self.x], [self.y, self.buffer])
        }
    }
}

routine! {
    struct ManyBufferSize {
        dir: Raw<Layout>, trans_a: Raw<Op>, trans_x: Raw<Op>, mb: i32, nrhs: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "bsrsm_buffer_size"];
}

impl ManyBufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, unconjugated(self.trans_a)?);
        unconjugated(self.trans_x)?;
        if self.nrhs.size()? == 0 {
            return self.buffer_size.write(BUFFER_SIZE);
        }
        a.answer_size(self.buffer_size)
    }
}

routine! {
    struct ManyAnalysis {
        dir: Raw<Layout>, trans_a: Raw<Op>, trans_x: Raw<Op>, mb: i32, nrhs: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "bsrsm_analysis"];
}

impl ManyAnalysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, unconjugated(self.trans_a)?);
        unconjugated(self.trans_x)?;
        let (policy, _) = (self.analysis.known()?, self.solve.known()?);
        if self.nrhs.size()? == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, self.info.get()?, policy, self.buffer) }
    }
}

routine! {
    /// op(X) ← α·op(A)⁻¹·op(B), for B and X by columns.
    struct ManySolve {
        dir: Raw<Layout>, trans_a: Raw<Op>, trans_x: Raw<Op>, mb: i32, nrhs: i32, nnzb: i32,
        alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, b: *const c_void, ldb: i32, x: *mut c_void, ldx: i32,
        policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "bsrsm_solve"];
}

impl ManySolve {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, unconjugated(self.trans_a)?);
        call.bench();
        let (op, _) = (unconjugated(self.trans_x)?, self.policy.known()?);
        let shape = (a.order(), self.nrhs.size()?);
        if shape.0 == 0 || shape.1 == 0 {
            return Ok(());
        }
        let b = Frame::of_columns(op, shape, self.ldb, *self.b)?;
        let x = Frame::of_columns(op, shape, self.ldx, *self.x)?;
        non_null!(self.alpha, self.b, self.x, self.buffer);
        a.check_arrays()?;
        // SAFETY: the caller's promise.
        unsafe { a.solve(call, &mut self.info.get()?.triangles(), *self.alpha, (b, false), x) }
    }
}

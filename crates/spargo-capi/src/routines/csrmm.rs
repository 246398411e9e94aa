//! The product of a CSR or block matrix and a dense one. Its checks follow those of `csrmv`.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::spmm;

use super::product::{Dense, lengths};
use crate::ROCM_6;
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::frame::Frame;
use crate::objects::Descr;
use crate::status::{Result, extension, require};
use crate::stored::{Form, Operator, Stored};

/// Whether a product with an A of this shape and so many columns leaves C alone. With an inner size
/// of 0, ROCm 5 does not scale it.
pub fn does_nothing(op: Op, shape: (usize, usize), n: usize) -> bool {
    let (inner, rows) = lengths(op, shape);
    rows == 0 || n == 0 || inner == 0 && !ROCM_6
}

/// C ← α·A·B + β·C, or the same of B's conjugate. All has been checked.
pub unsafe fn multiply(
    call: &Call<'_>,
    [alpha, beta]: [*const c_void; 2],
    a: &Operator,
    (b, conjugates_b): (Frame, bool),
    c: Frame,
) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        let (alpha, beta, view) = (call.scalar(alpha)?, call.scalar(beta)?, a.view(call)?);
        b.apart_from(call, c, conjugates_b, |b| {
            Ok(spmm(a.op, alpha, view, b, beta, c.view_mut(call))?)
        })
    }
}

/// What the routines do once they have A's sizes.
unsafe fn answer(
    call: &Call<'_>,
    [op_a, op_b]: [Op; 2],
    (form, extent, arrays): (Form, Extent, Input),
    dense: Dense,
    [n, ldb, ldc]: [Arg<i32>; 3],
) -> Result {
    let (stored, n) = (Stored::new(form, extent, arrays), n.size()?);
    if does_nothing(op_a, stored.shape(), n) {
        return Ok(());
    }
    let (inner, rows) = lengths(op_a, stored.shape());
    // SAFETY: the caller's promise.
    unsafe {
        if dense.changes_nothing(call)? {
            return Ok(());
        }
        non_null!(dense.y);
        if inner > 0 {
            non_null!(arrays.ptr, dense.x);
            arrays.check(extent.nnz)?;
        }
        let b = Frame::of_columns(op_b, (inner, n), ldb, *dense.x)?;
        let c = Frame::of_columns(Op::None, (rows, n), ldc, *dense.y)?;
        let a = stored.operator(call, call.width, op_a, (call.dtype(), *arrays.val))?;
        multiply(call, [*dense.alpha, *dense.beta], &a, (b, op_b == Op::ConjugateTranspose), c)
    }
}

routine! {
    /// C ← α·op(A)·op(B) + β·C, for an m×k matrix A, and B and C by columns.
    struct Csrmm {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *const c_void, ldb: i32, beta: *const c_void, c: *mut c_void, ldc: i32,
    }
    export [X "csrmm"];
}

impl Csrmm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, k, nnz, alpha, ref descr, val, ptr, col, b, ldb, beta, c, ldc, .. } = self;
        let dense = Dense { alpha, x: b, beta, y: c };
        non_null!(descr);
        // SAFETY: the caller's promise.
        unsafe {
            dense.log(call, "csrmm", &self);
            let ops = [self.trans_a.known()?, self.trans_b.known()?];
            descr.check_general()?;
            extension(|| descr.check_sorted(), *ptr)?;
            let a =
                (Form::Csr, Extent::check((m, k), nnz, descr.base()?)?, Input { val, ptr, col });
            answer(call, ops, a, dense, [n, ldb, ldc])
        }
    }
}

/// Runs a routine for blocks of these sides. Each spells its other parameters alike.
macro_rules! with_blocks {
    ($routine:ident, $call:ident, $name:literal, $height:ident, $width:ident) => {{
        let Self { mb, n, kb, nnzb, alpha, ref descr, val, ptr, col, b, ldb, beta, c, ldc, .. } =
            $routine;
        let dense = Dense { alpha, x: b, beta, y: c };
        non_null!(descr);
        // SAFETY: the caller's promise.
        unsafe { dense.log($call, $name, &$routine) };
        let (layout, ops) =
            ($routine.dir.known()?, [$routine.trans_a.known()?, $routine.trans_b.known()?]);
        let is_offered = ops[0] == Op::None && ops[1] != Op::ConjugateTranspose;
        require!(is_offered, NotImplemented, "trans_a and trans_b are {ops:?}");
        descr.check_general()?;
        descr.check_sorted()?;
        let form = Form::Bsr(($routine.$height.positive()?, $routine.$width.positive()?), layout);
        let a = (form, Extent::check((mb, kb), nnzb, descr.base()?)?, Input { val, ptr, col });
        // SAFETY: as above.
        unsafe { answer($call, ops, a, dense, [n, ldb, ldc]) }
    }};
}

routine! {
    /// C ← α·A·op(B) + β·C, for a matrix A of mb×kb square blocks, and B and C by columns.
    struct Bsrmm {
        dir: Raw<Layout>, trans_a: Raw<Op>, trans_b: Raw<Op>, mb: i32, n: i32, kb: i32, nnzb: i32,
        alpha: *const c_void, descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        dim: i32, b: *const c_void, ldb: i32, beta: *const c_void, c: *mut c_void, ldc: i32,
    }
    export [X "bsrmm"];
}

impl Bsrmm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        with_blocks!(self, call, "bsrmm", dim, dim)
    }
}

routine! {
    /// The same, with blocks of any shape.
    struct Gebsrmm {
        dir: Raw<Layout>, trans_a: Raw<Op>, trans_b: Raw<Op>, mb: i32, n: i32, kb: i32, nnzb: i32,
        alpha: *const c_void, descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        height: i32, width: i32, b: *const c_void, ldb: i32, beta: *const c_void, c: *mut c_void, ldc: i32,
    }
    export [X "gebsrmm"];
}

impl Gebsrmm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        with_blocks!(self, call, "gebsrmm", height, width)
    }
}

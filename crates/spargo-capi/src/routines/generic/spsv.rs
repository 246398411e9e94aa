//! The generic triangular solves. A descriptor keeps an analysis for each triangle that it is asked about.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use spargo::{Dtype, Op};

use super::{check_buffer, check_types, check_unbatched};
use crate::ROCM_6;
use crate::argument::{Arg, Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, OnlyAlgorithm, Raw, Stage};
use crate::export::routine;
use crate::frame::Frame;
use crate::objects::{DnMat, DnVec, SpMat};
use crate::routines::triangle::Triangle;
use crate::status::{Result, require};
use crate::stored::Form;

/// A stage and its buffer.
type Staging = (Stage, Arg<Out<usize>>, Arg<*mut c_void>);

/// Runs a stage of X ← α·op(A)⁻¹·B. `frames` gives B, whether to conjugate it, and X.
unsafe fn run(
    call: &Call<'_>,
    (op, alpha, mat): (Op, *const c_void, &SpMat),
    (stage, buffer_size, buffer): Staging,
    frames: impl FnOnce(usize) -> Result<((Frame, bool), Frame)>,
) -> Result {
    let ((stored, val), (rows, cols)) = (mat.member(0)?, mat.shape);
    require!(
        matches!(mat.form, Form::Csr | Form::Coo),
        NotImplemented,
        "a solve with {:?}",
        mat.form
    );
    let call = &call.with_types(mat.dtype, stored.even_width());
    let a = Triangle::new(call, op, &mat.descr, stored, val)?;
    if stage == Stage::BufferSize || stage == Stage::Auto && buffer.is_null() {
        return buffer_size.write(BUFFER_SIZE);
    }
    if a.is_empty() {
        return Ok(());
    }
    require!(rows == cols, InvalidSize, "a {rows}×{cols} matrix is not square");
    mat.check_arrays("the matrix")?;
    let solves = stage == Stage::Compute || stage == Stage::Auto && !buffer_size.is_null();
    let frames = solves.then(|| frames(rows)).transpose()?;
    let kept = &mut *mat.info.triangles();
    if !mat.has_triangles.swap(true, Relaxed) {
        kept.clear_all();
    }
    // SAFETY: the caller's promise.
    unsafe {
        a.analyse(call, kept, AnalysisPolicy::Reuse)?;
        frames.map_or(Ok(()), |(b, x)| a.solve(call, kept, alpha, b, x))
    }
}

routine! {
    /// y ← α·op(A)⁻¹·x, with the triangle and the diagonal that A's attributes name.
    struct Spsv {
        trans: Raw<Op>, alpha: *const c_void, mat: Object<SpMat>, x: Object<DnVec>, y: Object<DnVec>,
        compute_type: Raw<Dtype>, alg: Raw<OnlyAlgorithm>, stage: Raw<Stage>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spsv;
}

impl Spsv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (mat, x, y) = (self.mat.get()?, self.x.get()?, self.y.get()?);
        non_null!(self.alpha);
        let (op, _, stage) = (self.trans.known()?, self.alg.known()?, self.stage.known()?);
        check_buffer(&self.buffer_size, self.buffer)?;
        check_types(self.compute_type.known()?, &[mat.dtype, x.dtype, y.dtype])?;
        let frames = |order| {
            require!(!x.values.is_null() && !y.values.is_null(), InvalidPointer, "x or y is empty");
            Ok(((Frame::column(order, x.values), false), Frame::column(order, y.values)))
        };
        // SAFETY: the caller's promise.
        unsafe { run(call, (op, *self.alpha, mat), (stage, self.buffer_size, self.buffer), frames) }
    }
}

routine! {
    /// C ← α·op(A)⁻¹·op(B). In ROCm 5 the solution for a transposed B stays transposed.
    struct Spsm {
        trans_a: Raw<Op>, trans_b: Raw<Op>, alpha: *const c_void,
        a: Object<SpMat>, b: Object<DnMat>, c: Object<DnMat>,
        compute_type: Raw<Dtype>, alg: Raw<OnlyAlgorithm>, stage: Raw<Stage>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spsm;
}

impl Spsm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (a, b, c) = (self.a.get()?, self.b.get()?, self.c.get()?);
        non_null!(self.alpha);
        let (op_a, op_b) = (self.trans_a.known()?, self.trans_b.known()?);
        let (_, stage) = (self.alg.known()?, self.stage.known()?);
        if !ROCM_6 {
            check_buffer(&self.buffer_size, self.buffer)?;
        }
        check_types(self.compute_type.known()?, &[a.dtype, b.dtype, c.dtype])?;
        check_unbatched([a.batch_count, b.batch_count, c.batch_count])?;
        let frames = |order| {
            let shape = (order, if op_b == Op::None { b.shape.1 } else { b.shape.0 });
            let op_c = if ROCM_6 && c.shape == shape { Op::None } else { op_b };
            let is_conjugated = op_b == Op::ConjugateTranspose;
            Ok(((b.frame(op_b, shape, 0)?, is_conjugated), c.frame(op_c, shape, 0)?))
        };
        // SAFETY: the caller's promise.
        unsafe { run(call, (op_a, *self.alpha, a), (stage, self.buffer_size, self.buffer), frames) }
    }
}

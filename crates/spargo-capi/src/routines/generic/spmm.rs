//! The generic product with a dense matrix, and with batches.

use std::ffi::c_void;

use spargo::{Dtype, Op};

use super::check_mixed_types;
use crate::argument::{Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Raw, SpmmAlgorithm, Stage};
use crate::export::routine;
use crate::objects::{DnMat, SpMat};
use crate::routines::csrmm::{does_nothing, multiply};
use crate::routines::product::{Dense, lengths};
use crate::status::{Result, require};
use crate::stored::Form;

routine! {
    /// C ← α·op(A)·op(B) + β·C. In a batch, one A or one B may serve every C.
    struct Spmm {
        trans_a: Raw<Op>, trans_b: Raw<Op>, alpha: *const c_void, a: Object<SpMat>, b: Object<DnMat>,
        beta: *const c_void, c: Object<DnMat>, compute_type: Raw<Dtype>, alg: Raw<SpmmAlgorithm>,
        stage: Raw<Stage>, buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spmm;
    #[cfg(not(rocm6))] export rocsparse_spmm_ex;
}

impl Spmm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        use SpmmAlgorithm as A;
        call.trace(&self);
        let (a, b, c) = (self.a.get()?, self.b.get()?, self.c.get()?);
        non_null!(self.alpha, self.beta);
        let ops = [self.trans_a.known()?, self.trans_b.known()?];
        let (dtype, algorithm, stage) =
            (self.compute_type.known()?, self.alg.known()?, self.stage.known()?);
        check_mixed_types(dtype, &[a.dtype, b.dtype], c.dtype)?;
        let suits = match algorithm {
            A::Default => true,
            A::Csr | A::CsrRowSplit | A::CsrMerge | A::CsrMergePath => {
                matches!(a.form, Form::Csr | Form::Csc)
            }
            A::CooSegmented | A::CooAtomic | A::CooSegmentedAtomic => a.form == Form::Coo,
            A::Bsr => matches!(a.form, Form::Bsr(..)),
            A::Bell => false,
        };
        require!(suits, InvalidValue, "alg {algorithm:?} is not for {:?}", a.form);
        a.descr.check_general("a")?;
        if a.form == Form::Coo {
            a.descr.check_sorted("a")?;
        }
        let call = &call.with_types(dtype, a.member(0)?.0.even_width());
        match stage {
            Stage::BufferSize => self.buffer_size.write(BUFFER_SIZE),
            Stage::Auto if self.buffer.is_null() => self.buffer_size.write(BUFFER_SIZE),
            Stage::Preprocess => Ok(()),
            // SAFETY: the caller's promise.
            Stage::Auto | Stage::Compute => unsafe { self.compute(call, ops) },
        }
    }

    unsafe fn compute(&self, call: &Call<'_>, [op_a, op_b]: [Op; 2]) -> Result {
        let (a, b, c) = (self.a.get()?, self.b.get()?, self.c.get()?);
        let (shape, n) = (a.member(0)?.0.shape(), c.shape.1);
        // SAFETY: the caller's promise.
        if does_nothing(op_a, shape, n) || unsafe { Dense::keeps_y(call, self.alpha, self.beta) }? {
            return Ok(());
        }
        a.check_arrays("a")?;
        let (counts, count) = ([a.batch_count, b.batch_count], c.batch_count);
        let agree = [[count; 2], [1, count], [count, 1]].contains(&counts);
        require!(agree, InvalidValue, "a and b are batches of {counts:?}, and c of {count}");
        let (inner, rows) = lengths(op_a, shape);
        let operator = |member| {
            let (stored, val) = a.member(member)?;
            // SAFETY: the caller's promise.
            unsafe { stored.operator(call, call.width, op_a, (a.dtype, val)) }
        };
        let frames =
            |at| Result::Ok((b.frame(op_b, (inner, n), at)?, c.frame(Op::None, (rows, n), at)?));
        frames(0)?;
        let mut current = operator(0)?;
        (0..count as usize).try_for_each(|member| {
            if member > 0 && a.batch_count > 1 {
                current = operator(member)?;
            }
            let ((given, c), is_conjugated) = (frames(member)?, op_b == Op::ConjugateTranspose);
            // SAFETY: the caller's promise.
            let (b, _copy) = unsafe { given.converted(call, b.dtype) }?;
            // SAFETY: as above, and the copy is still there.
            unsafe { multiply(call, [*self.alpha, *self.beta], &current, (b, is_conjugated), c) }
        })
    }
}

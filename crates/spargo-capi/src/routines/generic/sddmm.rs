//! The generic product of two dense matrices, at the places of a sparse one.

use std::ffi::c_void;

use spargo::{Dtype, Op};
use spargo_dyn::sddmm;

use super::{check_types, check_unbatched};
use crate::argument::{Arg, Object, Out, non_null};
use crate::call::Call;
use crate::enums::{Raw, SddmmAlgorithm};
use crate::export::routine;
use crate::objects::{DnMat, SpMat};
use crate::status::{Result, require};
use crate::stored::Form;

/// The arguments that the three routines share.
struct Sampling<'a> {
    ops: [Op; 2],
    scalars: [Arg<*const c_void>; 2],
    factors: [&'a DnMat; 2],
    c: &'a SpMat,
}

/// Declares a routine with those arguments and one more, and what it does once they are checked.
macro_rules! sampling {
    ($(#[$doc:meta])* $routine:ident as $name:ident, $last:ident: $type:ty, $then:expr) => {
        routine! {
            $(#[$doc])*
            struct $routine {
                trans_a: Raw<Op>, trans_b: Raw<Op>, alpha: *const c_void, a: Object<DnMat>,
                b: Object<DnMat>, beta: *const c_void, c: Object<SpMat>, compute_type: Raw<Dtype>,
                alg: Raw<SddmmAlgorithm>, $last: $type,
            }
            export $name;
        }

        impl $routine {
            unsafe fn run(self, call: &Call<'_>) -> Result {
                call.trace(&self);
                let ops = [self.trans_a.known()?, self.trans_b.known()?];
                let (dtype, _) = (self.compute_type.known()?, self.alg.known()?);
                let (factors, c) = ([self.a.get()?, self.b.get()?], self.c.get()?);
                let sampling = Sampling { ops, scalars: [self.alpha, self.beta], factors, c };
                sampling.check(dtype)?;
                let then: fn(Sampling<'_>, &Call<'_>, Arg<$type>) -> Result = $then;
                then(sampling, call, self.$last)
            }
        }
    };
}

sampling! {
    /// The product needs no buffer.
    SddmmBufferSize as rocsparse_sddmm_buffer_size, buffer_size: Out<usize>,
    |_, _, buffer_size| buffer_size.write(0_usize)
}

sampling! {
    /// Nor does it need an analysis.
    SddmmPreprocess as rocsparse_sddmm_preprocess, buffer: *mut c_void, |_, _, _| Ok(())
}

sampling! {
    /// C ← α·op(A)·op(B) + β·C, at the places of C.
    Sddmm as rocsparse_sddmm, buffer: *mut c_void,
    // SAFETY: the caller's promise.
    |sampling, call, _| unsafe { sampling.compute(call) }
}

impl Sampling<'_> {
    fn check(&self, dtype: Dtype) -> Result {
        let Self { ops, scalars: [alpha, beta], factors: [a, b], c } = *self;
        non_null!(alpha, beta);
        check_types(dtype, &[a.dtype, b.dtype, c.dtype])?;
        let conjugates = ops.contains(&Op::ConjugateTranspose);
        require!(!conjugates, NotImplemented, "trans_a and trans_b are {ops:?}");
        require!(!matches!(c.form, Form::Bsr(..)), NotImplemented, "c is {:?}", c.form);
        check_unbatched([a.batch_count, b.batch_count, c.batch_count])?;
        if c.form == Form::Coo {
            c.descr.check_sorted("c")?;
        }
        Ok(())
    }

    unsafe fn compute(self, call: &Call<'_>) -> Result {
        let Self { ops: [op_a, op_b], scalars: [alpha, beta], factors: [a, b], c } = self;
        let (stored, values) = c.member(0)?;
        if stored.extent.has_no_entries() {
            return Ok(());
        }
        c.check_arrays("c")?;
        let call = &call.with_types(c.dtype, stored.even_width());
        let ((m, n), k) = (c.shape, if op_a == Op::None { a.shape.1 } else { a.shape.0 });
        let (a, b) = (a.frame(op_a, (m, k), 0)?, b.frame(op_b, (k, n), 0)?);
        // SAFETY: the caller's promise.
        unsafe {
            let (rows, u, v) =
                (stored.rows(call, call.width)?, a.view(call), b.view(call).transposed());
            // CSC holds the rows of Cᵀ, which samples V·Uᵀ.
            let (u, v) = if c.form == Form::Csc { (v, u) } else { (u, v) };
            let (alpha, beta) = (call.scalar(*alpha)?, call.scalar(*beta)?);
            Ok(sddmm(alpha, u, v, beta, rows.pattern(call)?, call.values_mut(values, c.nnz))?)
        }
    }
}

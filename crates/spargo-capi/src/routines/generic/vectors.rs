//! The generic routines for a sparse vector x and a dense one y.

use std::ffi::c_void;

use spargo::{Dtype, Op};
use spargo_dyn::Width;

use super::{check_buffer, check_types};
use crate::argument::{Arg, Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{IndexType, Raw};
use crate::export::routine;
use crate::objects::{DnVec, SpVec};
use crate::routines::product::Dense;
use crate::routines::sparse_vector::Pairing;
use crate::status::{Result, require};

fn pairing<'a>(call: &Call<'a>, x: &SpVec, y: &DnVec) -> Result<Pairing<'a>> {
    check_types(x.dtype, &[y.dtype])?;
    require!(x.index_type != IndexType::U16, NotImplemented, "x has 16-bit indices");
    require!(x.nnz == 0 || !y.values.is_null(), InvalidPointer, "y is empty");
    Ok(Pairing { call: call.with_types(x.dtype, call.width), x: *x, y: y.values })
}

routine! {
    /// Sets x's values to those of y at its indices.
    struct Gather { y: Object<DnVec>, x: Object<SpVec> }
    export rocsparse_gather;
}

impl Gather {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { pairing(call, self.x.get()?, self.y.get()?)?.gather() }
    }
}

routine! {
    /// Writes x's values to y at its indices.
    struct Scatter { x: Object<SpVec>, y: Object<DnVec> }
    export rocsparse_scatter;
}

impl Scatter {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { pairing(call, self.x.get()?, self.y.get()?)?.scatter() }
    }
}

routine! {
    /// y ← α·x + β·y.
    struct Axpby { alpha: *const c_void, x: Object<SpVec>, beta: *const c_void, y: Object<DnVec> }
    export rocsparse_axpby;
}

impl Axpby {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (Self { alpha, beta, .. }, x, y) = (&self, self.x.get()?, self.y.get()?);
        non_null!(alpha, beta);
        let (pairing, output) = (pairing(call, x, y)?, Arg { name: "y", value: y.values });
        let dense = Dense { alpha: *alpha, x: output.read_only(), beta: *beta, y: output };
        // SAFETY: the caller's promise.
        unsafe {
            let len = y.size as usize;
            dense.scale(&pairing.call.with_width(Width::fitting((0, len), 0)), len)?;
            pairing.add(**alpha)
        }
    }
}

routine! {
    /// Without a buffer, gives its size. With one, gives op(x)·y where the pointer mode says.
    struct Spvv {
        trans: Raw<Op>, x: Object<SpVec>, y: Object<DnVec>, result: *mut c_void,
        compute_type: Raw<Dtype>, buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spvv;
}

impl Spvv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (op, dtype, x, y) =
            (self.trans.known()?, self.compute_type.known()?, self.x.get()?, self.y.get()?);
        non_null!(self.result);
        check_buffer(&self.buffer_size, self.buffer)?;
        check_types(dtype, &[x.dtype])?;
        let pairing = pairing(call, x, y)?;
        if self.buffer.is_null() {
            return self.buffer_size.write(BUFFER_SIZE);
        }
        // SAFETY: the caller's promise.
        unsafe { pairing.dot(op == Op::ConjugateTranspose, *self.result) }
    }
}

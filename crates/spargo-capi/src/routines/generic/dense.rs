//! The generic conversions between dense matrices and CSR, CSC or COO.

use std::ffi::c_void;

use spargo::Op;
use spargo_dyn::foreign::lengths_into;

use super::{check_buffer, check_types};
use crate::argument::{Object, Out};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{OnlyAlgorithm, Raw};
use crate::export::routine;
use crate::objects::{DnMat, SpMat};
use crate::routines::dense::{compress, spread, write};
use crate::status::{Result, require};
use crate::stored::Form;

/// The call, with the types of a conversion between these two.
fn check<'a>(call: &Call<'a>, sparse: &SpMat, dense: &DnMat) -> Result<Call<'a>> {
    check_types(sparse.dtype, &[dense.dtype])?;
    require!(!matches!(sparse.form, Form::Bsr(..)), NotImplemented, "a conversion of blocks");
    let shapes = [sparse.shape, dense.shape];
    require!(shapes[0] == shapes[1], InvalidSize, "the matrices have the shapes {shapes:?}");
    Ok(call.with_types(sparse.dtype, sparse.member(0)?.0.width))
}

routine! {
    /// Without a buffer, gives its size. With one, overwrites B with A.
    struct ToDense {
        a: Object<SpMat>, b: Object<DnMat>, alg: Raw<OnlyAlgorithm>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_sparse_to_dense;
}

impl ToDense {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (_, a, b) = (self.alg.known()?, self.a.get()?, self.b.get()?);
        check_buffer(&self.buffer_size, self.buffer)?;
        let call = &check(call, a, b)?;
        if self.buffer.is_null() {
            return self.buffer_size.write(BUFFER_SIZE);
        }
        a.check_arrays("a")?;
        // SAFETY: the caller's promise.
        unsafe { spread(call, a.member(0)?, b.frame(Op::None, b.shape, 0)?) }
    }
}

routine! {
    /// Without a buffer, gives its size. With a buffer alone, keeps the count in B's descriptor, and
    /// each row's or column's in the buffer. With a place for the size too, writes B's arrays.
    struct ToSparse {
        a: Object<DnMat>, b: Object<SpMat>, alg: Raw<OnlyAlgorithm>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_dense_to_sparse;
}

impl ToSparse {
    unsafe fn run(mut self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (_, a, b) = (self.alg.known()?, self.a.get()?, self.b.get_mut()?);
        check_buffer(&self.buffer_size, self.buffer)?;
        let call = &check(call, b, a)?;
        let (lines, offset) =
            (if b.form == Form::Csc { b.shape.1 } else { b.shape.0 }, call.width.dtypes()[0]);
        if self.buffer.is_null() {
            return self.buffer_size.write(lines.max(1) * offset.bytes());
        }
        b.descr.check_sorted("b")?;
        let frame = a.frame(Op::None, a.shape, 0)?;
        (b.has_plan, b.has_triangles) = (false.into(), false.into());
        // SAFETY: the caller's promise, and B has room for its own count.
        unsafe {
            let found = compress(call, frame, b.form)?;
            let (nnz, room) = (found.nnz(), b.nnz);
            if self.buffer_size.is_null() {
                b.nnz = nnz;
                let offsets = found.view().pattern.offsets().cast(offset)?;
                return Ok(lengths_into(
                    offsets.as_slice(),
                    call.array_mut(offset, *self.buffer, lines),
                )?);
            }
            require!(nnz <= room, InvalidSize, "a has {nnz} entries, and b room for {room}");
            b.nnz = nnz;
            write(call, &found, b.member(0)?)
        }
    }
}

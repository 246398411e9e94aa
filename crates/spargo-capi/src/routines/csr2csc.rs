//! Transposition: from CSR to CSC.

use std::ffi::c_void;

use spargo::{Base, Dtype};
use spargo_dyn::phases::{transpose, transpose_pattern};
use spargo_dyn::{Slice, SliceMut};

use crate::ROCM_6;
use crate::argument::{Out, non_null};
use crate::arrays::{Extent, Input, answer_empty, count_output};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Action, Raw};
use crate::export::routine;
use crate::status::Result;

routine! {
    /// Gives the buffer's size.
    struct Size {
        m: i32, n: i32, nnz: i32, ptr: *const i32, col: *const i32,
        action: Raw<Action>, buffer_size: Out<usize>,
    }
    export rocsparse_csr2csc_buffer_size;
}

impl Size {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        self.action.known()?;
        if !Extent::check((self.m, self.n), self.nnz, Base::Zero)?.has_no_entries() {
            non_null!(self.ptr, self.col);
        }
        self.buffer_size.write(BUFFER_SIZE)
    }
}

routine! {
    /// Writes the pattern by columns, and the values too if the action is numeric.
    struct Csr2csc {
        m: i32, n: i32, nnz: i32, val: *const c_void, ptr: *const i32, col: *const i32,
        csc_val: *mut c_void, csc_row: *mut i32, csc_ptr: *mut i32,
        action: Raw<Action>, base: Raw<Base>, buffer: *mut c_void,
    }
    export [X "csr2csc"];
}

impl Csr2csc {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        call.bench();
        let Self { m, n, nnz, val, ptr, col, csc_val, csc_row, csc_ptr, action, base, buffer } =
            self;
        let (action, base, device) = (action.known()?, base.known()?, call.device());
        let extent = Extent::check((m, n), nnz, base)?;
        // SAFETY: the caller's promise.
        unsafe {
            if extent.has_no_positions() && (!ROCM_6 || extent.nnz > 0) {
                return Ok(());
            }
            if extent.has_no_entries() {
                return answer_empty(call, *csc_ptr, extent.shape.1, base, std::ptr::null_mut());
            }
            non_null!(ptr, col, csc_row, csc_ptr, buffer);
            let offsets = count_output(call, *csc_ptr, extent.shape.1, base);
            let rows =
                SliceMut::of(Slice::from_raw_parts(device, Dtype::I32, csc_row.cast(), extent.nnz));
            if action == Action::Symbolic {
                return Ok(transpose_pattern(extent.pattern(call, *ptr, *col)?, offsets, rows)?);
            }
            non_null!(val, csc_val);
            let values = call.values_mut(*csc_val, extent.nnz);
            Ok(transpose(Input { val, ptr, col }.view(call, extent)?, offsets, rows, values)?)
        }
    }
}

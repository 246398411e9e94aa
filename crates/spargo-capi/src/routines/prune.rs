//! Pruning by a threshold.

use std::ffi::c_void;

use super::pruning::{Cut, Pruning};
use crate::argument::{Object, Out};
use crate::arrays::{Input, Output};
use crate::call::Call;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

routine! {
    /// Gives the buffer's size.
    struct Size {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        threshold: *const c_void,
        descr_c: Object<Descr>, val_c: *const c_void, ptr_c: *const i32, col_c: *const i32,
        buffer_size: Out<usize>,
    }
    export rocsparse_sprune_csr2csr_buffer_size: F32;
    export rocsparse_dprune_csr2csr_buffer_size: F64;
}

impl Size {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        pruning.size(Input { val: self.val_c, ptr: self.ptr_c, col: self.col_c }, self.buffer_size)
    }
}

routine! {
    /// Writes C's offsets and count.
    struct Count {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        threshold: *const c_void,
        descr_c: Object<Descr>, ptr_c: *mut i32, nnz_c: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_sprune_csr2csr_nnz: F32;
    export rocsparse_dprune_csr2csr_nnz: F64;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        // SAFETY: the caller's promise.
        unsafe { pruning.count(call, Cut::At(self.threshold), self.ptr_c, self.nnz_c, self.buffer) }
    }
}

routine! {
    /// Writes C's entries.
    struct Fill {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        threshold: *const c_void,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_sprune_csr2csr: F32;
    export rocsparse_dprune_csr2csr: F64;
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let c = Output { val: self.val_c, ptr: self.ptr_c, col: self.col_c };
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        // SAFETY: the caller's promise.
        unsafe { pruning.fill(call, Cut::At(self.threshold), c, self.buffer) }
    }
}

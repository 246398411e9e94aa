//! Pruning by a percentage. The info is required, and holds nothing.

use std::ffi::c_void;

use super::pruning::{Cut, Pruning};
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Input, Output};
use crate::call::Call;
use crate::export::routine;
use crate::objects::{Descr, Info};
use crate::status::{Result, Status};

routine! {
    /// Gives the buffer's size.
    struct Size {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        percentage: Real as f64,
        descr_c: Object<Descr>, val_c: *const c_void, ptr_c: *const i32, col_c: *const i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export rocsparse_sprune_csr2csr_by_percentage_buffer_size: F32;
    export rocsparse_dprune_csr2csr_by_percentage_buffer_size: F64;
}

impl Size {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        non_null!(self.info);
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        cut(self.percentage)?;
        pruning.size(Input { val: self.val_c, ptr: self.ptr_c, col: self.col_c }, self.buffer_size)
    }
}

routine! {
    /// Writes C's offsets and count.
    struct Count {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        percentage: Real as f64,
        descr_c: Object<Descr>, ptr_c: *mut i32, nnz_c: *mut i32,
        info: Object<Info>, buffer: *mut c_void,
    }
    export rocsparse_sprune_csr2csr_nnz_by_percentage: F32;
    export rocsparse_dprune_csr2csr_nnz_by_percentage: F64;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        non_null!(self.info);
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        let cut = cut(self.percentage)?;
        // SAFETY: the caller's promise.
        unsafe { pruning.count(call, cut, self.ptr_c, self.nnz_c, self.buffer) }
    }
}

routine! {
    /// Writes C's entries.
    struct Fill {
        m: i32, n: i32, nnz_a: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        percentage: Real as f64,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32,
        info: Object<Info>, buffer: *mut c_void,
    }
    export rocsparse_sprune_csr2csr_by_percentage: F32;
    export rocsparse_dprune_csr2csr_by_percentage: F64;
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let c = Output { val: self.val_c, ptr: self.ptr_c, col: self.col_c };
        non_null!(self.info);
        let pruning = Pruning::begin(
            call,
            &self,
            (self.m, self.n, self.nnz_a),
            [&self.descr_a, &self.descr_c],
            a,
        )?;
        let cut = cut(self.percentage)?;
        // SAFETY: the caller's promise.
        unsafe { pruning.fill(call, cut, c, self.buffer) }
    }
}

fn cut(percentage: Arg<f64>) -> Result<Cut> {
    let percent = *percentage;
    if !(0.0..=100.0).contains(&percent) {
        let status = if crate::ROCM_6 { Status::InvalidValue } else { Status::InvalidSize };
        return Err(status.because(format_args!("percentage is {percent}, not from 0 to 100")));
    }
    Ok(Cut::Percent(percent))
}

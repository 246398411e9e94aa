//! The product of two sparse matrices: C = αAB + βD.

use std::ffi::c_void;
use std::ptr;

use spargo::{Base, Op};
use spargo_dyn::phases::Target;

use super::gemm_terms::{Operand, Terms};
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Extent, Output, answer_empty, count_output};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::{Descr, Info, Scalars};
use crate::status::{Result, require};

/// The checked [`Terms`] of a routine, which has these `Scalars`. Each routine spells their parameters alike.
macro_rules! terms {
    ($routine:ident, $scalars:expr) => {
        Terms::check(
            [$routine.trans_a, $routine.trans_b],
            [$routine.m, $routine.n, $routine.k],
            || $scalars,
            [
                Operand {
                    descr: &$routine.descr_a,
                    nnz: $routine.nnz_a,
                    ptr: $routine.ptr_a,
                    col: $routine.col_a,
                },
                Operand {
                    descr: &$routine.descr_b,
                    nnz: $routine.nnz_b,
                    ptr: $routine.ptr_b,
                    col: $routine.col_b,
                },
                Operand {
                    descr: &$routine.descr_d,
                    nnz: $routine.nnz_d,
                    ptr: $routine.ptr_d,
                    col: $routine.col_d,
                },
            ],
        )
    };
}

routine! {
    /// Notes in the info which terms there are.
    struct BufferSize {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32,
        alpha: *const c_void, descr_a: Object<Descr>, nnz_a: i32, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, ptr_b: *const i32, col_b: *const i32,
        beta: *const c_void, descr_d: Object<Descr>, nnz_d: i32, ptr_d: *const i32, col_d: *const i32,
        info_c: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "csrgemm_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info_c.get()?;
        call.trace(&self);
        let scalars = Scalars { alpha: !self.alpha.is_null(), beta: !self.beta.is_null() };
        let note = || {
            non_null!(self.buffer_size);
            require!(scalars.alpha || scalars.beta, InvalidPointer, "alpha and beta are both null");
            info.note_scalars(scalars);
            Ok(scalars)
        };
        terms!(self, note())?;
        self.buffer_size.write(BUFFER_SIZE)
    }
}

routine! {
    /// Writes C's offsets and count.
    struct Count {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32,
        descr_a: Object<Descr>, nnz_a: i32, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, ptr_b: *const i32, col_b: *const i32,
        descr_d: Object<Descr>, nnz_d: i32, ptr_d: *const i32, col_d: *const i32,
        descr_c: Object<Descr>, ptr_c: *mut i32, nnz_c: *mut i32,
        info_c: Object<Info>, buffer: *mut c_void,
    }
    export rocsparse_csrgemm_nnz;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let terms = terms!(self, noted(&self.info_c))?;
        let (rows, base) = (terms.shape.0, base_of_result(&self.descr_c)?);
        non_null!(self.nnz_c);
        // SAFETY: the caller's promise, which for these routines includes sorted rows.
        unsafe {
            if terms.are_empty() {
                return answer_empty(call, *self.ptr_c, rows, base, *self.nnz_c);
            }
            non_null!(self.ptr_c);
            terms.check_buffer(self.buffer)?;
            terms.with_factors(call, ptr::null(), |factors| {
                call.answer_count(
                    factors.count(count_output(call, *self.ptr_c, rows, base))?,
                    *self.nnz_c,
                )
            })
        }
    }
}

routine! {
    /// Writes C's entries.
    struct Fill {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32,
        alpha: *const c_void, descr_a: Object<Descr>, nnz_a: i32, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, val_b: *const c_void, ptr_b: *const i32, col_b: *const i32,
        beta: *const c_void, descr_d: Object<Descr>, nnz_d: i32, val_d: *const c_void, ptr_d: *const i32, col_d: *const i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32,
        info_c: Object<Info>, buffer: *mut c_void,
    }
    export [X "csrgemm"];
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let terms = terms!(self, noted(&self.info_c))?;
        let base = base_of_result(&self.descr_c)?;
        let values =
            terms.check_values([self.alpha, self.beta], [self.val_a, self.val_b, self.val_d])?;
        if terms.are_empty() {
            return Ok(());
        }
        non_null!(self.ptr_c);
        terms.check_buffer(self.buffer)?;
        let c = Output { val: self.val_c, ptr: self.ptr_c, col: self.col_c };
        // SAFETY: the caller's promise.
        unsafe {
            let Some(c) = c.target(call, terms.shape.0, base)? else { return Ok(()) };
            terms.with_factors(call, c.columns, |factors| {
                Ok(values.product(call, factors)?.fill(c)?)
            })
        }
    }
}

routine! {
    /// Writes C's columns.
    struct Symbolic {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32,
        descr_a: Object<Descr>, nnz_a: i32, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, ptr_b: *const i32, col_b: *const i32,
        descr_d: Object<Descr>, nnz_d: i32, ptr_d: *const i32, col_d: *const i32,
        descr_c: Object<Descr>, nnz_c: i32, ptr_c: *const i32, col_c: *mut i32,
        info_c: Object<Info>, buffer: *mut c_void,
    }
    export rocsparse_csrgemm_symbolic;
}

impl Symbolic {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let terms = terms!(self, self.nnz_c.size().and_then(|_| noted(&self.info_c)))?;
        let of_c = Extent::check((self.m, self.n), self.nnz_c, base_of_result(&self.descr_c)?)?;
        if terms.are_empty() || of_c.has_no_entries() {
            return Ok(());
        }
        non_null!(self.ptr_c, self.col_c);
        terms.check_buffer(self.buffer)?;
        // SAFETY: the caller's promise.
        unsafe {
            let offsets =
                spargo::Slice::from_raw_parts(call.device(), *self.ptr_c, terms.shape.0 + 1);
            let c =
                Target { base: of_c.base, offsets, columns: *self.col_c, values: ptr::null_mut() };
            terms.with_factors(call, c.columns, |factors| Ok(factors.fill_columns(c)?))
        }
    }
}

routine! {
    /// Writes the values of a C whose columns are given.
    struct Numeric {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32,
        alpha: *const c_void, descr_a: Object<Descr>, nnz_a: i32, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        descr_b: Object<Descr>, nnz_b: i32, val_b: *const c_void, ptr_b: *const i32, col_b: *const i32,
        beta: *const c_void, descr_d: Object<Descr>, nnz_d: i32, val_d: *const c_void, ptr_d: *const i32, col_d: *const i32,
        descr_c: Object<Descr>, nnz_c: i32, val_c: *mut c_void, ptr_c: *const i32, col_c: *const i32,
        info_c: Object<Info>, buffer: *mut c_void,
    }
    export [X "csrgemm_numeric"];
}

impl Numeric {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let terms = terms!(self, self.nnz_c.size().and_then(|_| noted(&self.info_c)))?;
        let of_c = Extent::check((self.m, self.n), self.nnz_c, base_of_result(&self.descr_c)?)?;
        let values =
            terms.check_values([self.alpha, self.beta], [self.val_a, self.val_b, self.val_d])?;
        if terms.are_empty() || of_c.has_no_entries() {
            return Ok(());
        }
        non_null!(self.val_c, self.ptr_c, self.col_c);
        terms.check_buffer(self.buffer)?;
        // SAFETY: the caller's promise.
        unsafe {
            let c = of_c.pattern(call, *self.ptr_c, *self.col_c)?;
            terms.with_factors(call, ptr::null(), |factors| {
                Ok(values
                    .product(call, factors)?
                    .fill_values(c, call.values_mut(*self.val_c, of_c.nnz))?)
            })
        }
    }
}

/// What the size query noted.
fn noted(info: &Arg<Object<Info>>) -> Result<Scalars> {
    let scalars = info.get()?.scalars();
    require!(
        scalars.is_some(),
        InvalidPointer,
        "{} has not been through csrgemm_buffer_size",
        info.name
    );
    Ok(scalars.unwrap_or_default())
}

fn base_of_result(descr: &Arg<Object<Descr>>) -> Result<Base> {
    descr.check_general()?;
    descr.check_sorted()?;
    descr.base()
}

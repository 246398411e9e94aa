//! A sparse vector x with a dense one y. No index of x is repeated, unless y is only read.

use std::ffi::c_void;

use spargo::Base;
use spargo_dyn::foreign::{self, Places};
use spargo_dyn::{Slice, Vector, dot_into};

use crate::argument::{Arg, non_null};
use crate::call::Call;
use crate::enums::{IndexType, Raw};
use crate::export::routine;
use crate::objects::SpVec;
use crate::status::Result;

/// The two vectors, which have been checked and have the call's type.
pub struct Pairing<'a> {
    pub call: Call<'a>,
    pub x: SpVec,
    pub y: *mut c_void,
}

impl<'a> Pairing<'a> {
    /// For a routine that takes the arrays one by one. They may be null if there are no entries.
    fn check(
        call: &Call<'a>,
        (nnz, base): (Arg<i32>, Arg<Raw<Base>>),
        indices: Arg<*const i32>,
        [val, y]: [Arg<*const c_void>; 2],
    ) -> Result<Self> {
        let (base, nnz, dtype) = (base.known()?, nnz.size()?, call.dtype());
        if nnz > 0 {
            non_null!(val, indices, y);
        }
        let (indices, values) = (indices.cast_mut().cast(), val.cast_mut());
        let x = SpVec { size: nnz, nnz, indices, values, index_type: IndexType::I32, base, dtype };
        Ok(Self { call: *call, x, y: y.cast_mut() })
    }

    unsafe fn parts(&self) -> (Places<'a>, Slice<'a>) {
        let (call, SpVec { nnz, indices, values, index_type, base, .. }) = (&self.call, self.x);
        // SAFETY: the caller's promise.
        let (indices, values) =
            unsafe { (call.array(index_type.dtype(), indices, nnz), call.values(values, nnz)) };
        (Places { dense: self.y, indices, lines: None, base }, values)
    }

    /// Whether y starts among x's values, as when an array is permuted in place.
    fn is_in_place(&self) -> bool {
        self.y.addr().wrapping_sub(self.x.values.addr()) < self.x.nnz * self.call.dtype().bytes()
    }

    pub unsafe fn gather(&self) -> Result {
        let (call, SpVec { values, nnz, .. }) = (&self.call, self.x);
        // SAFETY: the caller's promise.
        unsafe {
            if !self.is_in_place() {
                return Ok(self.parts().0.gather(call.values_mut(values, nnz))?);
            }
            let mut met = call.room(call.dtype(), nnz)?;
            self.parts().0.gather(met.as_mut_slice())?;
            Ok(call.values_mut(values, nnz).copy_from(met.as_slice())?)
        }
    }

    /// Lends `write` the places in y, and values of x that are apart from them.
    unsafe fn writing(&self, write: impl FnOnce(Places<'_>, Slice<'_>) -> Result) -> Result {
        // SAFETY: the caller's promise.
        let (places, values) = unsafe { self.parts() };
        let copy = self.is_in_place().then(|| values.to_device(values.device())).transpose()?;
        write(places, copy.as_ref().map_or(values, Vector::as_slice))
    }

    pub unsafe fn scatter(&self) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.writing(|places, values| Ok(places.scatter(values)?)) }
    }

    /// y ← α·x + y.
    pub unsafe fn add(&self, alpha: *const c_void) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.writing(|places, values| Ok(places.add(self.call.scalar(alpha)?, values)?)) }
    }

    pub unsafe fn dot(&self, conjugates_x: bool, result: *mut c_void) -> Result {
        let (call, dtype) = (&self.call, self.call.dtype());
        // SAFETY: the caller's promise.
        unsafe {
            let (places, x) = self.parts();
            let (mut met, mut sum) = (call.room(dtype, x.len())?, call.room(dtype, 1)?);
            places.gather(met.as_mut_slice())?;
            // spargo's inner product conjugates its first operand.
            let undone = (dtype.is_complex() && !conjugates_x)
                .then(|| foreign::converted(x, dtype, true))
                .transpose()?;
            dot_into(
                undone.as_ref().map_or(x, Vector::as_slice),
                met.as_slice(),
                sum.as_mut_slice(),
            )?;
            Ok(call.slot(dtype, result).copy_from(sum.as_slice())?)
        }
    }
}

routine! {
    /// Sets x's values to those of y at its indices. `gthrz` then sets those of y to 0.
    struct Gather { nnz: i32, y: *mut c_void, val: *mut c_void, indices: *const i32, base: Raw<Base> }
    export [X "gthr"];
    export [X "gthrz"];
}

impl Gather {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let arrays = [self.val.read_only(), self.y.read_only()];
        let pairing = Pairing::check(call, (self.nnz, self.base), self.indices, arrays)?;
        // SAFETY: the caller's promise.
        unsafe {
            pairing.gather()?;
            if call.name.ends_with('z') {
                let zeros = Vector::zeros(call.device(), call.dtype(), pairing.x.nnz)?;
                pairing.parts().0.scatter(zeros.as_slice())?;
            }
        }
        Ok(())
    }
}

routine! {
    /// Writes x's values to y at its indices.
    struct Scatter { nnz: i32, val: *const c_void, indices: *const i32, y: *mut c_void, base: Raw<Base> }
    export [X "sctr"];
    // Integers, which only move, pass for floats.
    export rocsparse_isctr: F32;
}

impl Scatter {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let arrays = [self.val, self.y.read_only()];
        // SAFETY: the caller's promise.
        unsafe { Pairing::check(call, (self.nnz, self.base), self.indices, arrays)?.scatter() }
    }
}

routine! {
    /// y ← α·x + y.
    struct Add {
        nnz: i32, alpha: *const c_void, val: *const c_void, indices: *const i32, y: *mut c_void,
        base: Raw<Base>,
    }
    export [X "axpyi"];
}

impl Add {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let arrays = [self.val, self.y.read_only()];
        let pairing = Pairing::check(call, (self.nnz, self.base), self.indices, arrays)?;
        if pairing.x.nnz == 0 {
            return Ok(());
        }
        non_null!(self.alpha);
        // SAFETY: the caller's promise.
        unsafe { pairing.add(*self.alpha) }
    }
}

routine! {
    /// Gives x·y where the pointer mode says. `dotci` conjugates x.
    struct Dot {
        nnz: i32, val: *const c_void, indices: *const i32, y: *const c_void, result: *mut c_void,
        base: Raw<Base>,
    }
    export [X "doti"];
    export rocsparse_cdotci: C64;
    export rocsparse_zdotci: C128;
}

impl Dot {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let pairing =
            Pairing::check(call, (self.nnz, self.base), self.indices, [self.val, self.y])?;
        if pairing.x.nnz == 0 && self.result.is_null() {
            return Ok(());
        }
        non_null!(self.result);
        // SAFETY: the caller's promise.
        unsafe { pairing.dot(call.name.ends_with("dotci"), *self.result) }
    }
}

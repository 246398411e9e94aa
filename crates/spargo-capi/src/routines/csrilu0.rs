//! Incomplete LU and Cholesky factors, in place. The two families differ only in their names.

use std::ffi::c_void;
use std::ptr;

use spargo::internal::Rules;
use spargo::{Device, Dtype, Op};
use spargo_dyn::{Number, Slice};

use super::expansion;
use super::triangle::Triangle;
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Input;
use crate::call::Call;
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::triangles::{Boost, Task};
use crate::objects::{Descr, Info};
use crate::status::Result;
use crate::stored::Form;

routine! {
    struct BufferSize {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "csrilu0_buffer_size"];
    export [X "csric0_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        Triangle::check(call, (Op::None, Form::Csr), [m, nnz], descr, Input { val, ptr, col })?
            .answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "csrilu0_analysis"];
    export [X "csric0_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, analysis, solve, buffer } = self;
        non_null!(descr, info);
        call.trace(&self);
        let (policy, _) = (analysis.known()?, solve.known()?);
        let a =
            Triangle::check(call, (Op::None, Form::Csr), [m, nnz], descr, Input { val, ptr, col })?;
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, info.get()?, policy, buffer) }
    }
}

routine! {
    struct Factor {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *mut c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "csrilu0"];
    export [X "csric0"];
}

impl Factor {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, policy, buffer } = self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        policy.known()?;
        let arrays = Input { val: val.read_only(), ptr, col };
        let a = Triangle::check(call, (Op::None, Form::Csr), [m, nnz], descr, arrays)?;
        // SAFETY: the caller's promise.
        unsafe { factor(call, &a, info.get()?, buffer) }
    }
}

/// A whole factorisation, of entries or of blocks, once its sizes have been checked.
pub unsafe fn factor(
    call: &Call<'_>,
    a: &Triangle,
    info: &Info,
    buffer: Arg<*mut c_void>,
) -> Result {
    if a.is_empty() {
        return Ok(());
    }
    non_null!(buffer);
    a.check_arrays()?;
    let (kept, is_cholesky) = (&mut *info.triangles(), a.family.task == Task::Cholesky);
    // SAFETY: the caller's promise, and the routine was given the values to write.
    unsafe {
        let analysis = a.analysis(call, kept)?;
        let (substitution, entries) = (&analysis.substitution, &analysis.entries);
        let boost = kept.boost.filter(|_| !is_cholesky).map(|boost| read_boost(call, boost));
        let rules = Rules { is_cholesky, boost: boost.transpose()?, ..Rules::default() };
        let mut expanded = expansion::values(call, a.stored, a.val, entries)?;
        let in_place = || call.values_mut(a.val.cast_mut(), entries.extent.nnz);
        let values = expanded.as_mut().map_or_else(in_place, |values| values.as_mut_slice());
        substitution.factor((entries.pattern(call)?, values), rules, kept.bad_row(call)?)?;
        expanded
            .map_or(Ok(()), |it| expansion::restore(call, a.stored, a.val, entries, it.as_slice()))
    }
}

/// In device pointer mode this waits.
unsafe fn read_boost(call: &Call<'_>, boost: Boost) -> Result<(f64, Number)> {
    let device = if call.handle.is_in_device_mode() { call.device() } else { &Device::cpu() };
    let [tolerance, value] = boost.map(|(dtype, address)| {
        // SAFETY: the caller's promise.
        unsafe { Slice::from_raw_parts(device, dtype, ptr::with_exposed_provenance(address), 1) }
            .number(0)
    });
    Ok((tolerance?.re, value?))
}

routine! {
    /// Keeps the two pointers, which each factorisation reads.
    struct NumericBoost {
        info: Object<Info>, enable: i32, tolerance: *const c_void, value: *const c_void,
    }
    export [X "csrilu0_numeric_boost"];
    export rocsparse_dscsrilu0_numeric_boost: F32;
    export rocsparse_dccsrilu0_numeric_boost: C64;
    export [X "bsrilu0_numeric_boost"];
    export rocsparse_dsbsrilu0_numeric_boost: F32;
    export rocsparse_dcbsrilu0_numeric_boost: C64;
}

impl NumericBoost {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { ref info, enable, tolerance, value } = self;
        let kept = &mut *info.get()?.triangles();
        call.trace(&self);
        kept.boost = None;
        if *enable != 0 {
            non_null!(tolerance, value);
            let real =
                if call.name.starts_with("rocsparse_d") { Dtype::F64 } else { call.dtype().real() };
            kept.boost = Some([
                (real, tolerance.expose_provenance()),
                (call.dtype(), value.expose_provenance()),
            ]);
        }
        Ok(())
    }
}

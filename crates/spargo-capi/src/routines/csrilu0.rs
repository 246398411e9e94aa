//! Incomplete LU and Cholesky factors, in place. The two families differ only in their names.

use std::ffi::c_void;
use std::ptr;

use spargo::internal::Rules;
use spargo::{Device, Dtype, Op};
use spargo_dyn::{Number, Slice};

use super::triangle::Triangle;
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Input;
use crate::call::Call;
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::triangles::{Boost, Family};
use crate::objects::{Descr, Info};
use crate::status::Result;

routine! {
    struct BufferSize {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export rocsparse_scsrilu0_buffer_size: F32;
    export rocsparse_dcsrilu0_buffer_size: F64;
    export rocsparse_ccsrilu0_buffer_size: C64;
    export rocsparse_zcsrilu0_buffer_size: C128;
    export rocsparse_scsric0_buffer_size: F32;
    export rocsparse_dcsric0_buffer_size: F64;
    export rocsparse_ccsric0_buffer_size: C64;
    export rocsparse_zcsric0_buffer_size: C128;
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, .. } = self;
        non_null!(descr, info);
        call.trace(&self);
        Triangle::check(Family::of(call), Op::None, [m, nnz], descr, Input { val, ptr, col })?
            .answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export rocsparse_scsrilu0_analysis: F32;
    export rocsparse_dcsrilu0_analysis: F64;
    export rocsparse_ccsrilu0_analysis: C64;
    export rocsparse_zcsrilu0_analysis: C128;
    export rocsparse_scsric0_analysis: F32;
    export rocsparse_dcsric0_analysis: F64;
    export rocsparse_ccsric0_analysis: C64;
    export rocsparse_zcsric0_analysis: C128;
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, analysis, solve, buffer } = self;
        non_null!(descr, info);
        call.trace(&self);
        let (policy, _) = (analysis.known()?, solve.known()?);
        let a =
            Triangle::check(Family::of(call), Op::None, [m, nnz], descr, Input { val, ptr, col })?;
        if a.is_empty() {
            return Ok(());
        }
        non_null!(buffer);
        // SAFETY: the caller's promise.
        unsafe { a.analyse(call, info.get()?, policy) }
    }
}

routine! {
    struct Factor {
        m: i32, nnz: i32,
        descr: Object<Descr>, val: *mut c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export rocsparse_scsrilu0: F32;
    export rocsparse_dcsrilu0: F64;
    export rocsparse_ccsrilu0: C64;
    export rocsparse_zcsrilu0: C128;
    export rocsparse_scsric0: F32;
    export rocsparse_dcsric0: F64;
    export rocsparse_ccsric0: C64;
    export rocsparse_zcsric0: C128;
}

impl Factor {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, nnz, ref descr, val, ptr, col, ref info, policy, buffer } = self;
        non_null!(descr, info);
        call.trace(&self);
        call.bench();
        policy.known()?;
        let (family, read) = (Family::of(call), Arg { name: val.name, value: val.cast_const() });
        let a = Triangle::check(family, Op::None, [m, nnz], descr, Input { val: read, ptr, col })?;
        if a.is_empty() {
            return Ok(());
        }
        non_null!(buffer);
        a.check_arrays()?;
        let (kept, is_cholesky) = (&mut *info.get()?.triangles(), family == Family::Csric0);
        // SAFETY: the caller's promise.
        unsafe {
            let analysis = a.analysis(call, kept)?;
            let boost = kept.boost.filter(|_| !is_cholesky).map(|boost| read_boost(call, boost));
            let rules = Rules { is_cholesky, boost: boost.transpose()?, ..Rules::default() };
            let matrix = (a.pattern(call)?, call.values_mut(*val, a.extent.nnz));
            Ok(analysis.factor(matrix, rules, kept.bad_row(call)?)?)
        }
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
    export rocsparse_scsrilu0_numeric_boost: F32;
    export rocsparse_dcsrilu0_numeric_boost: F64;
    export rocsparse_ccsrilu0_numeric_boost: C64;
    export rocsparse_zcsrilu0_numeric_boost: C128;
    export rocsparse_dscsrilu0_numeric_boost: F32;
    export rocsparse_dccsrilu0_numeric_boost: C64;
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

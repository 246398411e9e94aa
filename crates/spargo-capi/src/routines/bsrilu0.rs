//! Incomplete LU and Cholesky factors of a block matrix: those of the matrix with its blocks filled in.

use std::ffi::c_void;

use spargo::{Layout, Op};

use super::bsrsv::triangle;
use super::csrilu0::factor;
use crate::argument::{Object, Out, non_null};
use crate::arrays::Input;
use crate::call::Call;
use crate::enums::{AnalysisPolicy, Raw, SolvePolicy};
use crate::export::routine;
use crate::objects::{Descr, Info};
use crate::status::Result;

routine! {
    struct BufferSize {
        dir: Raw<Layout>, mb: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, buffer_size: Out<usize>,
    }
    export [X "bsrilu0_buffer_size"];
    export [X "bsric0_buffer_size"];
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        triangle!(self, call, Op::None).answer_size(self.buffer_size)
    }
}

routine! {
    struct Analysis {
        dir: Raw<Layout>, mb: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, analysis: Raw<AnalysisPolicy>, solve: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "bsrilu0_analysis"];
    export [X "bsric0_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, Op::None);
        let (policy, _) = (self.analysis.known()?, self.solve.known()?);
        // SAFETY: the caller's promise.
        unsafe { a.answer_analysis(call, self.info.get()?, policy, self.buffer) }
    }
}

routine! {
    /// Overwrites the values with the factors.
    struct Factor {
        dir: Raw<Layout>, mb: i32, nnzb: i32,
        descr: Object<Descr>, val: *mut c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, policy: Raw<SolvePolicy>, buffer: *mut c_void,
    }
    export [X "bsrilu0"];
    export [X "bsric0"];
}

impl Factor {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let a = triangle!(self, call, Op::None);
        call.bench();
        self.policy.known()?;
        // SAFETY: the caller's promise.
        unsafe { factor(call, &a, self.info.get()?, self.buffer) }
    }
}

//! ROCm 7's product with a vector, which keeps its settings in a descriptor of its own.
//!
//! Each routine ends with a place for an error object. This library makes none, and leaves it alone.

use std::ffi::c_void;

use spargo::{Dtype, Op};

use super::spmv::Product;
use crate::argument::{Arg, Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Raw, SecondStage, SpmvAlgorithm, SpmvInput};
use crate::export::{functions, routine};
use crate::objects::{DnVec, SpMat};
use crate::status::{Result, Status};

#[derive(Default)]
struct Settings {
    algorithm: Option<SpmvAlgorithm>,
    op: Option<Op>,
    scalar_type: Option<Dtype>,
    compute_type: Option<Dtype>,
}

impl Settings {
    fn choices(&self) -> Result<(Op, Dtype, SpmvAlgorithm)> {
        let Self { algorithm: Some(algorithm), op: Some(op), compute_type: Some(dtype), .. } =
            *self
        else {
            return Err(Status::InvalidValue.because("descr lacks an algorithm, operation or type"));
        };
        Ok((op, dtype, algorithm))
    }
}

functions! {
    fn rocsparse_create_spmv_descr(descr: Out<Object<Settings>>) {
        descr.create(Settings::default())
    }

    fn rocsparse_destroy_spmv_descr(descr: Object<Settings>) {
        drop(descr.value.take());
        Ok(())
    }
}

routine! {
    /// Sets the algorithm, the operation or a type, from the host's memory.
    struct SetInput {
        descr: Object<Settings>, input: Raw<SpmvInput>, data: *const c_void, data_size: usize,
        error: *mut c_void,
    }
    export rocsparse_spmv_set_input;
}

impl SetInput {
    unsafe fn run(mut self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (settings, data, bytes) = (self.descr.get_mut()?, self.data, self.data_size);
        non_null!(data);
        // SAFETY: the caller's promise.
        unsafe {
            match self.input.known()? {
                SpmvInput::Algorithm => settings.algorithm = Some(Arg::read(data, bytes)?),
                SpmvInput::Operation => settings.op = Some(Arg::read(data, bytes)?),
                SpmvInput::ScalarType => settings.scalar_type = Some(Arg::read(data, bytes)?),
                SpmvInput::ComputeType => settings.compute_type = Some(Arg::read(data, bytes)?),
            }
        }
        Ok(())
    }
}

routine! {
    struct BufferSize {
        descr: Object<Settings>, mat: Object<SpMat>, x: Object<DnVec>, y: Object<DnVec>,
        stage: Raw<SecondStage>, buffer_size: Out<usize>, error: *mut c_void,
    }
    export rocsparse_v2_spmv_buffer_size;
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        non_null!(self.descr, self.mat, self.x, self.y);
        self.stage.known()?;
        self.buffer_size.write(BUFFER_SIZE)
    }
}

routine! {
    /// Analyses A, or computes y ← α·op(A)·x + β·y.
    struct Spmv {
        descr: Object<Settings>, alpha: *const c_void, mat: Object<SpMat>, x: Object<DnVec>,
        beta: *const c_void, y: Object<DnVec>, stage: Raw<SecondStage>,
        buffer_size: usize, buffer: *mut c_void, error: *mut c_void,
    }
    export rocsparse_v2_spmv;
}

impl Spmv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (settings, mat, vectors) =
            (self.descr.get()?, self.mat.get()?, [self.x.get()?, self.y.get()?]);
        let (stage, choices) = (self.stage.known()?, settings.choices()?);
        let product = Product::check(call, choices, mat, vectors)?;
        // SAFETY: the caller's promise.
        unsafe {
            if stage == SecondStage::Analysis {
                return product.analyse();
            }
            non_null!(self.alpha, self.beta);
            product.multiply([self.alpha, self.beta], settings.scalar_type)
        }
    }
}

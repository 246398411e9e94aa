//! The generic product: `csrmv` for types that are chosen at run time, 64-bit indices among them.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Release};

use spargo::{Dtype, Op};
use spargo_dyn::Width;

use super::csrmv::{Analysis, Csrmv};
use crate::argument::{Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Algorithm, IndexType, Raw};
use crate::export::routine;
use crate::objects::{DnVec, SpMat};
use crate::status::{Result, Status, require};

routine! {
    /// Without a buffer, analyses A and gives the buffer's size. With one, y ← α·op(A)·x + β·y.
    struct Spmv {
        trans: Raw<Op>, alpha: *const c_void, mat: Object<SpMat>, x: Object<DnVec>,
        beta: *const c_void, y: Object<DnVec>, compute_type: Raw<Dtype>, alg: Raw<Algorithm>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spmv;
}

impl Spmv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        non_null!(self.mat, self.x, self.y, self.alpha, self.beta);
        let (_, dtype, _) = (self.trans.known()?, self.compute_type.known()?, self.alg.known()?);
        if self.buffer.is_null() {
            non_null!(self.buffer_size);
        }
        let dtypes = [self.mat.get()?.dtype, self.x.get()?.dtype, self.y.get()?.dtype];
        require!(
            dtypes == [dtype; 3],
            NotImplemented,
            "mat, x and y are {dtypes:?}, not all {dtype:?}"
        );
        let width = match self.mat.get()?.index_types {
            (IndexType::I32, IndexType::I32) => Width::I32,
            (IndexType::I64, IndexType::I32) => Width::I64I32,
            (IndexType::I64, IndexType::I64) => Width::I64,
            types => {
                return Err(
                    Status::NotImplemented.because(format_args!("mat has indices {types:?}"))
                );
            }
        };
        // SAFETY: the caller's promise.
        unsafe { self.multiply(&call.with_types(dtype, width)) }
    }

    unsafe fn multiply(self, call: &Call<'_>) -> Result {
        let wants_plan = match self.alg.known()? {
            Algorithm::Default | Algorithm::CsrAdaptive => true,
            Algorithm::CsrStream => false,
            other => {
                return Err(
                    Status::InvalidValue.because(format_args!("alg {other:?} is not for CSR"))
                );
            }
        };
        let (mat, trans) = (self.mat.get()?, *self.trans);
        let SpMat { rows: m, cols: n, nnz, .. } = *mat;
        let fits = Width::fitting((m as usize, n as usize), nnz as usize) <= call.width;
        require!(fits, InvalidSize, "mat is {m}×{n} with {nnz} entries, too large for its indices");
        let (val, ptr, col) = (mat.val, mat.ptr.cast(), mat.col.cast());
        let analysed = mat.analysed.load(Acquire);
        // SAFETY: the caller's promise. What `mat` lends is only read, and only during this call.
        unsafe {
            let (descr, info) = (Object::lend(&mat.descr), Object::lend(&mat.info));
            if self.buffer.is_null() {
                if wants_plan && !analysed {
                    Analysis::new(trans, m, n, nnz, descr, val, ptr, col, info).run(call)?;
                    mat.analysed.store(true, Release);
                }
                return self.buffer_size.write(BUFFER_SIZE);
            }
            let info = if wants_plan && analysed { info } else { Object::null() };
            let (alpha, beta) = (*self.alpha, *self.beta);
            let (x, y) = (self.x.get()?.values, self.y.get()?.values);
            Csrmv::new(trans, m, n, nnz, alpha, descr, val, ptr, col, info, x, beta, y).run(call)
        }
    }
}

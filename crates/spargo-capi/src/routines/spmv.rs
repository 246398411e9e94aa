//! The generic product: `csrmv` for types that are chosen at run time, 64-bit indices among them.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Release};

use spargo::{Dtype, I32, I64, I64I32, Index, Op, Scalar};

use super::csrmv::{Analysis, Csrmv};
use super::{C64, C128};
use crate::argument::{Object, Out, non_null};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Algorithm, IndexType, Raw};
use crate::export::routine;
use crate::log::FieldIndices;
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
        // SAFETY: the caller's promise.
        unsafe {
            match dtype {
                Dtype::F32 => self.with_values::<f32>(call),
                Dtype::F64 => self.with_values::<f64>(call),
                Dtype::C64 => self.with_values::<C64>(call),
                Dtype::C128 => self.with_values::<C128>(call),
                _ => unreachable!("C can name no other type"),
            }
        }
    }

    unsafe fn with_values<T: Scalar>(self, call: &Call<'_>) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            match self.mat.get()?.index_types {
                (IndexType::I32, IndexType::I32) => self.with_types::<T, I32>(call),
                (IndexType::I64, IndexType::I32) => self.with_types::<T, I64I32>(call),
                (IndexType::I64, IndexType::I64) => self.with_types::<T, I64>(call),
                types => {
                    Err(Status::NotImplemented.because(format_args!("mat has indices {types:?}")))
                }
            }
        }
    }

    unsafe fn with_types<T: Scalar, X: FieldIndices>(self, call: &Call<'_>) -> Result {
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
        let (m, n, nnz) = (narrow(mat.rows)?, narrow(mat.cols)?, narrow(mat.nnz)?);
        let (val, ptr, col) = (mat.val.cast(), mat.ptr.cast(), mat.col.cast());
        let analysed = mat.analysed.load(Acquire);
        // SAFETY: the caller's promise. What `mat` lends is only read, and only during this call.
        unsafe {
            let (descr, info) = (Object::lend(&mat.descr), Object::lend(&mat.info));
            if self.buffer.is_null() {
                if wants_plan && !analysed {
                    Analysis::<T, X>::new(trans, m, n, nnz, descr, val, ptr, col, info)
                        .run(call)?;
                    mat.analysed.store(true, Release);
                }
                return self.buffer_size.write(BUFFER_SIZE);
            }
            let info = if wants_plan && analysed { info } else { Object::null() };
            let (alpha, beta) = (self.alpha.cast(), self.beta.cast());
            let (x, y) = (self.x.get()?.values.cast(), self.y.get()?.values.cast());
            Csrmv::<T, X>::new(trans, m, n, nnz, alpha, descr, val, ptr, col, info, x, beta, y)
                .run(call)
        }
    }
}

fn narrow<I: Index>(size: i64) -> Result<I> {
    require!(
        size as usize <= I::MAX,
        InvalidSize,
        "mat has a size of {size}, too large for its indices"
    );
    Ok(I::from_usize(size as usize))
}

//! cuSPARSE's matrix-vector product, at its best: each CSR algorithm, preprocessed.

use std::ffi::c_int;
use std::ptr;

use anyhow::Result;
use spargo::{Dtype, Op};
use spargo_dyn::{Matrix, Slice};
use spargo_gpu::function_table;

use super::{
    Aligned, BASE_ZERO, Cusparse, INDEX_32, INDEX_64, Pointer, Status, address, data_type,
};
use crate::clock::Contender;
use crate::reference::Reference;

const CSR_ALGORITHMS: [c_int; 2] = [2, 3];
/// The one for sliced ELL, a format that leaves nothing to preprocess.
pub(super) const SLICED_ALGORITHM: c_int = 5;

function_table! {
    struct Api {
        fn CreateCsr(*mut Pointer, i64, i64, i64, Pointer, Pointer, Pointer, c_int, c_int, c_int, c_int) -> Status;
        fn CreateDnVec(*mut Pointer, i64, Pointer, c_int) -> Status;
        fn DestroySpMat(Pointer) -> Status;
        fn DestroyDnVec(Pointer) -> Status;
        fn SpMV_bufferSize(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SpMV_preprocess(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SpMV(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
    }
}

type Stage = unsafe extern "C" fn(
    Pointer,
    c_int,
    Pointer,
    Pointer,
    Pointer,
    Pointer,
    Pointer,
    c_int,
    c_int,
    Pointer,
) -> Status;

fn index_type(dtype: Dtype) -> c_int {
    if dtype == Dtype::I32 { INDEX_32 } else { INDEX_64 }
}

pub(super) struct Descriptor(pub Pointer, pub unsafe extern "C" fn(Pointer) -> Status);

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: this is the destructor that goes with the descriptor.
        unsafe { self.1(self.0) };
    }
}

impl Cusparse {
    /// y = op(A)·x by each algorithm.
    pub fn products<'a>(
        &'a self,
        op: Op,
        a: &'a Matrix,
        vectors: &'a Reference,
    ) -> Result<Vec<Contender<'a>>> {
        // A matrix descriptor remembers one preprocessing, so each algorithm gets its own.
        // SAFETY: the descriptor is new, and its matrix outlives the contender.
        let contender =
            |algorithm| unsafe { self.product(op, self.describe(a)?, vectors, algorithm) };
        CSR_ALGORITHMS.into_iter().map(contender).collect()
    }

    /// A new descriptor, for the caller to destroy.
    pub(super) fn describe(&self, a: &Matrix) -> Result<Pointer> {
        // SAFETY: the signatures are those of cusparse.h.
        let api = unsafe { self.bind(Api::bind, "") }?;
        let [m, n, nnz] = [a.shape().0, a.shape().1, a.nnz()].map(|count| count as i64);
        let pattern = a.pattern().view();
        let [row, col, val] = [pattern.offsets(), pattern.columns(), a.values()].map(address);
        let [offset, column] = a.width().dtypes().map(index_type);
        let (mut raw, value) = (ptr::null_mut(), data_type(a.dtype()));
        // SAFETY: this only notes the addresses.
        self.check(unsafe {
            (api.CreateCsr)(&mut raw, m, n, nnz, row, col, val, offset, column, BASE_ZERO, value)
        })?;
        Ok(raw)
    }

    /// y = op(A)·x by one algorithm.
    ///
    /// # Safety
    ///
    /// `matrix` is a descriptor that nothing else owns, and its arrays live for `'a`.
    pub(super) unsafe fn product<'a>(
        &'a self,
        op: Op,
        matrix: Pointer,
        vectors: &'a Reference,
        algorithm: c_int,
    ) -> Result<Contender<'a>> {
        // SAFETY: the signatures are those of cusparse.h.
        let api = unsafe { self.bind(Api::bind, "") }?;
        let dtype = vectors.x.as_slice().dtype();
        let vector = |vector: Slice<'_>| {
            let mut raw = ptr::null_mut();
            // SAFETY: the vector outlives the contenders.
            self.check(unsafe {
                (api.CreateDnVec)(&mut raw, vector.len() as i64, address(vector), data_type(dtype))
            })?;
            anyhow::Ok(Descriptor(raw, api.DestroyDnVec))
        };
        let descriptors = [
            Descriptor(matrix, api.DestroySpMat),
            vector(vectors.x.as_slice())?,
            vector(vectors.y.borrow().as_slice())?,
        ];
        let call = move |stage: Stage, last: Pointer| {
            let ([a, x, y], scalars) =
                (&descriptors, [1.0, 0.0].map(|real| Aligned::new(dtype, real)));
            let [alpha, beta] = scalars.each_ref().map(Aligned::pointer);
            // SAFETY: the descriptors are live, and `last` is what this stage takes.
            self.check(unsafe {
                stage(
                    self.handle,
                    op as c_int,
                    alpha,
                    a.0,
                    x.0,
                    beta,
                    y.0,
                    data_type(dtype),
                    algorithm,
                    last,
                )
            })
        };
        let mut bytes = 0_usize;
        call(api.SpMV_bufferSize, (&raw mut bytes).cast())?;
        let buffer = self.buffer(bytes)?;
        if algorithm != SLICED_ALGORITHM {
            call(api.SpMV_preprocess, address(buffer.as_slice()))?;
        }
        let multiply = api.SpMV;
        Ok(Box::new(move || call(multiply, address(buffer.as_slice()))))
    }
}

//! cuSPARSE's matrix-vector product, at its best: each CSR algorithm, preprocessed.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr;

use anyhow::Result;
use spargo::{Csr, Indices, Op, Scalar, Vector};
use spargo_gpu::function_table;

use super::{Aligned, BASE_ZERO, Cusparse, INDEX_32, Pointer, Status, address, data_type};
use crate::bench::clock::Contender;

const CSR_ALGORITHMS: [c_int; 2] = [2, 3];
const INDEX_64: c_int = 3;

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

fn index_type<I>() -> c_int {
    if size_of::<I>() == 4 { INDEX_32 } else { INDEX_64 }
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
    pub fn products<'a, T: Scalar, X: Indices>(
        &'a self,
        op: Op,
        a: &'a Csr<T, X>,
        x: &'a Vector<T>,
        y: &'a RefCell<Vector<T>>,
    ) -> Result<Vec<Contender<'a>>> {
        // A matrix descriptor remembers one preprocessing, so each algorithm gets its own.
        // SAFETY: the descriptor is new, and its matrix outlives the contender.
        let contender = |algorithm| unsafe { self.product(op, self.describe(a)?, x, y, algorithm) };
        CSR_ALGORITHMS.into_iter().map(contender).collect()
    }

    /// A new descriptor, for the caller to destroy.
    pub(super) fn describe<T: Scalar, X: Indices>(&self, a: &Csr<T, X>) -> Result<Pointer> {
        // SAFETY: the signatures are those of cusparse.h.
        let api = unsafe { self.bind(Api::bind, "") }?;
        let [m, n, nnz] = [a.shape().0, a.shape().1, a.nnz()].map(|count| count as i64);
        let [row, col, val] =
            [address(a.pattern().offsets()), address(a.pattern().columns()), address(a.values())];
        let (offset, column) = (index_type::<X::Offset>(), index_type::<X::Column>());
        let (mut raw, value) = (ptr::null_mut(), data_type::<T>());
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
    pub(super) unsafe fn product<'a, T: Scalar>(
        &'a self,
        op: Op,
        matrix: Pointer,
        x: &'a Vector<T>,
        y: &'a RefCell<Vector<T>>,
        algorithm: c_int,
    ) -> Result<Contender<'a>> {
        // SAFETY: the signatures are those of cusparse.h.
        let api = unsafe { self.bind(Api::bind, "") }?;
        let vector = |vector: &Vector<T>| {
            let mut raw = ptr::null_mut();
            // SAFETY: the vector outlives the contenders.
            self.check(unsafe {
                (api.CreateDnVec)(&mut raw, vector.len() as i64, address(vector), data_type::<T>())
            })?;
            anyhow::Ok(Descriptor(raw, api.DestroyDnVec))
        };
        let descriptors = [Descriptor(matrix, api.DestroySpMat), vector(x)?, vector(&y.borrow())?];
        let call = move |stage: Stage, last: Pointer| {
            let ([a, x, y], scalars) = (&descriptors, [T::ONE, T::ZERO].map(Aligned));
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
                    data_type::<T>(),
                    algorithm,
                    last,
                )
            })
        };
        let mut bytes = 0_usize;
        call(api.SpMV_bufferSize, (&raw mut bytes).cast())?;
        let buffer = Vector::<u8>::zeros(&self.device, bytes.max(1))?;
        call(api.SpMV_preprocess, address(&buffer))?;
        let multiply = api.SpMV;
        Ok(Box::new(move || call(multiply, address(&buffer))))
    }
}

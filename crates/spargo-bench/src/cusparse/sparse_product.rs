//! cuSPARSE's product of two sparse matrices, at its best: each algorithm, from the first query to the
//! copy, with its result and its buffers allocated beforehand. And the same with the pattern kept.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use spargo::Dtype;
use spargo_dyn::{Matrix, Vector};
use spargo_gpu::function_table;

use super::product::Descriptor;
use super::{Aligned, BASE_ZERO, Cusparse, INDEX_32, Pointer as P, Status, address, data_type};
use crate::clock::race;
use crate::matmul::Arrays;

const ALGORITHMS: [(&str, c_int); 3] = [("ALG1", 3), ("ALG2", 4), ("ALG3", 5)];
const KEPT_ALGORITHMS: [(&str, c_int); 2] = [("DEFAULT", 0), ("DETERMINISTIC", 1)];
/// The share of the terms that the third algorithm forms at a time.
const CHUNK: f32 = 0.2;
/// `ALLOC_FAILED`, `NOT_SUPPORTED` and `INSUFFICIENT_RESOURCES`.
const REFUSALS: [Status; 3] = [2, 10, 11];

function_table! {
    struct Api {
        fn CreateCsr(*mut P, i64, i64, i64, P, P, P, c_int, c_int, c_int, c_int) -> Status;
        fn DestroySpMat(P) -> Status;
        fn SpMatGetSize(P, *mut i64, *mut i64, *mut i64) -> Status;
        fn CsrSetPointers(P, P, P, P) -> Status;
        fn SpGEMM_createDescr(*mut P) -> Status;
        fn SpGEMM_destroyDescr(P) -> Status;
        fn SpGEMM_workEstimation(P, c_int, c_int, P, P, P, P, P, c_int, c_int, P, *mut usize, P) -> Status;
        fn SpGEMM_estimateMemory(P, c_int, c_int, P, P, P, P, P, c_int, c_int, P, f32, *mut usize, P, *mut usize) -> Status;
        fn SpGEMM_compute(P, c_int, c_int, P, P, P, P, P, c_int, c_int, P, *mut usize, P) -> Status;
        fn SpGEMM_copy(P, c_int, c_int, P, P, P, P, P, c_int, c_int, P) -> Status;
    }
}

function_table! {
    struct Reuse {
        fn workEstimation(P, c_int, c_int, P, P, P, c_int, P, *mut usize, P) -> Status;
        fn nnz(P, c_int, c_int, P, P, P, c_int, P, *mut usize, P, *mut usize, P, *mut usize, P) -> Status;
        fn copy(P, c_int, c_int, P, P, P, c_int, P, *mut usize, P) -> Status;
        fn compute(P, c_int, c_int, P, P, P, P, P, c_int, c_int, P) -> Status;
    }
}

/// An algorithm's time, and the size of its buffers.
pub struct Timed {
    pub algorithm: &'static str,
    pub seconds: f64,
    pub bytes: usize,
}

/// An algorithm's way to say that it cannot take a product.
#[derive(Debug)]
struct Refusal;

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("cuSPARSE refused the product")
    }
}

/// One algorithm on one pair of matrices.
struct Job<'a> {
    cusparse: &'a Cusparse,
    api: Api,
    algorithm: c_int,
    shape: (usize, usize),
    dtype: Dtype,
    factors: [Descriptor; 2],
    /// The offsets, the columns and the values.
    result: [Vector; 3],
    /// They are allocated when first asked for, and then kept.
    buffers: RefCell<[Option<Vector>; 5]>,
}

impl Cusparse {
    /// The fastest algorithm that takes A·B, which has `nnz` entries. Each one's result goes to `check`.
    pub fn best_sparse_product(
        &self,
        a: &Matrix,
        b: &Matrix,
        nnz: usize,
        is_kept: bool,
        check: &dyn Fn(Arrays<'_>) -> Result<()>,
    ) -> Result<Option<Timed>> {
        let (mut times, shape, dtype) = (Vec::new(), (a.shape().0, b.shape().1), a.dtype());
        for &(name, algorithm) in if is_kept { &KEPT_ALGORITHMS[..] } else { &ALGORITHMS } {
            // SAFETY: the signatures are those of cusparse.h.
            let api = unsafe { self.bind(Api::bind, "") }?;
            let array = |dtype, len| Vector::zeros(&self.device, dtype, len);
            let job = Job {
                cusparse: self,
                algorithm,
                shape,
                dtype,
                factors: [
                    Descriptor(self.describe(a)?, api.DestroySpMat),
                    Descriptor(self.describe(b)?, api.DestroySpMat),
                ],
                result: [
                    array(Dtype::I32, shape.0 + 1)?,
                    array(Dtype::I32, nnz)?,
                    array(dtype, nnz)?,
                ],
                buffers: RefCell::default(),
                api,
            };
            let seconds = match if is_kept { job.time_kept() } else { job.time_first() } {
                Err(error)
                    if error.is::<Refusal>()
                        || matches!(
                            error.downcast_ref(),
                            Some(spargo::Error::OutOfMemory { .. })
                        ) =>
                {
                    continue;
                }
                seconds => seconds?,
            };
            check(job.result.each_ref().map(Vector::as_slice))?;
            let bytes = job.buffers.borrow().iter().flatten().map(|it| it.as_slice().bytes()).sum();
            times.push(Timed { algorithm: name, seconds, bytes });
        }
        Ok(times.into_iter().min_by(|x, y| x.seconds.total_cmp(&y.seconds)))
    }
}

// SAFETY (all): the descriptors and their arrays are live, each buffer has the size that was asked for,
// and nothing is copied to the result unless its count is the one that it has room for.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Job<'_> {
    fn check(&self, status: Status) -> Result<()> {
        ensure!(!REFUSALS.contains(&status), Refusal);
        self.cusparse.check(status)
    }

    fn buffer(&self, which: usize, bytes: usize) -> Result<P> {
        let slot = &mut self.buffers.borrow_mut()[which];
        let buffer = match slot.take().filter(|old| old.as_slice().bytes() >= bytes) {
            Some(old) => old,
            None => self.cusparse.buffer(bytes)?,
        };
        Ok(address(slot.insert(buffer).as_slice()))
    }

    /// Asks a stage for the size of its buffer, and then runs it.
    fn stage(&self, which: usize, call: impl Fn(*mut usize, P) -> Status) -> Result<()> {
        let mut bytes = 0;
        self.check(call(&mut bytes, null_mut()))?;
        let buffer = self.buffer(which, bytes)?;
        self.check(call(&mut bytes, buffer))
    }

    /// The descriptors of C, with no entries yet, and of the product.
    fn begin(&self) -> Result<[Descriptor; 2]> {
        let (api, (m, n), mut raw) = (&self.api, self.shape, null_mut());
        let (offsets, value) = (address(self.result[0].as_slice()), data_type(self.dtype));
        self.check(unsafe {
            (api.CreateCsr)(
                &mut raw,
                m as i64,
                n as i64,
                0,
                offsets,
                null_mut(),
                null_mut(),
                INDEX_32,
                INDEX_32,
                BASE_ZERO,
                value,
            )
        })?;
        let c = Descriptor(raw, api.DestroySpMat);
        self.check(unsafe { (api.SpGEMM_createDescr)(&mut raw) })?;
        Ok([c, Descriptor(raw, api.SpGEMM_destroyDescr)])
    }

    fn attach_result(&self, c: P) -> Result<()> {
        let [mut m, mut n, mut nnz] = [0; 3];
        self.check(unsafe { (self.api.SpMatGetSize)(c, &mut m, &mut n, &mut nnz) })?;
        let expected = self.result[1].as_slice().len();
        ensure!(nnz as usize == expected, "cuSPARSE counted {nnz} entries, not {expected}");
        let [offsets, columns, values] = self.result.each_ref().map(|it| address(it.as_slice()));
        self.check(unsafe { (self.api.CsrSetPointers)(c, offsets, columns, values) })
    }

    fn time_first(&self) -> Result<f64> {
        Ok(race(&self.cusparse.device, &mut [Box::new(|| self.multiply())])?[0])
    }

    fn multiply(&self) -> Result<()> {
        let (own, scalars) = (self.begin()?, [1.0, 0.0].map(|real| Aligned::new(self.dtype, real)));
        let ([a, b], [c, state]) =
            (self.factors.each_ref().map(|it| it.0), own.each_ref().map(|it| it.0));
        let [one, zero] = scalars.each_ref().map(Aligned::pointer);
        let (api, handle, value, algorithm) =
            (&self.api, self.cusparse.handle, data_type(self.dtype), self.algorithm);
        macro_rules! call {
            ($stage:ident $(, $last:expr)*) => {
                unsafe { (api.$stage)(handle, 0, 0, one, a, b, zero, c, value, algorithm, state $(, $last)*) }
            };
        }
        self.stage(0, |bytes, buffer| call!(SpGEMM_workEstimation, bytes, buffer))?;
        if algorithm == ALGORITHMS[0].1 {
            self.stage(1, |bytes, buffer| call!(SpGEMM_compute, bytes, buffer))?;
        } else {
            let mut needed = 0;
            let answer = &raw mut needed;
            self.stage(2, |bytes, buffer| {
                call!(
                    SpGEMM_estimateMemory,
                    CHUNK,
                    bytes,
                    buffer,
                    if buffer.is_null() { null_mut() } else { answer }
                )
            })?;
            let buffer = self.buffer(1, needed)?;
            self.check(call!(SpGEMM_compute, &mut needed, buffer))?;
        }
        self.attach_result(c)?;
        self.check(call!(SpGEMM_copy))
    }

    fn time_kept(&self) -> Result<f64> {
        let reuse = unsafe { self.cusparse.bind(Reuse::bind, "SpGEMMreuse_") }
            .map_err(|error| error.context(Refusal))?;
        let (own, scalars) = (self.begin()?, [1.0, 0.0].map(|real| Aligned::new(self.dtype, real)));
        let ([a, b], [c, state]) =
            (self.factors.each_ref().map(|it| it.0), own.each_ref().map(|it| it.0));
        let (handle, algorithm) = (self.cusparse.handle, self.algorithm);
        macro_rules! call {
            ($stage:ident $(, $last:expr)*) => {
                unsafe { (reuse.$stage)(handle, 0, 0, a, b, c, algorithm, state $(, $last)*) }
            };
        }
        self.stage(0, |bytes, buffer| call!(workEstimation, bytes, buffer))?;
        let [mut x, mut y, mut z] = [0; 3];
        self.check(call!(nnz, &mut x, null_mut(), &mut y, null_mut(), &mut z, null_mut()))?;
        let buffers = [self.buffer(1, x)?, self.buffer(2, y)?, self.buffer(3, z)?];
        self.check(call!(nnz, &mut x, buffers[0], &mut y, buffers[1], &mut z, buffers[2]))?;
        self.attach_result(c)?;
        self.stage(4, |bytes, buffer| call!(copy, bytes, buffer))?;
        // Only the last two buffers are kept.
        self.buffers.borrow_mut()[..3].fill(None);

        let ([one, zero], value) =
            (scalars.each_ref().map(Aligned::pointer), data_type(self.dtype));
        let compute = || {
            self.check(unsafe {
                (reuse.compute)(handle, 0, 0, one, a, b, zero, c, value, algorithm, state)
            })
        };
        Ok(race(&self.cusparse.device, &mut [Box::new(compute)])?[0])
    }
}

//! cuSPARSE's addition, pruning and transposition. Its outputs and buffers are allocated
//! beforehand, so only its two phases are timed.

use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use anyhow::{Result, ensure};
use spargo::{Csr, Scalar, Vector};
use spargo_gpu::function_table;

use super::{Aligned, BASE_ZERO, Cusparse, Pointer as P, Status, address, data_type, letter};
use crate::bench::editing::Peer;
use crate::bench::plain::Plain;

const COPY_VALUES: c_int = 1;
const TRANSPOSE_ALGORITHM: c_int = 1;

function_table! {
    struct Untyped {
        fn Xcsrgeam2Nnz(P, c_int, c_int, P, c_int, P, P, P, c_int, P, P, P, P, *mut c_int, P) -> Status;
        fn Csr2cscEx2_bufferSize(P, c_int, c_int, c_int, P, P, P, P, P, P, c_int, c_int, c_int, c_int, P) -> Status;
        fn Csr2cscEx2(P, c_int, c_int, c_int, P, P, P, P, P, P, c_int, c_int, c_int, c_int, P) -> Status;
    }
}

function_table! {
    struct Add {
        fn csrgeam2_bufferSizeExt(P, c_int, c_int, P, P, c_int, P, P, P, P, P, c_int, P, P, P, P, P, P, P, P) -> Status;
        fn csrgeam2(P, c_int, c_int, P, P, c_int, P, P, P, P, P, c_int, P, P, P, P, P, P, P, P) -> Status;
    }
}

function_table! {
    struct Prune {
        fn pruneCsr2csr_bufferSizeExt(P, c_int, c_int, c_int, P, P, P, P, P, P, P, P, P, P) -> Status;
        fn pruneCsr2csrNnz(P, c_int, c_int, c_int, P, P, P, P, P, P, P, *mut c_int, P) -> Status;
        fn pruneCsr2csr(P, c_int, c_int, c_int, P, P, P, P, P, P, P, P, P, P) -> Status;
    }
}

/// A matrix as cuSPARSE's older functions take it.
#[derive(Clone, Copy)]
pub struct Raw {
    pub rows: c_int,
    pub cols: c_int,
    pub nnz: c_int,
    pub values: P,
    pub offsets: P,
    pub columns: P,
}

impl<T: Scalar> From<&Csr<T>> for Raw {
    fn from(a: &Csr<T>) -> Self {
        let [rows, cols, nnz] = [a.shape().0, a.shape().1, a.nnz()].map(|count| count as c_int);
        Self {
            rows,
            cols,
            nnz,
            values: address(a.values()),
            offsets: address(a.pattern().offsets()),
            columns: address(a.pattern().columns()),
        }
    }
}

// SAFETY (all three): the tables follow cusparse.h, the inputs outlive the peer, which owns its
// output and buffer, and nothing is filled in unless the count fits.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Cusparse {
    pub fn add<'a, T: Scalar>(
        &'a self,
        alpha: T,
        a: &'a Csr<T>,
        beta: T,
        b: &'a Csr<T>,
        nnz: usize,
    ) -> Result<Peer<'a, T>> {
        let (untyped, typed) =
            unsafe { (self.bind(Untyped::bind, "")?, self.bind(Add::bind, letter::<T>())?) };
        let (shape, a, b, h, d) =
            (a.shape(), Raw::from(a), Raw::from(b), self.handle, self.general);
        let scalars = [alpha, beta].map(Aligned);
        self.peer(shape, nnz, move |c, stage| unsafe {
            let [alpha, beta] = scalars.each_ref().map(Aligned::pointer);
            let (call, last) = match stage {
                Stage::Measure(bytes) => (typed.csrgeam2_bufferSizeExt, bytes),
                Stage::Run(buffer) => {
                    let mut found = 0;
                    self.check((untyped.Xcsrgeam2Nnz)(
                        h, a.rows, a.cols, d, a.nnz, a.offsets, a.columns, d, b.nnz, b.offsets,
                        b.columns, d, c.offsets, &mut found, buffer,
                    ))?;
                    ensure!(found == c.nnz, "cuSPARSE counted {found} entries, not {}", c.nnz);
                    (typed.csrgeam2, buffer)
                }
            };
            self.check(call(
                h, a.rows, a.cols, alpha, d, a.nnz, a.values, a.offsets, a.columns, beta, d, b.nnz,
                b.values, b.offsets, b.columns, d, c.values, c.offsets, c.columns, last,
            ))
        })
    }

    pub fn prune<'a, T: Scalar>(
        &'a self,
        a: &'a Csr<T>,
        threshold: T::Real,
        nnz: usize,
    ) -> Result<Peer<'a, T>> {
        let api = unsafe { self.bind(Prune::bind, letter::<T>()) }?;
        let (shape, a, h, d) = (a.shape(), Raw::from(a), self.handle, self.general);
        let threshold = Aligned(threshold);
        self.peer(shape, nnz, move |c, stage| unsafe {
            let threshold = threshold.pointer();
            let (call, last) = match stage {
                Stage::Measure(bytes) => (api.pruneCsr2csr_bufferSizeExt, bytes),
                Stage::Run(buffer) => {
                    let mut found = 0;
                    self.check((api.pruneCsr2csrNnz)(
                        h, a.rows, a.cols, a.nnz, d, a.values, a.offsets, a.columns, threshold, d,
                        c.offsets, &mut found, buffer,
                    ))?;
                    ensure!(found == c.nnz, "cuSPARSE counted {found} entries, not {}", c.nnz);
                    (api.pruneCsr2csr, buffer)
                }
            };
            self.check(call(
                h, a.rows, a.cols, a.nnz, d, a.values, a.offsets, a.columns, threshold, d,
                c.values, c.offsets, c.columns, last,
            ))
        })
    }

    pub fn transpose<'a, T: Scalar>(&'a self, a: &'a Csr<T>) -> Result<Peer<'a, T>> {
        let api = unsafe { self.bind(Untyped::bind, "") }?;
        let (shape, nnz, a) = ((a.shape().1, a.shape().0), a.nnz(), Raw::from(a));
        self.peer(shape, nnz, move |c, stage| unsafe {
            let (call, last) = match stage {
                Stage::Measure(bytes) => (api.Csr2cscEx2_bufferSize, bytes),
                Stage::Run(buffer) => (api.Csr2cscEx2, buffer),
            };
            self.check(call(
                self.handle,
                a.rows,
                a.cols,
                a.nnz,
                a.values,
                a.offsets,
                a.columns,
                c.values,
                c.offsets,
                c.columns,
                data_type::<T>(),
                COPY_VALUES,
                BASE_ZERO,
                TRANSPOSE_ALGORITHM,
                last,
            ))
        })
    }

    /// Allocates an output, and the buffer that `call` asks for.
    fn peer<'a, T: Scalar>(
        &'a self,
        shape: (usize, usize),
        nnz: usize,
        call: impl Fn(Raw, Stage) -> Result<()> + 'a,
    ) -> Result<Peer<'a, T>> {
        self.block_peer(shape, nnz, 1, call)
    }

    /// The same, for an output whose entries are blocks of `area` values.
    pub(super) fn block_peer<'a, T: Scalar>(
        &'a self,
        shape: (usize, usize),
        nnz: usize,
        area: usize,
        call: impl Fn(Raw, Stage) -> Result<()> + 'a,
    ) -> Result<Peer<'a, T>> {
        let device = &self.device;
        let output = Rc::new((
            Vector::zeros(device, shape.0 + 1)?,
            Vector::zeros(device, nnz)?,
            Vector::zeros(device, nnz * area)?,
        ));
        let [rows, cols, nnz] = [shape.0, shape.1, nnz].map(|count| count as c_int);
        let c = Raw {
            rows,
            cols,
            nnz,
            offsets: address(&output.0),
            columns: address(&output.1),
            values: address(&output.2),
        };
        let mut bytes = 0_usize;
        call(c, Stage::Measure(ptr::from_mut(&mut bytes).cast()))?;
        let owned = (Vector::<u8>::zeros(device, bytes.max(1))?, output.clone());
        let run = move || {
            // Borrowed whole, so that the closure keeps the output alive too.
            let owned = &owned;
            call(c, Stage::Run(address(&owned.0)))
        };
        let result = move || {
            Ok(Plain {
                shape,
                offsets: output.0.to_vec()?,
                columns: output.1.to_vec()?,
                values: output.2.to_vec()?,
            })
        };
        Ok((Box::new(run), Box::new(result)))
    }
}

pub enum Stage {
    /// Write the buffer's size here.
    Measure(P),
    /// Do the work, with this buffer.
    Run(P),
}

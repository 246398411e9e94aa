//! cuSPARSE's addition, pruning and transposition. Its outputs and buffers are allocated
//! beforehand, so only its two phases are timed.

use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use anyhow::{Result, ensure};
use spargo::Dtype;
use spargo_dyn::{Matrix, Vector};
use spargo_gpu::function_table;

use super::{Aligned, BASE_ZERO, Cusparse, Pointer as P, Status, address, data_type, letter};
use crate::plain::{Peer, Plain};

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

impl From<&Matrix> for Raw {
    fn from(a: &Matrix) -> Self {
        let pattern = a.pattern().view();
        let [rows, cols, nnz] = [pattern.shape().0, pattern.shape().1, pattern.columns().len()]
            .map(|count| count as c_int);
        let [values, offsets, columns] =
            [a.values(), pattern.offsets(), pattern.columns()].map(address);
        Self { rows, cols, nnz, values, offsets, columns }
    }
}

// SAFETY (all three): the tables follow cusparse.h, the inputs outlive the peer, which owns its
// output and buffer, and nothing is filled in unless the count fits.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Cusparse {
    pub fn add<'a>(
        &'a self,
        alpha: f64,
        a: &'a Matrix,
        beta: f64,
        b: &'a Matrix,
        nnz: usize,
    ) -> Result<Peer<'a>> {
        let dtype = a.dtype();
        let (untyped, typed) =
            unsafe { (self.bind(Untyped::bind, "")?, self.bind(Add::bind, letter(dtype))?) };
        let (shape, a, b, h, d) =
            (a.shape(), Raw::from(a), Raw::from(b), self.handle, self.general);
        let scalars = [alpha, beta].map(|real| Aligned::new(dtype, real));
        self.peer(dtype, shape, (nnz, 1), move |c, stage| unsafe {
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

    pub fn prune<'a>(&'a self, a: &'a Matrix, threshold: f64, nnz: usize) -> Result<Peer<'a>> {
        let dtype = a.dtype();
        let api = unsafe { self.bind(Prune::bind, letter(dtype)) }?;
        let (shape, a, h, d) = (a.shape(), Raw::from(a), self.handle, self.general);
        let threshold = Aligned::new(dtype, threshold);
        self.peer(dtype, shape, (nnz, 1), move |c, stage| unsafe {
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

    pub fn transpose<'a>(&'a self, a: &'a Matrix) -> Result<Peer<'a>> {
        let dtype = a.dtype();
        let api = unsafe { self.bind(Untyped::bind, "") }?;
        let (shape, nnz, a) = ((a.shape().1, a.shape().0), a.nnz(), Raw::from(a));
        self.peer(dtype, shape, (nnz, 1), move |c, stage| unsafe {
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
                data_type(dtype),
                COPY_VALUES,
                BASE_ZERO,
                TRANSPOSE_ALGORITHM,
                last,
            ))
        })
    }

    /// Allocates an output whose `nnz` entries are blocks of `area` values, and the buffer that `call` asks for.
    pub(super) fn peer<'a>(
        &'a self,
        dtype: Dtype,
        shape: (usize, usize),
        (nnz, area): (usize, usize),
        call: impl Fn(Raw, Stage) -> Result<()> + 'a,
    ) -> Result<Peer<'a>> {
        let zeros = |dtype, len| Vector::zeros(&self.device, dtype, len);
        let output = Rc::new((
            zeros(Dtype::I32, shape.0 + 1)?,
            zeros(Dtype::I32, nnz)?,
            zeros(dtype, nnz * area)?,
        ));
        let [rows, cols, nnz] = [shape.0, shape.1, nnz].map(|count| count as c_int);
        let c = Raw {
            rows,
            cols,
            nnz,
            offsets: address(output.0.as_slice()),
            columns: address(output.1.as_slice()),
            values: address(output.2.as_slice()),
        };
        let mut bytes = 0_usize;
        call(c, Stage::Measure(ptr::from_mut(&mut bytes).cast()))?;
        let owned = (self.buffer(bytes)?, output.clone());
        let run = move || {
            // Borrowed whole, so that the closure keeps the output alive too.
            let owned = &owned;
            call(c, Stage::Run(address(owned.0.as_slice())))
        };
        let result = move || {
            Ok(Plain {
                dtype,
                shape,
                offsets: output.0.as_slice().to_i32s()?,
                columns: output.1.as_slice().to_i32s()?,
                values: output.2.as_slice().numbers()?,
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

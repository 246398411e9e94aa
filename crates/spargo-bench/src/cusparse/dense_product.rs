//! cuSPARSE's product with a dense matrix, at its best: each CSR algorithm, preprocessed.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr;

use anyhow::Result;
use spargo::Layout;
use spargo_dyn::{Dense, DenseView, Matrix, Vector};
use spargo_gpu::function_table;

use super::product::Descriptor;
use super::{Aligned, Cusparse, Pointer, Status, address, data_type};
use crate::clock::Contender;

const ALGORITHMS: [(&str, c_int); 4] =
    [("SPMM_ALG_DEFAULT", 0), ("SPMM_CSR_ALG1", 4), ("SPMM_CSR_ALG2", 6), ("SPMM_CSR_ALG3", 12)];
const ORDER_COL: c_int = 1;
const ORDER_ROW: c_int = 2;
const NOT_SUPPORTED: Status = 10;

function_table! {
    pub(super) struct Api {
        fn CreateDnMat(*mut Pointer, i64, i64, i64, Pointer, c_int, c_int) -> Status;
        fn DestroySpMat(Pointer) -> Status;
        fn DestroyDnMat(Pointer) -> Status;
        fn SpMM_bufferSize(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SpMM_preprocess(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SpMM(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
    }
}

pub(super) type Stage = unsafe extern "C" fn(
    Pointer,
    c_int,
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

impl Cusparse {
    /// Y = A·X by each algorithm that takes these operands, with its name.
    pub fn dense_products<'a>(
        &'a self,
        a: &'a Matrix,
        x: DenseView<'a>,
        y: &'a RefCell<Vector>,
    ) -> Result<Vec<(&'static str, Contender<'a>)>> {
        // SAFETY: the signatures are those of cusparse.h.
        let api = unsafe { self.bind(Api::bind, "") }?;
        let (dtype, mut contenders) = (a.dtype(), Vec::<(_, Contender)>::new());
        for (name, algorithm) in ALGORITHMS {
            let descriptors = [
                Descriptor(self.describe(a)?, api.DestroySpMat),
                self.dense(&api, x)?,
                self.dense(
                    &api,
                    Dense::packed((a.shape().0, x.shape.1), x.layout, y.borrow().as_slice()),
                )?,
            ];
            let call = move |stage: Stage, last: Pointer| {
                let ([a, x, y], (one, zero)) = (
                    descriptors.each_ref().map(|own| own.0),
                    (Aligned::new(dtype, 1.0), Aligned::new(dtype, 0.0)),
                );
                // SAFETY: the descriptors and their arrays are live, and `last` is what this stage takes.
                unsafe {
                    stage(
                        self.handle,
                        0,
                        0,
                        one.pointer(),
                        a,
                        x,
                        zero.pointer(),
                        y,
                        data_type(dtype),
                        algorithm,
                        last,
                    )
                }
            };
            let mut bytes = 0_usize;
            match call(api.SpMM_bufferSize, (&raw mut bytes).cast()) {
                NOT_SUPPORTED => continue,
                status => self.check(status)?,
            }
            let (buffer, multiply) = (self.buffer(bytes)?, api.SpMM);
            match [api.SpMM_preprocess, multiply]
                .map(|stage| call(stage, address(buffer.as_slice())))
            {
                [_, NOT_SUPPORTED] => continue,
                [NOT_SUPPORTED, status] => self.check(status)?,
                statuses => statuses.into_iter().try_for_each(|status| self.check(status))?,
            }
            contenders.push((
                name,
                Box::new(move || self.check(call(multiply, address(buffer.as_slice())))),
            ));
        }
        Ok(contenders)
    }

    pub(super) fn dense(&self, api: &Api, x: DenseView<'_>) -> Result<Descriptor> {
        let (mut raw, [m, n, leading]) =
            (ptr::null_mut(), [x.shape.0, x.shape.1, x.leading].map(|size| size as i64));
        let (dtype, order) =
            (x.values.dtype(), if x.layout == Layout::RowMajor { ORDER_ROW } else { ORDER_COL });
        // SAFETY: this only notes the address.
        self.check(unsafe {
            (api.CreateDnMat)(&mut raw, m, n, leading, address(x.values), data_type(dtype), order)
        })?;
        Ok(Descriptor(raw, api.DestroyDnMat))
    }
}

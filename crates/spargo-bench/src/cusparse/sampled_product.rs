//! cuSPARSE's sampled product, preprocessed.

use std::ffi::c_int;

use anyhow::Result;
use spargo_dyn::{DenseView, Matrix};
use spargo_gpu::function_table;

use super::product::Descriptor;
use super::{Aligned, Cusparse, Pointer, Status, address, data_type, dense_product};
use crate::clock::Contender;

const NOT_TRANSPOSED: c_int = 0;
const TRANSPOSED: c_int = 1;
const ONLY_ALGORITHM: c_int = 0;

function_table! {
    struct Api {
        fn DestroySpMat(Pointer) -> Status;
        fn SDDMM_bufferSize(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SDDMM_preprocess(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
        fn SDDMM(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
    }
}

impl Cusparse {
    /// Overwrites the values of C with U·Vᵀ at its places. All their arrays must outlive the result.
    pub fn sampled_product<'a>(
        &'a self,
        c: &Matrix,
        u: DenseView<'a>,
        v: DenseView<'a>,
    ) -> Result<Contender<'a>> {
        // SAFETY: the signatures are those of cusparse.h.
        let (api, dense) =
            unsafe { (self.bind(Api::bind, "")?, self.bind(dense_product::Api::bind, "")?) };
        let (dtype, c) = (c.dtype(), Descriptor(self.describe(c)?, api.DestroySpMat));
        let descriptors = [self.dense(&dense, u)?, self.dense(&dense, v)?, c];
        let call = move |stage: dense_product::Stage, last: Pointer| {
            let [u, v, c] = descriptors.each_ref().map(|own| own.0);
            let scalars = [1.0, 0.0].map(|real| Aligned::new(dtype, real));
            let ([one, zero], kind) = (scalars.each_ref().map(Aligned::pointer), data_type(dtype));
            // SAFETY: the descriptors and their arrays are live, and `last` is what this stage takes.
            self.check(unsafe {
                stage(
                    self.handle,
                    NOT_TRANSPOSED,
                    TRANSPOSED,
                    one,
                    u,
                    v,
                    zero,
                    c,
                    kind,
                    ONLY_ALGORITHM,
                    last,
                )
            })
        };
        let mut bytes = 0_usize;
        call(api.SDDMM_bufferSize, (&raw mut bytes).cast())?;
        let (buffer, sample) = (self.buffer(bytes)?, api.SDDMM);
        call(api.SDDMM_preprocess, address(buffer.as_slice()))?;
        Ok(Box::new(move || call(sample, address(buffer.as_slice()))))
    }
}

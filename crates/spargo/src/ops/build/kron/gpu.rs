//! The Kronecker product on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::phases::Arrays;
use crate::format::{Blocking, Blocks, BlocksArg, CsrView, PatternArg, Walk};
use crate::kernel::{grid_striding, program};

const WALK: Walk = Walk { items: 4 };

static KRON: Program<Args> = program!(
    "kron",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["kron.cu"]
);

kernel_args! {
    struct Args {
        a: PatternArg,
        b: PatternArg,
        result: BlocksArg,
        a_values: Address as "const Value*",
        b_values: Address as "const Value*",
        products: Address as "Value*",
        b_width: usize,
    }
}

/// The indices can number the result, which has this `shape`.
pub fn kron<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    b: CsrView<'_, T, X>,
    shape: (usize, usize),
) -> Result<Arrays<T, X>> {
    let (device, nnz) = (a.device(), a.nnz() * b.nnz());
    let offsets = Vector::unwritten(device, shape.0 + 1)?;
    let (mut columns, mut values) =
        (Vector::unwritten(device, nnz)?, Vector::unwritten(device, nnz)?);
    let result = Blocks::<X> {
        blocking: Blocking::entries(shape),
        base: a.pattern.base,
        offsets: offsets.as_slice(),
        columns: columns.as_mut_slice().as_mut_ptr(),
        count: Some(nnz),
    };
    let args = Args {
        a: a.pattern.into(),
        b: b.pattern.into(),
        result: result.into(),
        a_values: a.values.address(),
        b_values: b.values.address(),
        products: values.as_mut_slice().address(),
        b_width: b.shape().1,
    };
    let kernel = |entry| gpu.kernel(&KRON, &WALK.defines::<T, X>(), entry);
    // SAFETY: both matrices are valid, and the result has room for every pair of their entries.
    unsafe {
        gpu.launch(kernel("start_rows")?, grid_striding(gpu, shape.0 + 1, Walk::BLOCK), &args)?;
        gpu.launch(kernel("multiply")?, WALK.grid(gpu, nnz), &args)?;
    }
    Ok(Arrays { offsets, columns, values })
}

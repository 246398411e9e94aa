//! Dense conversions on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Kernel, Program, kernel_args};

use crate::algo::scan::scan;
use crate::base::{Base, Indices, Result, Scalar};
use crate::device::{SliceMut, Vector};
use crate::format::phases::{Arrays, Count};
use crate::format::{Blocking, Blocks, BlocksArg, BsrView, CsrView, DenseView, Walk};
use crate::kernel::{grid_of_warps, program};

const WALK: Walk = Walk { items: 4 };
/// The items of a dense matrix that one warp compresses.
const SHARE: u32 = 2048;

static CONVERT: Program<Args> = program!(
    "dense",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["convert.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "Value*",
        dense: Address as "Value*",
        leading: usize,
        /// Each share's count, and then its first entry.
        starts: Address as "Offset*",
    }
}

fn converter<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<Args>> {
    let share = [Define::Int("SHARE", SHARE)];
    Ok(gpu.kernel(&CONVERT, &[&WALK.defines::<T, X>()[..], &share].concat(), entry)?)
}

/// The entries of a row-major matrix.
pub fn compress<T: Scalar, X: Indices>(gpu: &Gpu, dense: DenseView<'_, T>) -> Result<Arrays<T, X>> {
    let (shape, device) = (dense.shape(), dense.device());
    let shares = (shape.0 * shape.1).div_ceil(SHARE as usize);
    let (offsets, mut starts) =
        (Vector::zeros(device, shape.0 + 1)?, Vector::<X::Offset>::unwritten(device, shares + 1)?);
    let starts_address = starts.as_slice().address();
    let launch = |entry, columns: *const X::Column, values| {
        let blocking = Blocking::entries(shape);
        let a = Blocks::<X> {
            blocking,
            base: Base::Zero,
            offsets: offsets.as_slice(),
            columns,
            count: None,
        };
        let (leading, dense) = (dense.frame.leading, dense.values.address());
        let args = Args { a: a.into(), values, dense, leading, starts: starts_address };
        // SAFETY: each share has a start. Only the second kernel writes entries, as many as the first counted.
        Result::<()>::Ok(unsafe {
            gpu.launch(
                converter::<T, X>(gpu, entry)?,
                grid_of_warps(gpu, shares, Walk::BLOCK),
                &args,
            )
        }?)
    };
    launch("count_entries", std::ptr::null(), 0)?;
    let len = Count::<X>::queued(gpu, scan(gpu, starts.as_mut_slice(), 0)?, Base::Zero).wait()?;
    let (columns, values) = (Vector::unwritten(device, len)?, Vector::unwritten(device, len)?);
    launch("write_entries", columns.as_slice().as_ptr(), values.as_slice().address())?;
    Ok(Arrays { offsets, columns, values })
}

/// Writes a canonical matrix's entries among packed, row-major zeros.
pub fn spread<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    items: SliceMut<'_, T>,
) -> Result<()> {
    let (pattern, values) = (Blocks::from(BsrView::of_entries(a)).into(), a.values.address());
    let args = Args { a: pattern, values, dense: items.address(), leading: a.shape().1, starts: 0 };
    // SAFETY: the matrix is valid, and there is an item for each of its rows and columns.
    Ok(unsafe { gpu.launch(converter::<T, X>(gpu, "spread")?, WALK.grid(gpu, a.nnz()), &args) }?)
}

//! From blocks to CSR on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Kernel, Program, kernel_args};

use crate::algo::scan::{LookBack, scan};
use crate::base::{Indices, Result, Scalar};
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{Blocking, Blocks, BlocksArg, Walk, address};
use crate::kernel::{grid_striding, program};

const WALK: Walk = Walk { items: 8 };

static EXPAND: Program<Args> = program!(
    "expand",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["expand.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        to: BlocksArg,
        /// Null for the pattern alone.
        values: Address as "const Value*",
        to_values: Address as "Value*",
        total: Address as "u64*",
    }
}

fn kernel<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<Args>> {
    Ok(gpu.kernel(&EXPAND, &WALK.defines::<T, X>(), entry)?)
}

/// # Safety
///
/// As for [`super::count`].
pub unsafe fn count<X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    out: CountOutput<'_, X>,
) -> Result<Count<X>> {
    let to = Blocks::of_count(Blocking::entries(a.blocking.shape), &out);
    let (rows, cols) = a.blocking.shape;
    let launch = |entry, total| -> Result<()> {
        let args = Args { a: a.into(), to: to.into(), values: 0, to_values: 0, total };
        let grid = grid_striding(gpu, rows + 1, Walk::BLOCK);
        // SAFETY: the caller vouches for the pattern, and the offsets were checked. No value is touched.
        Ok(unsafe { gpu.launch(kernel::<f32, X>(gpu, entry)?, grid, &args) }?)
    };
    let look_back = if cols.is_multiple_of(a.blocking.block.1) {
        let look_back = LookBack::new(gpu, 0)?;
        launch("start_rows", look_back.address())?;
        look_back
    } else {
        launch("measure_rows", 0)?;
        scan(gpu, out.offsets, out.base as usize)?
    };
    Ok(Count::queued(gpu, look_back, out.base))
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: Blocks<'_, X>,
    values: *const T,
    target: Target<'_, T, X>,
) -> Result<()> {
    let to = Blocks::of_target(Blocking::entries(a.blocking.shape), &target).into();
    let args = Args {
        a: a.into(),
        to,
        values: address(values),
        to_values: address(target.values),
        total: 0,
    };
    let grid = WALK.grid_over(gpu, a);
    // SAFETY: the caller vouches for the input and the target.
    Ok(unsafe { gpu.launch(kernel::<T, X>(gpu, "write_entries")?, grid, &args) }?)
}

//! The values of a product, by the kernels of `numeric.cu`.

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::super::Product;
use super::tasks::{BLOCK, FLAG_SPACING, Queues, Tasks, Turns, Values, defines};
use super::{FactorsArg, Symbolic, grid_for_queue};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::phases::Target;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{flag, grid_of_threads, program};

/// A list this many times as long as a piece is searched, not walked.
const SEARCH_RATIO: u32 = 8;

static NUMERIC: Program<Args> = program!(
    "spgemm numeric",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh"],
    ["factors.cuh", "merge.cuh", "batch.cuh", "tasks.cuh", "piece.cuh", "numeric.cu"]
);

kernel_args! {
    struct Args {
        factors: FactorsArg,
        c: PatternArg,
        values: Values,
        /// Where tiny rows write their columns, unless C is a mask.
        columns: Address as "Column*",
        tasks: Tasks,
        turns: Turns,
    }
}

/// Queues the rows, and sums them all. With no `columns` to write, C is a mask.
unsafe fn sum<T: Scalar, X: Indices>(
    gpu: &Gpu,
    product: Product<'_, T, X>,
    c: PatternArg,
    (columns, sums): (Option<Address>, Address),
) -> Result<()> {
    let (factors, rows) = (product.factors(), product.a.shape().0);
    let queues = Queues::new::<X>(gpu, rows, Turns::bytes(factors.a.nnz()))?;
    let args = Args {
        factors: factors.into(),
        c,
        values: Values::of(product, sums),
        columns: columns.unwrap_or(0),
        tasks: queues.tasks,
        turns: Turns::at(queues.spare()),
    };
    let own = [flag("MASKED", columns.is_none()), Define::Int("SEARCH_RATIO", SEARCH_RATIO)];
    let kernel = |entry| gpu.kernel(&NUMERIC, &defines::<T, X>(&own), entry);
    // About the most tasks that are worth a warp each. Only the card knows their number.
    let tasks = rows + factors.nnz() / FLAG_SPACING;
    // SAFETY: see the module's contract.
    unsafe {
        gpu.launch(kernel("tiny_rows")?, grid_of_threads(rows, BLOCK), &args)?;
        Ok(gpu.launch(kernel("search_and_sum")?, grid_for_queue(gpu, tasks, BLOCK), &args)?)
    }
}

pub unsafe fn fill<T: Scalar, X: Indices>(
    symbolic: &Symbolic<'_, X>,
    product: Product<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let ((columns, sums), c) = (target.addresses(), PatternArg::of_target(&target));
    // SAFETY: see the module's contract.
    unsafe {
        symbolic.fill_columns(target.without_values(), false)?;
        sum(symbolic.gpu, product, c, (Some(columns), sums))
    }
}

pub unsafe fn sum_masked<T: Scalar, X: Indices>(
    gpu: &Gpu,
    product: Product<'_, T, X>,
    c: PatternView<'_, X>,
    sums: SliceMut<'_, T>,
) -> Result<()> {
    // SAFETY: see the module's contract.
    unsafe { sum(gpu, product, c.into(), (None, sums.address())) }
}

//! Assembly on a GPU: sort the positions by column and then by row, and keep the first of each run.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::{Ordering, Repeats};
use crate::algo::rank::offsets_of_rows;
use crate::algo::scan::scan;
use crate::algo::sort::sort;
use crate::base::{Base, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Pattern, PatternView};
use crate::kernel::{IndexTypes, RunIf, ValueType, grid_striding, program};

const BLOCK: u32 = 256;

static ORDER: Program<Args> = program!("assembly order", ["portable.cuh"], ["order.cu"]);
static SUM: Program<SumArgs> = program!("assembly sum", ["portable.cuh", "scalar.cuh"], ["sum.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        rows: Address as "const Column*",
        columns: Address as "const Column*",
        /// One for each given entry, and one more.
        numbers: Address as "Offset*",
        to_rows: Address as "Column*",
        to_columns: Address as "Column*",
        starts: Address as "Offset*",
        stray: Address as "u64*",
        len: usize,
        shape: [usize; 2] as "u64[2]",
    }

    struct SumArgs as Args {
        order: Address as "const Offset*",
        starts: Address as "const Offset*",
        values: Address as "const Value*",
        sums: Address as "Value*",
        given: usize,
        entries: usize,
        keeps_last: u64,
    }
}

/// Keys, tags and positions.
type Records<X> = (
    Vector<<X as Indices>::Column>,
    Vector<<X as Indices>::Column>,
    Vector<<X as Indices>::Offset>,
);

fn launch<X: Indices>(gpu: &Gpu, entry: &'static str, args: Args) -> Result<()> {
    let index = IndexTypes::of::<X>();
    let kernel =
        gpu.kernel(&ORDER, &[index.offset, index.column, Define::Int("BLOCK", BLOCK)], entry)?;
    // SAFETY: each caller passes the arrays that its kernel uses, of the lengths that `order.cu` states.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, args.len, BLOCK), &args) }?)
}

/// The position of the first triplet that is outside the matrix.
pub fn first_stray<X: Indices>(
    gpu: &Gpu,
    shape: (usize, usize),
    rows: Slice<'_, X::Column>,
    columns: Slice<'_, X::Column>,
) -> Result<Option<usize>> {
    let (stray, len) = (gpu.zeroed::<u64>(1)?, rows.len());
    let args = Args {
        rows: rows.address(),
        columns: columns.address(),
        stray: stray.address(),
        len,
        shape: shape.into(),
        ..Args::default()
    };
    launch::<X>(gpu, "find_stray", args)?;
    let [from_end] = stray.read::<u64, 1>()?;
    Ok((from_end > 0).then(|| len - from_end as usize))
}

pub fn order_rows<X: Indices>(gpu: &Gpu, pattern: PatternView<'_, X>) -> Result<Ordering<X>> {
    let rows = pattern.rows_of_entries(gpu, pattern.base)?;
    order(gpu, pattern.shape, pattern.base, rows.as_slice(), pattern.columns)
}

/// The rows and columns are inside the shape, and count from `base`.
pub fn order<X: Indices>(
    gpu: &Gpu,
    shape: (usize, usize),
    base: Base,
    rows: Slice<'_, X::Column>,
    columns: Slice<'_, X::Column>,
) -> Result<Ordering<X>> {
    let (device, len) = (rows.device(), rows.len());
    let mut numbers = Vector::<X::Offset>::unwritten(device, len + 1)?;
    let args = Args { numbers: numbers.as_slice().address(), len, ..Args::default() };
    launch::<X>(gpu, "number", args)?;

    let sorted = |bound: usize, keys, tags, positions| -> Result<Records<X>> {
        let mut to = (
            Vector::unwritten(device, len)?,
            Vector::unwritten(device, len)?,
            Vector::unwritten(device, len)?,
        );
        sort::<X::Offset, _, _>(
            gpu,
            RunIf::ALWAYS,
            bound + base as usize,
            (keys, tags, positions),
            (to.0.as_mut_slice(), to.1.as_mut_slice(), to.2.as_mut_slice()),
        )?;
        Ok(to)
    };
    let by_column = sorted(shape.1, columns, rows, numbers.as_slice().slice(0..len))?;
    let (rows, columns, order) =
        sorted(shape.0, by_column.1.as_slice(), by_column.0.as_slice(), by_column.2.as_slice())?;
    drop(by_column);

    let args =
        Args { rows: rows.as_slice().address(), columns: columns.as_slice().address(), ..args };
    launch::<X>(gpu, "flag_heads", args)?;
    let nnz = scan(gpu, numbers.as_mut_slice(), 0)?.total()?;
    let (to_rows, to_columns, starts) = (
        Vector::<X::Column>::unwritten(device, nnz)?,
        Vector::unwritten(device, nnz)?,
        Vector::unwritten(device, nnz)?,
    );
    let outputs = (
        to_rows.as_slice().address(),
        to_columns.as_slice().address(),
        starts.as_slice().address(),
    );
    launch::<X>(
        gpu,
        "collect_heads",
        Args { to_rows: outputs.0, to_columns: outputs.1, starts: outputs.2, ..args },
    )?;

    let mut offsets = Vector::unwritten(device, shape.0 + 1)?;
    offsets_of_rows(gpu, RunIf::ALWAYS, to_rows.as_slice(), base, offsets.as_mut_slice(), base)?;
    Ok(Ordering {
        pattern: Pattern::trusted(shape, base, offsets, to_columns, true),
        order,
        starts,
    })
}

pub fn sum<T: Scalar, X: Indices>(
    gpu: &Gpu,
    ordering: &Ordering<X>,
    values: Slice<'_, T>,
    repeats: Repeats,
    sums: SliceMut<'_, T>,
) -> Result<()> {
    let value = ValueType::of::<T>();
    let kernel = gpu.kernel(
        &SUM,
        &[value.real, value.complex, IndexTypes::of::<X>().offset, Define::Int("BLOCK", BLOCK)],
        "sum",
    )?;
    let (order, starts) =
        (ordering.order.as_slice().address(), ordering.starts.as_slice().address());
    let args = SumArgs {
        order,
        starts,
        values: values.address(),
        sums: sums.address(),
        given: values.len(),
        entries: sums.len(),
        keeps_last: (repeats == Repeats::Last).into(),
    };
    // SAFETY: the caller has checked both lengths against the ordering.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, sums.len(), BLOCK), &args) }?)
}

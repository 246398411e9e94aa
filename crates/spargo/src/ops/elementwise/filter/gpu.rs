//! Filtering on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::algo::scan::scan;
use crate::base::{Base, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::phases::Arrays;
use crate::format::{CsrView, PatternArg};
use crate::kernel::{IndexTypes, ValueType, counters, grid_of_threads, program};

const BLOCK: u32 = 256;
/// The entries that a thread takes, whose loads are in flight together.
const ITEMS: u32 = 4;
/// Sorting a row by counting takes time by the square of its length. Past this, two transpositions are faster.
const MAX_RANKED_ROW: u32 = 512;

static FILTER: Program<Args> =
    program!("filter", ["portable.cuh", "scalar.cuh", "pattern.cuh"], ["filter.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        values: Address as "const Value*",
        keys: Address as "Offset*",
        factors: Address as "const Value*",
        is_by_column: u64,
        /// A bit for each entry that stays, and a word more.
        marks: Address as "Mask*",
        /// For each word of marks: how many it has, and after a scan how many are before it.
        before: Address as "Offset*",
        to_offsets: Address as "Offset*",
        to_columns: Address as "Column*",
        to_values: Address as "Value*",
        /// Of each entry.
        rows: Address as "const Column*",
        flag: Address as "u64*",
        len: usize,
    }
}

/// # Safety
///
/// The arrays are those that the kernel uses for `len` items.
unsafe fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    len: usize,
    args: Args,
) -> Result<()> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let (block, items) = (Define::Int("BLOCK", BLOCK), Define::Int("ITEMS", ITEMS));
    let longest = Define::Int("MAX_RANKED_ROW", MAX_RANKED_ROW);
    let defines = [value.real, value.complex, index.offset, index.column, block, items, longest];
    let grid = grid_of_threads(len.div_ceil((BLOCK * ITEMS) as usize) * BLOCK as usize, BLOCK);
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(gpu.kernel(&FILTER, &defines, entry)?, grid, &Args { len, ..args }) }?)
}

/// Writes each column's place in the list, or else -1.
///
/// # Safety
///
/// There is a key for each column that the list names.
pub unsafe fn invert<T: Scalar, X: Indices>(
    gpu: &Gpu,
    list: Slice<'_, X::Column>,
    keys: SliceMut<'_, X::Offset>,
) -> Result<()> {
    let args = Args { keys: keys.address(), to_columns: list.address(), ..Args::default() };
    // SAFETY: the caller vouches for the list.
    unsafe {
        launch::<T, X>(gpu, "clear_keys", keys.len(), args)?;
        launch::<T, X>(gpu, "number_keys", list.len(), args)
    }
}

/// Whether [`filter`] and [`sorted`] can take the columns of a list that does not ascend: it has no repeat,
/// and the rows are short. It waits for the answer.
///
/// # Safety
///
/// The keys are those that [`invert`] wrote for the list.
pub unsafe fn can_shuffle<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    list: Slice<'_, X::Column>,
    keys: Slice<'_, X::Offset>,
) -> Result<bool> {
    let (keys, to_columns) = (keys.address(), list.address());
    let args = Args { a: a.pattern.into(), keys, to_columns, ..Args::default() };
    // SAFETY: the caller vouches for the keys, and the matrix is valid.
    let look = |flag| unsafe {
        launch::<T, X>(gpu, "find_repeats", list.len(), Args { flag, ..args })?;
        launch::<T, X>(gpu, "find_long_rows", a.shape().0, Args { flag, ..args })
    };
    Ok(counters(gpu, look)? == [0])
}

/// The arrays of a matrix, with each row's columns in order.
///
/// # Safety
///
/// No row has a column twice.
pub unsafe fn sorted<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
) -> Result<Arrays<T, X>> {
    let (device, rows) = (a.device(), a.pattern.rows_of_entries(gpu, Base::Zero)?);
    let (mut columns, mut values) =
        (Vector::unwritten(device, a.nnz())?, Vector::unwritten(device, a.nnz())?);
    let args = Args {
        a: a.pattern.into(),
        values: a.values.address(),
        rows: rows.as_slice().address(),
        to_columns: columns.as_mut_slice().address(),
        to_values: values.as_mut_slice().address(),
        ..Args::default()
    };
    // SAFETY: the ranks of a row's entries differ, so each place is written once.
    unsafe { launch::<T, X>(gpu, "rank", a.nnz(), args) }?;
    Ok(Arrays { offsets: Vector::from_slice(device, a.pattern.offsets)?, columns, values })
}

/// The entries whose keys are not negative.
///
/// # Safety
///
/// With `factors`, each entry has a key, which numbers the factor that it is multiplied by. Without,
/// each column has one, which is its new number.
pub unsafe fn filter<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    keys: Slice<'_, X::Offset>,
    factors: Option<Slice<'_, T>>,
) -> Result<Arrays<T, X>> {
    let (device, warp) = (a.device(), gpu.info().warp_width as usize);
    let words = a.nnz() / warp + 1;
    let marks = gpu.allocate::<u8>(words * warp / 8)?;
    let mut before = Vector::<X::Offset>::unwritten(device, words + 1)?;
    let mut offsets = Vector::unwritten(device, a.shape().0 + 1)?;
    let args = Args {
        a: a.pattern.into(),
        values: a.values.address(),
        keys: keys.address(),
        factors: factors.map_or(0, |factors| factors.address()),
        is_by_column: factors.is_none().into(),
        marks: marks.address(),
        before: before.as_mut_slice().address(),
        to_offsets: offsets.as_mut_slice().address(),
        ..Args::default()
    };
    // SAFETY: the caller vouches for the keys, and the output is sized by a count of them.
    unsafe {
        launch::<T, X>(gpu, "mark", a.nnz() + 1, args)?;
        let counted = scan(gpu, before.as_mut_slice(), 0)?;
        launch::<T, X>(gpu, "read_offsets", offsets.len(), args)?;
        let len = counted.total()?;
        let (mut columns, mut values) =
            (Vector::unwritten(device, len)?, Vector::unwritten(device, len)?);
        let (to_columns, to_values) =
            (columns.as_mut_slice().address(), values.as_mut_slice().address());
        launch::<T, X>(gpu, "compact", a.nnz(), Args { to_columns, to_values, ..args })?;
        Ok(Arrays { offsets, columns, values })
    }
}

//! A stencil with few values, by its diagonals. `diagonals.cu` describes the layout.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Kernel, Program, kernel_args};

use super::super::codes::Coding;
use super::super::tiled::Parts;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{CsrView, PatternArg};
use crate::kernel::{CoefficientArg, IndexTypes, ValueType, counters, grid_of_tiles, program};

const BLOCK: u32 = 256;
/// The rows that a thread takes.
const ROWS: u32 = 2;
/// The values that a byte can pick from, and the bytes of a word.
const MAX_VALUES: u32 = 255;
const SPAN: u32 = 4;
/// An empty place on a diagonal costs about as much time as a full one, and a tile's entry twice that.
const MAX_PLACES_PER_ENTRY: usize = 2;

static DIAGONALS: Program<Args> = program!(
    "frozen diagonals",
    ["portable.cuh", "scalar.cuh", "pattern.cuh"],
    ["../forms.cuh", "table.cuh", "diagonals.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        /// A product reads neither of its arrays.
        a: PatternArg,
        cols: usize,
        values: Address as "Value*",
        /// Of each diagonal's columns from their rows, ascending.
        distances: Address as "const Column*",
        words: Address as "u32*",
        tables: Address as "Value*",
        table_len: usize,
        longest_table: Address as "u64*",
        x: Address as "const Value*",
        y: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        diagonals: usize,
    }
}

pub struct Diagonals {
    args: Args,
    rows: usize,
    multiply: Kernel<Args>,
    buffers: [Buffer; 3],
}

impl Diagonals {
    /// Gives `None` unless the diagonals are well filled, and their tables take less than half the values' bytes.
    pub fn of<T: Scalar, X: Indices>(
        gpu: &Gpu,
        plan: &Parts,
        a: CsrView<'_, T, X>,
    ) -> Result<Option<Self>> {
        let (rows, cols) = a.shape();
        let Coding::Diagonal(codes, diagonals) = &plan.coding else { return Ok(None) };
        if !a.pattern.is_canonical || rows * diagonals > MAX_PLACES_PER_ENTRY * a.nnz() {
            return Ok(None);
        }
        let (values, diagonals) = (a.values.address(), *diagonals);
        let args = Args { a: a.pattern.into(), cols, values, diagonals, ..Args::default() };
        let run = |entry, args| launch(gpu, kernel::<T, X>(gpu, entry)?, rows, &args);
        let [values] =
            counters(gpu, |longest_table| run("measure", Args { longest_table, ..args }))?;
        let (table_len, tabled) = (values + 1, groups(rows) * (values + 1));
        if values > MAX_VALUES as usize || 2 * tabled > a.nnz() {
            return Ok(None);
        }

        let buffers = [
            gpu.allocate::<u8>(codes.table.bytes())?,
            gpu.allocate::<u32>(rows * diagonals.div_ceil(SPAN as usize))?,
            gpu.allocate::<T>(tabled)?,
        ];
        let [distances, words, tables] = buffers.each_ref().map(Buffer::address);
        let args = Args { distances, words, tables, table_len, ..args };
        // SAFETY: both buffers have so many bytes.
        unsafe { gpu.copy(distances, codes.table.address(), codes.table.bytes()) }?;
        run("pack", args)?;
        Ok(Some(Self { args, rows, multiply: kernel::<T, X>(gpu, "multiply")?, buffers }))
    }

    pub fn run<T: Scalar>(
        &self,
        gpu: &Gpu,
        [alpha, beta]: [Coefficient<'_, T>; 2],
        (x, y): (Slice<'_, T>, SliceMut<'_, T>),
    ) -> Result<()> {
        let (x, y, alpha, beta) = (x.address(), y.address(), alpha.into(), beta.into());
        launch(gpu, self.multiply, self.rows, &Args { x, y, alpha, beta, ..self.args })
    }

    /// Fills the columns and the values, which have room for every entry.
    pub fn unpack<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        [offsets, columns, values]: [Address; 3],
    ) -> Result<()> {
        let args = Args { a: self.args.a.with_arrays(offsets, columns), values, ..self.args };
        launch(gpu, kernel::<T, X>(gpu, "unpack")?, self.rows, &args)
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}

fn kernel<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<Args>> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let own = [("BLOCK", BLOCK), ("ROWS", ROWS), ("MAX_VALUES", MAX_VALUES), ("SPAN", SPAN)];
    let types = [value.real, value.complex, index.offset, index.column];
    let defines = [types, own.map(|(name, value)| Define::Int(name, value))].concat();
    Ok(gpu.kernel(&DIAGONALS, &defines, entry)?)
}

fn groups(rows: usize) -> usize {
    rows.div_ceil((BLOCK * ROWS) as usize)
}

fn launch(gpu: &Gpu, kernel: Kernel<Args>, rows: usize, args: &Args) -> Result<()> {
    // SAFETY: the matrix is canonical and lies on these diagonals, and each caller has sized its arrays by it.
    Ok(unsafe { gpu.launch(kernel, grid_of_tiles(groups(rows), BLOCK), args) }?)
}

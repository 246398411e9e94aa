//! The values of a product, by the kernels of `numeric.cu`.

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use super::super::{Factors, Product};
use super::{FactorsArg, Symbolic, defines, grid_for_queue};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::phases::Target;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{CoefficientArg, ValueType, grid_of_threads, program};

const BLOCK: u32 = 128;
/// The shared memory for the columns and the sums of a warp's piece of a row.
const PIECE_BYTES: usize = 6144;
/// The fewest lists in a slice.
const SLICE: u32 = 256;
/// The slices of a piece are joined one after another, so they are at most this many.
const MOST_SLICES: u32 = 128;
const FLAG_SPACING: usize = 32;
/// A list this many times as long as a piece is searched, not walked.
const SEARCH_RATIO: u32 = 8;
/// The bits that count tasks, in the word whose others count the rows that are cut.
pub const TASK_BITS: u32 = 36;

static NUMERIC: Program<Args> = program!(
    "spgemm numeric",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh"],
    ["factors.cuh", "merge.cuh", "batch.cuh", "tasks.cuh", "numeric.cu"]
);

kernel_args! {
    #[derive(Default)]
    pub struct Tasks {
        /// Of the rows that are one task, and of those that are cut.
        pub counts: Address as "u64*",
        pub rows: Address as "Column*",
        /// The cut rows run backwards from here, so that they can share the array of the others.
        pub cut_rows_end: Address as "Column*",
        pub first_tasks: Address as "u64*",
    }

    #[derive(Default)]
    pub struct Args {
        factors: FactorsArg,
        c: PatternArg,
        a: Address as "const Value*",
        b: Address as "const Value*",
        d: Address as "const Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        /// Whether C's pattern may be another than the product's.
        is_masked: usize,
        /// Where tiny rows write their columns, if they must.
        columns: Address as "Column*",
        sums: Address as "Value*",
        pub tasks: Tasks,
        ticket: Address as "u64*",
        flags: Address as "u32*",
        /// For each term of a task, its place in the piece. They begin at the task's item of `starts`.
        pub places: Address as "u16*",
        pub starts: Address as "u64*",
        pub terms: Address as "u64*",
    }
}

impl Args {
    pub fn of_patterns<X: Indices>(factors: Factors<'_, X>, c: PatternArg) -> Self {
        Self { factors: factors.into(), c, ..Self::default() }
    }

    pub fn summing<T: Scalar, X: Indices>(
        product: Product<'_, T, X>,
        c: PatternArg,
        sums: Address,
    ) -> Self {
        let (beta, d) =
            product.addend.map(|(beta, d)| (beta.into(), d.values.address())).unwrap_or_default();
        let (a, b) = (product.a.values.address(), product.b.values.address());
        Self {
            a,
            b,
            d,
            alpha: product.alpha.into(),
            beta,
            sums,
            ..Self::of_patterns(product.factors(), c)
        }
    }

    /// With [`turn_bytes`] of zeros at this address.
    pub fn taking_turns(self, zeros: Address) -> Self {
        Self { ticket: zeros, flags: zeros + 8, ..self }
    }

    /// Launches the kernel that has a thread for each row.
    pub unsafe fn launch_tiny<T: Scalar, X: Indices>(&self, gpu: &Gpu, rows: usize) -> Result<()> {
        // SAFETY: the caller vouches for the arrays.
        unsafe { self.launch::<T, X>(gpu, "tiny_rows", grid_of_threads(rows, BLOCK)) }
    }

    /// Launches a kernel whose warps share the tasks, which are about so many at most.
    pub unsafe fn launch_tasks<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        entry: &'static str,
        tasks: usize,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arrays.
        unsafe { self.launch::<T, X>(gpu, entry, grid_for_queue(gpu, tasks, BLOCK)) }
    }

    unsafe fn launch<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        entry: &'static str,
        grid: Grid,
    ) -> Result<()> {
        let value = ValueType::of::<T>();
        let defines = defines::<X>(&[
            value.real,
            value.complex,
            Define::Int("BLOCK", BLOCK),
            Define::Int("PIECE", (PIECE_BYTES / (value.bytes + size_of::<X::Column>())) as u32),
            Define::Int("SLICE", SLICE),
            Define::Int("MOST_SLICES", MOST_SLICES),
            Define::Int("FLAG_SPACING", FLAG_SPACING as u32),
            Define::Int("SEARCH_RATIO", SEARCH_RATIO),
            Define::Int("TASK_BITS", TASK_BITS),
        ]);
        // SAFETY: the caller vouches for the arrays.
        Ok(unsafe { gpu.launch(gpu.kernel(&NUMERIC, &defines, entry)?, grid, self) }?)
    }
}

/// The size of the ticket and the flags by which tasks take turns, if A has so many entries.
pub fn turn_bytes(entries: usize) -> usize {
    8 + 4 * (entries / FLAG_SPACING)
}

/// Empty queues with room for every row.
pub struct Queues {
    pub tasks: Tasks,
    /// The two counts, a word for the caller, and then `spare` bytes.
    pub zeros: Buffer,
    _rows: Buffer,
}

impl Queues {
    pub const COUNTERS: usize = 3;

    pub fn new<X: Indices>(gpu: &Gpu, rows: usize, spare: usize) -> Result<Self> {
        let zeros = gpu.zeroed::<u8>(8 * Self::COUNTERS + spare)?;
        let memory = gpu.allocate::<u8>(rows * (8 + size_of::<X::Column>()))?;
        let tasks = Tasks {
            counts: zeros.address(),
            first_tasks: memory.address(),
            rows: memory.address() + 8 * rows as Address,
            cut_rows_end: memory.address() + memory.bytes() as Address,
        };
        Ok(Self { tasks, zeros, _rows: memory })
    }
}

/// About the most tasks that are worth a warp each. Only the card knows their number.
pub fn likely_tasks<X: Indices>(factors: Factors<'_, X>) -> usize {
    factors.a.shape.0 + factors.nnz() / FLAG_SPACING
}

/// Queues the rows, and sums them all.
unsafe fn sum<T: Scalar, X: Indices>(gpu: &Gpu, factors: Factors<'_, X>, args: Args) -> Result<()> {
    let queues = Queues::new::<X>(gpu, factors.a.shape.0, turn_bytes(factors.a.nnz()))?;
    let args = Args { tasks: queues.tasks, ..args }
        .taking_turns(queues.zeros.address() + 8 * Queues::COUNTERS as Address);
    // SAFETY: see the module's contract.
    unsafe {
        args.launch_tiny::<T, X>(gpu, factors.a.shape.0)?;
        args.launch_tasks::<T, X>(gpu, "search_and_sum", likely_tasks(factors))
    }
}

pub unsafe fn fill<T: Scalar, X: Indices>(
    symbolic: &Symbolic<'_, X>,
    product: Product<'_, T, X>,
    target: Target<'_, T, X>,
) -> Result<()> {
    let (columns, sums) = target.addresses();
    let args = Args { columns, ..Args::summing(product, PatternArg::of_target(&target), sums) };
    // SAFETY: see the module's contract.
    unsafe {
        symbolic.fill_columns(target.without_values(), false)?;
        sum::<T, X>(symbolic.gpu, product.factors(), args)
    }
}

pub unsafe fn sum_masked<T: Scalar, X: Indices>(
    gpu: &Gpu,
    product: Product<'_, T, X>,
    c: PatternView<'_, X>,
    sums: SliceMut<'_, T>,
) -> Result<()> {
    let args = Args { is_masked: 1, ..Args::summing(product, c.into(), sums.address()) };
    // SAFETY: see the module's contract.
    unsafe { sum::<T, X>(gpu, product.factors(), args) }
}

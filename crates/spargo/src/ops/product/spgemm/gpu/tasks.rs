//! What summing and recording share: the queues of `tasks.cuh`, and the arrays of values.

use spargo_gpu::{Address, Buffer, Define, Gpu, kernel_args};

use super::super::Product;
use crate::base::{Indices, Result, Scalar};
use crate::kernel::{CoefficientArg, ValueType};

pub const BLOCK: u32 = 128;
/// The shared memory for the columns and the sums of a warp's piece of a row.
const PIECE_BYTES: usize = 6144;
/// The fewest lists in a slice.
const SLICE: u32 = 256;
/// The slices of a piece are joined one after another, so they are at most this many.
const MOST_SLICES: u32 = 128;
pub const FLAG_SPACING: usize = 32;
/// The bits that count tasks, in the word whose others count the rows that are cut.
const TASK_BITS: u32 = 36;

kernel_args! {
    #[derive(Default)]
    pub struct Tasks {
        /// Of the rows that are one task, and of those that are cut.
        counts: Address as "u64*",
        rows: Address as "Column*",
        /// The cut rows run backwards from here, so that they can share the array of the others.
        cut_rows_end: Address as "Column*",
        first_tasks: Address as "u64*",
    }

    #[derive(Default)]
    pub struct Values {
        a: Address as "const Value*",
        b: Address as "const Value*",
        c: Address as "Value*",
        d: Address as "const Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
    }

    /// How the tasks of cut rows take turns.
    #[derive(Default)]
    pub struct Turns {
        ticket: Address as "u64*",
        flags: Address as "u32*",
    }
}

impl Values {
    /// With C's at this address.
    pub fn of<T: Scalar, X: Indices>(product: Product<'_, T, X>, c: Address) -> Self {
        let (beta, d) =
            product.addend.map(|(beta, d)| (beta.into(), d.values.address())).unwrap_or_default();
        let (a, b) = (product.a.values.address(), product.b.values.address());
        Self { a, b, c, d, alpha: product.alpha.into(), beta }
    }
}

impl Turns {
    /// The zeros that they need, if A has so many entries.
    pub fn bytes(entries: usize) -> usize {
        8 + 4 * (entries / FLAG_SPACING)
    }

    pub fn at(zeros: Address) -> Self {
        Self { ticket: zeros, flags: zeros + 8 }
    }
}

/// Empty queues with room for every row.
pub struct Queues {
    pub tasks: Tasks,
    /// The two counts, and then `spare` bytes.
    zeros: Buffer,
    _rows: Buffer,
}

impl Queues {
    pub fn new<X: Indices>(gpu: &Gpu, rows: usize, spare: usize) -> Result<Self> {
        let zeros = gpu.zeroed::<u8>(16 + spare)?;
        let memory = gpu.allocate::<u8>(rows * (8 + size_of::<X::Column>()))?;
        let tasks = Tasks {
            counts: zeros.address(),
            first_tasks: memory.address(),
            rows: memory.address() + 8 * rows as Address,
            cut_rows_end: memory.address() + memory.bytes() as Address,
        };
        Ok(Self { tasks, zeros, _rows: memory })
    }

    /// The address of the spare zeros.
    pub fn spare(&self) -> Address {
        self.zeros.address() + 16
    }

    /// The number of all tasks, and of those of cut rows. It waits for the answer.
    pub fn counts(&self) -> Result<[usize; 2]> {
        let [whole, cut] = self.zeros.read::<u64, 2>()?;
        let cut = cut % (1 << TASK_BITS);
        Ok([whole + cut, cut].map(|count| count as usize))
    }
}

/// What `tasks.cuh` and `piece.cuh` are specialised with, and then a program's `own`.
pub fn defines<T: Scalar, X: Indices>(own: &[Define]) -> Vec<Define> {
    let value = ValueType::of::<T>();
    let shared = [
        value.real,
        value.complex,
        Define::Int("BLOCK", BLOCK),
        Define::Int("PIECE", (PIECE_BYTES / (value.bytes + size_of::<X::Column>())) as u32),
        Define::Int("SLICE", SLICE),
        Define::Int("MOST_SLICES", MOST_SLICES),
        Define::Int("FLAG_SPACING", FLAG_SPACING as u32),
        Define::Int("TASK_BITS", TASK_BITS),
    ];
    super::defines::<X>(&[&shared, own].concat())
}

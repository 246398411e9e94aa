//! The product in one launch, for a matrix so small that launches are most of its time.
//! `whole_rows.cu` describes it.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Kernel, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::format::{PatternArg, PatternView};
use crate::kernel::{CoefficientArg, IndexTypes, ValueType, grid_of_tiles, grid_of_warps, program};
use crate::ops::product::spmv::form::Operands;

const BLOCK: u32 = 256;
/// The entries and rows of a block's share, for each of its threads.
const ITEMS: u32 = 4;

static WHOLE_ROWS: Program<Args> = program!(
    "spmv whole rows",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh", "reduce.cuh"],
    ["whole_rows.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        /// For each block, and one more. If it is null, each block searches for its own.
        first_rows: Address as "Column*",
        blocks: usize,
        values: Address as "const Value*",
        x: Address as "const Value*",
        y: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
    }
}

pub struct WholeRows {
    multiply: Kernel<Args>,
    blocks: usize,
    first_rows: Option<Buffer>,
}

impl WholeRows {
    /// A block sums a row this long in about the time that a second launch takes.
    pub const MAX_ROW: usize = 4096;
    /// With no analysis, only the width bounds a row. One this long is rare, and costs a few launches.
    pub const MAX_UNSEEN_ROW: usize = 1 << 16;

    /// It queues nothing and allocates nothing.
    pub fn quick<X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        value: ValueType,
    ) -> Result<Self> {
        let blocks = (pattern.nnz() + pattern.shape.0).div_ceil((BLOCK * ITEMS) as usize);
        let multiply = kernel(gpu, value, IndexTypes::of::<X>(), "multiply")?;
        Ok(Self { multiply, blocks, first_rows: None })
    }

    pub fn analyse<X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        value: ValueType,
    ) -> Result<Self> {
        let quick @ Self { blocks, .. } = Self::quick(gpu, pattern, value)?;
        let first_rows = gpu.allocate::<X::Column>(blocks + 1)?;
        let find = kernel(gpu, value, IndexTypes::of::<X>(), "find_first_rows")?;
        let args =
            Args { a: pattern.into(), first_rows: first_rows.address(), blocks, ..Args::default() };
        // SAFETY: the pattern is valid, and there is room for each block's row.
        unsafe { gpu.launch(find, grid_of_warps(gpu, blocks + 1, BLOCK), &args) }?;
        Ok(Self { first_rows: Some(first_rows), ..quick })
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
    ) -> Result<()> {
        let Operands { alpha, a, x, beta, y, .. } = operands;
        let args = Args {
            a: a.pattern.into(),
            first_rows: self.first_rows.as_ref().map_or(0, Buffer::address),
            blocks: self.blocks,
            values: a.values.address(),
            x: x.address(),
            y: y.address(),
            alpha: alpha.into(),
            beta: beta.into(),
        };
        // SAFETY: the shares are those of `a`'s valid pattern, and x and y have the lengths that it implies.
        Ok(unsafe { gpu.launch(self.multiply, grid_of_tiles(self.blocks, BLOCK), &args) }?)
    }

    pub fn bytes(&self) -> usize {
        self.first_rows.as_ref().map_or(0, Buffer::bytes)
    }
}

fn kernel(
    gpu: &Gpu,
    value: ValueType,
    index: IndexTypes,
    entry: &'static str,
) -> Result<Kernel<Args>> {
    let (block, items) = (Define::Int("BLOCK", BLOCK), Define::Int("ITEMS", ITEMS));
    let defines = [value.real, value.complex, index.offset, index.column, block, items];
    Ok(gpu.kernel(&WHOLE_ROWS, &defines, entry)?)
}

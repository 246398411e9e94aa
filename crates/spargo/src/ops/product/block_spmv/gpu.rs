//! The block product on a GPU, compiled for each block shape.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::{Blocks, BlocksArg, BsrView, Layout, Walk};
use crate::kernel::{
    CoefficientArg, IndexTypes, ValueType, flag, grid_of_tiles, grid_of_warps, grid_striding,
    helpers, program,
};
use crate::ops::product::spmv::Op;

const BLOCK: u32 = 128;
/// The bytes of values that a lane asks for before it waits.
const LANE_BYTES: usize = 56;
/// The blocks of a typical row that one lane should take, to repay setting out and summing up.
const LANE_BLOCKS: usize = 16;
/// A row is long if each lane of its team would take more values than this.
const STEPS: usize = 256;
/// The thread blocks that look for long rows.
const HELPERS_PER_MULTIPROCESSOR: usize = 2;
const WALK: Walk = Walk { items: 4 };

static GATHER: Program<Args> = program!(
    "block_spmv",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "long_rows.cuh"],
    ["operands.cuh", "gather.cu"]
);
static SCATTER: Program<Args> = program!(
    "block_spmv_transposed",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["operands.cuh", "scatter.cu"]
);

kernel_args! {
    struct Args {
        a: BlocksArg,
        values: Address as "const Value*",
        x: Address as "const Value*",
        y: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        /// In a row that is not long.
        most_blocks: usize,
        helpers: u32,
        conjugate: u32,
    }
}

/// The lanes that take a strip of a block row together: `side` blocks at a time, with `span` lanes
/// in each of their `strip` rows.
struct Team {
    side: usize,
    strip: usize,
    span: usize,
}

impl Team {
    /// Lanes lie first along the direction in which a block's values do, so that they read together.
    fn new(
        (height, width): (usize, usize),
        layout: Layout,
        blocks_per_row: usize,
        warp: usize,
    ) -> Self {
        let tallest = if layout == Layout::RowMajor { (warp / width).max(1) } else { warp };
        let strip = height.div_ceil(height.div_ceil(tallest));
        let span = width.min(warp / strip);
        // Short rows share a warp. Powers of two keep the number of distinct kernels small.
        let wanted = (blocks_per_row / LANE_BLOCKS).next_power_of_two();
        let room = warp / (strip * span);
        Self { side: if 2 * wanted > room { room } else { wanted }, strip, span }
    }

    fn lanes(&self) -> usize {
        self.side * self.strip * self.span
    }
}

pub fn multiply<T: Scalar, X: Indices>(
    gpu: &Gpu,
    op: Op,
    alpha: Coefficient<'_, T>,
    a: BsrView<'_, T, X>,
    x: Slice<'_, T>,
    beta: Coefficient<'_, T>,
    y: SliceMut<'_, T>,
) -> Result<()> {
    let ((height, width), value, index) =
        (a.block_shape(), ValueType::of::<T>(), IndexTypes::of::<X>());
    let number = |name, value: usize| Define::Int(name, value as u32);
    let common = [
        number("HEIGHT", height),
        number("WIDTH", width),
        flag("ROW_MAJOR", a.layout() == Layout::RowMajor),
    ];
    let args = Args {
        a: Blocks::from(a).into(),
        values: a.values.address(),
        x: x.address(),
        y: y.address(),
        alpha: alpha.into(),
        beta: beta.into(),
        most_blocks: 0,
        helpers: 0,
        conjugate: (op == Op::ConjugateTranspose).into(),
    };

    if op != Op::None {
        let own = WALK.defines::<T, X>();
        let kernel = |entry| gpu.kernel(&SCATTER, &[&common[..], &own].concat(), entry);
        // SAFETY: the matrix is valid, and x and y have the lengths that its shape implies.
        unsafe {
            gpu.launch(kernel("scale")?, grid_striding(gpu, y.len(), Walk::BLOCK), &args)?;
            return Ok(gpu.launch(
                kernel("scatter")?,
                WALK.grid(gpu, a.block_count() * width),
                &args,
            )?);
        }
    }

    let (rows, warp) = (a.blocking.grid().0, gpu.info().warp_width as usize);
    let team = Team::new((height, width), a.layout(), a.block_count() / rows.max(1), warp);
    let own = [
        value.real,
        value.complex,
        index.offset,
        index.column,
        number("SIDE", team.side),
        number("STRIP", team.strip),
        number("SPAN", team.span),
        number("UNROLL", LANE_BYTES / value.bytes.max(8)),
        Define::Int("BLOCK", BLOCK),
    ];
    let (strips_per_row, multiprocessors) =
        (height.div_ceil(team.strip), gpu.info().multiprocessors as usize);
    // No row is long that is a small part of a multiprocessor's work.
    let most_blocks = (STEPS * team.side * team.span / width)
        .max(a.block_count() * strips_per_row / (multiprocessors * 256));
    let helpers = helpers(gpu, HELPERS_PER_MULTIPROCESSOR, rows * strips_per_row);
    let teams = grid_of_warps(gpu, (rows * strips_per_row).div_ceil(warp / team.lanes()), BLOCK);
    let kernel = gpu.kernel(&GATHER, &[&common[..], &own].concat(), "gather")?;
    let args = Args { most_blocks, helpers, ..args };
    // SAFETY: the matrix is valid, and x and y have the lengths that its shape implies.
    Ok(unsafe {
        gpu.launch(kernel, grid_of_tiles((helpers + teams.blocks) as usize, BLOCK), &args)
    }?)
}

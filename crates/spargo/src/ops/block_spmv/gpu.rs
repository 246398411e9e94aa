//! The block product on a GPU, compiled for each block shape.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Define, Gpu, Program};

use crate::primitives::blocks::{Blocks, BlocksArg, WALK_BLOCK, WALK_ITEMS, grid_walking};
use crate::primitives::launch::{
    CoefficientArg, IndexTypes, ValueType, flag, grid_of_tiles, grid_of_warps, grid_striding,
    program,
};
use crate::{BsrView, Coefficient, Indices, Layout, Op, Result, Scalar, Slice, SliceMut};

const BLOCK: u32 = 256;
/// The values that a lane asks for before it waits.
const UNROLL: usize = 5;
/// A row is long if each lane of its team would take more values than this.
const STEPS: usize = 512;
/// The thread blocks that look for long rows.
const HELPERS_PER_MULTIPROCESSOR: usize = 2;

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

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    a: BlocksArg,
    values: Address,
    x: Address,
    y: Address,
    alpha: CoefficientArg,
    beta: CoefficientArg,
    most_blocks: usize,
    helpers: u32,
    conjugate: u32,
}

/// The lanes that take a strip of a block row together: `across` for each of its `strip` rows.
struct Team {
    strip: usize,
    across: usize,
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
        let room = warp / strip;
        if room < width {
            return Self { strip, across: room };
        }
        // Short rows share a warp. Powers of two keep the number of distinct kernels small.
        let wanted = blocks_per_row.div_ceil(UNROLL).next_power_of_two();
        Self { strip, across: wanted.min(room / width) * width }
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
        value.real,
        value.complex,
        index.offset,
        index.column,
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
        let own = [Define::Int("BLOCK", WALK_BLOCK), Define::Int("ITEMS", WALK_ITEMS)];
        let kernel = |entry| gpu.kernel(&SCATTER, &[&common[..], &own].concat(), entry);
        // SAFETY: the matrix is valid, and x and y have the lengths that its shape implies.
        unsafe {
            gpu.launch(kernel("scale")?, grid_striding(gpu, y.len(), WALK_BLOCK), &args)?;
            return Ok(gpu.launch(
                kernel("scatter")?,
                grid_walking(gpu, a.block_count() * width),
                &args,
            )?);
        }
    }

    let (rows, warp) = (a.blocking.grid().0, gpu.info().warp_width as usize);
    let Team { strip, across } =
        Team::new((height, width), a.layout(), a.block_count() / rows.max(1), warp);
    let own = [
        number("STRIP", strip),
        number("ACROSS", across),
        number("UNROLL", UNROLL),
        Define::Int("BLOCK", BLOCK),
    ];
    let strips = rows * height.div_ceil(strip);
    // Where every row is long, there may be enough of them to keep each team busy with its own.
    let multiprocessors = gpu.info().multiprocessors as usize;
    let most_blocks = (STEPS * across / width)
        .max(a.block_count() * height.div_ceil(strip) / (multiprocessors * 128));
    let helpers = strips.min(multiprocessors * HELPERS_PER_MULTIPROCESSOR);
    let teams = grid_of_warps(gpu, strips.div_ceil(warp / (strip * across)), BLOCK);
    let kernel = gpu.kernel(&GATHER, &[&common[..], &own].concat(), "gather")?;
    let args = Args { most_blocks, helpers: helpers as u32, ..args };
    // SAFETY: the matrix is valid, and x and y have the lengths that its shape implies.
    Ok(unsafe { gpu.launch(kernel, grid_of_tiles(helpers + teams.blocks as usize, BLOCK), &args) }?)
}

//! The layout copy on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::base::{Result, Scalar};
use crate::device::Coefficient;
use crate::format::{DenseView, DenseViewMut};
use crate::kernel::{CoefficientArg, ValueType, grid_of_tiles, program};

/// The items that one block copies, as a power of two, and its threads.
const TILE_BITS: u32 = 10;
const BLOCK: u32 = 128;

static COPY: Program<Args> =
    program!("copy_layout", ["portable.cuh", "scalar.cuh"], ["copy_layout.cu"]);

kernel_args! {
    struct Args {
        from: Address as "const Value*",
        to: Address as "Value*",
        /// Of `from`.
        lines: usize,
        length: usize,
        from_leading: usize,
        to_leading: usize,
        beta: CoefficientArg as "Coefficient<Value>",
        length_bits: u32,
        conjugate: u32,
    }
}

pub fn copy_layout<T: Scalar>(
    gpu: &Gpu,
    from: DenseView<'_, T>,
    conjugate: bool,
    beta: Coefficient<'_, T>,
    to: DenseViewMut<'_, T>,
) -> Result<()> {
    // A tile is square, unless one side of the matrix is shorter.
    let ((lines, length), value) = (from.frame.lines(), ValueType::of::<T>());
    let bits = |side: usize| side.next_power_of_two().ilog2().min(TILE_BITS / 2);
    let length_bits = if length < lines { bits(length) } else { TILE_BITS - bits(lines) };
    let tiles = length.div_ceil(1 << length_bits) * lines.div_ceil(1 << (TILE_BITS - length_bits));
    let args = Args {
        from: from.values.address(),
        to: to.values.address(),
        lines,
        length,
        from_leading: from.frame.leading,
        to_leading: to.frame.leading,
        beta: beta.into(),
        length_bits,
        conjugate: conjugate.into(),
    };
    let defines = [
        value.real,
        value.complex,
        Define::Int("BLOCK", BLOCK),
        Define::Int("TILE_BITS", TILE_BITS),
    ];
    // SAFETY: the two matrices have one shape, and each lies within its array.
    Ok(unsafe {
        gpu.launch(gpu.kernel(&COPY, &defines, "copy_layout")?, grid_of_tiles(tiles, BLOCK), &args)
    }?)
}

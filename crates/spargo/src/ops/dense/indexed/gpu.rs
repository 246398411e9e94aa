//! Gathering and scattering on a GPU.

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Places;
use crate::base::{Index, Result, Scalar};
use crate::device::Coefficient;
use crate::kernel::{CoefficientArg, ValueType, grid_striding, integer, program};

const BLOCK: u32 = 256;

static INDEXED: Program<Args> = program!("indexed", ["portable.cuh", "scalar.cuh"], ["indexed.cu"]);

kernel_args! {
    struct Args {
        alpha: CoefficientArg as "Coefficient<Value>",
        indices: Address as "const Position*",
        lines: Address as "const Position*",
        dense: Address as "Value*",
        packed: Address as "Value*",
        leading: usize,
        base: usize,
        len: usize,
    }
}

/// # Safety
///
/// The places are inside the dense array, and `packed` has an item for each.
pub unsafe fn launch<T: Scalar, I: Index>(
    gpu: &Gpu,
    entry: &'static str,
    places: Places<'_, T, I>,
    alpha: Coefficient<'_, T>,
    packed: Address,
) -> Result<()> {
    let (dense, len) = (places.dense.addr() as Address, places.indices.len());
    let (lines, leading) = places.lines.map_or((0, 0), |(lines, step)| (lines.address(), step));
    let (indices, base) = (places.indices.address(), places.base as usize);
    let value = ValueType::of::<T>();
    let defines =
        [integer::<I>("Position"), value.real, value.complex, Define::Int("BLOCK", BLOCK)];
    let (kernel, grid) = (gpu.kernel(&INDEXED, &defines, entry)?, grid_striding(gpu, len, BLOCK));
    let args = Args { alpha: alpha.into(), indices, lines, dense, packed, leading, base, len };
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(kernel, grid, &args) }?)
}

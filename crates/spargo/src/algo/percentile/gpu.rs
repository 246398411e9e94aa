//! Selection on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Share;
use crate::base::{Result, Scalar};
use crate::device::{Slice, Vector};
use crate::kernel::{ValueType, grid_of_tiles, grid_striding, program};

const BLOCK: u32 = 256;
/// The bits of a magnitude that one pass of the selection finds.
const DIGIT_BITS: u32 = 11;

static SELECT: Program<Args> =
    program!("select", ["portable.cuh", "scalar.cuh", "warp.cuh", "block.cuh"], ["select.cu"]);

kernel_args! {
    struct Args {
        values: Address as "const Value*",
        selection: Address as "Selection*",
        result: Address as "Real*",
        len: usize,
        percent: f64,
        is_at_most: u64,
        unknown_bits: u32 as "int",
        shift: u32 as "int",
    }
}

pub fn percentile<T: Scalar>(
    gpu: &Gpu,
    values: Slice<'_, T>,
    share: Share,
) -> Result<Vector<T::Real>> {
    let (Share::AtLeast(percent) | Share::AtMost(percent)) = share;
    let value = ValueType::of::<T>();
    let defines = [
        value.real,
        value.complex,
        Define::Int("BLOCK", BLOCK),
        Define::Int("DIGITS", 1 << DIGIT_BITS),
    ];
    let (selection, result) =
        (gpu.zeroed::<u64>(2 + (1 << DIGIT_BITS))?, Vector::unwritten(values.device(), 1)?);
    // A block clears and adds a whole histogram, so it should see many more values than that has digits.
    let counting = grid_striding(gpu, values.len().div_ceil(64), BLOCK);
    let mut unknown_bits = 8 * size_of::<T::Real>() as u32 - 1;
    while unknown_bits > 0 {
        let shift = unknown_bits.saturating_sub(DIGIT_BITS);
        let (selection, result) = (selection.address(), result.as_slice().address());
        let args = Args {
            values: values.address(),
            selection,
            result,
            len: values.len(),
            percent,
            is_at_most: matches!(share, Share::AtMost(_)).into(),
            unknown_bits,
            shift,
        };
        // SAFETY: the kernels read `values`, and write the two allocations above.
        unsafe {
            gpu.launch(gpu.kernel(&SELECT, &defines, "count_digits")?, counting, &args)?;
            gpu.launch(
                gpu.kernel(&SELECT, &defines, "pick_digit")?,
                grid_of_tiles(1, BLOCK),
                &args,
            )?;
        }
        unknown_bits = shift;
    }
    Ok(result)
}

//! Selection on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Program, kernel_args};

use super::{Digit, Share};
use crate::base::{Result, Scalar};
use crate::device::{Slice, Vector};
use crate::kernel::{ValueType, grid_of_tiles, grid_striding, program};

const BLOCK: u32 = 256;
/// The bits of a magnitude that one pass of the selection finds.
const DIGIT_BITS: u32 = 11;

static SELECT: Program<Args> =
    program!("select", ["portable.cuh", "scalar.cuh", "warp.cuh", "block.cuh"], ["select.cu"]);

kernel_args! {
    #[derive(Default)]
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
    let (defines, counting) = (defines::<T>(1 << DIGIT_BITS), counting_grid(gpu, values.len()));
    let (selection, result) =
        (gpu.zeroed::<u64>(2 + (1 << DIGIT_BITS))?, Vector::unwritten(values.device(), 1)?);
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

/// Adds the histogram of a digit to `counts`.
pub fn count_digits<T: Scalar>(
    gpu: &Gpu,
    values: Slice<'_, T>,
    Digit { found, unknown_bits, shift }: Digit,
    counts: &mut [usize],
) -> Result<()> {
    let mut selection = Vector::<u64>::zeros(values.device(), 2 + counts.len())?;
    selection.as_mut_slice().slice(0..1).copy_from(&[found])?;
    let (len, at) = (values.len(), selection.as_mut_slice().address());
    let args = Args {
        values: values.address(),
        selection: at,
        len,
        unknown_bits,
        shift,
        ..Args::default()
    };
    let kernel = gpu.kernel(&SELECT, &defines::<T>(counts.len() as u32), "count_digits")?;
    // SAFETY: the kernel reads `values`, and writes the selection, which has a count for each digit.
    unsafe { gpu.launch(kernel, counting_grid(gpu, len), &args) }?;
    counts
        .iter_mut()
        .zip(&selection.to_vec()?[2..])
        .for_each(|(total, &count)| *total += count as usize);
    Ok(())
}

fn defines<T: Scalar>(digits: u32) -> [Define; 4] {
    let value = ValueType::of::<T>();
    [value.real, value.complex, Define::Int("BLOCK", BLOCK), Define::Int("DIGITS", digits)]
}

/// A block clears and adds a whole histogram, so it should see many more values than that has digits.
fn counting_grid(gpu: &Gpu, len: usize) -> Grid {
    grid_striding(gpu, len.div_ceil(64), BLOCK)
}

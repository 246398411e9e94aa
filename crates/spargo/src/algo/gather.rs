//! Arrays of positions: counting them out, and fetching the items at them.
#![allow(unsafe_code)]

use bytemuck::Pod;
use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::base::{Index, Result};
use crate::cpu::split::{self, GRAIN};
use crate::device::{Device, Slice, SliceMut, Vector};
use crate::kernel::{grid_striding, integer, load_words, program};

const BLOCK: u32 = 256;

static GATHER: Program<Args> = program!("gather", ["portable.cuh"], ["gather.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        positions: Address as "Position*",
        from: Address as "const Load*",
        to: Address as "Load*",
        len: usize,
        start: usize,
        step: usize,
    }
}

/// The numbers from 0 up to `len`, which `I` can hold.
pub fn counting<I: Index>(device: &Device, len: usize) -> Result<Vector<I>> {
    let mut numbers = Vector::unwritten(device, len)?;
    fill_sequence(numbers.as_mut_slice(), 0, 1).map(|()| numbers)
}

/// Writes `start`, `start + step` and so on, which `I` can hold.
pub fn fill_sequence<I: Index>(to: SliceMut<'_, I>, start: usize, step: usize) -> Result<()> {
    match to.device().as_gpu() {
        Some(gpu) => {
            let args =
                Args { positions: to.address(), len: to.len(), start, step, ..Args::default() };
            // SAFETY: the kernel writes only the slice.
            unsafe { launch::<I, I>(gpu, "fill_sequence", &args) }?
        }
        None => split::in_pieces(to.host(), 4 * GRAIN, &|first, to| {
            (first..).zip(to).for_each(|(at, to)| *to = I::from_usize(start + step * at));
        }),
    }
    Ok(())
}

/// Computes `to[i] = from[positions[i]]`, on the device of `to`.
///
/// # Safety
///
/// The arrays are in that device's memory and apart, and each position is inside `from`.
pub unsafe fn gather<I: Index, L: Pod + Send + Sync>(
    positions: Slice<'_, I>,
    from: Slice<'_, L>,
    to: SliceMut<'_, L>,
) -> Result<()> {
    assert_eq!(positions.len(), to.len());
    let Some(gpu) = to.device().as_gpu() else {
        let (positions, from) = (positions.host(), from.host());
        split::in_pieces(to.host(), GRAIN, &|first, to| {
            to.iter_mut().zip(&positions[first..]).for_each(|(to, at)| *to = from[at.to_usize()]);
        });
        return Ok(());
    };
    let (len, positions, from, to) = (to.len(), positions.address(), from.address(), to.address());
    // SAFETY: the caller vouches for the positions.
    unsafe { launch::<I, L>(gpu, "gather", &Args { positions, from, to, len, ..Args::default() }) }
}

unsafe fn launch<I: Index, L>(gpu: &Gpu, entry: &'static str, args: &Args) -> Result<()> {
    let [word, words] = load_words::<L>(args.from | args.to);
    let defines = [integer::<I>("Position"), word, words, Define::Int("BLOCK", BLOCK)];
    let kernel = gpu.kernel(&GATHER, &defines, entry)?;
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, args.len, BLOCK), args) }?)
}

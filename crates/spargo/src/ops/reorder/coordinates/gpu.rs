//! Index arrays on a GPU.

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use crate::algo::sort::sort;
use crate::base::{Index, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::{RunIf, grid_striding, integer, program};

const BLOCK: u32 = 256;

static INDICES: Program<Args> = program!("indices", ["portable.cuh"], ["indices.cu"]);

kernel_args! {
    struct Args {
        offsets: Address as "const Item*",
        items: Address as "Item*",
        len: usize,
    }
}

pub fn lengths<I: Index>(gpu: &Gpu, offsets: Slice<'_, I>, to: SliceMut<'_, I>) -> Result<()> {
    launch(gpu, "lengths", offsets.address(), to)
}

pub fn increment<I: Index>(gpu: &Gpu, indices: SliceMut<'_, I>) -> Result<()> {
    launch(gpu, "increment", 0, indices)
}

fn launch<I: Index>(
    gpu: &Gpu,
    entry: &'static str,
    offsets: Address,
    items: SliceMut<'_, I>,
) -> Result<()> {
    let kernel =
        gpu.kernel(&INDICES, &[integer::<I>("Item"), Define::Int("BLOCK", BLOCK)], entry)?;
    let args = Args { offsets, items: items.address(), len: items.len() };
    // SAFETY: the kernel that reads offsets has been given one more than there are items.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, args.len, BLOCK), &args) }?)
}

/// By column into scratch, and by row back again.
pub fn sort_entries<I: Index>(
    gpu: &Gpu,
    bounds: (usize, usize),
    [rows, columns, loads]: [SliceMut<'_, I>; 3],
) -> Result<()> {
    let room = || Vector::<I>::unwritten(rows.device(), rows.len());
    let mut spare = (room()?, room()?, room()?);
    let from = (columns.as_slice(), rows.as_slice(), loads.as_slice());
    let to = (spare.0.as_mut_slice(), spare.1.as_mut_slice(), spare.2.as_mut_slice());
    sort::<I, I, I>(gpu, RunIf::ALWAYS, bounds.1 + 1, from, to)?;
    let from = (spare.1.as_slice(), spare.0.as_slice(), spare.2.as_slice());
    sort::<I, I, I>(gpu, RunIf::ALWAYS, bounds.0 + 1, from, (rows, columns, loads))
}

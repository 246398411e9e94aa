//! Dense conversions on a GPU.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Define, Gpu, Kernel, Program};

use crate::format::Blocking;
use crate::primitives::blocks::{Blocks, BlocksArg, Walk};
use crate::primitives::launch::{CoefficientArg, ValueType, grid_of_tiles, grid_of_warps, program};
use crate::primitives::phases::{Arrays, Count};
use crate::primitives::scan::scan;
use crate::{
    Base, BsrView, Coefficient, CsrView, DenseView, DenseViewMut, Indices, Result, Scalar,
    SliceMut, Vector,
};

const WALK: Walk = Walk { items: 4 };
/// The items of a dense matrix that one warp compresses.
const SHARE: u32 = 2048;
/// The items that one block relays, as a power of two, and its threads.
const TILE_BITS: u32 = 10;
const RELAY_BLOCK: u32 = 128;

static CONVERT: Program<ConvertArgs> = program!(
    "dense",
    ["portable.cuh", "scalar.cuh", "search.cuh", "blocks.cuh", "walk.cuh"],
    ["convert.cu"]
);
static RELAY: Program<RelayArgs> = program!("relay", ["portable.cuh", "scalar.cuh"], ["relay.cu"]);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct ConvertArgs {
    a: BlocksArg,
    values: Address,
    dense: Address,
    leading: usize,
    starts: Address,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct RelayArgs {
    from: Address,
    to: Address,
    lines: usize,
    length: usize,
    leading: [usize; 2],
    beta: CoefficientArg,
    length_bits: u32,
    conjugate: u32,
}

fn converter<T: Scalar, X: Indices>(gpu: &Gpu, entry: &'static str) -> Result<Kernel<ConvertArgs>> {
    let share = [Define::Int("SHARE", SHARE)];
    Ok(gpu.kernel(&CONVERT, &[&WALK.defines::<T, X>()[..], &share].concat(), entry)?)
}

/// The entries of a row-major matrix.
pub fn compress<T: Scalar, X: Indices>(gpu: &Gpu, dense: DenseView<'_, T>) -> Result<Arrays<T, X>> {
    let (shape, device) = (dense.shape(), dense.device());
    let shares = (shape.0 * shape.1).div_ceil(SHARE as usize);
    let (offsets, mut starts) =
        (Vector::zeros(device, shape.0 + 1)?, Vector::<X::Offset>::unwritten(device, shares + 1)?);
    let starts_address = starts.as_slice().address();
    let launch = |entry, columns: *const X::Column, values| {
        let blocking = Blocking::entries(shape);
        let a = Blocks::<X> {
            blocking,
            base: Base::Zero,
            offsets: offsets.as_slice(),
            columns,
            count: None,
        };
        let (leading, dense) = (dense.frame.leading, dense.values.address());
        let args = ConvertArgs { a: a.into(), values, dense, leading, starts: starts_address };
        // SAFETY: each share has a start. Only the second kernel writes entries, as many as the first counted.
        Result::<()>::Ok(unsafe {
            gpu.launch(
                converter::<T, X>(gpu, entry)?,
                grid_of_warps(gpu, shares, Walk::BLOCK),
                &args,
            )
        }?)
    };
    launch("count_entries", std::ptr::null(), 0)?;
    let len = Count::<X>::queued(gpu, scan(gpu, starts.as_mut_slice(), 0)?, Base::Zero).wait()?;
    let (columns, values) = (Vector::unwritten(device, len)?, Vector::unwritten(device, len)?);
    launch("write_entries", columns.as_slice().as_ptr(), values.as_slice().address())?;
    Ok(Arrays { offsets, columns, values })
}

/// Writes a canonical matrix's entries among packed, row-major zeros.
pub fn spread<T: Scalar, X: Indices>(
    gpu: &Gpu,
    a: CsrView<'_, T, X>,
    items: SliceMut<'_, T>,
) -> Result<()> {
    let (pattern, values) = (Blocks::from(BsrView::of_entries(a)).into(), a.values.address());
    let args =
        ConvertArgs { a: pattern, values, dense: items.address(), leading: a.shape().1, starts: 0 };
    // SAFETY: the matrix is valid, and there is an item for each of its rows and columns.
    Ok(unsafe { gpu.launch(converter::<T, X>(gpu, "spread")?, WALK.grid(gpu, a.nnz()), &args) }?)
}

pub fn relay<T: Scalar>(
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
    let args = RelayArgs {
        from: from.values.address(),
        to: to.values.address(),
        lines,
        length,
        leading: [from.frame.leading, to.frame.leading],
        beta: beta.into(),
        length_bits,
        conjugate: conjugate.into(),
    };
    let defines = [
        value.real,
        value.complex,
        Define::Int("BLOCK", RELAY_BLOCK),
        Define::Int("TILE_BITS", TILE_BITS),
    ];
    // SAFETY: the two matrices have one shape, and each lies within its array.
    Ok(unsafe {
        gpu.launch(gpu.kernel(&RELAY, &defines, "relay")?, grid_of_tiles(tiles, RELAY_BLOCK), &args)
    }?)
}

//! Vector work on a GPU.
#![allow(unsafe_code)]

use bytemuck::Pod;
use spargo_gpu::{Address, Gpu, Program, kernel_args};

use crate::algo::reduce::{Partials, PartialsArg, sweeping_grid, sweeping_kernel};
use crate::base::{Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::kernel::{CoefficientArg, ValueType, program};

static VECTOR: Program<Args> = program!(
    "vector",
    ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh", "partials.cuh"],
    ["vector.cu"]
);

/// The kernels that sweep, and that finish.
pub const DOT: [&str; 2] = ["sum_products", "store_dot"];
pub const NORM: [&str; 2] = ["sum_squares", "store_norm"];

kernel_args! {
    #[derive(Default)]
    struct Args {
        len: usize,
        x: Address as "const Value*",
        y: Address as "const Value*",
        out: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        partials: PartialsArg,
    }
}

pub fn axpby<T: Scalar>(
    gpu: &Gpu,
    alpha: Coefficient<'_, T>,
    x: Slice<'_, T>,
    beta: Coefficient<'_, T>,
    y: SliceMut<'_, T>,
) -> Result<()> {
    let (alpha, beta, len) = (alpha.into(), beta.into(), y.len());
    let args = Args { len, x: x.address(), out: y.address(), alpha, beta, ..Args::default() };
    launch(gpu, ValueType::of::<T>(), "axpby", len, &args)
}

pub fn fill<T: Scalar>(gpu: &Gpu, items: SliceMut<'_, T>, value: T) -> Result<()> {
    let (alpha, len) = (Coefficient::Host(value).into(), items.len());
    let args = Args { len, out: items.address(), alpha, ..Args::default() };
    launch(gpu, ValueType::of::<T>(), "fill", len, &args)
}

pub fn multiply<T: Scalar>(
    gpu: &Gpu,
    x: Slice<'_, T>,
    y: Slice<'_, T>,
    z: SliceMut<'_, T>,
) -> Result<()> {
    let (len, x, y, out) = (z.len(), x.address(), y.address(), z.address());
    launch(gpu, ValueType::of::<T>(), "multiply", len, &Args { len, x, y, out, ..Args::default() })
}

pub fn invert<T: Scalar>(gpu: &Gpu, items: SliceMut<'_, T>) -> Result<()> {
    let args = Args { len: items.len(), out: items.address(), ..Args::default() };
    launch(gpu, ValueType::of::<T>(), "invert", args.len, &args)
}

pub fn reduce<T: Pod>(
    gpu: &Gpu,
    value: ValueType,
    [sum, store]: [&'static str; 2],
    x: Slice<'_, T>,
    y: Slice<'_, T>,
    out: Address,
) -> Result<()> {
    let (len, partials) = (x.len(), Partials::new(gpu, x.len())?);
    let (x, y) = (x.address(), y.address());
    let args = Args { len, x, y, out, partials: partials.arg(), ..Args::default() };
    launch(gpu, value, sum, len, &args)?;
    launch(gpu, value, store, 1, &args)
}

fn launch(
    gpu: &Gpu,
    value: ValueType,
    entry: &'static str,
    items: usize,
    args: &Args,
) -> Result<()> {
    let kernel = sweeping_kernel(gpu, &VECTOR, value, entry)?;
    // SAFETY: each caller passes the arrays that its kernel uses, whose lengths were checked.
    Ok(unsafe { gpu.launch(kernel, sweeping_grid(gpu, items), args) }?)
}

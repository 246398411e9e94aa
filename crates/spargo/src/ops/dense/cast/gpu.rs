//! Casts on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::{AXES, Cast, Route};
use crate::base::{Complex, Result};
use crate::kernel::{flag, grid_striding, program};

const BLOCK: u32 = 256;

static CAST: Program<Args> = program!("cast", ["portable.cuh"], ["cast.cu"]);

kernel_args! {
    struct Args {
        from: Address as "const u8*",
        to: Address as "u8*",
        shape: [usize; AXES],
        from_strides: [isize; AXES],
        to_strides: [isize; AXES],
        factor: Complex<f64> as "Complex128",
        conjugate: u64,
    }
}

/// # Safety
///
/// As for [`Cast::run`], which chose the route.
pub unsafe fn cast(gpu: &Gpu, cast: Cast, route: Route) -> Result<()> {
    let Cast { shape, from, to, factor, conjugate } = cast;
    let defines = [
        Define::Type("From", from.dtype.in_kernels()),
        Define::Type("To", to.dtype.in_kernels()),
        flag("ASSIGNS", route != Route::Number),
        Define::Int("BLOCK", BLOCK),
    ];
    let args = Args {
        from: from.address as Address,
        to: to.address as Address,
        shape,
        from_strides: from.strides,
        to_strides: to.strides,
        factor,
        conjugate: conjugate.into(),
    };
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe {
        gpu.launch(
            gpu.kernel(&CAST, &defines, "cast")?,
            grid_striding(gpu, cast.len(), BLOCK),
            &args,
        )
    }?)
}

//! What every operation needs to specialise and launch its kernels.

use bytemuck::NoUninit;
use spargo_gpu::{Address, Define, Gpu, Grid};

use crate::index::sealed::Sealed;
use crate::{Coefficient, Indices, Scalar};

/// Declares a program whose source is the named shared headers, then the named files beside the caller.
macro_rules! program {
    ($name:literal, [$($header:literal),*], [$($file:literal),*]) => {
        spargo_gpu::Program::new($name, &[
            $(($header, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/primitives/", $header))),)*
            $(($file, include_str!($file)),)*
        ])
    };
}
pub(crate) use program;

/// The names that `scalar.cuh` needs.
#[derive(Clone, Copy)]
pub struct ValueType {
    pub real: Define,
    pub complex: Define,
    pub bytes: usize,
}

impl ValueType {
    pub fn of<T: Scalar>() -> Self {
        let real = if size_of::<T::Real>() == 4 { "float" } else { "double" };
        Self {
            real: Define::Type("Real", real),
            complex: flag("COMPLEX", T::DTYPE.is_complex()),
            bytes: size_of::<T>(),
        }
    }
}

/// The kernels' `Offset` and `Column`.
#[derive(Clone, Copy)]
pub struct IndexTypes {
    pub offset: Define,
    pub column: Define,
    pub column_bytes: usize,
}

impl IndexTypes {
    pub fn of<X: Indices>() -> Self {
        // Defines precede the header that names these types.
        let name = |rust| if rust == i32::NAME { "int" } else { "long long" };
        Self {
            offset: Define::Type("Offset", name(X::Offset::NAME)),
            column: Define::Type("Column", name(X::Column::NAME)),
            column_bytes: size_of::<X::Column>(),
        }
    }
}

/// A constant that is 0 or 1.
pub fn flag(name: &'static str, set: bool) -> Define {
    Define::Int(name, set.into())
}

/// The twin of `Coefficient` in `scalar.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct CoefficientArg {
    bits: [u64; 2],
    address: Address,
}

impl<T: Scalar> From<Coefficient<'_, T>> for CoefficientArg {
    fn from(coefficient: Coefficient<'_, T>) -> Self {
        let mut arg = Self { bits: [0; 2], address: 0 };
        match coefficient {
            Coefficient::Host(value) => bytemuck::cast_slice_mut(&mut arg.bits)[0] = value,
            Coefficient::Device(slice) => arg.address = slice.address(),
        }
        arg
    }
}

/// Blocks of `block` threads, enough for `threads`.
pub fn grid_of_threads(threads: usize, block: u32) -> Grid {
    let blocks =
        threads.div_ceil(block as usize).try_into().expect("no card holds work for 2³² blocks");
    Grid { blocks, threads: block, shared_bytes: 0 }
}

/// Blocks of `block` threads, enough for `warps`.
pub fn grid_of_warps(gpu: &Gpu, warps: usize, block: u32) -> Grid {
    grid_of_threads(warps * gpu.info().warp_width as usize, block)
}

/// Blocks of `block` threads that stride over `items`: enough to fill the card a few times.
pub fn grid_striding(gpu: &Gpu, items: usize, block: u32) -> Grid {
    grid_of_threads(items.min(gpu.info().multiprocessors as usize * 8192), block)
}

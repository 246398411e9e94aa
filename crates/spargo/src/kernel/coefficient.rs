//! A scalar as a kernel takes it.

use bytemuck::{Pod, Zeroable};
use spargo_gpu::Address;

use crate::base::Scalar;
use crate::device::Coefficient;

/// The twin of `Coefficient` in `scalar.cuh`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct CoefficientArg {
    bits: [u64; 2],
    address: Address,
}

impl<T: Scalar> From<Coefficient<'_, T>> for CoefficientArg {
    fn from(coefficient: Coefficient<'_, T>) -> Self {
        let mut arg = Self::default();
        match coefficient {
            Coefficient::Host(value) => bytemuck::cast_slice_mut(&mut arg.bits)[0] = value,
            Coefficient::Device(slice) => arg.address = slice.address(),
        }
        arg
    }
}

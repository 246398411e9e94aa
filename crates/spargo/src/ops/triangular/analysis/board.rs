//! The memory in which a kernel's blocks take tickets and publish items. `board.cuh` is the twin.
#![allow(unsafe_code)]

use spargo_gpu::Address;

use crate::base::Result;
use crate::device::{Device, Scratch, Temporary};

/// It serves one launch.
pub struct Board(Temporary<u128>);

impl Board {
    /// The scratch for `len` items of type `I`, after the counter of tickets.
    pub fn words<I>(len: usize) -> usize {
        1 + len.saturating_mul(size_of::<I>()).div_ceil(size_of::<u128>())
    }

    /// Queues the blanking of a board, on a GPU.
    pub fn new<I>(scratch: Option<&Scratch>, device: &Device, len: usize) -> Result<Self> {
        let (gpu, words) = (device.as_gpu().expect("only kernels wait"), Self::words::<I>(len));
        let mut memory = Temporary::<u128>::new(scratch, device, words)?;
        // SAFETY: that is the extent of the memory.
        unsafe { gpu.fill(memory.as_mut_slice().address(), u8::MAX, words * size_of::<u128>()) }?;
        Ok(Self(memory))
    }

    pub fn address(&self) -> Address {
        self.0.as_slice().address()
    }

    /// The address of the items, for a later launch to read as a plain array.
    pub fn items(&self) -> Address {
        self.address() + size_of::<u128>() as Address
    }
}

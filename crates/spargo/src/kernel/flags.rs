//! Words in which kernels leave a decision or a count.

use bytemuck::NoUninit;
use spargo_gpu::{Address, Buffer, Gpu, KernelArg};

use crate::base::Result;

/// A flag on the GPU that says whether a queued kernel should do its work.
///
/// Some operations have a fast kernel that suits only some matrices. To avoid waiting for the GPU, we
/// queue both it and a fallback, which exits at once unless the fast kernel gave up and set the flag.
#[derive(Clone, Copy, NoUninit)]
#[repr(transparent)]
pub struct RunIf(Address);

impl KernelArg for RunIf {
    fn type_name() -> String {
        "RunIf".into()
    }
}

impl RunIf {
    pub const ALWAYS: Self = Self(0);

    /// Only if the first word of `flag` is not zero.
    pub fn set(flag: &Buffer) -> Self {
        Self::at(flag.address())
    }

    /// Only if the word at this address is not zero.
    pub fn at(flag: Address) -> Self {
        Self(flag)
    }
}

/// Gives `launch` the address of `N` words of zero, and waits for what its kernels leave there.
pub fn counters<const N: usize>(
    gpu: &Gpu,
    launch: impl FnOnce(Address) -> Result<()>,
) -> Result<[usize; N]> {
    let words = gpu.zeroed::<u64>(N)?;
    launch(words.address())?;
    Ok(words.read::<u64, N>()?.map(|word| word as usize))
}

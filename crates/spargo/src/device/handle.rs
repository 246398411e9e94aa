//! The CPU, or a stream on a GPU.

use std::ffi::c_void;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use spargo_gpu::driver::Handle;
use spargo_gpu::{Allocator, Gpu, Platform};

use crate::base::{Error, Result};

/// The CPU, or one stream on one GPU.
///
/// Work on a GPU is queued on that stream and runs in order; reading a result back waits for it.
/// All operands of an operation must be on equal devices. [`Slice::on`](crate::Slice::on), and the same
/// method of the other views, lends an array to another stream of its GPU with no copy.
///
/// A device parses from `cpu`, `cuda`, `cuda:N`, `hip`, `hip:N` or `auto`, which is [`Device::best`].
///
/// ```
/// use spargo::{Device, Vector};
///
/// let device: Device = "auto".parse()?;
/// let x = Vector::from_slice(&device, &[3.0_f64, 4.0])?;
/// assert_eq!(spargo::norm(&x)?, 5.0);
/// assert_eq!(x.into_device(&Device::cpu())?.device().to_string(), "cpu");
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Device(Option<Gpu>);

impl Device {
    /// The CPU.
    pub const fn cpu() -> Self {
        Self(None)
    }

    /// An NVIDIA card, numbered as CUDA does.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Ok(Platform::Cuda.open(ordinal)?.into())
    }

    /// An AMD card, numbered as HIP does.
    pub fn hip(ordinal: usize) -> Result<Self> {
        Ok(Platform::Hip.open(ordinal)?.into())
    }

    /// A card of whichever vendor the machine has; NVIDIA's if it has both.
    pub fn gpu(ordinal: usize) -> Result<Self> {
        Ok(Platform::preferred().open(ordinal)?.into())
    }

    /// The first GPU if it is ready for use, and else the CPU. If it passes over a card, it says why
    /// in a warning to the [`log`](https://docs.rs/log) crate; [`Device::try_best`] returns that reason.
    pub fn best() -> Self {
        Self::best_or_warn(|warning| log::warn!("{warning}"))
    }

    /// The first GPU, or the CPU on a machine with none. A card that is there but cannot be used, for
    /// want of a compiler or a newer driver, say, is an error.
    pub fn try_best() -> Result<Self> {
        match Platform::preferred().open(0) {
            Err(spargo_gpu::Error::NoCard { .. }) => Ok(Self::cpu()),
            opened => Ok(opened?.into()),
        }
    }

    /// [`Device::best`], for a front end that has its own way to warn.
    #[doc(hidden)]
    pub fn best_or_warn(warn: impl FnOnce(String)) -> Self {
        Self::try_best().unwrap_or_else(|error| {
            warn(format!("using the CPU, since the GPU cannot be used: {error}"));
            Self::cpu()
        })
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.0.is_some()
    }

    /// The same card, queueing on the caller's `cudaStream_t` or `hipStream_t`. Null is the
    /// default stream. The CPU has no streams, and is returned as it is.
    ///
    /// # Safety
    ///
    /// The stream belongs to this card's primary context, which the CUDA runtime uses, and outlives
    /// the result and everything created on it or lent to it.
    #[allow(unsafe_code)]
    pub unsafe fn with_stream(&self, stream: *mut c_void) -> Self {
        // SAFETY: the caller vouches for the stream.
        Self(
            self.0
                .as_ref()
                .map(|gpu| unsafe { gpu.with_stream(Handle(stream.expose_provenance())) }),
        )
    }

    /// The same GPU on another stream, whose work can overlap this one's. Each GPU has 32 such streams,
    /// which are handed out in turn. The CPU is returned as it is.
    pub fn with_new_stream(&self) -> Result<Self> {
        Ok(Self(self.0.as_ref().map(Gpu::with_next_stream).transpose()?))
    }

    /// An equal device whose new arrays, results and scratch memory come from `allocator`. The CPU is
    /// returned as it is.
    pub fn with_allocator(&self, allocator: Arc<dyn Allocator>) -> Self {
        Self(self.0.as_ref().map(|gpu| gpu.with_allocator(allocator)))
    }

    /// The `cudaStream_t` or `hipStream_t` that work is queued on; `None` for the CPU.
    pub fn stream(&self) -> Option<*mut c_void> {
        self.0.as_ref().map(|gpu| std::ptr::with_exposed_provenance_mut(gpu.stream().0))
    }

    /// Waits until all queued work is done.
    pub fn synchronize(&self) -> Result<()> {
        Ok(self.0.as_ref().map_or(Ok(()), Gpu::synchronize)?)
    }

    /// The layer below, for spargo's own front ends.
    #[doc(hidden)]
    pub fn as_gpu(&self) -> Option<&Gpu> {
        self.0.as_ref()
    }

    /// Whether the two differ at most in their streams.
    pub(crate) fn shares_memory_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => a.same_card(b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }

    /// Checks that the named operands are all on this device, which is that of `first`.
    pub(crate) fn check_holds(
        &self,
        operation: &'static str,
        first: &str,
        others: &[(&str, &Self)],
    ) -> Result<()> {
        let Some((second, other)) = others.iter().find(|(_, other)| *other != self) else {
            return Ok(());
        };
        let cause = if self.shares_memory_with(other) {
            format!("{first} and {second} are on different streams of {self}")
        } else {
            format!("{first} is on {self} but {second} is on {other}")
        };
        Err(Error::DeviceMismatch { operation, cause })
    }
}

/// For views of host memory, which borrow a device.
pub(crate) static CPU: Device = Device::cpu();

#[doc(hidden)]
impl From<Gpu> for Device {
    fn from(gpu: Gpu) -> Self {
        Self(Some(gpu))
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let (kind, ordinal) =
            name.split_once(':').map_or((name, Ok(0)), |(kind, n)| (kind, n.parse()));
        match (name, kind, ordinal) {
            ("auto", ..) => Ok(Self::best()),
            ("cpu", ..) => Ok(Self::cpu()),
            (_, "cuda", Ok(ordinal)) => Self::cuda(ordinal),
            (_, "hip", Ok(ordinal)) => Self::hip(ordinal),
            _ => Err(Error::InvalidArgument {
                operation: "device",
                cause: format!("{name:?} is not auto, cpu, cuda, cuda:N, hip or hip:N"),
            }),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.as_ref().map_or("cpu", |gpu| &gpu.info().label))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

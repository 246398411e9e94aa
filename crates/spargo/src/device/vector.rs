//! Owned arrays on any device.

use std::sync::Arc;
use std::{fmt, ptr};

use bytemuck::Pod;
use spargo_gpu::Buffer;

use super::hazards::Hazards;
use super::{Device, Slice, SliceMut};
use crate::base::Result;
use crate::cpu::memory;

/// An owned, dense array on any device: what `Vec<T>` is on the host.
///
/// ```
/// use spargo::{Device, Vector};
///
/// let device = Device::best();
/// let x = Vector::from(vec![1.0, 2.0]).into_device(&device)?;
/// let mut y = Vector::filled(&device, 2, 10.0)?;
/// spargo::axpby(2.0, &x, 1.0, &mut y)?;
/// assert_eq!(y.into_vec()?, [12.0, 14.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct Vector<T> {
    device: Device,
    storage: Storage<T>,
}

enum Storage<T> {
    Host(Vec<T>),
    Gpu(OnGpu),
    Adopted { address: usize, len: usize, _owner: Arc<dyn Send + Sync> },
}

impl<T> Storage<T> {
    fn on_gpu(buffer: Buffer, len: usize) -> Self {
        Self::Gpu(OnGpu { buffer, len, hazards: Hazards::default() })
    }
}

struct OnGpu {
    buffer: Buffer,
    len: usize,
    hazards: Hazards,
}

impl Drop for OnGpu {
    fn drop(&mut self) {
        self.hazards.order(self.buffer.gpu(), true);
    }
}

/// A vector over memory that `owner` keeps allocated, so that a matrix can hold another library's
/// values without a copy.
///
/// # Safety
///
/// As for [`Slice::from_raw_parts`] while the vector lives, and as for [`SliceMut::from_raw_parts`]
/// if it is written.
#[allow(unsafe_code)]
pub unsafe fn adopt<T: Pod>(items: Slice<'_, T>, owner: Arc<dyn Send + Sync>) -> Vector<T> {
    let (address, len) = (items.as_ptr().expose_provenance(), items.len());
    Vector {
        device: items.device().clone(),
        storage: Storage::Adopted { address, len, _owner: owner },
    }
}

impl<T: Pod> Vector<T> {
    /// `len` zeros.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        let storage = match device.as_gpu() {
            None => Storage::Host(memory::zeroed(len)?),
            Some(gpu) => Storage::on_gpu(gpu.zeroed::<T>(len)?, len),
        };
        Ok(Self { device: device.clone(), storage })
    }

    /// `len` items of any value, for an output that is about to be written whole.
    #[doc(hidden)]
    pub fn unwritten(device: &Device, len: usize) -> Result<Self> {
        match device.as_gpu() {
            None => Self::zeros(device, len),
            Some(gpu) => Ok(Self {
                device: device.clone(),
                storage: Storage::on_gpu(gpu.allocate::<T>(len)?, len),
            }),
        }
    }

    /// A copy on `device` of an array on any device.
    pub fn from_slice<'a>(device: &Device, items: impl Into<Slice<'a, T>>) -> Result<Self> {
        let items = items.into();
        let mut vector = Self::unwritten(device, items.len())?;
        vector.as_mut_slice().copy_from(items)?;
        Ok(vector)
    }

    /// Moves the items to `device`, which costs nothing if they are there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        if self.device == *device { Ok(self) } else { Self::from_slice(device, &self) }
    }

    /// Copies the items to the host, after all queued work.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.as_slice().to_vec()
    }

    /// Moves the items to the host, which costs nothing if they are there.
    pub fn into_vec(self) -> Result<Vec<T>> {
        match self.storage {
            Storage::Host(items) => Ok(items),
            Storage::Gpu(_) | Storage::Adopted { .. } => self.to_vec(),
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the items are.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Lends the items for reading.
    #[allow(unsafe_code)]
    pub fn as_slice(&self) -> Slice<'_, T> {
        match &self.storage {
            Storage::Host(items) => items.into(),
            // SAFETY: the buffer is ours, and is freed in stream order.
            Storage::Gpu(OnGpu { buffer, len, hazards }) => unsafe {
                let pointer = ptr::without_provenance(buffer.address() as usize);
                Slice::from_raw_parts(&self.device, pointer, *len).watched_by(hazards)
            },
            // SAFETY: `adopt`'s caller vouches for the memory.
            Storage::Adopted { address, len, .. } => unsafe {
                Slice::from_raw_parts(&self.device, ptr::with_exposed_provenance(*address), *len)
            },
        }
    }

    /// Lends the items for writing.
    #[allow(unsafe_code)]
    pub fn as_mut_slice(&mut self) -> SliceMut<'_, T> {
        match self.storage {
            Storage::Host(ref mut items) => items.into(),
            // SAFETY: the borrow is exclusive, and `adopt`'s caller vouches for adopted memory.
            Storage::Gpu(_) | Storage::Adopted { .. } => unsafe { SliceMut::of(self.as_slice()) },
        }
    }
}

impl<T: Pod> From<Vec<T>> for Vector<T> {
    fn from(items: Vec<T>) -> Self {
        Self { device: Device::cpu(), storage: Storage::Host(items) }
    }
}

impl<'a, T: Pod> From<&'a Vector<T>> for Slice<'a, T> {
    fn from(vector: &'a Vector<T>) -> Self {
        vector.as_slice()
    }
}

impl<'a, T: Pod> From<&'a mut Vector<T>> for SliceMut<'a, T> {
    fn from(vector: &'a mut Vector<T>) -> Self {
        vector.as_mut_slice()
    }
}

impl<T: Pod> fmt::Debug for Vector<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

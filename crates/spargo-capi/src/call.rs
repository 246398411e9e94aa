//! One call of a routine: its handle's device and logs, and the arguments that live where the
//! handle's pointer mode says.

use std::ffi::c_void;
use std::sync::LazyLock;

use spargo::{Device, Dtype};
use spargo_dyn::phases::Count;
use spargo_dyn::{Coefficient, Number, Slice, SliceMut, Vector, Width, foreign};

use crate::log::{Record, Traced, bench_command};
use crate::objects::Handle;
use crate::status::Result;

/// What every size query answers. Scratch comes from the library's own pool, in stream order, and
/// the caller's buffer is never touched; but a buffer of no bytes would be a null pointer.
pub const BUFFER_SIZE: u8 = 4;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The name of the C function.
    pub name: &'static str,
    pub handle: &'a Handle,
    device: &'a Device,
    /// The type of the values, if the function has any.
    dtype: Option<Dtype>,
    /// The types of the indices. Only the generic interface has others than the `i32` of the signatures.
    pub width: Width,
}

impl<'a> Call<'a> {
    pub fn new(name: &'static str, dtype: Option<Dtype>, handle: &'a Handle) -> Self {
        Self { name, handle, device: handle.device(), dtype, width: Width::I32 }
    }

    pub fn dtype(&self) -> Dtype {
        self.dtype.expect("only a function with values asks for their type")
    }

    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// The same call, on the library's own stream.
    pub fn at_home(self) -> Self {
        Self { device: self.handle.home(), ..self }
    }

    /// The same call, with the types that its descriptors state.
    pub fn with_types(self, dtype: Dtype, width: Width) -> Self {
        Self { dtype: Some(dtype), width, ..self }
    }

    pub fn with_width(self, width: Width) -> Self {
        Self { width, ..self }
    }

    pub fn trace(&self, arguments: &impl Traced) {
        self.trace_with(arguments, |record| record);
    }

    pub fn trace_with(&self, arguments: &impl Traced, edit: impl FnOnce(Record) -> Record) {
        self.handle.log().trace(|| edit(Record::of(self.name, arguments)));
    }

    /// Writes this function's line of the bench log. Only a typed one's name has a precision's letter.
    pub fn bench(&self) {
        let routine = &self.name["rocsparse_".len() + usize::from(self.dtype.is_some())..];
        self.handle.log().bench(|| bench_command(routine, self.dtype));
    }

    /// An array of values.
    pub unsafe fn values(&self, values: *const c_void, len: usize) -> Slice<'a> {
        // SAFETY: the caller's promise.
        unsafe { Slice::from_raw_parts(self.device(), self.dtype(), values, len) }
    }

    pub unsafe fn values_mut(&self, values: *mut c_void, len: usize) -> SliceMut<'a> {
        // SAFETY: the caller's promise.
        unsafe { SliceMut::of(self.values(values, len)) }
    }

    /// An array of any type.
    pub unsafe fn array<T>(&self, dtype: Dtype, items: *const T, len: usize) -> Slice<'a> {
        // SAFETY: the caller's promise.
        unsafe { Slice::from_raw_parts(self.device(), dtype, items.cast(), len) }
    }

    pub unsafe fn array_mut<T>(&self, dtype: Dtype, items: *mut T, len: usize) -> SliceMut<'a> {
        // SAFETY: the caller's promise.
        unsafe { SliceMut::of(self.array(dtype, items, len)) }
    }

    /// Scratch that is freed in the order of the stream.
    pub fn room(&self, dtype: Dtype, len: usize) -> Result<Vector> {
        Ok(foreign::unwritten(self.device(), dtype, len)?)
    }

    /// Waits until the caller's arrays are ready, for work on the library's own stream. An event also
    /// waits for the default stream, if the caller's would.
    pub fn wait_for_arrays(&self) -> Result {
        Ok(self.device().as_gpu().map_or(Ok(()), |gpu| gpu.record()?.wait())?)
    }

    /// A scalar that is not null. One on the device is read there, when its turn comes.
    pub unsafe fn scalar(&self, scalar: *const c_void) -> Result<Coefficient<'a>> {
        // SAFETY: the caller's promise.
        Ok(unsafe {
            if self.handle.is_in_device_mode() {
                Coefficient::Device(self.values(scalar, 1))
            } else {
                Coefficient::Host(
                    Slice::from_raw_parts(&Device::cpu(), self.dtype(), scalar, 1).number(0)?,
                )
            }
        })
    }

    /// A scalar's value, for the logs alone: in device mode this waits.
    pub unsafe fn peek(&self, scalar: *const c_void) -> Option<Number> {
        // SAFETY: the caller's promise.
        match (!scalar.is_null()).then(|| unsafe { self.scalar(scalar) })?.ok()? {
            Coefficient::Host(value) => Some(value),
            Coefficient::Device(item) => item.number(0).ok(),
        }
    }

    /// Hands a count to the caller, waiting for it only in host mode.
    pub unsafe fn answer_count(&self, count: Count, to: *mut i32) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            if self.handle.is_in_device_mode() {
                count.store(spargo::SliceMut::from_raw_parts(self.device(), to, 1))?;
            } else {
                to.write(count.wait()? as i32);
            }
        }
        Ok(())
    }

    /// One item for a result, where the pointer mode says.
    pub unsafe fn slot(&self, dtype: Dtype, to: *mut c_void) -> SliceMut<'a> {
        static HOST: LazyLock<Device> = LazyLock::new(Device::cpu);
        let device = if self.handle.is_in_device_mode() { self.device() } else { &*HOST };
        // SAFETY: the caller's promise.
        unsafe { SliceMut::of(Slice::from_raw_parts(device, dtype, to, 1)) }
    }

    /// Hands over an integer that the host knows. In device mode this waits.
    pub unsafe fn answer_known(&self, number: i32, to: *mut i32) -> Result {
        // SAFETY: the caller's promise.
        let mut slot = unsafe { self.slot(Dtype::I32, to.cast()) };
        Ok(slot.copy_from(Vector::from(vec![number]).as_slice())?)
    }

    /// Hands a small number to the caller. Fills write it on a card, since a copy would wait.
    pub unsafe fn answer<I: From<u8>>(&self, number: u8, to: *mut I) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            match self.device().as_gpu().filter(|_| self.handle.is_in_device_mode()) {
                Some(gpu) => {
                    // Cards are little-endian.
                    gpu.fill(to.addr() as u64, 0, size_of::<I>())?;
                    gpu.fill(to.addr() as u64, number, 1)?;
                }
                None => to.write(number.into()),
            }
        }
        Ok(())
    }
}

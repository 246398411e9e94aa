//! One call of a routine: its handle's device and logs, and the arguments that live where the
//! handle's pointer mode says.

use spargo::internal::phases::Count;
use spargo::{Coefficient, Device, Dtype, I32, Scalar, Slice, SliceMut};

use crate::log::{Record, Traced, bench_command};
use crate::objects::Handle;
use crate::status::Result;

/// What every size query answers. Scratch comes from the library's own pool, in stream order, and
/// the caller's buffer is never touched; but a buffer of no bytes would be a null pointer.
pub const BUFFER_SIZE: u8 = 4;

pub struct Call<'a> {
    /// The name of the C function.
    pub name: &'static str,
    pub handle: &'a Handle,
}

impl<'a> Call<'a> {
    pub fn new(name: &'static str, handle: &'a Handle) -> Self {
        Self { name, handle }
    }

    pub fn device(&self) -> &'a Device {
        self.handle.device()
    }

    pub fn trace(&self, arguments: &impl Traced) {
        self.trace_with(arguments, |record| record);
    }

    pub fn trace_with(&self, arguments: &impl Traced, edit: impl FnOnce(Record) -> Record) {
        self.handle.log().trace(|| edit(Record::of(self.name, arguments)));
    }

    /// Writes this function's line of the bench log. Only a typed one's name has a precision's letter.
    pub fn bench(&self, dtype: Option<Dtype>) {
        let routine = &self.name["rocsparse_".len() + usize::from(dtype.is_some())..];
        self.handle.log().bench(|| bench_command(routine, dtype));
    }

    /// A scalar that is not null. One on the device is read there, when its turn comes.
    pub unsafe fn scalar<T: Scalar>(&self, scalar: *const T) -> Coefficient<'a, T> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.handle.is_in_device_mode() {
                Coefficient::Device(Slice::from_raw_parts(self.device(), scalar, 1))
            } else {
                Coefficient::Host(scalar.read())
            }
        }
    }

    /// A scalar's value, for the logs alone: in device mode this waits.
    pub unsafe fn peek<T: Scalar>(&self, scalar: *const T) -> Option<T> {
        // SAFETY: the caller's promise.
        match (!scalar.is_null()).then(|| unsafe { self.scalar(scalar) })? {
            Coefficient::Host(value) => Some(value),
            Coefficient::Device(slice) => slice.to_vec().ok().map(|values| values[0]),
        }
    }

    /// Hands a count to the caller, waiting for it only in host mode.
    pub unsafe fn answer_count(&self, count: Count<I32>, to: *mut i32) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            if self.handle.is_in_device_mode() {
                count.store(SliceMut::from_raw_parts(self.device(), to, 1))?;
            } else {
                to.write(count.wait()? as i32);
            }
        }
        Ok(())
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

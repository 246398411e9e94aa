//! AMD's driver. It is checked against ROCm's headers, but has never run on AMD hardware.
#![allow(unsafe_code)]

mod api;
mod pool;
mod runtime;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::api::Properties;
use self::pool::Pool;
use self::runtime::{Runtime, call};
pub(crate) use self::runtime::{compiler, current, probe};
use crate::compiler::Compiler;
use crate::driver::Handle;
use crate::{Address, Driver, Error, Grid, Heap, Info, Result, Source};

/// A size for a canary that no later allocation at its address will have: an odd one, and a page more
/// than the last canary's.
fn canary_bytes() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(77_773);
    NEXT.fetch_add(4096, Ordering::Relaxed)
}

pub(crate) struct Hip {
    info: Info,
    runtime: &'static Runtime,
    ordinal: c_int,
    pool: Option<Pool>,
    /// An allocation that is never freed, and its size as the runtime reports it. HIP cannot be asked
    /// whether a card was reset, but a reset frees this.
    canary: Option<(Address, usize)>,
    compiler: Compiler,
}

/// While this lives, a card is current on the thread. The caller's own comes back after.
struct Current<'a> {
    hip: &'a Hip,
    previous: c_int,
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        if self.previous != self.hip.ordinal {
            // SAFETY: the runtime itself reported this ordinal.
            let _ = unsafe { call!(self.hip.runtime, SetDevice(self.previous)) };
        }
    }
}

impl Hip {
    /// Opens a card that `probe` has counted.
    pub(crate) fn open(ordinal: usize) -> Result<Self> {
        let runtime = Runtime::get()?;
        let mut properties: Properties = bytemuck::Zeroable::zeroed();
        // SAFETY: the struct has the runtime's layout.
        let status = unsafe { (runtime.properties)(&mut properties, ordinal as c_int) };
        runtime.check("hipGetDeviceProperties", status)?;
        let text = |bytes: &[u8]| {
            CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
        };
        let info = Info {
            label: format!("hip:{ordinal}"),
            name: text(&properties.name),
            architecture: text(&properties.architecture),
            warp_width: properties.warp_size as u32,
            multiprocessors: properties.multiprocessors as u32,
            shared_bytes: properties.shared_memory_per_block as u32,
            memory_bytes: properties.total_memory,
        };
        let (ordinal, compiler) = (ordinal as c_int, compiler()?);
        let hip = Self { info, runtime, ordinal, pool: None, canary: None, compiler };
        let (pool, canary) = {
            let _current = hip.enter()?;
            // SAFETY: the default stream always exists.
            let address = unsafe { hip.allocate(canary_bytes(), Heap::Plain, Handle(0)) }?;
            (Pool::new(runtime, ordinal), hip.bytes_at(address).map(|bytes| (address, bytes)))
        };
        Ok(Self { pool, canary, ..hip })
    }

    fn bytes_at(&self, address: Address) -> Option<usize> {
        let (mut start, mut bytes) = (ptr::null_mut(), 0);
        // SAFETY: both pointers are to live values, and any address may be asked about.
        unsafe {
            call!(self.runtime, MemGetAddressRange(&mut start, &mut bytes, pointer(address)))
        }
        .ok()?;
        Some(bytes)
    }

    fn pool_for(&self, heap: Heap) -> Option<&Pool> {
        self.pool.as_ref().filter(|_| heap == Heap::Pool)
    }

    /// Gives `None` if there is no room, which some releases report as a success with no address.
    ///
    /// # Safety
    ///
    /// The card is current, and the stream is live.
    unsafe fn try_allocate(
        &self,
        bytes: usize,
        heap: Heap,
        stream: Handle,
    ) -> Result<Option<Address>> {
        let mut address = ptr::null_mut();
        // SAFETY: the caller vouches for the stream, and the pointer is to a live value.
        let allocated = unsafe {
            match self.pool_for(heap) {
                Some(pool) => pool.allocate(bytes, stream),
                None => call!(self.runtime, Malloc(&mut address, bytes)).map(|()| address),
            }
        };
        match allocated {
            Err(Error::Call { code: Some(api::OUT_OF_MEMORY), .. }) => Ok(None),
            other => other.map(|address| (!address.is_null()).then_some(address.addr() as Address)),
        }
    }

    fn enter(&self) -> Result<Current<'_>> {
        if self.was_reset() {
            return Err(Error::reset(&self.info.label));
        }
        let mut previous = 0;
        // SAFETY: the pointer is to a live integer, and the ordinal was counted.
        unsafe {
            call!(self.runtime, GetDevice(&mut previous))?;
            if previous != self.ordinal {
                call!(self.runtime, SetDevice(self.ordinal))?;
            }
        }
        Ok(Current { hip: self, previous })
    }
}

fn pointer(address: Address) -> *mut c_void {
    ptr::without_provenance_mut(address as usize)
}

// Each body makes the card current and hands its arguments to the runtime, whose requirements are
// those of the trait's contract.
#[allow(unsafe_op_in_unsafe_fn)]
impl Driver for Hip {
    fn info(&self) -> &Info {
        &self.info
    }

    fn was_reset(&self) -> bool {
        self.canary.is_some_and(|(address, bytes)| self.bytes_at(address) != Some(bytes))
    }

    fn create_stream(&self) -> Result<Handle> {
        let _current = self.enter()?;
        let mut stream = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe {
            call!(self.runtime, StreamCreateWithFlags(&mut stream, api::STREAM_NON_BLOCKING))
        }?;
        Ok(Handle::of(stream))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let _current = self.enter()?;
        let mut status = api::NOT_CAPTURING;
        call!(self.runtime, StreamIsCapturing(stream.pointer(), &mut status))?;
        Ok(status != api::NOT_CAPTURING)
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, StreamSynchronize(stream.pointer()))?;
        let hoarding = self.pool.as_ref().filter(|pool| pool.spare() > self.info.memory_bytes / 8);
        hoarding.map_or(Ok(()), Pool::trim)
    }

    fn synchronize_card(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the card is current.
        unsafe { call!(self.runtime, DeviceSynchronize()) }
    }

    unsafe fn allocate(&self, bytes: usize, heap: Heap, stream: Handle) -> Result<Address> {
        let _current = self.enter()?;
        let mut address = self.try_allocate(bytes, heap, stream)?;
        if let (None, Some(pool)) = (address, &self.pool) {
            // Queued frees and the pool's reserve may be all that is in the way.
            pool.trim()?;
            address = self.try_allocate(bytes, heap, stream)?;
        }
        address.ok_or_else(|| Error::OutOfMemory { device: self.info.label.clone(), bytes })
    }

    unsafe fn free(
        &self,
        address: Address,
        bytes: usize,
        heap: Heap,
        stream: Handle,
    ) -> Result<()> {
        let _current = self.enter()?;
        if let Some(pool) = self.pool_for(heap) {
            return pool.free(pointer(address), bytes, stream);
        }
        self.synchronize(stream)?;
        call!(self.runtime, Free(pointer(address)))
    }

    fn allocation_bytes(&self, address: Address) -> Option<usize> {
        let _current = self.enter().ok()?;
        self.bytes_at(address)
    }

    unsafe fn upload(&self, to: Address, from: &[u8], stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        let kind = api::HOST_TO_DEVICE;
        call!(
            self.runtime,
            MemcpyAsync(pointer(to), from.as_ptr().cast(), from.len(), kind, stream.pointer())
        )
    }

    unsafe fn download(&self, to: &mut [u8], from: Address, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        let kind = api::DEVICE_TO_HOST;
        call!(
            self.runtime,
            MemcpyAsync(to.as_mut_ptr().cast(), pointer(from), to.len(), kind, stream.pointer())
        )
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        let kind = api::DEVICE_TO_DEVICE;
        call!(self.runtime, MemcpyAsync(pointer(to), pointer(from), bytes, kind, stream.pointer()))
    }

    unsafe fn fill(&self, to: Address, byte: u8, bytes: usize, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, MemsetAsync(pointer(to), byte.into(), bytes, stream.pointer()))
    }

    fn load(&self, source: &Source) -> Result<Handle> {
        // Some releases read the image until the module is unloaded, and ours never are.
        let binary = self.compiler.compile(source, &self.info.architecture)?.leak();
        let _current = self.enter()?;
        let mut module = ptr::null_mut();
        // SAFETY: the image is a whole code object for this card.
        unsafe { call!(self.runtime, ModuleLoadData(&mut module, binary.as_ptr().cast())) }?;
        Ok(Handle::of(module))
    }

    unsafe fn function(&self, module: Handle, name: &str) -> Result<Handle> {
        let _current = self.enter()?;
        let (name, mut function) = (CString::new(name).unwrap_or_default(), ptr::null_mut());
        call!(self.runtime, ModuleGetFunction(&mut function, module.pointer(), name.as_ptr()))?;
        Ok(Handle::of(function))
    }

    unsafe fn launch(
        &self,
        function: Handle,
        grid: Grid,
        args: &[u8],
        stream: Handle,
    ) -> Result<()> {
        let _current = self.enter()?;
        // HIP counts the threads of each dimension in 32 bits.
        let [width, height] = grid.folded(u32::MAX);
        // HIP documents only this way of passing arguments.
        let mut size = args.len();
        let mut extra: [*mut c_void; 5] = [
            ptr::without_provenance_mut(api::PARAM_BUFFER_POINTER),
            args.as_ptr().cast_mut().cast(),
            ptr::without_provenance_mut(api::PARAM_BUFFER_SIZE),
            (&raw mut size).cast(),
            ptr::without_provenance_mut(api::PARAM_END),
        ];
        call!(
            self.runtime,
            ModuleLaunchKernel(
                function.pointer(),
                width,
                height,
                1,
                grid.threads,
                1,
                1,
                grid.shared_bytes,
                stream.pointer(),
                ptr::null_mut(),
                extra.as_mut_ptr(),
            )
        )
    }

    unsafe fn record_event(&self, stream: Handle) -> Result<Handle> {
        let _current = self.enter()?;
        let mut event = ptr::null_mut();
        call!(self.runtime, EventCreate(&mut event))?;
        call!(self.runtime, EventRecord(event, stream.pointer()))?;
        Ok(Handle::of(event))
    }

    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64> {
        let _current = self.enter()?;
        let mut milliseconds = 0.0;
        call!(self.runtime, EventSynchronize(end.pointer()))?;
        call!(self.runtime, EventElapsedTime(&mut milliseconds, start.pointer(), end.pointer()))?;
        Ok(f64::from(milliseconds) / 1e3)
    }

    unsafe fn record_untimed(&self, stream: Handle) -> Result<Handle> {
        let _current = self.enter()?;
        let mut event = ptr::null_mut();
        call!(self.runtime, EventCreateWithFlags(&mut event, api::EVENT_DISABLE_TIMING))?;
        call!(self.runtime, EventRecord(event, stream.pointer()))?;
        Ok(Handle::of(event))
    }

    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, StreamWaitEvent(stream.pointer(), event.pointer(), 0))
    }

    unsafe fn has_passed(&self, event: Handle) -> Result<bool> {
        let _current = self.enter()?;
        match call!(self.runtime, EventQuery(event.pointer())) {
            Err(Error::Call { code: Some(api::NOT_READY), .. }) => Ok(false),
            other => other.map(|()| true),
        }
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, EventDestroy(event.pointer()))
    }
}

//! AMD's driver. It is checked against ROCm's headers, but has never run on AMD hardware.
#![allow(unsafe_code)]

mod api;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use api::{Api, Properties, Rocm5, SinceRocm6, Status, StreamOrdered};

use crate::compiler::Compiler;
use crate::driver::{Handle, Installation};
use crate::library::Search;
use crate::{Address, Driver, Error, Grid, Info, Result, Source};

/// Calls a runtime function, and names it if it fails.
macro_rules! call {
    ($runtime:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $runtime.check(concat!("hip", stringify!($function)), ($runtime.api.$function)($($argument),*))
    };
}

/// The loaded `libamdhip64`.
struct Runtime {
    api: Api,
    properties: unsafe extern "C" fn(*mut Properties, c_int) -> Status,
    /// Missing before ROCm 5.2.
    stream_ordered: Option<StreamOrdered>,
}

impl Runtime {
    fn get() -> Result<&'static Self> {
        const SEARCH: Search =
            Search { file: "libamdhip64.so", majors: &[7, 6, 5], variable: "SPARGO_HIP" };
        static RUNTIME: OnceLock<Option<Runtime>> = OnceLock::new();

        let load = || {
            SEARCH.open().find_map(|(_, library)| {
                let library = Box::leak(Box::new(library));
                // SAFETY: tests check the signatures against ROCm's headers, and the library stays loaded.
                unsafe {
                    let properties = match SinceRocm6::bind(library, "hip") {
                        Some(table) => table.GetDevicePropertiesR0000,
                        None => Rocm5::bind(library, "hip")?.GetDeviceProperties,
                    };
                    Some(Self {
                        api: Api::bind(library, "hip")?,
                        properties,
                        stream_ordered: StreamOrdered::bind(library, "hip"),
                    })
                }
            })
        };
        RUNTIME.get_or_init(load).as_ref().ok_or_else(|| {
            Error::unavailable(
                SEARCH.failure(),
                "install ROCm 5, 6 or 7, or set SPARGO_HIP to the file",
            )
        })
    }

    fn check(&self, function: &'static str, status: Status) -> Result<()> {
        if status == api::SUCCESS {
            return Ok(());
        }
        // SAFETY: the runtime gives a static string for any status.
        let words = unsafe { CStr::from_ptr((self.api.GetErrorString)(status)) };
        Err(Error::Call {
            function,
            code: Some(status),
            message: format!("{} ({status})", words.to_string_lossy()),
        })
    }
}

pub(crate) fn probe() -> Result<Installation> {
    let runtime = Runtime::get()?;
    let (mut cards, mut version) = (0, 0);
    // SAFETY: both pointers are to live integers.
    let counted = unsafe {
        call!(runtime, GetDeviceCount(&mut cards))
            .and_then(|()| call!(runtime, RuntimeGetVersion(&mut version)))
    };
    let cause = match counted {
        Ok(()) if cards > 0 => {
            let driver = format!("HIP {}.{}", version / 10_000_000, version / 100_000 % 100);
            return Ok(Installation { driver, cards: cards as usize });
        }
        Ok(()) => "AMD's runtime sees no card".to_owned(),
        Err(error) => format!("AMD's runtime sees no card: {error}"),
    };
    Err(Error::unavailable(
        cause,
        "check `rocminfo`, HIP_VISIBLE_DEVICES and your access to /dev/kfd",
    ))
}

/// This thread's card.
pub(crate) fn current() -> Result<usize> {
    let (runtime, mut ordinal) = (Runtime::get()?, 0);
    // SAFETY: the pointer is to a live integer.
    unsafe { call!(runtime, GetDevice(&mut ordinal)) }?;
    Ok(ordinal as usize)
}

pub(crate) struct Hip {
    info: Info,
    runtime: &'static Runtime,
    ordinal: c_int,
    /// `None` if the runtime or the card lacks stream-ordered allocation.
    stream_ordered: Option<&'static StreamOrdered>,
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
            unsafe { (self.hip.runtime.api.SetDevice)(self.previous) };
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
        let compiler = Compiler::hiprtc()?;
        let mut hip =
            Self { info, runtime, ordinal: ordinal as c_int, stream_ordered: None, compiler };
        hip.stream_ordered = hip.try_stream_ordered()?;
        Ok(hip)
    }

    /// The attribute that tells of support is numbered differently across releases; a trial is not.
    fn try_stream_ordered(&self) -> Result<Option<&'static StreamOrdered>> {
        let _current = self.enter()?;
        let (mut address, stream) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the null stream always exists, and what is freed was just allocated.
        Ok(self.runtime.stream_ordered.as_ref().filter(|functions| unsafe {
            (functions.MallocAsync)(&mut address, 1, stream) == api::SUCCESS
                && (functions.FreeAsync)(address, stream) == api::SUCCESS
        }))
    }

    fn enter(&self) -> Result<Current<'_>> {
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

    fn create_stream(&self) -> Result<Handle> {
        let _current = self.enter()?;
        let mut stream = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe {
            call!(self.runtime, StreamCreateWithFlags(&mut stream, api::STREAM_NON_BLOCKING))
        }?;
        Ok(Handle::of(stream))
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, StreamSynchronize(stream.pointer()))
    }

    fn synchronize_card(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: the card is current.
        unsafe { call!(self.runtime, DeviceSynchronize()) }
    }

    unsafe fn allocate(&self, bytes: usize, stream: Handle) -> Result<Address> {
        let _current = self.enter()?;
        let mut address = ptr::null_mut();
        let status = match self.stream_ordered {
            Some(functions) => (functions.MallocAsync)(&mut address, bytes, stream.pointer()),
            None => (self.runtime.api.Malloc)(&mut address, bytes),
        };
        if status == api::OUT_OF_MEMORY {
            return Err(Error::OutOfMemory { device: self.info.label.clone(), bytes });
        }
        self.runtime.check("hipMalloc", status).map(|()| address.addr() as Address)
    }

    unsafe fn free(&self, address: Address, _: usize, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        if let Some(functions) = self.stream_ordered {
            return self
                .runtime
                .check("hipFreeAsync", (functions.FreeAsync)(pointer(address), stream.pointer()));
        }
        self.synchronize(stream)?;
        call!(self.runtime, Free(pointer(address)))
    }

    fn allocation_bytes(&self, address: Address) -> Option<usize> {
        let _current = self.enter().ok()?;
        let (mut start, mut bytes) = (ptr::null_mut(), 0);
        // SAFETY: both pointers are to live values, and any address may be asked about.
        unsafe {
            call!(self.runtime, MemGetAddressRange(&mut start, &mut bytes, pointer(address)))
        }
        .ok()?;
        Some(bytes)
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
                grid.blocks,
                1,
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
        match (self.runtime.api.EventQuery)(event.pointer()) {
            api::NOT_READY => Ok(false),
            status => self.runtime.check("hipEventQuery", status).map(|()| true),
        }
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(self.runtime, EventDestroy(event.pointer()))
    }
}

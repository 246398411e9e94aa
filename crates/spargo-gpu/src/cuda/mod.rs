//! NVIDIA's driver, through cudarc's raw bindings. Nothing newer than CUDA 12.0 is called.
#![allow(unsafe_code)]

mod context;
mod pool;

use std::ffi::{CStr, CString, c_int, c_void};
use std::path::Path;
use std::ptr;

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::sys::{self, CUresult};

pub(crate) use self::context::current;
use self::context::{Context, Current};
use self::pool::Pool;
use crate::compiler::Compiler;
use crate::driver::{Handle, Installation};
use crate::{Address, Driver, Error, Grid, Heap, Info, Result, Source};

/// Calls a driver function, and names it if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}
use call;

fn check(function: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut words = ptr::null();
    // SAFETY: the driver points `words` at a static string, or leaves it null.
    let words = unsafe {
        sys::cuGetErrorString(status, &mut words);
        if words.is_null() { c"unknown error" } else { CStr::from_ptr(words) }
    };
    Err(Error::Call {
        function,
        code: Some(status as i32),
        message: format!("{} ({})", words.to_string_lossy(), status as u32),
    })
}

const INSTALL: &str = "install NVIDIA's driver, version 525 or later";

/// The newest CUDA that the driver serves, as (major, minor).
pub(crate) fn driver_version() -> Result<(u32, u32)> {
    // cudarc panics on the first call if the library is missing.
    // SAFETY: this only tries to load the driver.
    if !unsafe { sys::is_culib_present() } {
        // A container may be given the card without the library.
        let has_card = Path::new("/dev/nvidiactl").exists();
        return Err(Error::no_card(
            has_card,
            "NVIDIA's driver (libcuda.so.1) was not found",
            INSTALL,
        ));
    }
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { call!(cuDriverGetVersion(&mut version)) }?;
    Ok((version as u32 / 1000, version as u32 % 1000 / 10))
}

pub(crate) fn probe() -> Result<Installation> {
    const CHECK: &str = "check `nvidia-smi` and CUDA_VISIBLE_DEVICES";
    // The second is the answer of the toolkit's stub, which is for linking.
    const NONE: [i32; 2] =
        [CUresult::CUDA_ERROR_NO_DEVICE as i32, CUresult::CUDA_ERROR_STUB_LIBRARY as i32];

    let mut cards = 0;
    let counted = driver_version().and_then(|version| {
        // SAFETY: the driver is loaded, and the pointer is to a live integer.
        unsafe { call!(cuInit(0)).and_then(|()| call!(cuDeviceGetCount(&mut cards))) }?;
        Ok(version)
    });
    match counted {
        Ok(_) if cards == 0 => Err(Error::no_card(false, "NVIDIA's driver sees no card", CHECK)),
        Ok((major @ ..12, minor)) => Err(Error::unavailable(
            format!("NVIDIA's driver serves only CUDA {major}.{minor}"),
            INSTALL,
        )),
        Ok((major, minor)) => {
            Ok(Installation { driver: format!("CUDA {major}.{minor}"), cards: cards as usize })
        }
        Err(error @ Error::Call { code: Some(code), .. }) => {
            let cause = format!("NVIDIA's driver sees no card: {error}");
            Err(Error::no_card(!NONE.contains(&code), cause, CHECK))
        }
        Err(error) => Err(error),
    }
}

/// The card whose memory holds `address`.
pub fn cuda_card_holding(address: Address) -> Result<usize> {
    probe()?;
    let which = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    let mut ordinal: c_int = 0;
    // SAFETY: the driver is initialised, and this attribute is one integer.
    unsafe { call!(cuPointerGetAttribute((&raw mut ordinal).cast(), which, address)) }?;
    Ok(ordinal as usize)
}

pub(crate) struct Cuda {
    info: Info,
    device: sys::CUdevice,
    context: Context,
    /// Some cards have none.
    pool: Option<&'static Pool>,
    compiler: Compiler,
}

impl Cuda {
    /// Opens a card that `probe` has counted.
    pub(crate) fn open(ordinal: usize) -> Result<Self> {
        let (mut device, mut name, mut memory_bytes) = (0, [0; 256], 0);
        // SAFETY: the driver is initialised, and every pointer is to a live value of the stated size.
        unsafe {
            call!(cuDeviceGet(&mut device, ordinal as c_int))?;
            call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int - 1, device))?;
            call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
            let attribute = |which| {
                let mut value = 0;
                call!(cuDeviceGetAttribute(&mut value, which, device)).map(|()| value as u32)
            };
            let capability = 10
                * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            if capability < 70 {
                let cause = format!(
                    "cuda:{ordinal} has compute capability {}.{}",
                    capability / 10,
                    capability % 10
                );
                return Err(Error::unavailable(cause, "use a card of 7.0 or more"));
            }
            let compiler = Compiler::nvrtc(driver_version()?.0, Some(capability))?;
            let info = Info {
                label: format!("cuda:{ordinal}"),
                name: CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned(),
                architecture: format!("sm_{capability}"),
                warp_width: attribute(Attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
                multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
                shared_bytes: attribute(
                    Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                )?,
                memory_bytes,
            };

            let context = Context::retain(device)?;
            let _current = context.enter()?;
            let has_pools = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
            let pool = has_pools.then(|| Pool::of(device, memory_bytes / 8)).transpose()?;
            Ok(Self { info, device, context, pool, compiler })
        }
    }

    fn enter(&self) -> Result<Current> {
        if self.was_reset() {
            return Err(Error::reset(&self.info.label));
        }
        self.context.enter()
    }

    fn pool_for(&self, heap: Heap) -> Option<&Pool> {
        self.pool.filter(|_| heap == Heap::Pool)
    }
}

// Each body makes the context current and hands its arguments to the driver, whose requirements
// are those of the trait's contract.
#[allow(unsafe_op_in_unsafe_fn)]
impl Driver for Cuda {
    fn info(&self) -> &Info {
        &self.info
    }

    fn was_reset(&self) -> bool {
        self.context.was_reset()
    }

    fn create_stream(&self) -> Result<Handle> {
        let _current = self.enter()?;
        let mut stream = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe {
            call!(cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))
        }?;
        Ok(Handle::of(stream))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let _current = self.enter()?;
        let mut status = sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        call!(cuStreamIsCapturing(stream.pointer(), &mut status))?;
        Ok(status != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuStreamSynchronize(stream.pointer()))
    }

    fn synchronize_card(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: a context is current.
        unsafe { call!(cuCtxSynchronize()) }
    }

    unsafe fn allocate(&self, bytes: usize, heap: Heap, stream: Handle) -> Result<Address> {
        let _current = self.enter()?;
        let mut address = 0;
        let mut attempt = || match self.pool_for(heap) {
            Some(pool) => pool.allocate(&mut address, bytes, stream),
            None => sys::cuMemAlloc_v2(&mut address, bytes),
        };
        let mut status = attempt();
        if let (CUresult::CUDA_ERROR_OUT_OF_MEMORY, Some(pool)) = (status, self.pool) {
            // Queued frees and the pool's reserve may be all that is in the way.
            self.synchronize(stream)?;
            pool.trim()?;
            status = attempt();
        }
        if status == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            return Err(Error::OutOfMemory { device: self.info.label.clone(), bytes });
        }
        check("cuMemAlloc", status).map(|()| address)
    }

    unsafe fn free(
        &self,
        address: Address,
        bytes: usize,
        heap: Heap,
        stream: Handle,
    ) -> Result<()> {
        let pool = self.pool_for(heap);
        if let Some(pool) = pool.filter(|_| self.was_reset()) {
            // A reset frees all memory but a pool's. That goes back on the next context's default stream.
            let _current = Context::retain(self.device)?.enter()?;
            return pool.free(address, bytes, Handle(0));
        }
        let _current = self.enter()?;
        if let Some(pool) = pool {
            return pool.free(address, bytes, stream);
        }
        self.synchronize(stream)?;
        call!(cuMemFree_v2(address))
    }

    fn allocation_bytes(&self, address: Address) -> Option<usize> {
        let _current = self.enter().ok()?;
        // This is the whole reserved range, of which `cuMemGetAddressRange` may give one mapping.
        let (range, mut bytes) =
            (sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE, 0_usize);
        // SAFETY: the attribute is a `size_t`, and any address may be asked about.
        unsafe { call!(cuPointerGetAttribute((&raw mut bytes).cast(), range, address)) }.ok()?;
        (bytes > 0).then_some(bytes)
    }

    unsafe fn upload(&self, to: Address, from: &[u8], stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuMemcpyHtoDAsync_v2(to, from.as_ptr().cast(), from.len(), stream.pointer()))
    }

    unsafe fn download(&self, to: &mut [u8], from: Address, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from, to.len(), stream.pointer()))
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuMemcpyDtoDAsync_v2(to, from, bytes, stream.pointer()))
    }

    unsafe fn fill(&self, to: Address, byte: u8, bytes: usize, stream: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuMemsetD8Async(to, byte, bytes, stream.pointer()))
    }

    fn load(&self, source: &Source) -> Result<Handle> {
        let binary = self.compiler.compile(source, &self.info.architecture)?;
        let _current = self.enter()?;
        let mut module = ptr::null_mut();
        // SAFETY: the image is a whole cubin for this card, or PTX with its closing zero.
        unsafe { call!(cuModuleLoadData(&mut module, binary.as_ptr().cast())) }?;
        Ok(Handle::of(module))
    }

    unsafe fn function(&self, module: Handle, name: &str) -> Result<Handle> {
        use sys::CUfunction_attribute as Property;

        let _current = self.enter()?;
        let (name, mut function, mut fixed) =
            (CString::new(name).unwrap_or_default(), ptr::null_mut(), 0);
        call!(cuModuleGetFunction(&mut function, module.pointer(), name.as_ptr()))?;
        // A launch may take more than 48 KiB of shared memory only if its kernel has asked before.
        call!(cuFuncGetAttribute(
            &mut fixed,
            Property::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            function
        ))?;
        let dynamic = self.info.shared_bytes as c_int - fixed;
        call!(cuFuncSetAttribute(
            function,
            Property::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            dynamic
        ))?;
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
        let mut parameters = [args.as_ptr().cast_mut().cast::<c_void>()];
        call!(cuLaunchKernel(
            function.pointer(),
            grid.blocks,
            1,
            1,
            grid.threads,
            1,
            1,
            grid.shared_bytes,
            stream.pointer(),
            parameters.as_mut_ptr(),
            ptr::null_mut(),
        ))
    }

    unsafe fn record_event(&self, stream: Handle) -> Result<Handle> {
        let _current = self.enter()?;
        let mut event = ptr::null_mut();
        call!(cuEventCreate(&mut event, 0))?;
        call!(cuEventRecord(event, stream.pointer()))?;
        Ok(Handle::of(event))
    }

    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64> {
        let _current = self.enter()?;
        let mut milliseconds = 0.0;
        call!(cuEventSynchronize(end.pointer()))?;
        call!(cuEventElapsedTime(&mut milliseconds, start.pointer(), end.pointer()))?;
        Ok(f64::from(milliseconds) / 1e3)
    }

    unsafe fn record_untimed(&self, stream: Handle) -> Result<Handle> {
        let _current = self.enter()?;
        let mut event = ptr::null_mut();
        call!(cuEventCreate(&mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))?;
        call!(cuEventRecord(event, stream.pointer()))?;
        Ok(Handle::of(event))
    }

    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuStreamWaitEvent(stream.pointer(), event.pointer(), 0))
    }

    unsafe fn has_passed(&self, event: Handle) -> Result<bool> {
        let _current = self.enter()?;
        match sys::cuEventQuery(event.pointer()) {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => check("cuEventQuery", status).map(|()| true),
        }
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        let _current = self.enter()?;
        call!(cuEventDestroy_v2(event.pointer()))
    }
}

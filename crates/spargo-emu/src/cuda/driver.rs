//! The functions of `cuda.h` that spargo calls. There is one card, and one context that is always current.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::slice;

use spargo_gpu::driver::Handle;
use spargo_gpu::{Address, Driver, Error, Grid, Heap, Source};

use super::exports;

/// A function's handle and a module's are positions in the card's lists, plus one so as not to be null.
const NOT_NULL: usize = 1;
const CONTEXT: usize = 1;

exports! { |card|
    fn cuInit(_: c_uint) {}
    fn cuDriverGetVersion(version: *mut c_int) { *version = 12_000 }
    fn cuGetErrorString(_: c_int, words: *mut *const c_char) { *words = c"see the emulator's report".as_ptr() }

    fn cuDeviceGetCount(count: *mut c_int) { *count = 1 }
    fn cuDeviceGet(device: *mut c_int, ordinal: c_int) { *device = ordinal }
    fn cuDeviceGetName(name: *mut c_char, _: c_int, _: c_int) { name.copy_from(c"Emulator".as_ptr(), 9) }
    fn cuDeviceTotalMem_v2(bytes: *mut usize, _: c_int) { *bytes = card.info().memory_bytes }
    fn cuDeviceGetAttribute(value: *mut u32, attribute: c_int, _: c_int) {
        *value = match attribute {
            10 => card.info().warp_width,
            16 => card.info().multiprocessors,
            75 => 9, // The major compute capability.
            97 => card.info().shared_bytes,
            115 => 1, // Memory pools.
            _ => 0,
        }
    }

    fn cuDevicePrimaryCtxRetain(context: *mut usize, _: c_int) { *context = CONTEXT }
    fn cuCtxGetCurrent(context: *mut usize) { *context = CONTEXT }
    fn cuCtxGetId(_: usize, id: *mut u64) { *id = 1 }
    fn cuCtxGetDevice(device: *mut c_int) { *device = 0 }
    fn cuCtxSynchronize() { card.synchronize_card()? }

    fn cuStreamCreate(stream: *mut usize, _: c_uint) { *stream = card.create_stream()?.0 }
    fn cuStreamSynchronize(stream: usize) { card.synchronize(Handle(stream))? }
    fn cuStreamIsCapturing(stream: usize, status: *mut c_int) { *status = card.is_capturing(Handle(stream))?.into() }
    fn cuStreamWaitEvent(stream: usize, event: *mut Handle, _: c_uint) { card.follow_event(Handle(stream), *event)? }
    fn cuThreadExchangeStreamCaptureMode(_: *mut c_int) {}

    fn cuEventCreate(event: *mut *mut Handle, _: c_uint) { *event = Box::into_raw(Box::new(Handle(0))) }
    fn cuEventRecord(event: *mut Handle, stream: usize) { *event = card.record_event(Handle(stream))? }
    fn cuEventSynchronize(event: *mut Handle) { card.seconds_between(*event, *event)? }
    fn cuEventQuery(event: *mut Handle) { card.has_passed(*event)? }
    fn cuEventElapsedTime(milliseconds: *mut f32, start: *mut Handle, end: *mut Handle) {
        *milliseconds = 1e3 * card.seconds_between(*start, *end)? as f32
    }
    fn cuEventDestroy_v2(event: *mut Handle) { card.destroy_event(*Box::from_raw(event))? }

    fn cuMemPoolCreate(pool: *mut usize, _: *const u8) { *pool = 1 }
    fn cuMemPoolSetAttribute(_: usize, _: c_int, _: *mut u8) {}
    fn cuMemPoolTrimTo(_: usize, _: usize) {}
    fn cuMemAllocFromPoolAsync(address: *mut Address, bytes: usize, _: usize, stream: usize) {
        *address = card.allocate(bytes, Heap::Pool, Handle(stream))?
    }
    fn cuMemFreeAsync(address: Address, stream: usize) { card.free(address, 0, Heap::Pool, Handle(stream))? }
    fn cuMemAlloc_v2(address: *mut Address, bytes: usize) { *address = card.allocate(bytes, Heap::Plain, Handle(0))? }
    fn cuMemFree_v2(address: Address) { card.free(address, 0, Heap::Plain, Handle(0))? }
    fn cuPointerGetAttribute(value: *mut u8, attribute: c_int, address: Address) {
        const DEVICE_ORDINAL: c_int = 9;
        let bytes = card.allocation_bytes(address).ok_or_else(|| Error::Call {
            function: "cuPointerGetAttribute",
            code: None,
            message: format!("{address:#x} is not on the card"),
        })?;
        if attribute == DEVICE_ORDINAL { *value.cast::<c_int>() = 0 } else { *value.cast() = bytes }
    }

    fn cuMemcpyHtoDAsync_v2(to: Address, from: *const u8, bytes: usize, stream: usize) {
        card.upload(to, slice::from_raw_parts(from, bytes), Handle(stream))?
    }
    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: Address, bytes: usize, stream: usize) {
        card.download(slice::from_raw_parts_mut(to, bytes), from, Handle(stream))?
    }
    fn cuMemcpyDtoDAsync_v2(to: Address, from: Address, bytes: usize, stream: usize) { card.copy(to, from, bytes, Handle(stream))? }
    fn cuMemsetD8Async(to: Address, byte: u8, bytes: usize, stream: usize) { card.fill(to, byte, bytes, Handle(stream))? }

    // The image is the source, which our NVRTC passes through.
    fn cuModuleLoadData(module: *mut usize, image: *const c_char) {
        let text = CStr::from_ptr(image).to_string_lossy().into_owned();
        *module = card.load(&Source { name: "module", defines: Vec::new(), text })?.0 + NOT_NULL
    }
    fn cuModuleGetFunction(function: *mut usize, module: usize, name: *const c_char) {
        *function = card.function(Handle(module - NOT_NULL), &CStr::from_ptr(name).to_string_lossy())?.0 + NOT_NULL
    }
    fn cuFuncGetAttribute(value: *mut c_int, _: c_int, _: usize) { *value = 0 }
    fn cuFuncSetAttribute(_: usize, _: c_int, _: c_int) {}
    fn cuLaunchKernel(
        function: usize, blocks: u32, _: u32, _: u32, threads: u32, _: u32, _: u32, shared_bytes: u32,
        stream: usize, parameters: *const *const u8, _: *const u8
    ) {
        let function = Handle(function - NOT_NULL);
        let args = slice::from_raw_parts(*parameters, card.args_bytes(function));
        card.launch(function, Grid { blocks, threads, shared_bytes }, args, Handle(stream))?
    }
}

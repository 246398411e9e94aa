//! The part of HIP's C interface that the driver uses. `tests.rs` checks each line against the
//! headers of ROCm 5, 6 and 7.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::function_table;

pub(super) type Status = c_int;
pub(super) type CopyKind = c_int;
pub(super) type CaptureStatus = c_int;
pub(super) type DeviceAttribute = c_int;
pub(super) type PoolAttribute = c_int;
pub(super) type Pool = *mut c_void;
pub(super) type Stream = *mut c_void;
pub(super) type Event = *mut c_void;
pub(super) type Module = *mut c_void;
pub(super) type Function = *mut c_void;

pub(super) const SUCCESS: Status = 0;
pub(super) const OUT_OF_MEMORY: Status = 2;
pub(super) const NOT_READY: Status = 600;
pub(super) const HOST_TO_DEVICE: CopyKind = 1;
pub(super) const DEVICE_TO_HOST: CopyKind = 2;
pub(super) const DEVICE_TO_DEVICE: CopyKind = 3;
pub(super) const STREAM_NON_BLOCKING: c_uint = 1;
pub(super) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(super) const NOT_CAPTURING: CaptureStatus = 0;
pub(super) const POOLS_SUPPORTED: DeviceAttribute = 88;
pub(super) const RELEASE_THRESHOLD: PoolAttribute = 4;
pub(super) const ALLOCATION_PINNED: c_int = 1;
pub(super) const LOCATION_DEVICE: c_int = 1;
pub(super) const PARAM_BUFFER_POINTER: usize = 1;
pub(super) const PARAM_BUFFER_SIZE: usize = 2;
pub(super) const PARAM_END: usize = 3;

/// ROCm 5's `hipDeviceProp_t`. Later releases keep it as `hipDeviceProp_tR0000`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Properties {
    pub name: [u8; 256],
    pub total_memory: usize,
    pub shared_memory_per_block: usize,
    _registers: c_int,
    pub warp_size: c_int,
    _limits: [u8; 56],
    pub multiprocessors: c_int,
    _features: [u8; 56],
    pub architecture: [u8; 256],
    _rest: [u8; 140],
}

/// `hipMemPoolProps`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(super) struct PoolProperties {
    pub allocation_type: c_int,
    pub handle_types: c_int,
    pub location_type: c_int,
    pub location: c_int,
    pub rest: [usize; 9],
}

function_table! {
    pub(super) struct Api {
        fn GetErrorString(Status) -> *const c_char;
        fn PeekAtLastError() -> Status;
        fn GetLastError() -> Status;
        fn RuntimeGetVersion(*mut c_int) -> Status;
        fn GetDeviceCount(*mut c_int) -> Status;
        fn GetDevice(*mut c_int) -> Status;
        fn SetDevice(c_int) -> Status;
        fn DeviceSynchronize() -> Status;
        fn StreamCreateWithFlags(*mut Stream, c_uint) -> Status;
        fn StreamIsCapturing(Stream, *mut CaptureStatus) -> Status;
        fn StreamSynchronize(Stream) -> Status;
        fn StreamWaitEvent(Stream, Event, c_uint) -> Status;
        fn Malloc(*mut *mut c_void, usize) -> Status;
        fn Free(*mut c_void) -> Status;
        fn MemGetAddressRange(*mut *mut c_void, *mut usize, *mut c_void) -> Status;
        fn MemcpyAsync(*mut c_void, *const c_void, usize, CopyKind, Stream) -> Status;
        fn MemsetAsync(*mut c_void, c_int, usize, Stream) -> Status;
        fn ModuleLoadData(*mut Module, *const c_void) -> Status;
        fn ModuleGetFunction(*mut Function, Module, *const c_char) -> Status;
        fn ModuleLaunchKernel(Function, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Stream, *mut *mut c_void, *mut *mut c_void) -> Status;
        fn EventCreate(*mut Event) -> Status;
        fn EventCreateWithFlags(*mut Event, c_uint) -> Status;
        fn EventRecord(Event, Stream) -> Status;
        fn EventQuery(Event) -> Status;
        fn EventSynchronize(Event) -> Status;
        fn EventElapsedTime(*mut f32, Event, Event) -> Status;
        fn EventDestroy(Event) -> Status;
    }
}

function_table! {
    pub(super) struct Rocm5 {
        fn GetDeviceProperties(*mut Properties, c_int) -> Status;
    }
}

function_table! {
    pub(super) struct SinceRocm6 {
        fn GetDevicePropertiesR0000(*mut Properties, c_int) -> Status;
    }
}

function_table! {
    pub(super) struct Pools {
        fn DeviceGetAttribute(*mut c_int, DeviceAttribute, c_int) -> Status;
        fn MemPoolCreate(*mut Pool, *const PoolProperties) -> Status;
        fn MemPoolSetAttribute(Pool, PoolAttribute, *mut c_void) -> Status;
        fn MemPoolTrimTo(Pool, usize) -> Status;
        fn MallocFromPoolAsync(*mut *mut c_void, usize, Pool, Stream) -> Status;
        fn FreeAsync(*mut c_void, Stream) -> Status;
    }
}

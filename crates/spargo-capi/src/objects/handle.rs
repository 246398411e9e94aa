//! `rocsparse_handle`: a device, a stream, a pointer mode and the logs.

use std::ffi::{c_char, c_void};
use std::{env, ptr};

use spargo::Device;
use spargo_gpu::Platform;

use crate::argument::{Arg, Object, Out, non_null};
use crate::enums::{PointerMode, Raw};
use crate::export::functions;
use crate::log::{Field, Log, Record};
use crate::status::{Failure, Result, Status, require};

/// The release of rocSPARSE whose interface this is: 3.4.0 of ROCm 6.4, or 2.5.4 of ROCm 5.7.
const VERSION: i32 = if crate::ROCM_6 { 300_400 } else { 200_504 };
const REVISION: &str = concat!("spargo-", env!("CARGO_PKG_VERSION"), "\0");

pub struct Handle {
    home: Device,
    device: Device,
    /// The CPU has no streams, but still gives back what it was given.
    stream: *mut c_void,
    mode: Raw<PointerMode>,
    log: Log,
}

impl Handle {
    fn new(log: Log) -> Result<Self> {
        let (home, stream) = (chosen_device()?, ptr::null_mut());
        // SAFETY: the default stream always exists.
        let device = unsafe { home.with_stream(stream) };
        Ok(Self { home, device, stream, mode: PointerMode::Host.into(), log })
    }

    /// The failure of a call that was given none.
    pub fn missing() -> Failure {
        Status::InvalidHandle.because("handle is null")
    }

    /// The device, on the caller's stream.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The device, on the library's own stream, which lasts until the card is reset.
    pub fn home(&self) -> &Device {
        &self.home
    }

    pub fn is_in_device_mode(&self) -> bool {
        self.mode == PointerMode::Device.into()
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    fn trace(&self, function: &str, value: impl Field) {
        self.log.trace(|| Record::new(function).with("value", value.text()));
    }
}

/// The device that `SPARGO_DEVICE` names, or else the thread's current card. Never the CPU unasked:
/// it would take the caller's device addresses for its own.
fn chosen_device() -> Result<Device> {
    let name = env::var_os("SPARGO_DEVICE").unwrap_or_default();
    let platform = match &*name.to_string_lossy() {
        "" | "auto" => Platform::preferred(),
        "cuda" => Platform::Cuda,
        "hip" => Platform::Hip,
        name => return Ok(name.parse()?),
    };
    let gpu = platform.current().and_then(|ordinal| platform.open(ordinal));
    gpu.map(Device::from).map_err(|error| {
        let status = Failure::from(error.clone()).status;
        status.because(format_args!("{error}; with SPARGO_DEVICE=cpu, host memory needs no GPU"))
    })
}

impl Arg<Object<Handle>> {
    fn live(&mut self) -> Result<&mut Handle> {
        self.value.as_mut().ok_or_else(Handle::missing)
    }
}

functions! {
    fn rocsparse_create_handle(handle: Out<Object<Handle>>) {
        require!(!handle.is_null(), InvalidHandle, "handle is null");
        let new = Handle::new(Log::for_handle())?;
        new.log.trace(|| Record::new("rocsparse_create_handle"));
        handle.create(new)
    }

    fn rocsparse_destroy_handle(handle: Object<Handle>) {
        if let Some(handle) = handle.value.take() {
            handle.log.trace(|| Record::new("rocsparse_destroy_handle"));
        }
        Ok(())
    }

    fn rocsparse_set_stream(handle: Object<Handle>, stream: *mut c_void) {
        let handle = handle.live()?;
        handle.trace("rocsparse_set_stream", *stream);
        // SAFETY: the stream is live during each call, and all that a call allocates on it is freed
        // before the call returns.
        handle.device = unsafe { handle.home.with_stream(*stream) };
        handle.stream = *stream;
        Ok(())
    }

    fn rocsparse_get_stream(handle: Object<Handle>, stream: Out<*mut c_void>) {
        let handle = handle.live()?;
        handle.trace("rocsparse_get_stream", handle.stream);
        stream.write(handle.stream)
    }

    fn rocsparse_set_pointer_mode(handle: Object<Handle>, mode: Raw<PointerMode>) {
        let handle = handle.live()?;
        handle.trace("rocsparse_set_pointer_mode", *mode);
        handle.mode = *mode;
        Ok(())
    }

    fn rocsparse_get_pointer_mode(handle: Object<Handle>, mode: Out<Raw<PointerMode>>) {
        let handle = handle.live()?;
        handle.trace("rocsparse_get_pointer_mode", handle.mode);
        mode.write(handle.mode)
    }

    fn rocsparse_get_version(handle: Object<Handle>, version: Out<i32>) {
        handle.live()?.trace("rocsparse_get_version", VERSION);
        version.write(VERSION)
    }

    fn rocsparse_get_git_rev(handle: Object<Handle>, rev: *mut c_char) {
        let handle = handle.live()?;
        non_null!(rev);
        let text = || REVISION.trim_end_matches('\0').to_owned();
        handle.log.trace(|| Record::new("rocsparse_get_git_rev").with("rev", text()));
        // SAFETY: the header asks for room for 41 characters, as a commit's hash would need.
        unsafe { rev.copy_from_nonoverlapping(REVISION.as_ptr().cast(), REVISION.len()) };
        Ok(())
    }
}

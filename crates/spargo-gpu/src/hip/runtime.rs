//! Loading `libamdhip64`, and what it says before a card is opened.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::fs::File;
use std::io::ErrorKind;
use std::sync::OnceLock;

use super::api::{self, Api, Pools, Properties, Rocm5, SinceRocm6, Status};
use crate::compiler::Compiler;
use crate::driver::Installation;
use crate::library::Search;
use crate::{Error, Result};

/// Calls a runtime function, of `api` or of another table, and names it if it fails.
macro_rules! call {
    ($runtime:expr, $function:ident $arguments:tt) => {
        call!($runtime, $runtime.api, $function $arguments)
    };
    ($runtime:expr, $table:expr, $function:ident $arguments:tt) => {
        $runtime.check(concat!("hip", stringify!($function)), ($table.$function) $arguments)
    };
}
pub(super) use call;

pub(super) struct Runtime {
    pub api: Api,
    pub properties: unsafe extern "C" fn(*mut Properties, c_int) -> Status,
    /// Missing before ROCm 5.2.
    pub pools: Option<Pools>,
}

impl Runtime {
    pub fn get() -> Result<&'static Self> {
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
                    let pools = Pools::bind(library, "hip");
                    Some(Self { api: Api::bind(library, "hip")?, properties, pools })
                }
            })
        };
        // /dev/kfd is no sign of a card to compute on: any AMD graphics, built-in ones too, make it.
        RUNTIME.get_or_init(load).as_ref().ok_or_else(|| {
            let remedy = "install ROCm 5, 6 or 7, or set SPARGO_HIP to the file";
            Error::no_card(false, SEARCH.failure(), remedy)
        })
    }

    /// The major and minor version.
    pub fn version(&self) -> Result<(u32, u32)> {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        unsafe { call!(self, RuntimeGetVersion(&mut version)) }?;
        Ok((version as u32 / 10_000_000, version as u32 / 100_000 % 100))
    }

    /// Every status passes through here. The runtime also keeps a failure for the thread's next
    /// `hipGetLastError`, where the application would take it for its own, so that copy is cleared.
    pub fn check(&self, function: &'static str, status: Status) -> Result<()> {
        if status == api::SUCCESS {
            return Ok(());
        }
        // SAFETY: these take no pointer, and the runtime gives a static string for any status.
        let words = unsafe {
            // ROCm 7 does not keep "not ready", so what it holds then is the application's.
            if (self.api.PeekAtLastError)() == status {
                (self.api.GetLastError)();
            }
            CStr::from_ptr((self.api.GetErrorString)(status))
        };
        Err(Error::Call {
            function,
            code: Some(status),
            message: format!("{} ({status})", words.to_string_lossy()),
        })
    }
}

pub(crate) fn probe() -> Result<Installation> {
    let (runtime, mut cards) = (Runtime::get()?, 0);
    // SAFETY: the pointer is to a live integer.
    let counted = unsafe { call!(runtime, GetDeviceCount(&mut cards)) };
    let cause = match counted.and_then(|()| runtime.version()) {
        Ok((major, minor)) if cards > 0 => {
            return Ok(Installation {
                driver: format!("HIP {major}.{minor}"),
                cards: cards as usize,
            });
        }
        Ok(_) => "AMD's runtime sees no card".to_owned(),
        Err(error) => format!("AMD's runtime sees no card: {error}"),
    };
    let opened = File::options().read(true).write(true).open("/dev/kfd");
    let is_forbidden = opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
    let remedy = "check `rocminfo`, HIP_VISIBLE_DEVICES and your access to /dev/kfd";
    Err(Error::no_card(is_forbidden, cause, remedy))
}

/// This thread's card.
pub(crate) fn current() -> Result<usize> {
    let (runtime, mut ordinal) = (Runtime::get()?, 0);
    // SAFETY: the pointer is to a live integer.
    unsafe { call!(runtime, GetDevice(&mut ordinal)) }?;
    Ok(ordinal as usize)
}

/// A compiler that suits the runtime, if there is one, or else the newest.
pub(crate) fn compiler() -> Result<Compiler> {
    Compiler::hiprtc(Runtime::get().and_then(Runtime::version).map_or(u32::MAX, |found| found.0))
}

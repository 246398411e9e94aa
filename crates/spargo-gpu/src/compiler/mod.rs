//! Run-time compilation with NVRTC or hiprtc, whose interfaces differ in little but their prefix.
#![allow(unsafe_code)]

mod cache;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::{fmt, ptr};

pub use cache::Cache;

use crate::library::{self, Library, Search};
use crate::{Error, Result, Source, function_table};

pub(crate) type RtcProgram = *mut c_void;
pub(crate) type RtcResult = c_int;

function_table! {
    pub(crate) struct Rtc {
        fn Version(*mut c_int, *mut c_int) -> RtcResult;
        fn GetErrorString(RtcResult) -> *const c_char;
        fn CreateProgram(*mut RtcProgram, *const c_char, *const c_char, c_int, *mut *const c_char, *mut *const c_char) -> RtcResult;
        fn CompileProgram(RtcProgram, c_int, *mut *const c_char) -> RtcResult;
        fn GetProgramLogSize(RtcProgram, *mut usize) -> RtcResult;
        fn GetProgramLog(RtcProgram, *mut c_char) -> RtcResult;
        fn DestroyProgram(*mut RtcProgram) -> RtcResult;
    }
}

function_table! {
    struct NvrtcOnly {
        fn GetCUBINSize(RtcProgram, *mut usize) -> RtcResult;
        fn GetCUBIN(RtcProgram, *mut c_char) -> RtcResult;
        fn GetNumSupportedArchs(*mut c_int) -> RtcResult;
        fn GetSupportedArchs(*mut c_int) -> RtcResult;
    }
}

function_table! {
    pub(crate) struct HiprtcOnly {
        fn GetCodeSize(RtcProgram, *mut usize) -> RtcResult;
        fn GetCode(RtcProgram, *mut c_char) -> RtcResult;
    }
}

enum Vendor {
    Nvrtc(NvrtcOnly),
    Hiprtc(HiprtcOnly),
}

/// A loaded NVRTC or hiprtc. Neither needs a card or a driver.
pub struct Compiler {
    rtc: Rtc,
    vendor: Vendor,
    version: (c_int, c_int),
    path: PathBuf,
}

impl Compiler {
    /// Finds an NVRTC whose major version is at most `driver_major`, since a driver cannot load
    /// a newer one's output, and which knows the architecture `sm_{capability}`, if one is given.
    pub fn nvrtc(driver_major: u32, capability: Option<u32>) -> Result<Self> {
        let newest = driver_major.clamp(12, 13);
        let majors: Vec<u32> = (12..=newest).rev().collect();
        let search = Search { file: "libnvrtc.so", majors: &majors, variable: "SPARGO_NVRTC" };
        let mut cause = search.failure();
        for (path, library) in search.open() {
            // SAFETY: the signatures are those of nvrtc.h, and `new` keeps the library loaded.
            let Some(only) = (unsafe { NvrtcOnly::bind(&library, "nvrtc") }) else { continue };
            let Some(compiler) = Self::new(library, path, Vendor::Nvrtc(only)) else { continue };
            match capability {
                _ if compiler.version.0 as u32 > newest => {
                    cause = format!("{compiler} is newer than the driver")
                }
                Some(sm) if !compiler.knows(sm) => {
                    cause = format!("{compiler} does not know sm_{sm}")
                }
                _ => {
                    compiler.preload_builtins();
                    return Ok(compiler);
                }
            }
        }
        let wheel = if newest == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
        let remedy = format!(
            "install the CUDA {newest} toolkit, run `pip install {wheel}`, or set SPARGO_NVRTC to the file"
        );
        Err(Error::unavailable(cause, remedy))
    }

    /// Finds hiprtc. Early releases of ROCm 5 keep it inside the runtime library.
    pub fn hiprtc() -> Result<Self> {
        let search = |file| Search { file, majors: &[7, 6, 5], variable: "SPARGO_HIPRTC" };
        let (own, runtime) = (search("libhiprtc.so"), search("libamdhip64.so"));
        let found = own.open().chain(runtime.open()).find_map(|(path, library)| {
            // SAFETY: tests check the signatures against hiprtc.h, and `new` keeps the library loaded.
            let only = unsafe { HiprtcOnly::bind(&library, "hiprtc") }?;
            Self::new(library, path, Vendor::Hiprtc(only))
        });
        found.ok_or_else(|| {
            Error::unavailable(
                own.failure(),
                "install ROCm 5, 6 or 7, or set SPARGO_HIPRTC to the file",
            )
        })
    }

    fn new(library: Library, path: PathBuf, vendor: Vendor) -> Option<Self> {
        // SAFETY: both vendors declare these signatures, and the library is never unloaded.
        let rtc = unsafe { Rtc::bind(&library, vendor.name()) }?;
        // The compilers register exit handlers, which would outlive their code.
        std::mem::forget(library);
        let mut version = (0, 0);
        // SAFETY: both pointers are to live integers.
        unsafe { (rtc.Version)(&mut version.0, &mut version.1) };
        Some(Self { rtc, vendor, version, path })
    }

    fn knows(&self, capability: u32) -> bool {
        let Vendor::Nvrtc(nvrtc) = &self.vendor else { return false };
        let mut count = 0;
        // SAFETY: the list has the length that NVRTC asked for.
        unsafe {
            (nvrtc.GetNumSupportedArchs)(&mut count);
            let mut known = vec![0; count as usize];
            (nvrtc.GetSupportedArchs)(known.as_mut_ptr());
            known.contains(&(capability as c_int))
        }
    }

    /// NVRTC opens its built-in headers by bare name, which fails off the loader's path.
    fn preload_builtins(&self) {
        let Some(directory) = self.path.parent().filter(|parent| parent.is_absolute()) else {
            return;
        };
        let (major, minor) = self.version;
        std::mem::forget(library::open(
            &directory.join(format!("libnvrtc-builtins.so.{major}.{minor}")),
        ));
    }

    /// The binary of `source` for an architecture such as `sm_90`, from the user's cache if it is there.
    pub fn compile(&self, source: &Source, architecture: &str) -> Result<Vec<u8>> {
        let target = match self.vendor {
            Vendor::Nvrtc(_) => format!("--gpu-architecture={architecture}"),
            Vendor::Hiprtc(_) => format!("--offload-arch={architecture}"),
        };
        let options: &[&str] = match self.vendor {
            Vendor::Nvrtc(_) => &[&target, "--std=c++17"],
            Vendor::Hiprtc(_) => &[&target, "-std=c++17", "-O3"],
        };
        Cache::of_user()
            .get_or_build(&[&self.to_string(), &options.join(" "), &source.text], || {
                self.run(&source.text, options)
            })
            .map_err(|log| Error::Compile { program: source.name, log })
    }

    /// Gives the binary, or the compiler's complaint.
    fn run(&self, text: &str, options: &[&str]) -> std::result::Result<Vec<u8>, String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let text = c_string(text)?;
        let options =
            options.iter().copied().map(c_string).collect::<std::result::Result<Vec<_>, _>>()?;
        let mut options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let rtc = &self.rtc;

        // SAFETY: the strings outlive the program, and each output has the size that was reported for it.
        unsafe {
            let words = |status| {
                CStr::from_ptr((rtc.GetErrorString)(status)).to_string_lossy().into_owned()
            };
            let (mut program, none) = (ptr::null_mut(), ptr::null_mut());
            let status = (rtc.CreateProgram)(
                &mut program,
                text.as_ptr(),
                c"spargo.cu".as_ptr(),
                0,
                none,
                none,
            );
            if status != 0 {
                return Err(words(status));
            }
            let status =
                (rtc.CompileProgram)(program, options.len() as c_int, options.as_mut_ptr());
            let (measure, fetch) = match &self.vendor {
                _ if status != 0 => (rtc.GetProgramLogSize, rtc.GetProgramLog),
                Vendor::Nvrtc(nvrtc) => (nvrtc.GetCUBINSize, nvrtc.GetCUBIN),
                Vendor::Hiprtc(hiprtc) => (hiprtc.GetCodeSize, hiprtc.GetCode),
            };
            let mut size = 0;
            measure(program, &mut size);
            let mut output = vec![0_u8; size];
            let fetched = fetch(program, output.as_mut_ptr().cast());
            (rtc.DestroyProgram)(&mut program);
            match (status, fetched) {
                (0, 0) => Ok(output),
                (0, _) => Err(words(fetched)),
                _ => Err(format!(
                    "{}{}",
                    String::from_utf8_lossy(&output).trim_end_matches('\0'),
                    words(status)
                )),
            }
        }
    }
}

impl Vendor {
    fn name(&self) -> &'static str {
        match self {
            Self::Nvrtc(_) => "nvrtc",
            Self::Hiprtc(_) => "hiprtc",
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.version;
        write!(f, "{} {major}.{minor} ({})", self.vendor.name(), self.path.display())
    }
}

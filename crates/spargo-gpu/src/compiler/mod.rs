//! Run-time compilation with NVRTC or hiprtc, whose interfaces differ in little but their prefix.
#![allow(unsafe_code)]

mod cache;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::{fmt, fs, ptr};

pub use cache::Cache;

use crate::library::{self, Library, Search, loader};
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
        fn GetPTXSize(RtcProgram, *mut usize) -> RtcResult;
        fn GetPTX(RtcProgram, *mut c_char) -> RtcResult;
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

/// The oldest compute capability that NVRTC 13 compiles for.
const OLDEST_OF_13: u32 = 75;

/// Measures a program's output or log, and fetches it.
type Output = (
    unsafe extern "C" fn(RtcProgram, *mut usize) -> RtcResult,
    unsafe extern "C" fn(RtcProgram, *mut c_char) -> RtcResult,
);

enum Vendor {
    Nvrtc(NvrtcOnly),
    Hiprtc(HiprtcOnly),
}

/// A loaded NVRTC or hiprtc. Neither needs a card or a driver.
pub struct Compiler {
    rtc: Rtc,
    vendor: Vendor,
    /// hiprtc's is 9.0 in every release.
    version: (c_int, c_int),
    /// The path or name that it was loaded by.
    path: PathBuf,
    /// What tells this build from any other in the cache: its file, with that file's size and time.
    build: String,
}

impl Compiler {
    /// Finds an NVRTC whose major version is at most `driver_major`, since a driver cannot load a newer
    /// one's output. If a card's `capability` is given, one that knows it is preferred to an older one,
    /// whose PTX the driver would have to compile.
    pub fn nvrtc(driver_major: u32, capability: Option<u32>) -> Result<Self> {
        let needs_12 = capability.is_some_and(|sm| sm < OLDEST_OF_13);
        let newest = driver_major.clamp(12, 13);
        let majors: Vec<u32> = (12..=newest).rev().collect();
        let search = Search { file: "libnvrtc.so", majors: &majors, variable: "SPARGO_NVRTC" };
        let (mut cause, mut older) = (search.failure(), None);
        for (path, library) in search.open() {
            // SAFETY: the signatures are those of nvrtc.h, and `new` keeps the library loaded.
            let Some(only) = (unsafe { NvrtcOnly::bind(&library, "nvrtc") }) else { continue };
            let Some(compiler) = Self::new(library, path, Vendor::Nvrtc(only)) else { continue };
            match capability.map(|sm| (sm, compiler.nearest(sm))) {
                _ if compiler.version.0 as u32 > newest => {
                    cause = format!("{compiler} is newer than the driver")
                }
                Some((sm, None)) => cause = format!("{compiler} does not know sm_{sm}"),
                Some((sm, Some(known))) if known < sm => older = older.or(Some(compiler)),
                _ => return Ok(compiler.with_builtins()),
            }
        }
        if let Some(compiler) = older {
            return Ok(compiler.with_builtins());
        }
        let wanted = if needs_12 { 12 } else { newest };
        let wheel = if wanted == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
        let remedy = format!(
            "install the CUDA {wanted} toolkit, run `pip install {wheel}`, or set SPARGO_NVRTC to the file"
        );
        Err(Error::unavailable(cause, remedy))
    }

    /// Finds a hiprtc whose major version is at most `runtime_major`, since a runtime may not load a
    /// newer one's output. Early releases of ROCm 5 keep it inside the runtime library.
    pub fn hiprtc(runtime_major: u32) -> Result<Self> {
        let majors: Vec<u32> = (5..=runtime_major.clamp(5, 7)).rev().collect();
        let search = |file| Search { file, majors: &majors, variable: "SPARGO_HIPRTC" };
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
        let file = loader::file_of(rtc.Version as *const c_void).unwrap_or_else(|| path.clone());
        let stamp = fs::metadata(&file).ok().map(|found| (found.len(), found.modified().ok()));
        Some(Self { rtc, vendor, version, path, build: format!("{file:?} {stamp:?}") })
    }

    /// The newest compute capability that this NVRTC knows, up to the given one.
    fn nearest(&self, capability: u32) -> Option<u32> {
        let Vendor::Nvrtc(nvrtc) = &self.vendor else { return None };
        let mut count = 0;
        // SAFETY: the list has the length that NVRTC asked for.
        unsafe {
            (nvrtc.GetNumSupportedArchs)(&mut count);
            let mut known = vec![0; count as usize];
            (nvrtc.GetSupportedArchs)(known.as_mut_ptr());
            known.into_iter().map(|sm| sm as u32).filter(|&sm| sm <= capability).max()
        }
    }

    /// NVRTC opens its built-in headers by bare name, which fails off the loader's path.
    fn with_builtins(self) -> Self {
        if let Some(directory) = self.path.parent().filter(|parent| parent.is_absolute()) {
            let (major, minor) = self.version;
            let builtins = directory.join(format!("libnvrtc-builtins.so.{major}.{minor}"));
            std::mem::forget(library::open(&builtins));
        }
        self
    }

    /// What a driver can load of `source`, for an architecture such as `sm_90`: a binary, or PTX for
    /// a card that is newer than this NVRTC. It comes from the user's cache if it is there.
    pub fn compile(&self, source: &Source, architecture: &str) -> Result<Vec<u8>> {
        let (options, output): (String, Output) = match &self.vendor {
            Vendor::Hiprtc(hiprtc) => (
                format!("--offload-arch={architecture} -std=c++17 -O3"),
                (hiprtc.GetCodeSize, hiprtc.GetCode),
            ),
            Vendor::Nvrtc(nvrtc) => {
                let capability = architecture.strip_prefix("sm_").and_then(|sm| sm.parse().ok());
                let older = capability.and_then(|sm| self.nearest(sm).filter(|&known| known < sm));
                let (target, output) = match older {
                    Some(known) => (format!("compute_{known}"), (nvrtc.GetPTXSize, nvrtc.GetPTX)),
                    None => (architecture.to_owned(), (nvrtc.GetCUBINSize, nvrtc.GetCUBIN)),
                };
                (format!("--gpu-architecture={target} --std=c++17"), output)
            }
        };
        Cache::of_user()
            .get_or_build(&[&self.build, &options, &source.text], || {
                self.run(&source.text, &options, output)
            })
            .map_err(|log| Error::Compile { program: source.name, log })
    }

    /// Gives the binary, or the compiler's complaint.
    fn run(
        &self,
        text: &str,
        options: &str,
        output: Output,
    ) -> std::result::Result<Vec<u8>, String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let text = c_string(text)?;
        let options =
            options.split(' ').map(c_string).collect::<std::result::Result<Vec<_>, _>>()?;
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
            let (measure, fetch) =
                if status == 0 { output } else { (rtc.GetProgramLogSize, rtc.GetProgramLog) };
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
        let ((major, minor), path) = (self.version, self.path.display());
        match self.vendor {
            Vendor::Nvrtc(_) => write!(f, "nvrtc {major}.{minor} ({path})"),
            Vendor::Hiprtc(_) => write!(f, "hiprtc ({path})"),
        }
    }
}

//! What can be known of the HIP driver without a card.
//!
//! The Rust declarations are turned into C assertions, and compiled against each release's headers.
//! `SPARGO_HIP_HEADERS` lists the include folders, as `PATH` would.

use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use spargo_emu::skip;

use super::api::{Api, PoolProperties, Pools, Rocm5, SinceRocm6, Status};
use super::*;
use crate::Platform;
use crate::compiler::{HiprtcOnly, Rtc, RtcProgram, RtcResult};

type Signature<'a> = (&'a str, &'a [&'a str], &'a str);

/// Each named type of the signatures: its name in Rust, its name in C and its size in Rust.
const TYPES: &[(&str, &str, usize)] = &[
    ("c_char", "char", 1),
    ("c_int", "int", size_of::<c_int>()),
    ("c_uint", "unsigned", size_of::<std::ffi::c_uint>()),
    ("usize", "size_t", size_of::<usize>()),
    ("f32", "float", size_of::<f32>()),
    ("Status", "hipError_t", size_of::<Status>()),
    ("CopyKind", "hipMemcpyKind", size_of::<api::CopyKind>()),
    ("CaptureStatus", "hipStreamCaptureStatus", size_of::<api::CaptureStatus>()),
    ("DeviceAttribute", "hipDeviceAttribute_t", size_of::<api::DeviceAttribute>()),
    ("PoolAttribute", "hipMemPoolAttr", size_of::<api::PoolAttribute>()),
    ("PoolProperties", "hipMemPoolProps", size_of::<PoolProperties>()),
    ("Pool", "hipMemPool_t", size_of::<api::Pool>()),
    ("Stream", "hipStream_t", size_of::<api::Stream>()),
    ("Event", "hipEvent_t", size_of::<api::Event>()),
    ("Module", "hipModule_t", size_of::<api::Module>()),
    ("Function", "hipFunction_t", size_of::<api::Function>()),
    ("Properties", "Properties", size_of::<Properties>()),
    ("RtcProgram", "hiprtcProgram", size_of::<RtcProgram>()),
    ("RtcResult", "hiprtcResult", size_of::<RtcResult>()),
];

const CONSTANTS: &[(&str, usize)] = &[
    ("hipSuccess", api::SUCCESS as usize),
    ("hipErrorOutOfMemory", api::OUT_OF_MEMORY as usize),
    ("hipErrorNotReady", api::NOT_READY as usize),
    ("hipStreamCaptureStatusNone", api::NOT_CAPTURING as usize),
    ("hipEventDisableTiming", api::EVENT_DISABLE_TIMING as usize),
    ("hipMemcpyHostToDevice", api::HOST_TO_DEVICE as usize),
    ("hipMemcpyDeviceToHost", api::DEVICE_TO_HOST as usize),
    ("hipMemcpyDeviceToDevice", api::DEVICE_TO_DEVICE as usize),
    ("hipStreamNonBlocking", api::STREAM_NON_BLOCKING as usize),
    ("hipDeviceAttributeMemoryPoolsSupported", api::POOLS_SUPPORTED as usize),
    ("hipMemPoolAttrReleaseThreshold", api::RELEASE_THRESHOLD as usize),
    ("hipMemAllocationTypePinned", api::ALLOCATION_PINNED as usize),
    ("hipMemLocationTypeDevice", api::LOCATION_DEVICE as usize),
    ("offsetof(hipMemPoolProps, allocType)", offset_of!(PoolProperties, allocation_type)),
    ("offsetof(hipMemPoolProps, location.type)", offset_of!(PoolProperties, location_type)),
    ("offsetof(hipMemPoolProps, location.id)", offset_of!(PoolProperties, location)),
    ("HIP_LAUNCH_PARAM_BUFFER_POINTER", api::PARAM_BUFFER_POINTER),
    ("HIP_LAUNCH_PARAM_BUFFER_SIZE", api::PARAM_BUFFER_SIZE),
    ("HIP_LAUNCH_PARAM_END", api::PARAM_END),
];

const PREAMBLE: &str = "
#define __HIP_PLATFORM_AMD__
#include <stddef.h>
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR < 6
typedef hipDeviceProp_t Properties;
#else
#include <hip/hip_deprecated.h>
typedef hipDeviceProp_tR0000 Properties;
#endif
";

/// The headers of one release.
struct Release {
    include: PathBuf,
}

impl Release {
    fn all() -> Vec<Self> {
        let Some(folders) = env::var_os("SPARGO_HIP_HEADERS") else {
            skip("hip-headers", "SPARGO_HIP_HEADERS is not set; .ci/tools installs the headers");
            return Vec::new();
        };
        env::split_paths(&folders).map(|include| Self { include }).collect()
    }

    /// Compiles the assertions, and gives the compiler's complaint if it has one.
    fn complaint(&self, assertions: &str) -> Option<String> {
        let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        fs::write(&file, format!("{PREAMBLE}{assertions}")).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-fsyntax-only", "-isystem"]).args([&self.include, file.path()]);
        let output = cc.output().expect("Rust links with cc, so there is one");
        let log = String::from_utf8_lossy(&output.stderr);
        (!output.status.success()).then(|| format!("{}: {log}", self.include.display()))
    }

    #[track_caller]
    fn check(&self, assertions: &str) {
        if let Some(complaint) = self.complaint(assertions) {
            panic!("{complaint}");
        }
    }
}

fn assertion(condition: &str) -> String {
    format!("_Static_assert({condition}, \"{condition}\");\n")
}

/// The C for a Rust type. Its size is asserted as it is named, in case the Rust alias is wrong.
fn c_type(rust: &str, assertions: &mut String) -> String {
    let rust = rust.trim();
    match rust.strip_prefix('*').and_then(|rest| rest.trim().split_once(char::is_whitespace)) {
        Some(("mut", target)) => c_type(target, assertions) + "*",
        Some((_, target)) => c_type(target, assertions) + " const*",
        None if rust == "c_void" => "void".into(),
        None => {
            let (_, c, size) = TYPES.iter().find(|known| known.0 == rust).expect(rust);
            *assertions += &assertion(&format!("sizeof({c}) == {size}"));
            c.to_string()
        }
    }
}

fn functions(prefix: &str, signatures: &[Signature]) -> String {
    let mut text = String::new();
    for (name, parameters, result) in signatures {
        let symbol = format!("{prefix}{name}");
        let parameters: Vec<_> = parameters.iter().map(|rust| c_type(rust, &mut text)).collect();
        let function = format!("{}({})", c_type(result, &mut text), parameters.join(", "));
        // A macro would have the check look at one symbol while the driver loads another.
        text += &format!("#ifdef {symbol}\n#error {symbol} is renamed\n#endif\n");
        text += &assertion(&format!("__builtin_types_compatible_p(typeof({symbol}), {function})"));
    }
    text
}

fn constant(name: &str, value: usize) -> String {
    assertion(&format!("(size_t){name} == {value}"))
}

fn field(name: &str, offset: usize, size: usize) -> String {
    assertion(&format!("offsetof(Properties, {name}) == {offset}"))
        + &assertion(&format!("sizeof(((Properties*)0)->{name}) == {size}"))
}

#[test]
fn the_runtime_functions_match_the_headers() {
    let text = format!(
        "{}{}#if HIP_VERSION_MAJOR < 6\n{}#else\n{}#endif\n",
        functions("hip", Api::SIGNATURES),
        functions("hip", Pools::SIGNATURES),
        functions("hip", Rocm5::SIGNATURES),
        functions("hip", SinceRocm6::SIGNATURES),
    );
    Release::all().iter().for_each(|release| release.check(&text));
}

#[test]
fn the_compiler_functions_match_the_headers() {
    // The copy of ROCm 7's headers that `.ci/tools` installs has no hiprtc.h.
    let text = format!(
        "#if HIP_VERSION_MAJOR < 7\n#include <hip/hiprtc.h>\n{}{}{}#endif\n",
        functions("hiprtc", Rtc::SIGNATURES),
        functions("hiprtc", HiprtcOnly::SIGNATURES),
        constant("HIPRTC_SUCCESS", 0),
    );
    Release::all().iter().for_each(|release| release.check(&text));
}

#[test]
fn the_constants_match_the_headers() {
    let text: String = CONSTANTS.iter().map(|&(name, value)| constant(name, value)).collect();
    Release::all().iter().for_each(|release| release.check(&text));
}

#[test]
fn the_properties_match_the_headers() {
    let properties: Properties = bytemuck::Zeroable::zeroed();
    macro_rules! fields {
        ($($rust:ident: $c:literal),*) => {
            [$(field($c, offset_of!(Properties, $rust), size_of_val(&properties.$rust))),*].concat()
        };
    }
    let mut text = fields!(
        name: "name",
        total_memory: "totalGlobalMem",
        shared_memory_per_block: "sharedMemPerBlock",
        warp_size: "warpSize",
        multiprocessors: "multiProcessorCount",
        architecture: "gcnArchName"
    );
    text += &constant("sizeof(Properties)", size_of::<Properties>());
    text += &constant("_Alignof(Properties)", align_of::<Properties>());
    Release::all().iter().for_each(|release| release.check(&text));
}

#[test]
fn wrong_declarations_are_refused() {
    let wrong = [
        functions("hip", &[("Malloc", &["*mut *mut c_void", "c_int"], "Status")]),
        functions("hip", &[("Malloc", &["*mut c_void", "usize"], "Status")]),
        functions("hip", &[("EventRecord", &["Stream", "Event"], "Status")]),
        functions("hip", &[("EventRecord", &["Event"], "Status")]),
        functions("hip", &[("GetErrorString", &["Status"], "*mut c_char")]),
        constant("hipMemcpyHostToDevice", api::DEVICE_TO_HOST as usize),
        field("warpSize", offset_of!(Properties, warp_size) + 4, 4),
        field("warpSize", offset_of!(Properties, warp_size), 8),
    ];
    for release in Release::all() {
        for text in &wrong {
            let complaint = release.complaint(text).expect(text);
            assert!(complaint.to_lowercase().contains("static assertion failed"), "{complaint}");
        }
    }
}

#[test]
fn the_real_runtime_without_a_card_is_unavailable() {
    let runtime = match Runtime::get() {
        Ok(runtime) => runtime,
        Err(error) => return skip("hiprtc", &error.to_string()),
    };
    let refusal = runtime.check("hipMalloc", api::OUT_OF_MEMORY).unwrap_err().to_string();
    assert!(refusal.to_lowercase().contains("memory"), "{refusal}");

    // AMD's kernel driver makes this file; where it exists there may be a card.
    if !Path::new("/dev/kfd").exists() {
        let error = Platform::Hip.open(0).unwrap_err();
        let no_card = matches!(&error, Error::NoCard { cause, .. } if cause.contains("no card"));
        assert!(no_card, "{error}");
    }
}

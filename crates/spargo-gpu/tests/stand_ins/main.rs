//! The real CUDA and HIP drivers, over stand-ins for the vendors' libraries.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod cards;
mod compilers;
mod hip;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use spargo_emu::StandIn;
use spargo_gpu::library::Library;
use spargo_gpu::{Gpu, Grid, Program, Result};

/// A stand-in, its file's name and its macros.
type Installed = (StandIn, &'static str, &'static [&'static str]);

const CUDA: Installed = (StandIn::Cuda, "libcuda.so", &[]);
const NVRTC_12: Installed = (StandIn::Compiler, "libnvrtc.so.12", &["MAJOR=12"]);
const NVRTC_13: Installed = (StandIn::Compiler, "libnvrtc.so.13", &["MAJOR=13"]);
const HIP_6: Installed = (StandIn::Hip, "libamdhip64.so.6", &["MAJOR=6"]);
const HIP_7: Installed = (StandIn::Hip, "libamdhip64.so.7", &["MAJOR=7"]);
const HIPRTC_6: Installed = (StandIn::Compiler, "libhiprtc.so.6", &["HIP", "MAJOR=6"]);
const HIPRTC_7: Installed = (StandIn::Compiler, "libhiprtc.so.7", &["HIP", "MAJOR=7"]);

static PROGRAM: Program<u64> = Program::new("empty", &[]);

/// A process loads a driver once, so each `case` runs in a new one, whose loader finds these libraries
/// first. A `(variable, file)` of `named` hides the machine's own copies too.
#[track_caller]
fn with(libraries: &[Installed], named: &[(&str, &str)], case: impl FnOnce()) {
    const CASE: &str = "SPARGO_STAND_IN_CASE";
    let this_case = format!("{} {named:?}", std::panic::Location::caller());
    if let Ok(wanted) = env::var(CASE) {
        if wanted == this_case {
            case();
            println!("ran {this_case}");
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    libraries.iter().for_each(|(kind, file, macros)| kind.build(&folder.join(file), macros));
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([thread::current().name().unwrap(), "--exact", "--nocapture"]).env_clear();
    child.envs([("LD_LIBRARY_PATH", folder), ("SPARGO_CACHE_DIR", folder)]).env(CASE, &this_case);
    child.envs(env::var_os("PATH").map(|path| ("PATH", path)));
    let output = child.envs(named.iter().map(|(name, file)| (name, folder.join(file)))).output();
    let output = output.unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains("ran "), "{}\n{said}", output.status);
}

/// Where a case finds a library's file.
fn path_of((_, file, _): Installed) -> PathBuf {
    Path::new(&env::var_os("LD_LIBRARY_PATH").unwrap()).join(file)
}

/// Calls one of the functions that a stand-in has for tests. It stays loaded.
fn ask(library: Installed, function: &str) -> i64 {
    // SAFETY: the stand-ins run nothing on loading, and these functions take nothing and give a `long`.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path_of(library)).unwrap()));
        library.get::<unsafe extern "C" fn() -> i64>(function).unwrap()()
    }
}

fn launch(gpu: &Gpu, blocks: u32) -> Result<()> {
    let kernel = gpu.kernel(&PROGRAM, &[], "nothing")?;
    // SAFETY: a stand-in runs no kernel.
    unsafe { gpu.launch(kernel, Grid { blocks, threads: 256, shared_bytes: 0 }, &0) }
}

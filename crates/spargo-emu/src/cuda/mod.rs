//! The emulator behind NVIDIA's interfaces. The library's own CUDA back end runs over them, so a
//! program under test needs no knowledge of the emulator.

mod driver;
mod nvrtc;
mod runtime;

use std::ffi::c_int;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

use crate::driver::Card;
use crate::{Emulator, Order, skip};

static CARD: LazyLock<spargo_gpu::Result<Card>> =
    LazyLock::new(|| Card::open(Emulator::new(32, Order::Forward)));

/// Runs a call on the card, and gives its status. A status has no room for a cause, so that is printed.
fn status(call: impl FnOnce(&Card) -> spargo_gpu::Result<()>) -> c_int {
    match CARD.as_ref().map_err(Clone::clone).and_then(call) {
        Ok(()) => 0,
        Err(spargo_gpu::Error::OutOfMemory { .. }) => 2,
        Err(error) => {
            eprintln!("emulator: {error}");
            999
        }
    }
}

/// Exports functions that return a status. A body may use the card, and `?`.
macro_rules! exports {
    (|$card:ident| $(fn $name:ident($($argument:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unsafe_code, unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($argument: $type),*) -> std::ffi::c_int {
            $crate::cuda::status(|$card| {
                // SAFETY: the caller keeps to NVIDIA's documentation.
                unsafe { $body };
                Ok(())
            })
        }
    )*};
}
use exports;

/// A folder in which the emulator goes by NVIDIA's names: `libcuda.so`, and for C programs
/// `cuda_runtime_api.h`, whose few functions that library also has.
pub struct AsCuda(TempDir);

impl AsCuda {
    /// Uses the shared library that cargo built beside this test. Gives `None` if there is no g++.
    ///
    /// # Panics
    ///
    /// If the folder cannot be made.
    pub fn new() -> Option<Self> {
        CARD.as_ref().inspect_err(|error| skip("emulator", &error.to_string())).ok()?;
        let (folder, library) = (
            TempDir::new().unwrap(),
            env::current_exe().unwrap().with_file_name("libspargo_emu.so"),
        );
        symlink(library, folder.path().join("libcuda.so")).unwrap();
        fs::write(folder.path().join("cuda_runtime_api.h"), include_str!("cuda_runtime_api.h"))
            .unwrap();
        Some(Self(folder))
    }

    /// Where the header and the library are.
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Makes a command, and those that it starts, find the emulator as `cuda:0`.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let stated = command
            .get_envs()
            .find(|(name, _)| *name == "LD_LIBRARY_PATH")
            .and_then(|(_, path)| path);
        let others =
            stated.map(Into::into).or_else(|| env::var_os("LD_LIBRARY_PATH")).unwrap_or_default();
        let folders =
            env::join_paths([self.folder().into()].into_iter().chain(env::split_paths(&others)));
        command.env("LD_LIBRARY_PATH", folders.expect("they were joined before"));
        command.env("SPARGO_NVRTC", self.folder().join("libcuda.so"))
    }
}

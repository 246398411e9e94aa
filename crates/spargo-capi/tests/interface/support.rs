//! Installing the library, and building and running programs against it.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A file of this crate.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder that holds Debian's `rocsparse/rocsparse.h`, and its release, unless those tests are skipped.
pub fn debian_headers() -> Option<(PathBuf, u8)> {
    let folder = env::var_os("SPARGO_ROCSPARSE_HEADERS").map(PathBuf::from);
    match &folder {
        // The compiler would go on to the next folder, and find ours.
        Some(folder) => assert!(folder.join("rocsparse/rocsparse-functions.h").is_file()),
        None => spargo_emu::skip(
            "rocsparse-header",
            "SPARGO_ROCSPARSE_HEADERS is not set; see .ci/tools",
        ),
    }
    let version = std::fs::read_to_string(folder.as_ref()?.join("rocsparse/rocsparse-version.h"));
    let version = version.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    Some((folder?, if version.contains("ROCSPARSE_VERSION_MAJOR 2") { 5 } else { 6 }))
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

/// Whether `program` is installed. If not, the tests called `what` are skipped.
pub fn has(what: &str, program: &str) -> bool {
    let found = is_installed(program);
    if !found {
        spargo_emu::skip(what, &format!("{program} is not installed"));
    }
    found
}

/// Runs a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (out, err) = (text(&output.stdout), text(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{out}{err}", output.status);
    output
}

/// What a command that must succeed prints.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    text(&succeed(command).stdout)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The releases of ROCm that have a library of their own.
pub const RELEASES: [u8; 2] = [5, 6];

/// The library that cargo built beside this test.
pub fn library(rocm: u8) -> PathBuf {
    let name = if rocm == 5 { "librocsparse.so" } else { "librocsparse6.so" };
    env::current_exe().unwrap().with_file_name(name)
}

/// A folder with the library installed in it, which also takes what a test builds.
pub struct Prefix(TempDir);

impl Prefix {
    /// `None` if there is no C compiler.
    pub fn install(rocm: u8) -> Option<Self> {
        has("cc", "gcc").then(|| {
            let (folder, mut install) = (TempDir::new().unwrap(), Command::new(source("install")));
            succeed(
                install.args(["--rocm", &rocm.to_string()]).arg(folder.path()).arg(library(rocm)),
            );
            Self(folder)
        })
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    /// Compiles files of `tests/c` with `compiler`, whose own include folders come before ours.
    pub fn build(&self, compiler: &mut Command, files: &[&str], program: &str) -> PathBuf {
        compiler.args(files.iter().map(|file| source(&format!("tests/c/{file}.c"))));
        compiler.arg("-I").arg(self.path("include")).arg("-L").arg(self.path("lib"));
        succeed(compiler.args(["-lrocsparse", "-lm", "-lpthread", "-o"]).arg(self.path(program)));
        self.path(program)
    }

    /// A command that finds the library, which will use `device` and log nothing.
    pub fn command(&self, program: impl AsRef<OsStr>, device: &str) -> Command {
        let others = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = [self.path("lib")].into_iter().chain(env::split_paths(&others));
        let mut command = Command::new(program);
        command.env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap());
        command.env("SPARGO_DEVICE", device).env_remove("ROCSPARSE_LAYER");
        command
    }
}

/// A C compiler that forgives nothing.
pub fn gcc() -> Command {
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c11", "-g", "-Wall", "-Wextra", "-Werror"]);
    gcc
}

//! Compiles kernels for the host, with g++.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs, io};

use spargo_gpu::compiler::Cache;
use spargo_gpu::{Error, Result, Source};

const OPTIONS: &[&str] = &[
    "-std=c++17 -O1 -pipe -fno-strict-aliasing -fno-math-errno -fno-exceptions -fno-rtti",
    "-shared -fPIC -fvisibility=hidden -fno-asynchronous-unwind-tables -nostdlib -Wl,-z,defs",
    "-Werror=return-type -Werror=stack-usage=131072",
    // A collective is known by its return address, so no pass may copy one into two branches.
    "-fno-thread-jumps -fno-tree-dominator-opts -fno-tree-ch",
    // Only the instrumentation is used: the prelude defines the functions that it calls.
    "-fsanitize=thread --param=tsan-instrument-func-entry-exit=0",
    "--param=tsan-distinguish-volatile=1 -fno-sanitize-recover=all",
    "-fsanitize=alignment,bounds-strict,shift-exponent,integer-divide-by-zero",
];

macro_rules! prelude {
    ($($file:literal),*) => {
        concat!($("#line 1 \"prelude/", $file, "\"\n", include_str!(concat!("prelude/", $file))),*)
    };
}

const CUDA: &str = prelude!("hooks.h", "language.h", "cuda.h");
const HIP: &str = prelude!("hooks.h", "language.h", "hip.h");

/// A binary, or the compiler's complaint.
type Built = std::result::Result<Vec<u8>, String>;

pub(crate) struct Toolchain {
    program: String,
    version: String,
}

impl Toolchain {
    /// Finds g++, or what `CXX` names in its place.
    pub(crate) fn get() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Toolchain>> = OnceLock::new();
        let find = || Self::find(env::var("CXX").unwrap_or_else(|_| "g++".into()));
        FOUND.get_or_init(find).as_ref().map_err(Error::clone)
    }

    fn find(program: String) -> Result<Self> {
        match run(Command::new(&program).arg("--version")) {
            Ok(version) => Ok(Self { program, version }),
            Err(error) => Err(Error::Unavailable {
                cause: format!("the emulator cannot run {program}: {error}"),
                remedy: "install g++ 11 or later, or set CXX to it".into(),
            }),
        }
    }

    /// The translation unit of `source`, in the dialect that goes with the warp width.
    pub(crate) fn unit(source: &Source, warp_width: u32) -> String {
        let prelude = if warp_width == 64 { HIP } else { CUDA };
        format!("{prelude}#line 1 \"defines\"\n{}", source.text)
    }

    /// The shared object of a unit. Threads that want the same one wait for a single compilation.
    pub(crate) fn compile(&self, unit: &str) -> Built {
        static BUILT: Mutex<BTreeMap<String, Arc<OnceLock<Built>>>> = Mutex::new(BTreeMap::new());

        let build = || {
            let folder = tempfile::tempdir()?;
            let object = folder.path().join("kernels.so");
            self.build(unit, &object, &[])?;
            fs::read(object)
        };
        let key = [env::consts::ARCH, &self.version, &OPTIONS.join(" "), unit];
        let cached = || Cache::of_user().get_or_build(&key, build).map_err(|log| log.to_string());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = built.entry(unit.to_owned()).or_default().clone();
        drop(built);
        slot.get_or_init(cached).clone()
    }

    /// The source lines of the instruction at `offset`, innermost first. Only a fault needs debug
    /// information, so the unit is compiled again with it, which gives the same code.
    pub(crate) fn lines(&self, unit: &str, offset: usize) -> io::Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let object = folder.path().join("kernels.so");
        self.build(unit, &object, &["-g1"])?;
        let offset = format!("{offset:#x}");
        let lines = run(Command::new("addr2line").arg("-ie").arg(object).arg(offset))?;
        let own = lines.lines().filter(|line| !line.contains("prelude/"));
        Ok(own
            .filter_map(|line| Some(line.rsplit('/').next()?.split(' ').next()?.into()))
            .collect())
    }

    fn build(&self, unit: &str, object: &Path, extra: &[&str]) -> io::Result<()> {
        let file = object.with_extension("cpp");
        fs::write(&file, unit)?;
        let mut command = Command::new(&self.program);
        command.args(OPTIONS.iter().flat_map(|line| line.split(' '))).args(extra);
        run(command.arg(file).args(["-lm", "-lc", "-lgcc", "-o"]).arg(object)).map(drop)
    }
}

/// Gives a command's output, or its complaint as the error.
fn run(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_compiler_is_unavailable() {
        let found = Toolchain::find("no-such-compiler".into());
        assert!(
            matches!(found, Err(Error::Unavailable { cause, .. }) if cause.contains("no-such"))
        );
    }
}

//! Finding vendors' shared libraries, and binding their functions at run time.
#![allow(unsafe_code)]

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use libloading::Library;

static PYTHON_PATH: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Has later searches look first at the NVIDIA wheels in these folders: the `sys.path` of the
/// interpreter that this process is. Only the first call counts.
pub fn set_python_path(folders: Vec<PathBuf>) {
    let _ = PYTHON_PATH.set(folders);
}

/// How to look for one library.
pub struct Search<'a> {
    /// The file's name without its version: `libnvrtc.so`.
    pub file: &'a str,
    /// The major versions that will do, best first.
    pub majors: &'a [u32],
    /// An environment variable that names the file, and so replaces the search.
    pub variable: &'a str,
}

impl Search<'_> {
    /// Each copy that loads, best first, with the path or name it was loaded by. One that the process
    /// has already loaded is best, whatever its version: the streams that we are given are its.
    pub fn open(&self) -> impl Iterator<Item = (PathBuf, Library)> {
        let named = env::var_os(self.variable).map(PathBuf::from);
        let names = self.majors.iter().map(|major| PathBuf::from(format!("{}.{major}", self.file)));
        let names: Vec<_> = names.collect();
        let candidates = named.map_or_else(|| candidates(&names), |path| vec![path]);
        candidates.into_iter().filter_map(|path| Some((path.clone(), open(&path)?)))
    }

    /// Says that nothing was found, and where a setting narrowed the search.
    pub fn failure(&self) -> String {
        match env::var_os(self.variable) {
            Some(path) => {
                format!("{} names {path:?}, which is not a usable {}", self.variable, self.file)
            }
            None => format!("no usable {} was found", self.file),
        }
    }
}

/// The names that are loaded, and then each name by the system's loader and in each directory.
fn candidates(names: &[PathBuf]) -> Vec<PathBuf> {
    let directories = directories();
    let mut candidates: Vec<_> = names.iter().filter(|name| loader::has(name)).cloned().collect();
    for name in names {
        candidates.push(name.clone());
        candidates
            .extend(directories.iter().map(|dir| dir.join(name)).filter(|path| path.exists()));
    }
    candidates
}

/// What the system's loader knows. The vendors' libraries are supported on Linux alone.
#[cfg(unix)]
pub(crate) mod loader {
    use std::ffi::{CStr, OsStr, c_void};
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use libloading::os::unix::Library;

    /// Whether the library of this name is loaded.
    pub fn has(name: &Path) -> bool {
        // SAFETY: with this flag nothing is loaded, so no code runs.
        unsafe { Library::open(Some(name), libc::RTLD_NOLOAD | libc::RTLD_LAZY) }.is_ok()
    }

    /// The file that holds a loaded function, with links followed.
    pub fn file_of(function: *const c_void) -> Option<PathBuf> {
        let mut found = MaybeUninit::uninit();
        // SAFETY: any address may be asked about, and a success fills in the file's name.
        let name = unsafe {
            (libc::dladdr(function, found.as_mut_ptr()) != 0)
                .then(|| CStr::from_ptr(found.assume_init().dli_fname))?
        };
        Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
    }
}

#[cfg(not(unix))]
pub(crate) mod loader {
    pub fn has(_: &std::path::Path) -> bool {
        false
    }

    pub fn file_of(_: *const std::ffi::c_void) -> Option<std::path::PathBuf> {
        None
    }
}

pub(crate) fn open(path: &Path) -> Option<Library> {
    // SAFETY: these are vendors' libraries, whose initialisers are made to run at any time.
    unsafe { Library::new(path) }.ok()
}

/// The paths that match `pattern` under `root`, newest version first.
fn matches(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(&root.to_string_lossy());
    let mut paths: Vec<_> =
        glob::glob(&format!("{root}/{pattern}")).into_iter().flatten().flatten().collect();
    paths.reverse();
    paths
}

/// Where toolkits, conda and NVIDIA's pip wheels put libraries that the system's loader misses.
fn directories() -> Vec<PathBuf> {
    let named = ["VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH", "ROCM_PATH"];
    let mut prefixes: Vec<PathBuf> =
        named.iter().filter_map(env::var_os).map(PathBuf::from).collect();
    let programs = env::var_os("PATH").unwrap_or_default();
    prefixes.extend(env::split_paths(&programs).filter_map(|bin| Some(bin.parent()?.to_owned())));
    prefixes.extend(dirs::home_dir().map(|home| home.join(".local")));
    for toolkit in ["usr/local/cuda*", "opt/cuda*", "opt/rocm*"] {
        prefixes.extend(matches(Path::new("/"), toolkit));
    }

    // A relative entry of either path would make the working directory a source of code.
    let packages = PYTHON_PATH.get().into_iter().flatten().filter(|folder| folder.is_absolute());
    let mut directories: Vec<_> =
        packages.flat_map(|folder| matches(folder, "nvidia/*/lib")).collect();
    for prefix in prefixes.iter().filter(|prefix| prefix.is_absolute()) {
        for pattern in ["lib64", "lib", "lib/python3*/*-packages/nvidia/*/lib"] {
            for directory in matches(prefix, pattern) {
                if !directories.contains(&directory) {
                    directories.push(directory);
                }
            }
        }
    }
    directories
}

/// Declares a table of C functions, with `bind(library, prefix)` to fill it from a loaded library.
///
/// Each symbol is the prefix followed by the field's name.
#[macro_export]
macro_rules! function_table {
    ($visibility:vis struct $table:ident { $(fn $name:ident($($argument:ty),* $(,)?) -> $result:ty;)* }) => {
        #[allow(non_snake_case)]
        $visibility struct $table {
            $($visibility $name: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl $table {
            /// The name, parameter types and result type of each function, as written in Rust.
            #[cfg(test)]
            #[allow(dead_code)]
            $visibility const SIGNATURES: &[(&str, &[&str], &str)] =
                &[$((stringify!($name), &[$(stringify!($argument)),*], stringify!($result))),*];

            /// Gives `None` if a symbol is missing.
            ///
            /// # Safety
            ///
            /// The library's functions have the declared signatures, and it outlives every call.
            $visibility unsafe fn bind(library: &$crate::library::Library, prefix: &str) -> Option<Self> {
                // SAFETY: the caller vouches for the signatures.
                Some(unsafe {
                    Self { $($name: *library.get(format!("{prefix}{}", stringify!($name))).ok()?,)* }
                })
            }
        }
    };
}

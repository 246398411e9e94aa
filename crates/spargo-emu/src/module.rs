//! A compiled program, loaded into this process.
#![allow(unsafe_code)]

use std::fs;
use std::ops::Range;

use spargo_gpu::library::Library;
use spargo_gpu::{Error, Result, Source};

use crate::fault::Site;
use crate::hooks::Thread;
use crate::toolchain::Toolchain;

/// Runs one thread of a kernel, given the bytes of its parameter.
pub(crate) type Entry = unsafe extern "C" fn(&Thread, *const u8);

/// What the prelude's `ENTRY` exports.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub(crate) entry: Entry,
    pub(crate) max_threads: u32,
    pub(crate) args_bytes: u32,
}

/// A card's private copy of a program, since the prelude keeps the running thread in a global.
pub(crate) struct Module {
    pub(crate) name: &'static str,
    pub(crate) image: Range<usize>,
    library: Library,
    toolchain: &'static Toolchain,
    unit: String,
}

impl Module {
    pub(crate) fn load(
        toolchain: &'static Toolchain,
        source: &Source,
        warp_width: u32,
    ) -> Result<Self> {
        let unit = Toolchain::unit(source, warp_width);
        let open = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, toolchain.compile(&unit)?)?;
            // SAFETY: the object runs no code of the kernels' on loading, and the prelude defines
            // the symbol as two addresses.
            unsafe {
                let library = Library::new(file.path())?;
                let [start, end] = **library.get::<*const [usize; 2]>("emulator_image")?;
                Ok((library, start..end))
            }
        };
        let (library, image) =
            open().map_err(|log| Error::Compile { program: source.name, log: log.to_string() })?;
        Ok(Self { name: source.name, image, library, toolchain, unit })
    }

    /// The result is valid for as long as the module.
    pub(crate) fn kernel(&self, name: &str) -> Option<Kernel> {
        // SAFETY: only `ENTRY` makes symbols with this prefix.
        unsafe { Some(**self.library.get::<*const Kernel>(format!("emulated_{name}")).ok()?) }
    }

    /// Names a site by its source lines, or failing that by its offset.
    pub(crate) fn locate(&self, site: Site) -> String {
        // The call is the instruction before its return address.
        let offset = site.wrapping_sub(self.image.start + 1);
        let lines = self.toolchain.lines(&self.unit, offset);
        lines.map_or_else(|_| format!("{offset:#x}"), |lines| lines.join(", from "))
    }
}

//! An open card, and the kernels that it has loaded.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use crate::driver::Handle;
use crate::program::Untyped;
use crate::{Define, Driver, Result};

pub(crate) struct Card {
    pub(crate) driver: Box<dyn Driver>,
    // A process loads a few dozen kernels, so a scan beats hashing the defines on each launch.
    loaded: RwLock<Vec<Loaded>>,
    /// They are handed out in turn and never destroyed, so no array can outlive its stream.
    streams: [OnceLock<Handle>; 32],
    streams_taken: AtomicUsize,
}

struct Loaded {
    /// The address of the static.
    program: usize,
    defines: Vec<Define>,
    entry: &'static str,
    module: Handle,
    function: Handle,
}

impl Card {
    pub(crate) fn new(driver: Box<dyn Driver>) -> Self {
        Self {
            driver,
            loaded: RwLock::default(),
            streams: Default::default(),
            streams_taken: 0.into(),
        }
    }

    pub(crate) fn next_stream(&self) -> Result<Handle> {
        let slot =
            &self.streams[self.streams_taken.fetch_add(1, Ordering::Relaxed) % self.streams.len()];
        match slot.get() {
            Some(&stream) => Ok(stream),
            None => self.driver.create_stream().map(|stream| *slot.get_or_init(|| stream)),
        }
    }

    /// Finds a kernel, compiling its program if this is the first use of these defines.
    pub(crate) fn function(
        &self,
        program: &'static Untyped,
        defines: &[Define],
        entry: &'static str,
    ) -> Result<Handle> {
        let key = std::ptr::from_ref(program).addr();
        let same_module = |known: &&Loaded| known.program == key && known.defines == defines;
        let module = {
            let loaded = self.loaded.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(known) =
                loaded.iter().filter(|known| known.entry == entry).find(same_module)
            {
                return Ok(known.function);
            }
            loaded.iter().find(same_module).map(|known| known.module)
        };

        // No lock is held while compiling, so other threads keep launching. Two that race for one
        // program both load it, which is harmless.
        let module = match module {
            Some(module) => module,
            None => self.driver.load(&program.source(defines, self.driver.info().warp_width))?,
        };
        // SAFETY: the module came from this driver, which never unloads one.
        let function = unsafe { self.driver.function(module, entry) }?;
        let known = Loaded { program: key, defines: defines.to_vec(), entry, module, function };
        self.loaded.write().unwrap_or_else(PoisonError::into_inner).push(known);
        Ok(function)
    }
}

//! Finding and opening the cards of each vendor.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::compiler::Compiler;
use crate::driver::Installation;
use crate::{Driver, Error, Gpu, Result, cuda, hip};

/// A vendor's GPU software.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// NVIDIA's.
    Cuda,
    /// AMD's.
    Hip,
}

impl Platform {
    /// Every platform, in order of preference.
    pub const ALL: [Self; 2] = [Self::Cuda, Self::Hip];

    /// The first platform that offers a card. Failing that, the first whose card cannot be used,
    /// since its error says what to mend.
    pub fn preferred() -> Self {
        let mut unusable = None;
        for platform in Self::ALL {
            match platform.probe() {
                Ok(_) => return platform,
                Err(Error::NoCard { .. }) => {}
                Err(_) => unusable = unusable.or(Some(platform)),
            }
        }
        unusable.unwrap_or(Self::Cuda)
    }

    /// Loads the driver and counts its cards, without opening any.
    pub fn probe(self) -> Result<Installation> {
        match self {
            Self::Cuda => cuda::probe(),
            Self::Hip => hip::probe(),
        }
    }

    /// The card that the vendor's runtime has made current on this thread: the first, if none is.
    pub fn current(self) -> Result<usize> {
        self.probe()?;
        match self {
            Self::Cuda => cuda::current(),
            Self::Hip => hip::current(),
        }
    }

    /// Finds the compiler that this platform's cards would use.
    pub fn compiler(self) -> Result<Compiler> {
        match self {
            Self::Cuda => {
                Compiler::nvrtc(cuda::driver_version().map_or(u32::MAX, |version| version.0), None)
            }
            Self::Hip => hip::compiler(),
        }
    }

    /// Opens a card, on the library's own stream. It stays open until the program resets it.
    pub fn open(self, ordinal: usize) -> Result<Gpu> {
        static OPEN: Mutex<Vec<(Platform, usize, Gpu)>> = Mutex::new(Vec::new());

        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(at) = open.iter().position(|card| (card.0, card.1) == (self, ordinal)) {
            if !open[at].2.was_reset() {
                return Ok(open[at].2.clone());
            }
            open.swap_remove(at);
        }
        let last = self.probe()?.cards - 1;
        if ordinal > last {
            return Err(Error::unavailable(
                format!("there is no card {self}:{ordinal}"),
                format!("the last one is {self}:{last}"),
            ));
        }
        let driver: Box<dyn Driver> = match self {
            Self::Cuda => Box::new(cuda::Cuda::open(ordinal)?),
            Self::Hip => Box::new(hip::Hip::open(ordinal)?),
        };
        let gpu = Gpu::new(driver)?;
        open.push((self, ordinal, gpu.clone()));
        Ok(gpu)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cuda => "cuda",
            Self::Hip => "hip",
        })
    }
}

//! A GPU for tests: the real host code launches the real kernel source, and the CPU runs it.
//!
//! g++ compiles each program against a prelude that stands in for the vendors: CUDA at warp width
//! 32, HIP at 64. Each thread of a block is a fiber. A warp runs as far as it can before the next
//! starts. Blocks start in a shuffled order, and take turns when one waits or signals to another.
//! Fresh memory holds [`POISON`].
//!
//! A launch fails, naming the thread and the source line, on:
//!
//! - an access outside any allocation or shared variable, to freed memory, or misaligned;
//! - a race on shared memory. Only barriers order accesses: shuffles and ballots do not. Atomic and
//!   `volatile` accesses do not race with each other;
//! - a collective that only part of a warp reaches, or a barrier at which the warps disagree;
//! - a deadlock: all resident blocks wait, or at width 64, a lane waits for its own wavefront;
//! - an index past the end of an array, a shift by the type's width or more, a division by zero.
//!
//! Any call fails if it uses memory that work on another stream might still be using. Races on global
//! memory within one launch are not seen, unless the order of threads changes the result.
//!
//! The crate is also a shared library with the interfaces of NVIDIA's driver and NVRTC, on which the
//! command line, Python and C run unchanged. [`AsCuda`] sets that up.

mod block;
mod counters;
mod cuda;
mod driver;
mod fault;
mod fiber;
mod grid;
mod hooks;
mod memory;
mod module;
mod races;
mod region;
mod shared;
mod skip;
mod stand_in;
mod streams;
mod toolchain;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use spargo_gpu::{Gpu, Result, Source};

pub use counters::Counters;
pub use cuda::AsCuda;
pub use region::POISON;
pub use skip::skip;
pub use stand_in::StandIn;

/// The order in which the warps of a block, and the lanes of a warp, take their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Lowest first.
    Forward,
    /// Highest first.
    Reverse,
}

/// The description of an emulated card.
pub struct Emulator {
    warp_width: u32,
    order: Order,
    memory_bytes: usize,
    on_load: fn(&Source),
    counters: Arc<Counters>,
    capture: Capture,
}

/// A switch that makes a card say that its streams are being captured. Their work still runs.
#[derive(Clone, Default)]
pub struct Capture(Arc<AtomicBool>);

impl Capture {
    /// Turns it on or off.
    pub fn set(&self, is_on: bool) {
        self.0.store(is_on, Ordering::Relaxed);
    }

    fn is_on(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Emulator {
    /// A card with 4 GiB of memory, 2 multiprocessors and 64 KiB of shared memory a block.
    ///
    /// # Panics
    ///
    /// If `warp_width` is neither 32 nor 64.
    pub fn new(warp_width: u32, order: Order) -> Self {
        assert!(matches!(warp_width, 32 | 64), "a warp has 32 or 64 lanes, not {warp_width}");
        Self {
            warp_width,
            order,
            memory_bytes: 4 << 30,
            on_load: |_| (),
            counters: Arc::default(),
            capture: Capture::default(),
        }
    }

    /// Sets how many bytes may be allocated at once.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory_bytes: bytes, ..self }
    }

    /// Has `hook` called with every source that the card loads.
    pub fn on_load(self, hook: fn(&Source)) -> Self {
        Self { on_load: hook, ..self }
    }

    /// What the card has been asked to do since it was opened.
    pub fn counters(&self) -> Arc<Counters> {
        self.counters.clone()
    }

    /// The switch of its captures.
    pub fn capture(&self) -> Capture {
        self.capture.clone()
    }

    /// Opens the card, if there is a g++. Threads may share it, and take turns on it.
    pub fn open(self) -> Result<Gpu> {
        Gpu::new(Box::new(driver::Card::open(self)?))
    }
}

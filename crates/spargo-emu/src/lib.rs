//! A GPU for tests: the real host code launches the real kernel source, and the CPU runs it.
//!
//! g++ compiles each program against a prelude that stands in for the vendors: CUDA at warp width
//! 32, HIP at 64. Each thread of a block is a fiber. A warp runs as far as it can before the next
//! starts, and blocks run one at a time in a shuffled order. Fresh memory holds [`POISON`].
//!
//! A launch fails, naming the thread and the source line, on:
//!
//! - an access outside any allocation or shared variable, to freed memory, or misaligned;
//! - a race on shared memory. Only barriers order accesses: shuffles and ballots do not. Atomic and
//!   `volatile` accesses do not race with each other;
//! - a collective that only part of a warp reaches, or a barrier at which the warps disagree;
//! - an index past the end of an array, a shift by the type's width or more, a division by zero.
//!
//! It does not see races on global memory, unless the order of threads changes the result, and a
//! thread that spins on another never ends.

mod block;
mod counters;
mod driver;
mod fault;
mod fiber;
mod hooks;
mod memory;
mod module;
mod races;
mod region;
mod shared;
mod skip;
mod stand_in;
mod toolchain;

use std::sync::Arc;

use spargo_gpu::{Gpu, Result, Source};

pub use counters::Counters;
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
}

impl Emulator {
    /// A card with 4 GiB of memory, 2 multiprocessors and 64 KiB of shared memory a block.
    ///
    /// # Panics
    ///
    /// If `warp_width` is neither 32 nor 64.
    pub fn new(warp_width: u32, order: Order) -> Self {
        assert!(matches!(warp_width, 32 | 64), "a warp has 32 or 64 lanes, not {warp_width}");
        Self { warp_width, order, memory_bytes: 4 << 30, on_load: |_| (), counters: Arc::default() }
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

    /// Opens the card, if there is a g++. Threads may share it, and take turns on it.
    pub fn open(self) -> Result<Gpu> {
        Gpu::new(Box::new(driver::Card::open(self)?))
    }
}

//! What a back end must do. CUDA, HIP and the emulator differ below this trait and nowhere above.
#![allow(unsafe_code)]

use crate::{Result, Source};

/// An address in a card's memory. The host never reads through it.
pub type Address = u64;

/// A driver's own name for a stream, an event, a module or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub usize);

impl Handle {
    pub(crate) fn of<T>(pointer: *mut T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// What a platform's driver says of itself.
#[derive(Clone, Debug)]
pub struct Installation {
    /// Its version, in words.
    pub driver: String,
    /// How many cards it sees; at least one.
    pub cards: usize,
}

/// The facts about a card that strategies and reports need.
#[derive(Clone, Debug)]
pub struct Info {
    /// How users name the card: `cuda:0`.
    pub label: String,
    /// The maker's name for it.
    pub name: String,
    /// What kernels are compiled for: `sm_90`, `gfx90a`.
    pub architecture: String,
    /// Lanes in a warp or wavefront.
    pub warp_width: u32,
    /// Streaming multiprocessors or compute units.
    pub multiprocessors: u32,
    /// The most shared memory that one block may ask for, in bytes.
    pub shared_bytes: u32,
    /// The size of the card's memory, in bytes.
    pub memory_bytes: usize,
}

/// The shape of a launch. Grids and blocks have one dimension.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Blocks in the grid.
    pub blocks: u32,
    /// Threads in a block.
    pub threads: u32,
    /// Dynamic shared memory of a block, in bytes.
    pub shared_bytes: u32,
}

impl Grid {
    /// The width and height of a grid that has room for the blocks, and at most `most_threads` in a row.
    ///
    /// Kernels take no parameter for the number of blocks, so the shape itself tells it. With 2ᵏ the
    /// highest bit of the height, it is (width − 1)·2ᵏ + height. `portable.cuh` numbers the blocks row
    /// by row, and ends those past that number, which are fewer than half.
    pub fn folded(self, most_threads: u32) -> [u32; 2] {
        let widest = (most_threads / self.threads.max(1)).max(1);
        let k = (self.blocks / widest.saturating_add(1)).checked_ilog2().map_or(0, |log| log + 1);
        [self.blocks >> k, (1 << k) + self.blocks % (1 << k)]
    }
}

/// Where an allocation comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heap {
    /// A stream-ordered pool if the card has one, so that neither allocating nor freeing waits.
    Pool,
    /// `cuMemAlloc` or `hipMalloc`. Only such memory has the IPC handles by which MPI libraries
    /// pass it between processes.
    Plain,
}

/// One card. Work is queued on a stream and runs in order.
///
/// # Safety
///
/// The unsafe methods share one contract: handles are live and belong to this card, and each
/// address range lies in the card's memory and stays allocated until the stream has passed the call.
#[allow(clippy::missing_safety_doc)]
pub trait Driver: Send + Sync {
    /// Describes the card.
    fn info(&self) -> &Info;

    /// Whether the program has called `cudaDeviceReset` or `hipDeviceReset` since the card was opened.
    /// Every handle is then dead, and every method that takes one fails without using it.
    fn was_reset(&self) -> bool {
        false
    }

    /// Makes a stream that does not wait for the default one. It lasts as long as the driver.
    fn create_stream(&self) -> Result<Handle>;
    /// Whether the stream records its work into a graph.
    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool>;
    /// Waits until the stream is idle.
    unsafe fn synchronize(&self, stream: Handle) -> Result<()>;
    /// Waits until all of this process's streams on the card are idle, destroyed ones included.
    fn synchronize_card(&self) -> Result<()>;

    /// Allocates at least one byte, aligned to 256 and not initialised.
    unsafe fn allocate(&self, bytes: usize, heap: Heap, stream: Handle) -> Result<Address>;
    /// Frees an allocation of this size and heap once the stream has passed this point.
    unsafe fn free(&self, address: Address, bytes: usize, heap: Heap, stream: Handle)
    -> Result<()>;
    /// The size of the allocation that holds this address, whoever made it, if the driver can tell.
    fn allocation_bytes(&self, _address: Address) -> Option<usize> {
        None
    }
    /// Queues a copy to the card. `from` must not change until the stream has passed it.
    unsafe fn upload(&self, to: Address, from: &[u8], stream: Handle) -> Result<()>;
    /// Queues a copy from the card. `to` must not be touched until the stream has passed it.
    unsafe fn download(&self, to: &mut [u8], from: Address, stream: Handle) -> Result<()>;
    /// Queues a copy within the card.
    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<()>;
    /// Queues the filling of a range with one byte.
    unsafe fn fill(&self, to: Address, byte: u8, bytes: usize, stream: Handle) -> Result<()>;

    /// Compiles a source and loads it as a module, which lasts as long as the driver.
    fn load(&self, source: &Source) -> Result<Handle>;
    /// Finds a kernel in a module.
    unsafe fn function(&self, module: Handle, name: &str) -> Result<Handle>;
    /// Queues a kernel whose one parameter has the bytes of `args`.
    unsafe fn launch(
        &self,
        function: Handle,
        grid: Grid,
        args: &[u8],
        stream: Handle,
    ) -> Result<()>;

    /// Makes an event and records it on the stream.
    unsafe fn record_event(&self, stream: Handle) -> Result<Handle>;
    /// Waits for `end`, and gives the seconds between the two events.
    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64>;
    /// As `record_event`, but cheaper: the event keeps no time.
    unsafe fn record_untimed(&self, stream: Handle) -> Result<Handle>;
    /// Holds back the stream's later work until the event has passed.
    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()>;
    /// Whether the event has passed. It does not wait.
    unsafe fn has_passed(&self, event: Handle) -> Result<bool>;
    /// Frees an event.
    unsafe fn destroy_event(&self, event: Handle) -> Result<()>;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_grid_fits_and_tells_its_blocks() {
        for (most_threads, threads) in [(u32::MAX, 1024), (u32::MAX, 96), (4096, 128), (1024, 1024)]
        {
            let widest = most_threads / threads;
            let near_limits = [1, 2, 3, 32].map(|times| times * widest - 1..times * widest + 70);
            for blocks in near_limits.into_iter().flatten().filter(|&blocks| blocks > 0) {
                let [width, height] =
                    Grid { blocks, threads, shared_bytes: 0 }.folded(most_threads);
                assert!(width <= widest && (height == 1) == (blocks <= widest), "{blocks}");
                assert_eq!(((width - 1) << height.ilog2()) + height, blocks);
                assert!((blocks..2 * blocks).contains(&(width * height)), "{blocks}");
            }
        }
        let largest = Grid { blocks: u32::MAX, threads: 1024, shared_bytes: 0 };
        assert_eq!(largest.folded(u32::MAX), [(1 << 22) - 1, 2047]);
    }
}

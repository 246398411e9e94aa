//! The temporary memory of a plan.
//!
//! A plan's analysis never changes, so threads and streams can share it. What a run writes besides
//! its output is borrowed here. Each block of memory serves one stream, whose order keeps successive
//! runs apart, and one run at a time. A run that finds no free block adds one, so only the first run
//! on a stream may allocate. There is no lock, which a fork could copy held.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use arc_swap::ArcSwap;
use bytemuck::Pod;

use super::{Device, Slice, SliceMut, Vector, adopt};
use crate::base::{Error, Result};

/// Declare it before the analysis, so that it is dropped first.
pub struct Scratch {
    home: Device,
    blocks: ArcSwap<Vec<Arc<Block>>>,
    has_other_streams: AtomicBool,
}

struct Block {
    memory: Vector<u128>,
    /// Where that is. Runs write through it.
    address: usize,
    /// The first to borrow it.
    stream: OnceLock<Stream>,
    is_busy: AtomicBool,
}

/// A stream's handle. `cudaStreamPerThread` and its HIP twin name another stream on each thread.
#[derive(Clone, Copy, PartialEq)]
struct Stream(Option<usize>, Option<ThreadId>);

impl Stream {
    fn of(device: &Device) -> Self {
        const PER_THREAD: usize = 2;
        let handle = device.stream().map(|stream| stream.addr());
        Self(handle, (handle == Some(PER_THREAD)).then(|| thread::current().id()))
    }
}

/// Items of any value, which go back to their plan when this is dropped.
pub struct Temporary<T> {
    items: Vector<T>,
    block: Option<Arc<Block>>,
}

impl Scratch {
    /// Scratch with room for `len` items, which any one stream can take once `home` has been awaited.
    pub fn new<T>(home: &Device, len: usize) -> Result<Self> {
        let blocks = (len > 0).then(|| Block::new(home, words::<T>(len))).transpose()?;
        let blocks = ArcSwap::from_pointee(blocks.into_iter().collect());
        Ok(Self { home: home.clone(), blocks, has_other_streams: false.into() })
    }

    /// Checks that the plan can run on `device`, and notes that it does.
    pub fn admit(&self, operation: &'static str, device: &Device) -> Result<()> {
        if !self.home.shares_memory_with(device) {
            let cause = format!("the plan was not made on {device}");
            return Err(Error::WrongPlan { operation, cause });
        }
        if *device != self.home {
            self.has_other_streams.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.blocks.load().iter().map(|block| block.memory.len() * size_of::<u128>()).sum()
    }

    /// A block that is now busy, unless a capture forbids adding one.
    fn take(&self, device: &Device, words: usize) -> Result<Option<Arc<Block>>> {
        let stream = Stream::of(device);
        let claim = |block: &&Arc<Block>| {
            block.memory.len() >= words
                && *block.stream.get_or_init(|| stream) == stream
                && !block.is_busy.swap(true, Ordering::Acquire)
        };
        let blocks = self.blocks.load();
        if let Some(block) = blocks.iter().find(claim) {
            return Ok(Some(block.clone()));
        }
        // What is allocated in a capture belongs to the graph.
        if device.as_gpu().map_or(Ok(false), |gpu| gpu.is_capturing())? {
            return Ok(None);
        }
        // A graph may still refer to a block that is too small, so none is freed. Doubling bounds the waste.
        let is_outgrown = |block: &&Arc<Block>| {
            block.stream.get() == Some(&stream) && !block.is_busy.load(Ordering::Relaxed)
        };
        let outgrown = blocks.iter().filter(is_outgrown).map(|block| block.memory.len()).max();
        // It is allocated at home, since the other stream may be destroyed before the plan.
        let block = Block::new(&self.home, words.max(2 * outgrown.unwrap_or(0)))?;
        if let Some((gpu, home)) =
            device.as_gpu().zip(self.home.as_gpu()).filter(|(gpu, home)| gpu != home)
        {
            gpu.follow(home)?;
        }
        claim(&&block);
        self.blocks.rcu(|blocks| {
            let mut blocks = Vec::clone(blocks);
            blocks.insert(
                blocks.partition_point(|it| it.memory.len() < block.memory.len()),
                block.clone(),
            );
            blocks
        });
        Ok(Some(block))
    }
}

impl Drop for Scratch {
    /// Runs may still be queued: on a stream that was destroyed since, or on any that replays a graph.
    fn drop(&mut self) {
        if let Some(gpu) = self.home.as_gpu().filter(|_| *self.has_other_streams.get_mut()) {
            // It fails only on a lost card, which the next call reports.
            let _ = gpu.synchronize_card();
        }
    }
}

impl Block {
    fn new(home: &Device, words: usize) -> Result<Arc<Self>> {
        let mut memory = Vector::<u128>::unwritten(home, words)?;
        let address = memory.as_mut_slice().as_mut_ptr().expose_provenance();
        Ok(Arc::new(Self { memory, address, stream: OnceLock::new(), is_busy: false.into() }))
    }
}

fn words<T>(len: usize) -> usize {
    len.saturating_mul(size_of::<T>()).div_ceil(size_of::<u128>())
}

impl<T: Pod> Temporary<T> {
    /// `len` items from a plan's scratch, or if there is no plan, from the device's allocator.
    #[allow(unsafe_code)]
    pub fn new(scratch: Option<&Scratch>, device: &Device, len: usize) -> Result<Self> {
        let block =
            scratch.filter(|_| len > 0).map(|scratch| scratch.take(device, words::<T>(len)));
        let Some(block) = block.transpose()?.flatten() else {
            return Ok(Self { items: Vector::unwritten(device, len)?, block: None });
        };
        // SAFETY: the block is large enough, aligned for any item, and ours alone while it is busy.
        let items = unsafe {
            let first = std::ptr::with_exposed_provenance(block.address);
            adopt(Slice::from_raw_parts(device, first, len), block.clone())
        };
        Ok(Self { items, block: Some(block) })
    }

    pub fn as_mut_slice(&mut self) -> SliceMut<'_, T> {
        self.items.as_mut_slice()
    }

    pub fn as_slice(&self) -> Slice<'_, T> {
        self.items.as_slice()
    }
}

impl<T> Drop for Temporary<T> {
    fn drop(&mut self) {
        if let Some(block) = &self.block {
            block.is_busy.store(false, Ordering::Release);
        }
    }
}

//! A stream on a card, and the buffers and kernels that belong to it.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use bytemuck::{NoUninit, Pod};

use crate::card::Card;
use crate::driver::Handle;
use crate::{
    Address, Allocator, Define, Driver, Error, Event, Grid, Heap, Info, KernelArg, Program, Result,
    UntimedEvent,
};

/// One stream on one card. All work queued through it runs in order.
#[derive(Clone)]
pub struct Gpu {
    card: Arc<Card>,
    stream: Handle,
    /// What serves [`Heap::Pool`] in place of the driver.
    allocator: Option<Arc<dyn Allocator>>,
}

impl Gpu {
    /// Wraps a driver, on a new stream.
    pub fn new(driver: Box<dyn Driver>) -> Result<Self> {
        let stream = driver.create_stream()?;
        Ok(Self { card: Arc::new(Card::new(driver)), stream, allocator: None })
    }

    /// The same card on a stream of the caller's.
    ///
    /// # Safety
    ///
    /// `stream` belongs to this card's primary context, and outlives the result, its clones and
    /// all that they allocate.
    pub unsafe fn with_stream(&self, stream: Handle) -> Self {
        Self { stream, ..self.clone() }
    }

    /// The same card on the next of a few streams that it keeps, and that last as long as it does.
    pub fn with_next_stream(&self) -> Result<Self> {
        Ok(Self { stream: self.card.next_stream()?, ..self.clone() })
    }

    /// The same stream, whose buffers come from `allocator`.
    pub fn with_allocator(&self, allocator: Arc<dyn Allocator>) -> Self {
        Self { allocator: Some(allocator), ..self.clone() }
    }

    /// The vendor's handle of the stream.
    pub fn stream(&self) -> Handle {
        self.stream
    }

    /// Describes the card.
    pub fn info(&self) -> &Info {
        self.card.driver.info()
    }

    /// Whether `other` is a stream on the same card.
    pub fn same_card(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.card, &other.card)
    }

    pub(crate) fn was_reset(&self) -> bool {
        self.card.driver.was_reset()
    }

    /// Whether the stream records its work into a graph, instead of running it.
    pub fn is_capturing(&self) -> Result<bool> {
        // SAFETY: the stream is live for as long as `self`.
        unsafe { self.card.driver.is_capturing(self.stream) }
    }

    /// The driver would refuse the wait too, but spoil the graph.
    fn check_can_wait(&self) -> Result<()> {
        if self.is_capturing()? { Err(Error::Capturing) } else { Ok(()) }
    }

    /// Waits for all queued work.
    pub fn synchronize(&self) -> Result<()> {
        self.check_can_wait()?;
        // SAFETY: the stream is live for as long as `self`.
        unsafe { self.card.driver.synchronize(self.stream) }
    }

    /// Waits for the work on every stream of this card, whoever made it.
    pub fn synchronize_card(&self) -> Result<()> {
        self.card.driver.synchronize_card()
    }

    /// Allocates room for `len` values of `T`, not initialised.
    pub fn allocate<T>(&self, len: usize) -> Result<Buffer> {
        self.allocate_from::<T>(Heap::Pool, len)
    }

    /// The same from a chosen heap.
    pub fn allocate_from<T>(&self, heap: Heap, len: usize) -> Result<Buffer> {
        let bytes = len.saturating_mul(size_of::<T>());
        let no_room = || Error::OutOfMemory { device: self.info().label.clone(), bytes };
        let address = match self.allocator_of(heap) {
            _ if bytes == 0 => 0,
            _ if bytes > self.info().memory_bytes => return Err(no_room()),
            Some(allocator) => {
                let memory =
                    allocator.allocate(bytes, self.stream.pointer()).ok_or_else(no_room)?;
                memory.expose_provenance().get() as Address
            }
            // SAFETY: the stream is live for as long as `self`.
            None => unsafe { self.card.driver.allocate(bytes, heap, self.stream) }?,
        };
        Ok(Buffer { gpu: self.clone(), address, bytes, heap })
    }

    fn allocator_of(&self, heap: Heap) -> Option<&dyn Allocator> {
        self.allocator.as_deref().filter(|_| heap == Heap::Pool)
    }

    /// Allocates `len` values of `T`, every byte zero.
    pub fn zeroed<T>(&self, len: usize) -> Result<Buffer> {
        self.zeroed_from::<T>(Heap::Pool, len)
    }

    /// The same from a chosen heap.
    pub fn zeroed_from<T>(&self, heap: Heap, len: usize) -> Result<Buffer> {
        let buffer = self.allocate_from::<T>(heap, len)?;
        // SAFETY: the range is the new buffer.
        unsafe { self.fill(buffer.address, 0, buffer.bytes) }?;
        Ok(buffer)
    }

    /// The size of the allocation that holds this address, whoever made it, if the driver can tell.
    pub fn allocation_bytes(&self, address: Address) -> Option<usize> {
        self.card.driver.allocation_bytes(address)
    }

    /// Copies `from` to the card, and waits for the copy.
    ///
    /// # Safety
    ///
    /// `to` is the start of a writable range of that size on this card.
    pub unsafe fn upload<T: NoUninit>(&self, to: Address, from: &[T]) -> Result<()> {
        if from.is_empty() {
            return Ok(());
        }
        self.check_can_wait()?;
        // SAFETY: the caller vouches for `to`, and `from` is borrowed until the wait ends.
        unsafe { self.card.driver.upload(to, bytemuck::cast_slice(from), self.stream) }?;
        self.synchronize()
    }

    /// Fills `to` from the card, after all queued work.
    ///
    /// # Safety
    ///
    /// `from` is the start of a range of that size on this card.
    pub unsafe fn download<T: Pod>(&self, to: &mut [T], from: Address) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        self.check_can_wait()?;
        // SAFETY: the caller vouches for `from`, and `to` is borrowed until the wait ends.
        unsafe { self.card.driver.download(bytemuck::cast_slice_mut(to), from, self.stream) }?;
        self.synchronize()
    }

    /// Queues a copy within the card.
    ///
    /// # Safety
    ///
    /// Both ranges lie in this card's memory, and do not overlap.
    pub unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.card.driver.copy(to, from, bytes, self.stream) }
    }

    /// Queues the filling of a range with one byte.
    ///
    /// # Safety
    ///
    /// The range lies in this card's memory.
    pub unsafe fn fill(&self, to: Address, byte: u8, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the range.
        unsafe { self.card.driver.fill(to, byte, bytes, self.stream) }
    }

    /// Finds the kernel `entry` of a program, which is compiled on first use.
    pub fn kernel<A: KernelArg>(
        &self,
        program: &'static Program<A>,
        defines: &[Define],
        entry: &'static str,
    ) -> Result<Kernel<A>> {
        let function = self.card.function(&program.untyped, defines, entry)?;
        Ok(Kernel { function, args: PhantomData })
    }

    /// Queues a kernel. An empty grid does nothing.
    ///
    /// # Safety
    ///
    /// `kernel` came from this card, and with this grid and these arguments it touches only
    /// memory that it may.
    pub unsafe fn launch<A: NoUninit>(
        &self,
        kernel: Kernel<A>,
        grid: Grid,
        args: &A,
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the kernel, whose source asserts the size of `A`.
        unsafe {
            self.card.driver.launch(kernel.function, grid, bytemuck::bytes_of(args), self.stream)
        }
    }

    /// Marks this point of the stream, for timing.
    pub fn record(&self) -> Result<Event> {
        // SAFETY: the stream is live for as long as `self`.
        let handle = unsafe { self.card.driver.record_event(self.stream) }?;
        Ok(Event { card: self.card.clone(), handle })
    }

    /// Marks this point of the stream, to ask later whether the card has passed it.
    pub fn record_untimed(&self) -> Result<UntimedEvent> {
        // SAFETY: the stream is live for as long as `self`.
        let handle = unsafe { self.card.driver.record_untimed(self.stream) }?;
        Ok(UntimedEvent(Event { card: self.card.clone(), handle }))
    }

    /// Holds back this stream's later work until the work now queued on `leader` is done. The
    /// host does not wait.
    pub fn follow(&self, leader: &Self) -> Result<()> {
        let UntimedEvent(event) = leader.record_untimed()?;
        // SAFETY: the stream and the event are live, and a stream may follow any card's event.
        unsafe { self.card.driver.follow_event(self.stream, event.handle) }
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        self.same_card(other) && self.stream == other.stream
    }
}

impl Eq for Gpu {}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on stream {:#x}", self.info().label, self.stream.0)
    }
}

/// Owned memory on a card. It is freed in stream order, so it may be dropped while queued work
/// still uses it.
#[derive(Debug)]
pub struct Buffer {
    gpu: Gpu,
    address: Address,
    bytes: usize,
    heap: Heap,
}

impl Buffer {
    /// The stream that it was allocated on, and will be freed on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Where it starts; 0 if it is empty.
    pub fn address(&self) -> Address {
        self.address
    }

    /// Its size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Its first `N` values of `T`, after all queued work.
    ///
    /// # Panics
    ///
    /// If the buffer is shorter.
    pub fn read<T: Pod, const N: usize>(&self) -> Result<[T; N]> {
        let mut values = [T::zeroed(); N];
        assert!(size_of_val(&values) <= self.bytes, "read past the end of a buffer");
        // SAFETY: the range lies in this buffer.
        unsafe { self.gpu.download(&mut values, self.address) }?;
        Ok(values)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Self { ref gpu, address, bytes, heap } = *self;
        let Some(memory) = NonNull::new(ptr::with_exposed_provenance_mut(address as usize)) else {
            return;
        };
        // SAFETY: the allocation is ours, and work that uses it was queued on this stream.
        unsafe {
            match gpu.allocator_of(heap) {
                Some(allocator) => allocator.free(memory, bytes, gpu.stream.pointer()),
                // A free fails only on a card that is lost or reset, which the next call reports.
                None => drop(gpu.card.driver.free(address, bytes, heap, gpu.stream)),
            }
        }
    }
}

/// A loaded kernel whose parameter is an `A`.
pub struct Kernel<A> {
    function: Handle,
    args: PhantomData<fn(A)>,
}

impl<A> Clone for Kernel<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Kernel<A> {}

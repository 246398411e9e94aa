//! What a card has been asked to do.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Running totals over all the threads that use a card.
#[derive(Debug, Default)]
pub struct Counters {
    allocations: AtomicUsize,
    waits: AtomicUsize,
    launches: AtomicUsize,
    live_bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
}

impl Counters {
    /// Allocations that succeeded.
    pub fn allocations(&self) -> usize {
        self.allocations.load(Relaxed)
    }

    /// Times that the host waited for a stream or an event. Each upload and download is one.
    pub fn waits(&self) -> usize {
        self.waits.load(Relaxed)
    }

    /// Kernels launched.
    pub fn launches(&self) -> usize {
        self.launches.load(Relaxed)
    }

    /// Bytes allocated and not yet freed.
    pub fn live_bytes(&self) -> usize {
        self.live_bytes.load(Relaxed)
    }

    /// The most bytes that were live at once.
    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes.load(Relaxed)
    }

    pub(crate) fn allocated(&self, bytes: usize) {
        self.allocations.fetch_add(1, Relaxed);
        let live = self.live_bytes.fetch_add(bytes, Relaxed) + bytes;
        self.peak_bytes.fetch_max(live, Relaxed);
    }

    pub(crate) fn freed(&self, bytes: usize) {
        self.live_bytes.fetch_sub(bytes, Relaxed);
    }

    pub(crate) fn waited(&self) {
        self.waits.fetch_add(1, Relaxed);
    }

    pub(crate) fn launched(&self) {
        self.launches.fetch_add(1, Relaxed);
    }
}

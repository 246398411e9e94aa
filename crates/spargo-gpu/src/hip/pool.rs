//! A memory pool of our own, so that its settings do not touch the caller's.
//!
//! A pool that gives memory back by itself, as the default one does at each wait, is reported to zero
//! buffers that are in use under ROCm 7.2. Ours never does: we trim it, on an idle card.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::api::{self, PoolProperties, Pools};
use super::runtime::{Runtime, call};
use crate::Result;
use crate::driver::Handle;

/// Its methods need the card to be current.
pub struct Pool {
    runtime: &'static Runtime,
    functions: &'static Pools,
    handle: Handle,
    in_use: AtomicUsize,
    /// The most that has been in use since the last trim.
    peak: AtomicUsize,
}

impl Pool {
    /// `None` unless the runtime says that it supports pools. Its functions succeed even if it does not.
    pub fn new(runtime: &'static Runtime, ordinal: c_int) -> Option<Self> {
        // ROCm 5's pools refuse the default stream.
        let since_6 = runtime.version().is_ok_and(|(major, _)| major >= 6);
        let functions = runtime.pools.as_ref().filter(|_| since_6)?;
        let properties = PoolProperties {
            allocation_type: api::ALLOCATION_PINNED,
            location_type: api::LOCATION_DEVICE,
            location: ordinal,
            ..PoolProperties::default()
        };
        let (mut supported, mut pool, mut never) = (0, ptr::null_mut(), u64::MAX);
        // SAFETY: every pointer is to a live value, and the threshold is a 64-bit integer.
        unsafe {
            let (support, threshold) = (api::POOLS_SUPPORTED, api::RELEASE_THRESHOLD);
            call!(runtime, functions, DeviceGetAttribute(&mut supported, support, ordinal)).ok()?;
            if supported == 0 {
                return None;
            }
            call!(runtime, functions, MemPoolCreate(&mut pool, &properties)).ok()?;
            let never = (&raw mut never).cast();
            call!(runtime, functions, MemPoolSetAttribute(pool, threshold, never)).ok()?;
        }
        Some(Self {
            runtime,
            functions,
            handle: Handle::of(pool),
            in_use: 0.into(),
            peak: 0.into(),
        })
    }

    /// # Safety
    ///
    /// The stream is live.
    pub unsafe fn allocate(&self, bytes: usize, stream: Handle) -> Result<*mut c_void> {
        let (mut address, pool) = (ptr::null_mut(), self.handle.pointer());
        // SAFETY: the caller vouches for the stream.
        unsafe {
            let (runtime, stream) = (self.runtime, stream.pointer());
            call!(runtime, self.functions, MallocFromPoolAsync(&mut address, bytes, pool, stream))
        }?;
        if !address.is_null() {
            self.peak.fetch_max(self.in_use.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        }
        Ok(address)
    }

    /// # Safety
    ///
    /// The stream is live, and the allocation is this pool's and of this size.
    pub unsafe fn free(&self, address: *mut c_void, bytes: usize, stream: Handle) -> Result<()> {
        self.in_use.fetch_sub(bytes, Relaxed);
        // SAFETY: the caller vouches for both.
        unsafe { call!(self.runtime, self.functions, FreeAsync(address, stream.pointer())) }
    }

    /// About how many bytes it holds that are not in use.
    pub fn spare(&self) -> usize {
        self.peak.load(Relaxed).saturating_sub(self.in_use.load(Relaxed))
    }

    /// Waits for the card, and gives back all the spare memory.
    pub fn trim(&self) -> Result<()> {
        self.peak.store(self.in_use.load(Relaxed), Relaxed);
        // SAFETY: the pool is live.
        unsafe {
            call!(self.runtime, DeviceSynchronize())?;
            call!(self.runtime, self.functions, MemPoolTrimTo(self.handle.pointer(), 0))
        }
    }
}

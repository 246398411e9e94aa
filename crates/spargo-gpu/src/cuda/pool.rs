//! A memory pool of our own, so that its settings do not touch the caller's.
//!
//! At each wait the driver gives back all that a pool holds above a threshold, and the next allocation
//! then costs milliseconds. The threshold counts memory in use too, so it has to follow that.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use cudarc::driver::sys::{self, CUresult};

use super::{call, check};
use crate::driver::Handle;
use crate::{Address, Result};

/// The threshold moves in this many steps across the spare memory.
const STEPS: usize = 32;

/// Its methods need the card's context to be current.
pub struct Pool {
    handle: Handle,
    /// The most that is kept for reuse.
    spare: usize,
    in_use: AtomicUsize,
}

impl Pool {
    /// The card's pool. It belongs to no context, so it outlives a reset, and so does what it holds.
    pub fn of(device: sys::CUdevice, spare: usize) -> Result<&'static Self> {
        static POOLS: Mutex<Vec<(sys::CUdevice, &Pool)>> = Mutex::new(Vec::new());

        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, pool)) = pools.iter().find(|known| known.0 == device) {
            return Ok(pool);
        }
        let pool = Box::leak(Box::new(Self::new(device, spare)?));
        pools.push((device, pool));
        Ok(pool)
    }

    fn new(device: sys::CUdevice, spare: usize) -> Result<Self> {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: device,
            },
            win32SecurityAttributes: ptr::null_mut(),
            reserved: [0; 64],
        };
        let mut handle = ptr::null_mut();
        // SAFETY: both pointers are to live values.
        unsafe { call!(cuMemPoolCreate(&mut handle, &properties)) }?;
        let pool = Self { handle: Handle::of(handle), spare, in_use: AtomicUsize::new(0) };
        pool.set_threshold(spare).map(|()| pool)
    }

    /// Gives the driver's status.
    ///
    /// # Safety
    ///
    /// The stream is live.
    pub unsafe fn allocate(&self, address: &mut Address, bytes: usize, stream: Handle) -> CUresult {
        // SAFETY: the caller vouches for the stream.
        let status = unsafe {
            sys::cuMemAllocFromPoolAsync(address, bytes, self.handle.pointer(), stream.pointer())
        };
        if status == CUresult::CUDA_SUCCESS {
            let before = self.in_use.fetch_add(bytes, Ordering::Relaxed);
            self.follow(before, before + bytes);
        }
        status
    }

    /// # Safety
    ///
    /// The stream is live, and the allocation is this pool's and of this size.
    pub unsafe fn free(&self, address: Address, bytes: usize, stream: Handle) -> Result<()> {
        let before = self.in_use.fetch_sub(bytes, Ordering::Relaxed);
        self.follow(before, before - bytes);
        // SAFETY: the caller vouches for both.
        unsafe { call!(cuMemFreeAsync(address, stream.pointer())) }
    }

    /// Gives back all the spare memory.
    pub fn trim(&self) -> Result<()> {
        // SAFETY: the pool is live.
        unsafe { call!(cuMemPoolTrimTo(self.handle.pointer(), 0)) }
    }

    fn follow(&self, before: usize, now: usize) {
        let step = self.spare / STEPS;
        if before / step != now / step {
            // A stale threshold costs only time.
            let _ = self.set_threshold(now / step * step + self.spare);
        }
    }

    fn set_threshold(&self, bytes: usize) -> Result<()> {
        let (threshold, mut bytes) =
            (sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, bytes as u64);
        // In the other modes, a call that is not queued may spoil a graph that the caller is capturing.
        let mut mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: every pointer is to a live value, and the threshold is a 64-bit integer.
        unsafe {
            call!(cuThreadExchangeStreamCaptureMode(&mut mode))?;
            let set = call!(cuMemPoolSetAttribute(
                self.handle.pointer(),
                threshold,
                (&raw mut bytes).cast()
            ));
            call!(cuThreadExchangeStreamCaptureMode(&mut mode)).and(set)
        }
    }
}

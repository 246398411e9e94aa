//! A card's primary context: the one that the CUDA runtime, PyTorch and CuPy use too.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::sys;

use super::{call, check};
use crate::Result;
use crate::driver::Handle;

/// The contexts that have been retained, with their cards.
static RETAINED: Mutex<Vec<(Handle, sys::CUdevice)>> = Mutex::new(Vec::new());

/// One life of the context. A reset ends it, and the next has the same handle but another id.
#[derive(Clone, Copy)]
pub struct Context {
    handle: Handle,
    id: u64,
}

/// While this lives, a context is current on the thread. The caller's own comes back after.
pub struct Current {
    pushed: bool,
}

impl Context {
    /// Starts the context unless it is running. It is never released.
    pub fn retain(device: sys::CUdevice) -> Result<Self> {
        let mut context = ptr::null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device)) }?;
        let handle = Handle::of(context);
        let mut retained = RETAINED.lock().unwrap_or_else(PoisonError::into_inner);
        if !retained.contains(&(handle, device)) {
            retained.push((handle, device));
        }
        Ok(Self { handle, id: id_of(handle)? })
    }

    pub fn was_reset(self) -> bool {
        match id_of(self.handle) {
            Ok(id) => id != self.id,
            Err(_) => true,
        }
    }

    pub fn enter(self) -> Result<Current> {
        let (ours, mut current) = (self.handle.pointer(), ptr::null_mut());
        // SAFETY: the context is retained for the life of the process.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            // A thread with no context keeps ours, as it would after a call into the CUDA runtime.
            if current.is_null() {
                call!(cuCtxSetCurrent(ours))?;
            } else if current != ours {
                call!(cuCtxPushCurrent_v2(ours))?;
                return Ok(Current { pushed: true });
            }
        }
        Ok(Current { pushed: false })
    }
}

/// The card of this thread's context, after a `probe`.
pub fn current() -> Result<usize> {
    let (mut context, mut device) = (ptr::null_mut(), 0);
    // SAFETY: the driver is initialised, and the pointer is to a live handle.
    unsafe { call!(cuCtxGetCurrent(&mut context)) }?;
    // A context that was reset stays current, but may refuse every question until it starts again.
    let retained = RETAINED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = retained.iter().find(|known| known.0 == Handle::of(context)) {
        device = known.1;
    } else if !context.is_null() {
        // SAFETY: the pointer is to a live integer.
        unsafe { call!(cuCtxGetDevice(&mut device)) }?;
    }
    Ok(device as usize)
}

fn id_of(context: Handle) -> Result<u64> {
    let mut id = 0;
    // SAFETY: a retained context's handle outlives a reset, and the pointer is to a live integer.
    unsafe { call!(cuCtxGetId(context.pointer(), &mut id)) }.map(|()| id)
}

impl Drop for Current {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: this pops what `enter` pushed on this thread.
            unsafe { sys::cuCtxPopCurrent_v2(&mut ptr::null_mut()) };
        }
    }
}

//! A hook by which another library's memory pool serves ours.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

/// A source of GPU memory, such as PyTorch's caching allocator.
///
/// # Safety
///
/// `allocate` gives memory of the card that the allocator is used with, aligned to 256 bytes. Work
/// that is queued on `stream` afterwards may use it, and nothing else does until it is freed.
pub unsafe trait Allocator: Send + Sync {
    /// At least one byte, for use on `stream`. It gives `None` if there is no room.
    fn allocate(&self, bytes: usize, stream: *mut c_void) -> Option<NonNull<c_void>>;

    /// Takes memory back. Work that is now queued on `stream` may still use it.
    ///
    /// # Safety
    ///
    /// The arguments are those of one call of `allocate`, and its result.
    unsafe fn free(&self, memory: NonNull<c_void>, bytes: usize, stream: *mut c_void);
}

//! The host memory behind one allocation or shared variable.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::slice;

/// Each word of fresh memory: a NaN in either precision, and a huge index in either width.
pub const POISON: u32 = 0x7ffa_5a5a;

/// Unused bytes on each side, so that an overrun does not land in a neighbour.
const RED_ZONE: usize = 4096;

/// Bytes that kernels reach by address, aligned to 256.
pub(crate) struct Region {
    pub(crate) start: usize,
    pub(crate) bytes: usize,
    layout: Layout,
}

impl Region {
    /// A poisoned region, unless the host is out of memory.
    pub(crate) fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.checked_add(2 * RED_ZONE)?, 256).ok()?;
        // SAFETY: the layout is not empty.
        let base = unsafe { alloc::alloc(layout) };
        if base.is_null() {
            return None;
        }
        let mut region = Self { start: base.expose_provenance() + RED_ZONE, bytes, layout };
        region.poison();
        Some(region)
    }

    pub(crate) fn poison(&mut self) {
        // SAFETY: the words are ours, the last perhaps reaching into the red zone.
        unsafe { slice::from_raw_parts_mut(self.start as *mut _, self.bytes.div_ceil(4)) }
            .fill(MaybeUninit::new(POISON));
    }

    pub(crate) fn holds(&self, address: usize, bytes: usize) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset <= self.bytes && bytes <= self.bytes - offset
    }

    /// How far `address` is from the region; 0 inside it.
    pub(crate) fn distance(&self, address: usize) -> usize {
        address.abs_diff(address.clamp(self.start, self.start + self.bytes))
    }

    /// Places `address` relative to this region, which is a `kind`.
    pub(crate) fn describe(&self, address: usize, kind: &str) -> String {
        let offset = address.wrapping_sub(self.start) as isize;
        format!("offset {offset} of the {}-byte {kind} at {:#x}", self.bytes, self.start)
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this address with this layout.
        unsafe { alloc::dealloc((self.start - RED_ZONE) as *mut u8, self.layout) };
    }
}

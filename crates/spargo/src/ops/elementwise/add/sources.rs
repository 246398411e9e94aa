//! What a plan keeps of a sum: which input each entry comes from.

use bytemuck::{Pod, Zeroable};

use crate::device::{Coefficient, Slice};

/// Entries in a group.
pub const GROUP: usize = 32;

/// For a group of adjacent entries of C: a bit for each that is in A and in B, and the entries
/// that the two have before the group. The twin of `Group` in `merge.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    pub masks: [u32; 2],
    pub starts: [u64; 2],
}

/// The coefficients and the values of A and of B, in canonical order.
pub type Scaled<'a, T> = [(Coefficient<'a, T>, Slice<'a, T>); 2];

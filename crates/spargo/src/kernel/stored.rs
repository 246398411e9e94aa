//! How the items of a dense operand are stored, and loaded.

use spargo_gpu::Define;

use super::ValueType;
use crate::base::{Dtype, Element};

/// The widest load.
const PACK_BYTES: usize = 16;

/// The names that `stored.cuh` needs.
#[derive(Clone, Copy)]
pub struct StoredType {
    /// What the items are summed in.
    pub value: ValueType,
    pub dtype: Dtype,
}

impl StoredType {
    /// `S` is a scalar, or of half precision.
    pub fn of<S: Element>() -> Self {
        Self { value: ValueType::of::<S::Accumulator>(), dtype: S::TYPE }
    }

    /// The defines, and the items in a pack. `addresses` has every bit that is set in the address of a
    /// row or in its bytes: a lane takes 16 bytes if all rows allow it, and else one item.
    pub fn packed(self, addresses: u64) -> ([Define; 4], usize) {
        let is_aligned = addresses.is_multiple_of(PACK_BYTES as u64);
        let alignment = if is_aligned { PACK_BYTES } else { self.dtype.alignment() };
        let storage = match self.dtype {
            Dtype::F16 => 1,
            Dtype::BF16 => 2,
            _ => 0,
        };
        let defines = [
            self.value.real,
            self.value.complex,
            Define::Int("STORAGE", storage),
            Define::Int("ALIGNMENT", alignment as u32),
        ];
        (defines, (alignment / self.dtype.bytes()).max(1))
    }
}

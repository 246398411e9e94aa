//! Which of a file's entries one of several processes keeps, so that none holds them all.

use std::ops::Range;

use crate::Result;
use crate::error::refuse;

/// One of `parts` shares. They are of about one size, whatever the matrix and the file's order.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub part: usize,
    pub parts: usize,
}

impl Default for Share {
    fn default() -> Self {
        Self { part: 0, parts: 1 }
    }
}

impl Share {
    pub fn is_whole(self) -> bool {
        self.parts == 1
    }

    /// Whether an entry of a text file is kept. Its repeats and its mirror image go with it.
    #[inline]
    pub fn holds(self, row: i64, column: i64) -> bool {
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = mix(mix(mix(row.min(column) as u64) ^ row.max(column) as u64));
        ((u128::from(hash) * self.parts as u128) >> 64) as usize == self.part
    }

    /// The positions that are kept of an array of `len` items.
    pub fn stretch(self, len: u64) -> Range<usize> {
        let cut = |part: usize| (u128::from(len) * part as u128 / self.parts as u128) as usize;
        cut(self.part)..cut(self.part + 1)
    }

    /// Refuses `what`, which only a process that keeps everything can read.
    pub fn check_whole(self, what: &str) -> Result<()> {
        if !self.is_whole() {
            refuse!(
                "{what} cannot be read in parts; convert it to coordinate Matrix Market or a CSR \
                 .npz, as `spargo convert` does"
            );
        }
        Ok(())
    }
}

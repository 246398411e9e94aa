//! The card's global memory: which addresses are allocated, and which were.

use std::collections::VecDeque;

use crate::region::Region;

/// The last freed allocations are held back from reuse, within these limits, so that a stale
/// address stays invalid.
const QUARANTINE_COUNT: usize = 256;
const QUARANTINE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Memory {
    /// Sorted by address.
    live: Vec<Region>,
    /// Oldest first.
    freed: VecDeque<Region>,
}

impl Memory {
    pub(crate) fn allocate(&mut self, bytes: usize) -> Option<usize> {
        let region = Region::new(bytes)?;
        let start = region.start;
        self.live.insert(self.live.partition_point(|other| other.start < start), region);
        Some(start)
    }

    /// Gives the size of the allocation, or `None` if none starts at `address`.
    pub(crate) fn free(&mut self, address: usize) -> Option<usize> {
        let position = self.live.binary_search_by_key(&address, |region| region.start).ok()?;
        let mut held: usize = self.freed.iter().map(|region| region.bytes).sum();
        while self.freed.len() >= QUARANTINE_COUNT || held > QUARANTINE_BYTES {
            held -= self.freed.pop_front()?.bytes;
        }
        self.freed.push_back(self.live.remove(position));
        self.freed.back().map(|region| region.bytes)
    }

    /// Whether the range lies in one live allocation.
    pub(crate) fn holds(&self, address: usize, bytes: usize) -> bool {
        let after = self.live.partition_point(|region| region.start <= address);
        self.live[..after].last().is_some_and(|region| region.holds(address, bytes))
    }

    /// Places `address` relative to the nearest allocation, or to one of these shared variables.
    pub(crate) fn describe<'a>(
        &'a self,
        address: usize,
        shared: impl IntoIterator<Item = &'a Region>,
    ) -> String {
        let nearest = (self.live.iter().map(|region| (region, "allocation")))
            .chain(self.freed.iter().map(|region| (region, "freed allocation")))
            .chain(shared.into_iter().map(|region| (region, "shared variable")))
            .min_by_key(|(region, _)| region.distance(address));
        match nearest {
            Some((region, kind)) => format!("{address:#x}, {}", region.describe(address, kind)),
            None => format!("{address:#x}, with nothing allocated"),
        }
    }
}

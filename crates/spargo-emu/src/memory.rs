//! The card's global memory: which addresses are allocated, which were, and who has used them.

use std::cell::Cell;
use std::collections::VecDeque;

use crate::region::Region;
use crate::streams::{Step, Streams, Use};

/// The last freed allocations are held back from reuse, within these limits, so that a stale
/// address stays invalid.
const QUARANTINE_COUNT: usize = 256;
const QUARANTINE_BYTES: usize = 64 << 20;

/// The lowest address and the end of a span that holds nothing.
const UNTOUCHED: [usize; 2] = [usize::MAX, 0];

#[derive(Default)]
pub(crate) struct Memory {
    /// Sorted by address.
    live: Vec<Allocation>,
    /// Oldest first.
    freed: VecDeque<Region>,
}

struct Allocation {
    region: Region,
    /// The spans that the current step has read, and written.
    touched: [Cell<[usize; 2]>; 2],
    uses: Vec<Use>,
}

impl Memory {
    pub(crate) fn allocate(&mut self, bytes: usize) -> Option<usize> {
        let region = Region::new(bytes)?;
        let (start, touched) = (region.start, [UNTOUCHED; 2].map(Cell::new));
        let position = self.live.partition_point(|other| other.region.start < start);
        self.live.insert(position, Allocation { region, touched, uses: Vec::new() });
        Some(start)
    }

    /// The size of the allocation that starts at `address`, if one does.
    pub(crate) fn size_at(&self, address: usize) -> Option<usize> {
        self.holder(address).filter(|it| it.region.start == address).map(|it| it.region.bytes)
    }

    /// The size of the allocation that holds `address`, if one does.
    pub(crate) fn size_around(&self, address: usize) -> Option<usize> {
        self.holder(address).filter(|it| it.region.holds(address, 1)).map(|it| it.region.bytes)
    }

    /// Frees the allocation that starts at `address`.
    pub(crate) fn free(&mut self, address: usize) {
        let mut held: usize = self.freed.iter().map(|region| region.bytes).sum();
        while self.freed.len() >= QUARANTINE_COUNT || held > QUARANTINE_BYTES {
            held -= self.freed.pop_front().map_or(0, |region| region.bytes);
        }
        let position = self.live.partition_point(|it| it.region.start < address);
        self.freed.push_back(self.live.remove(position).region);
    }

    fn holder(&self, address: usize) -> Option<&Allocation> {
        self.live[..self.live.partition_point(|it| it.region.start <= address)].last()
    }

    /// Notes an access of the current step, if the range lies in one live allocation.
    pub(crate) fn touch(&self, address: usize, bytes: usize, writes: bool) -> bool {
        let Some(holder) = self.holder(address).filter(|it| it.region.holds(address, bytes)) else {
            return false;
        };
        let span = &holder.touched[usize::from(writes)];
        let [start, end] = span.get();
        span.set([start.min(address), end.max(address + bytes)]);
        true
    }

    /// Ends a step. It fails if what that touched is in use by work that might still run.
    pub(crate) fn settle(&mut self, streams: &Streams, step: Step) -> Result<(), String> {
        let mut result = Ok(());
        for Allocation { region, touched, uses } in &mut self.live {
            for (span, writes) in
                touched.iter().zip([false, true]).filter(|(span, _)| span.get() != UNTOUCHED)
            {
                let [start, end] = span.replace(UNTOUCHED);
                let recorded = streams.record(uses, Use { step, bytes: start..end, writes });
                result = result.and(recorded.map_err(|what| {
                    format!("{what}, at {}", region.describe(start, "allocation"))
                }));
            }
        }
        result
    }

    /// Places `address` relative to the nearest allocation, or to one of these shared variables.
    pub(crate) fn describe<'a>(
        &'a self,
        address: usize,
        shared: impl IntoIterator<Item = &'a Region>,
    ) -> String {
        let nearest = (self.live.iter().map(|it| (&it.region, "allocation")))
            .chain(self.freed.iter().map(|region| (region, "freed allocation")))
            .chain(shared.into_iter().map(|region| (region, "shared variable")))
            .min_by_key(|(region, _)| region.distance(address));
        match nearest {
            Some((region, kind)) => format!("{address:#x}, {}", region.describe(address, kind)),
            None => format!("{address:#x}, with nothing allocated"),
        }
    }
}

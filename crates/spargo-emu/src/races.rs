//! Finds accesses to shared memory that no barrier separates, whichever happened to run first.

use std::fmt;

/// How memory is touched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// Or `volatile`.
    Atomic,
}

impl Access {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Atomic];

    fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic access",
        })
    }
}

/// Time, counted in barriers.
pub(crate) struct Clock {
    now: u32,
    /// When the block last met.
    block: u32,
    /// When each warp last met.
    warps: [u32; 32],
    lane_bits: u32,
}

impl Clock {
    pub(crate) fn new(warp_width: u32) -> Self {
        Self { now: 1, block: 1, warps: [0; 32], lane_bits: warp_width.ilog2() }
    }

    pub(crate) fn sync_warp(&mut self, warp: usize) {
        self.now += 1;
        self.warps[warp] = self.now;
    }

    pub(crate) fn sync_block(&mut self) {
        self.now += 1;
        self.block = self.now;
    }

    /// Whether all of `earlier` is certain to precede what `thread` does now.
    fn orders(&self, earlier: Visits, thread: u16) -> bool {
        let warp = thread >> self.lane_bits;
        earlier.time < self.block
            || earlier.threads == [thread; 2]
            || (earlier.threads.map(|other| other >> self.lane_bits) == [warp; 2]
                && earlier.time < self.warps[warp as usize])
    }
}

/// Accesses of one kind to one place. Two threads stand for all: what matters is only whether
/// there was one thread, one warp or more.
#[derive(Clone, Copy, Default)]
struct Visits {
    /// The lowest and the highest.
    threads: [u16; 2],
    /// Of the latest.
    time: u32,
}

/// The recent accesses to one shared variable.
pub(crate) struct History {
    cells: Vec<[Visits; Access::ALL.len()]>,
    /// A cell covers `1 << grain` bytes: as many as the narrowest access so far, for speed.
    grain: u32,
}

impl History {
    pub(crate) fn new(bytes: usize) -> Self {
        Self { cells: vec![Default::default(); bytes.div_ceil(16)], grain: 4 }
    }

    /// Notes an access, or gives the kind and thread of an earlier one with which it races.
    pub(crate) fn record(
        &mut self,
        offset: usize,
        bytes: usize,
        access: Access,
        thread: u16,
        clock: &Clock,
    ) -> Result<(), (Access, u16)> {
        while (offset | bytes).trailing_zeros() < self.grain {
            self.cells = self.cells.iter().flat_map(|&cell| [cell; 2]).collect();
            self.grain -= 1;
        }
        for cell in &mut self.cells[offset >> self.grain..(offset + bytes) >> self.grain] {
            for (kind, earlier) in Access::ALL.into_iter().zip(*cell) {
                if access.conflicts_with(kind) && !clock.orders(earlier, thread) {
                    let [low, high] = earlier.threads;
                    let farther = low.abs_diff(thread) > high.abs_diff(thread);
                    return Err((kind, if farther { low } else { high }));
                }
            }
            let visits = &mut cell[access as usize];
            let [low, high] =
                if clock.orders(*visits, thread) { [thread; 2] } else { visits.threads };
            *visits = Visits { threads: [low.min(thread), high.max(thread)], time: clock.now };
        }
        Ok(())
    }
}

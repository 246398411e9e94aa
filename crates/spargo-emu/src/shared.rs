//! The shared memory of the running block.

use crate::races::{Access, Clock, History};
use crate::region::Region;

/// The most that a block may use, in bytes.
pub(crate) const CAPACITY: usize = 64 << 10;

/// The key of the dynamic variable. The prelude names each other one by an address.
const DYNAMIC: usize = 0;

struct Variable {
    key: usize,
    region: Region,
    history: History,
}

/// Each variable is a region of its own, made when a thread first passes its declaration.
pub(crate) struct Shared {
    variables: Vec<Variable>,
    pub(crate) clock: Clock,
}

impl Shared {
    pub(crate) fn new(dynamic_bytes: usize, warp_width: u32) -> Result<Self, String> {
        let mut shared = Self { variables: Vec::new(), clock: Clock::new(warp_width) };
        shared.declare(DYNAMIC, dynamic_bytes)?;
        Ok(shared)
    }

    /// The address of the variable `key`.
    pub(crate) fn declare(&mut self, key: usize, bytes: usize) -> Result<usize, String> {
        if let Some(known) = self.variables.iter().find(|variable| variable.key == key) {
            return Ok(known.region.start);
        }
        let total = bytes + self.regions().map(|region| region.bytes).sum::<usize>();
        if total > CAPACITY {
            return Err(format!("{total} bytes of shared memory, where a block has {CAPACITY}"));
        }
        let region = Region::new(bytes).ok_or("the host is out of memory")?;
        let start = region.start;
        self.variables.push(Variable { key, region, history: History::new(bytes) });
        Ok(start)
    }

    /// Forgets the last block.
    pub(crate) fn reset(&mut self) {
        self.clock.sync_block();
        self.variables.iter_mut().for_each(|variable| variable.region.poison());
    }

    /// As [`History::record`], or `None` if no variable holds the range.
    pub(crate) fn record(
        &mut self,
        address: usize,
        bytes: usize,
        access: Access,
        thread: u16,
    ) -> Option<Result<(), (Access, u16)>> {
        let Variable { region, history, .. } =
            self.variables.iter_mut().find(|variable| variable.region.holds(address, bytes))?;
        Some(history.record(address - region.start, bytes, access, thread, &self.clock))
    }

    pub(crate) fn regions(&self) -> impl Iterator<Item = &Region> {
        self.variables.iter().map(|variable| &variable.region)
    }
}

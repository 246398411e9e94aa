//! The functions that a running kernel calls. `prelude/hooks.h` is the other side.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::ops::Range;

use corosensei::Yielder;

use crate::fault::Site;
use crate::memory::Memory;
use crate::races::Access;
use crate::shared::Shared;

/// What a thread waits in. The prelude has the same list.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(dead_code, reason = "kernels make the values")]
pub(crate) enum Collective {
    Shuffle,
    Ballot,
    SyncWarp,
    SyncBlock,
}

/// Why a thread hands control back to the scheduler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Waits(Collective, Site),
    Exited,
    /// It must not be resumed. [`Launch::fault`] has the cause.
    Faulted(Site),
}

/// A thread's part in a shuffle or a ballot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offer {
    pub(crate) value: u64,
    /// The lane whose value it wants.
    pub(crate) source: u32,
}

/// What the threads of a launch have in common.
pub(crate) struct Launch<'a> {
    pub(crate) threads: u32,
    /// The width and height of the grid.
    pub(crate) blocks: [u32; 2],
    pub(crate) memory: &'a Memory,
    /// The module's image, where constant tables lie.
    pub(crate) image: Range<usize>,
    pub(crate) shared: RefCell<Shared>,
    pub(crate) fault: RefCell<String>,
}

/// One thread of one block. The prelude reads the fields up to `trap`.
#[repr(C)]
pub(crate) struct Thread<'a> {
    index: u32,
    block: [u32; 2],
    threads: u32,
    blocks: [u32; 2],
    access: extern "C" fn(&Self, usize, usize, Access, Site),
    collective: extern "C" fn(&Self, Collective, u64, u32, Site) -> u64,
    declare: extern "C" fn(&Self, usize, usize, Site) -> usize,
    trap: unsafe extern "C" fn(&Self, *const c_char, usize, Site) -> !,
    launch: &'a Launch<'a>,
    stack: Range<usize>,
    yielder: &'a Yielder<u64, (Stop, Offer)>,
}

impl<'a> Thread<'a> {
    pub(crate) fn new(
        launch: &'a Launch<'a>,
        block: u32,
        index: u32,
        stack: Range<usize>,
        yielder: &'a Yielder<u64, (Stop, Offer)>,
    ) -> Self {
        Self {
            index,
            block: [block % launch.blocks[0], block / launch.blocks[0]],
            threads: launch.threads,
            blocks: launch.blocks,
            access: Self::access,
            collective: Self::collective,
            declare: Self::declare,
            trap: Self::trap,
            launch,
            stack,
            yielder,
        }
    }

    /// Comes before each access to memory, and returns only if it may go ahead.
    extern "C" fn access(&self, address: usize, bytes: usize, access: Access, site: Site) {
        if self.stack.contains(&address) {
            return;
        }
        let Launch { memory, image, shared, .. } = self.launch;
        let recorded = shared.borrow_mut().record(address, bytes, access, self.index as u16);
        let race = match recorded {
            Some(Ok(())) => return,
            Some(Err(race)) => Some(race),
            None if memory.holds(address, bytes) => return,
            None if access == Access::Read && image.contains(&address) => return,
            None => None,
        };
        self.fail(self.objection(address, bytes, access, race), site)
    }

    #[cold]
    fn objection(
        &self,
        address: usize,
        bytes: usize,
        access: Access,
        race: Option<(Access, u16)>,
    ) -> String {
        let what = format!("{access} of {bytes} bytes at {}", self.describe(address));
        match race {
            Some((earlier, thread)) => {
                format!("race: no barrier between thread {thread}'s {earlier} and the {what}")
            }
            None => format!("invalid {what}"),
        }
    }

    extern "C" fn collective(&self, which: Collective, value: u64, source: u32, site: Site) -> u64 {
        self.yielder.suspend((Stop::Waits(which, site), Offer { value, source }))
    }

    extern "C" fn declare(&self, key: usize, bytes: usize, site: Site) -> usize {
        let declared = self.launch.shared.borrow_mut().declare(key, bytes);
        declared.unwrap_or_else(|what| self.fail(what, site))
    }

    /// Reports what the prelude found by itself. `address` is 0 if none is involved.
    unsafe extern "C" fn trap(&self, what: *const c_char, address: usize, site: Site) -> ! {
        // SAFETY: the prelude passes a string literal.
        let mut what = unsafe { CStr::from_ptr(what) }.to_string_lossy().into_owned();
        if address != 0 {
            what += &format!(" at {}", self.describe(address));
        }
        self.fail(what, site)
    }

    fn describe(&self, address: usize) -> String {
        let shared = self.launch.shared.borrow();
        self.launch.memory.describe(address, shared.regions())
    }

    /// The fiber is abandoned here, so callers hold no borrow and nothing to drop.
    fn fail(&self, what: String, site: Site) -> ! {
        self.launch.fault.replace(what);
        self.yielder.suspend((Stop::Faulted(site), Offer::default()));
        unreachable!("a thread was resumed after its fault")
    }
}

//! The functions that a running kernel calls. `prelude/hooks.h` is the other side.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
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
    /// One turn of a waiting loop. It concerns no other thread.
    BackOff,
}

/// How a kernel touches memory. The prelude has the same list.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "kernels make the values")]
enum Touch {
    Read,
    Write,
    Atomic,
    VolatileRead,
    VolatileWrite,
}

/// Why a thread hands control back to the scheduler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Waits(Collective, Site),
    /// It is about to tell other blocks something, so they get a turn first.
    Preempted,
    Exited,
    /// It must not be resumed. [`Seat::fault`] has the cause.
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
    pub(crate) warp_width: u32,
    /// How many writes there have been. While this stands still, no wait can end.
    pub(crate) writes: Cell<u64>,
    /// Who last made a `volatile` write to each address.
    pub(crate) signals: RefCell<HashMap<usize, Signal>>,
}

/// A thread, and how many collectives it had passed.
#[derive(Clone, Copy)]
pub(crate) struct Signal {
    block: [u32; 2],
    thread: u32,
    collectives: u32,
}

/// A place where blocks run, one after another.
pub(crate) struct Seat<'a> {
    pub(crate) launch: &'a Launch<'a>,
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
    access: extern "C" fn(&Self, usize, usize, Touch, Site),
    collective: extern "C" fn(&Self, Collective, u64, u32, Site) -> u64,
    declare: extern "C" fn(&Self, usize, usize, Site) -> usize,
    end_wait: extern "C" fn(&Self, usize, Site),
    trap: unsafe extern "C" fn(&Self, *const c_char, usize, Site) -> !,
    seat: &'a Seat<'a>,
    collectives: Cell<u32>,
    stack: Range<usize>,
    yielder: &'a Yielder<u64, (Stop, Offer)>,
}

impl<'a> Thread<'a> {
    pub(crate) fn new(
        seat: &'a Seat<'a>,
        block: u32,
        index: u32,
        stack: Range<usize>,
        yielder: &'a Yielder<u64, (Stop, Offer)>,
    ) -> Self {
        let launch = seat.launch;
        Self {
            index,
            block: [block % launch.blocks[0], block / launch.blocks[0]],
            threads: launch.threads,
            blocks: launch.blocks,
            access: Self::access,
            collective: Self::collective,
            declare: Self::declare,
            end_wait: Self::end_wait,
            trap: Self::trap,
            seat,
            collectives: Cell::new(0),
            stack,
            yielder,
        }
    }

    /// Comes before each access to memory, and returns only if it may go ahead.
    extern "C" fn access(&self, address: usize, bytes: usize, touch: Touch, site: Site) {
        if self.stack.contains(&address) {
            return;
        }
        let Launch { memory, image, writes, .. } = self.seat.launch;
        let (access, is_write) = match touch {
            Touch::Read => (Access::Read, false),
            Touch::Write => (Access::Write, true),
            Touch::VolatileRead => (Access::Atomic, false),
            Touch::Atomic | Touch::VolatileWrite => (Access::Atomic, true),
        };
        if touch == Touch::VolatileWrite {
            self.signal(address);
        }
        writes.set(writes.get() + u64::from(is_write));
        let recorded =
            self.seat.shared.borrow_mut().record(address, bytes, access, self.index as u16);
        let race = match recorded {
            Some(Ok(())) => return,
            Some(Err(race)) => Some(race),
            None if memory.touch(address, bytes, is_write) => return,
            None if access == Access::Read && image.contains(&address) => return,
            None => None,
        };
        self.fail(self.objection(address, bytes, access, race), site)
    }

    #[cold]
    fn signal(&self, address: usize) {
        self.yielder.suspend((Stop::Preempted, Offer::default()));
        let signal =
            Signal { block: self.block, thread: self.index, collectives: self.collectives.get() };
        self.seat.launch.signals.borrow_mut().insert(address, signal);
    }

    /// Where HIP is emulated, refuses a wait that another lane of this warp ended with no collective
    /// in between. On a real wavefront, that lane would have stood still.
    extern "C" fn end_wait(&self, flag: usize, site: Site) {
        let Launch { warp_width, signals, .. } = self.seat.launch;
        let signal = signals.borrow().get(&flag).copied();
        if let Some(Signal { block, thread, collectives }) = signal.filter(|_| *warp_width == 64)
            && (block, thread / 64, collectives)
                == (self.block, self.index / 64, self.collectives.get())
            && thread != self.index
        {
            self.fail(format!("deadlock: a wait for thread {thread}, of the same wavefront"), site);
        }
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
        self.collectives.set(self.collectives.get() + u32::from(which != Collective::BackOff));
        self.yielder.suspend((Stop::Waits(which, site), Offer { value, source }))
    }

    extern "C" fn declare(&self, key: usize, bytes: usize, site: Site) -> usize {
        let declared = self.seat.shared.borrow_mut().declare(key, bytes);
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
        let shared = self.seat.shared.borrow();
        self.seat.launch.memory.describe(address, shared.regions())
    }

    /// The fiber is abandoned here, so callers hold no borrow and nothing to drop.
    fn fail(&self, what: String, site: Site) -> ! {
        self.seat.fault.replace(what);
        self.yielder.suspend((Stop::Faulted(site), Offer::default()));
        unreachable!("a thread was resumed after its fault")
    }
}

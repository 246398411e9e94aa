//! Runs the threads of a block, and carries out their collectives.

use crate::Order;
use crate::fault::{Fault, Site};
use crate::fiber::Fiber;
use crate::hooks::{Collective, Seat, Stop};
use crate::region::POISON;

pub(crate) struct Block<'a> {
    pub(crate) seat: &'a Seat<'a>,
    pub(crate) fibers: Vec<Fiber<'a>>,
    pub(crate) order: Order,
    pub(crate) index: u32,
}

/// How a turn of a block or of a warp ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    /// The block has exited; the warp has that, or is at a barrier.
    Done,
    Preempted,
    /// Some threads are in a waiting loop, and the others wait for them.
    Stalled,
}

impl Block<'_> {
    /// Makes this the block `index`. After a fault, no other may be started.
    pub(crate) fn start(&mut self, index: u32) {
        self.index = index;
        self.seat.shared.borrow_mut().reset();
        self.fibers.iter_mut().for_each(|fiber| (fiber.reply, fiber.is_due) = (index.into(), true));
    }

    /// Runs the block as far as it can go.
    pub(crate) fn resume(&mut self) -> Result<Turn, Fault> {
        let width = self.seat.launch.warp_width as usize;
        let warps = self.turns(self.fibers.len().div_ceil(width));
        loop {
            let mut is_stalled = false;
            for warp in warps.clone() {
                match self.run_warp(warp, width)? {
                    Turn::Preempted => return Ok(Turn::Preempted),
                    turn => is_stalled |= turn == Turn::Stalled,
                }
            }
            let mut running = warps
                .clone()
                .map(|warp| warp * width)
                .filter(|&first| self.fibers[first].stop != Stop::Exited)
                .peekable();
            if is_stalled || running.peek().is_none() {
                return Ok(if is_stalled { Turn::Stalled } else { Turn::Done });
            }
            self.agreed(running)?;
            self.seat.shared.borrow_mut().clock.sync_block();
            self.fibers.iter_mut().for_each(|fiber| fiber.is_due = fiber.stop != Stop::Exited);
        }
    }

    /// The first thread that is in a waiting loop, and where.
    pub(crate) fn waiter(&self) -> Option<(usize, Site)> {
        self.fibers.iter().enumerate().find_map(|(thread, fiber)| match fiber.stop {
            Stop::Waits(Collective::BackOff, site) => Some((thread, site)),
            _ => None,
        })
    }

    fn run_warp(&mut self, warp: usize, width: usize) -> Result<Turn, Fault> {
        let first = warp * width;
        let threads = first..self.fibers.len().min(first + width);
        loop {
            let mut is_stalled = false;
            for thread in self.turns(threads.len()).map(|lane| first + lane) {
                let fiber = &mut self.fibers[thread];
                if !fiber.is_due {
                    continue;
                }
                fiber.advance();
                match fiber.stop {
                    Stop::Faulted(site) => {
                        return Err(Fault {
                            what: self.seat.fault.take(),
                            threads: vec![(thread, site)],
                        });
                    }
                    Stop::Preempted => return Ok(Turn::Preempted),
                    Stop::Waits(Collective::BackOff, _) => is_stalled = true,
                    _ => fiber.is_due = false,
                }
            }
            if is_stalled {
                return Ok(Turn::Stalled);
            }
            self.agreed(threads.clone())?;
            let lanes = &mut self.fibers[threads.clone()];
            match lanes[0].stop {
                Stop::Waits(Collective::Shuffle, _) => shuffle(lanes),
                Stop::Waits(Collective::Ballot, _) => ballot(lanes),
                Stop::Waits(Collective::SyncWarp, _) => {
                    self.seat.shared.borrow_mut().clock.sync_warp(warp)
                }
                _ => return Ok(Turn::Done),
            }
            lanes.iter_mut().for_each(|lane| lane.is_due = true);
        }
    }

    fn turns(&self, count: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let order = self.order;
        (0..count).map(move |turn| match order {
            Order::Forward => turn,
            Order::Reverse => count - 1 - turn,
        })
    }

    /// Checks that the threads have all stopped at one place.
    fn agreed(&self, mut threads: impl Iterator<Item = usize>) -> Result<(), Fault> {
        let stop = |thread: usize| self.fibers[thread].stop;
        let Some(one) = threads.next() else { return Ok(()) };
        let Some(other) = threads.find(|&other| stop(other) != stop(one)) else { return Ok(()) };
        let mut threads = Vec::new();
        let [one, other] = [one, other].map(|thread| match stop(thread) {
            Stop::Waits(collective, site) => {
                threads.push((thread, site));
                format!("thread {thread} waits in a {collective:?}")
            }
            _ => format!("thread {thread} has exited"),
        });
        Err(Fault { what: format!("divergent collective: {one}, and {other}"), threads })
    }
}

fn shuffle(lanes: &mut [Fiber]) {
    // The last warp of a block may lack some lanes.
    const MISSING: u64 = (POISON as u64) << 32 | POISON as u64;
    for lane in 0..lanes.len() {
        let source = lanes.get(lanes[lane].offer.source as usize);
        lanes[lane].reply = source.map_or(MISSING, |source| source.offer.value);
    }
}

fn ballot(lanes: &mut [Fiber]) {
    let votes = lanes.iter().rev().fold(0, |votes, lane| votes << 1 | lane.offer.value);
    lanes.iter_mut().for_each(|lane| lane.reply = votes);
}

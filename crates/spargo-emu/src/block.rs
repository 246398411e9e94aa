//! The scheduler: runs the threads of a block, and carries out their collectives.

use crate::Order;
use crate::fault::Fault;
use crate::fiber::Fiber;
use crate::hooks::{Collective, Launch, Stop};
use crate::region::POISON;

pub(crate) struct Block<'a> {
    pub(crate) launch: &'a Launch<'a>,
    pub(crate) fibers: Vec<Fiber<'a>>,
    pub(crate) warp_width: usize,
    pub(crate) order: Order,
}

impl Block<'_> {
    /// Runs the block `index` to its end. After a fault, no other may be run.
    pub(crate) fn run(&mut self, index: u32) -> Result<(), Fault> {
        self.launch.shared.borrow_mut().reset();
        self.fibers.iter_mut().for_each(|fiber| fiber.reply = index.into());
        let mut running: Vec<_> = self.turns(self.fibers.len().div_ceil(self.warp_width)).collect();
        loop {
            for &warp in &running {
                self.run_warp(warp)?;
            }
            running.retain(|warp| self.fibers[warp * self.warp_width].stop != Stop::Exited);
            if running.is_empty() {
                return Ok(());
            }
            self.agreed(running.iter().map(|warp| warp * self.warp_width))?;
            self.launch.shared.borrow_mut().clock.sync_block();
        }
    }

    /// Runs a warp until it exits or waits for the block.
    fn run_warp(&mut self, warp: usize) -> Result<(), Fault> {
        let first = warp * self.warp_width;
        let threads = first..self.fibers.len().min(first + self.warp_width);
        loop {
            for thread in self.turns(threads.len()).map(|lane| first + lane) {
                let fiber = &mut self.fibers[thread];
                fiber.advance();
                if let Stop::Faulted(site) = fiber.stop {
                    let what = self.launch.fault.take();
                    return Err(Fault { what, threads: vec![(thread, site)] });
                }
            }
            self.agreed(threads.clone())?;
            let lanes = &mut self.fibers[threads.clone()];
            match lanes[0].stop {
                Stop::Waits(Collective::Shuffle, _) => shuffle(lanes),
                Stop::Waits(Collective::Ballot, _) => ballot(lanes),
                Stop::Waits(Collective::SyncWarp, _) => {
                    self.launch.shared.borrow_mut().clock.sync_warp(warp);
                }
                _ => return Ok(()),
            }
        }
    }

    fn turns(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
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

//! Runs the blocks of a launch.
//!
//! One block runs at a time, to its end if it can. If it waits, or is about to signal to others, they
//! get turns: up to [`SEATS`] are resident at once, as on a small card.
#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};

use crate::Order;
use crate::block::{Block, Turn};
use crate::fault::Fault;
use crate::fiber::{Fiber, Staggered};
use crate::hooks::{Launch, Seat};
use crate::module::Entry;
use crate::shared::Shared;

pub(crate) const SEATS: usize = 4;
/// So many rounds in which every resident block waits, and none writes, are a deadlock.
const PATIENCE: usize = 64;

/// The fibers' stacks for each seat. They are kept from one launch to the next.
pub(crate) type Stacks = [Vec<Staggered>; SEATS];

/// # Safety
///
/// `entry` is a loaded kernel whose parameter has the size of `args`.
pub(crate) unsafe fn run(
    launch: &Launch<'_>,
    (entry, args): (Entry, &[u8]),
    shared_bytes: usize,
    order: Order,
    stacks: &mut Stacks,
) -> Result<(), Fault> {
    let seats: [OnceCell<Seat<'_>>; SEATS] = Default::default();
    let mut vacant = seats.iter().zip(stacks).map(|(seat, stacks)| {
        let shared = RefCell::new(Shared::new(shared_bytes, launch.warp_width)?);
        let seat = seat.get_or_init(|| Seat { launch, shared, fault: RefCell::default() });
        for thread in stacks.len()..launch.threads as usize {
            stacks.push(Staggered::new(thread).map_err(|error| error.to_string())?);
        }
        // SAFETY: the caller vouches for the kernel.
        let fiber = |(index, stack)| unsafe { Fiber::new(seat, entry, args, index, stack) };
        Ok(Block {
            seat,
            fibers: (0..launch.threads).zip(stacks).map(fiber).collect(),
            order,
            index: 0,
        })
    });

    let count = launch.blocks[0] * launch.blocks[1];
    let (mut pending, mut rng) =
        (shuffled(count, order).into_iter(), fastrand::Rng::with_seed(count.into()));
    let (mut resident, mut idle_rounds) = (Vec::new(), 0);
    loop {
        if pending.len() > 0
            && let Some(block) = vacant.next()
        {
            let mut block = block.map_err(|what| Fault { what, threads: Vec::new() })?;
            block.start(pending.next().expect("one is pending"));
            resident.push(block);
        }
        rng.shuffle(&mut resident);
        let (writes, mut is_stalled) = (launch.writes.get(), true);
        for mut block in std::mem::take(&mut resident) {
            let turn = loop {
                let turn = block.resume().map_err(|fault| fault.in_block(block.index))?;
                is_stalled &= turn == Turn::Stalled;
                match (turn == Turn::Done).then(|| pending.next()).flatten() {
                    Some(index) => block.start(index),
                    None => break turn,
                }
            };
            resident.extend((turn != Turn::Done).then_some(block));
        }
        idle_rounds = if is_stalled && launch.writes.get() == writes { idle_rounds + 1 } else { 0 };
        match resident.first() {
            None => return Ok(()),
            Some(block) if idle_rounds > PATIENCE => {
                let (resident, pending) = (resident.len(), pending.len());
                let what = format!(
                    "deadlock: all {resident} resident blocks wait, and {pending} have not started"
                );
                return Err(Fault { what, threads: block.waiter().into_iter().collect() }
                    .in_block(block.index));
            }
            Some(_) => {}
        }
    }
}

/// The order of a grid's blocks. It is the same in every run, so that a failure repeats, and any
/// two blocks start one way round in forward order and the other way in reverse.
fn shuffled(blocks: u32, order: Order) -> Vec<u32> {
    let mut indices: Vec<u32> = (0..blocks).collect();
    fastrand::Rng::with_seed(blocks.into()).shuffle(&mut indices);
    if order == Order::Reverse {
        indices.reverse();
    }
    indices
}

//! How the CPU's threads share a triangle.
//!
//! Levels of single rows would scatter the reads. So the rows are cut into *segments* of adjacent ones,
//! where only long links cross, as between the planes of a grid. Threads take the segments by ticket, in
//! the order in which they could start, and wait for those that they depend on. Each row is computed as one
//! thread would compute it, so the bits do not depend on the threads.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{hint, thread};

use super::Sides;
use crate::base::{Indices, Result};
use crate::cpu::split::{self, GRAIN};
use crate::cpu::{memory, threads};

/// The entries and rows of a triangle that repay threads, and the fewest and the most of a segment.
const LEAST_WORK: usize = 8 * GRAIN;
const SEGMENT_WORK: (usize, usize) = (1024, GRAIN);
/// For each thread, the segments within the reach of a row's farthest entry.
const SEGMENTS_IN_REACH: usize = 4;
/// A waiting thread spins so often before it offers its core to others.
const SPINS: usize = 2000;

/// A row's *turn* is its number in the order of the solve, which for an upper triangle is backwards.
#[inline(always)]
pub fn row_at(turn: usize, len: usize, is_lower: bool) -> usize {
    if is_lower { turn } else { len - 1 - turn }
}

pub struct Segments {
    all: Vec<Segment>,
    /// Their numbers, in the order of the tickets.
    order: Vec<usize>,
    /// The threads that they can keep busy.
    width: usize,
}

struct Segment {
    turns: Range<usize>,
    needs: Vec<usize>,
}

impl Segments {
    /// One segment, which is no use to other threads.
    fn whole(len: usize) -> Self {
        Self { all: vec![Segment { turns: 0..len, needs: Vec::new() }], order: vec![0], width: 1 }
    }

    pub fn new<X: Indices>(sides: Sides<'_, X>, is_lower: bool) -> Result<Self> {
        let len = sides.rows.count();
        if sides.rows.columns.len() + len < LEAST_WORK || threads::num_threads() == 1 {
            return Ok(Self::whole(len));
        }
        // The turns that a turn depends on, from the farthest to the nearest.
        let links = |turn| {
            let entries = sides.of(row_at(turn, len, is_lower)).side(is_lower);
            let at = move |k| if is_lower { entries.start + k } else { entries.end - 1 - k };
            (0..entries.end - entries.start)
                .map(move |k| row_at(sides.rows.column(at(k)), len, is_lower))
        };
        let samples = || (0..len).step_by((len / 256) | 1);
        let mut reaches: Vec<_> =
            samples().map(|turn| links(turn).next().map_or(len, |far| turn - far)).collect();
        reaches.sort_unstable();
        let row_work = 1 + samples().map(|turn| links(turn).len()).sum::<usize>() / reaches.len();
        let size = reaches[reaches.len() / 2] / (SEGMENTS_IN_REACH * threads::num_threads());
        let size = size.clamp(SEGMENT_WORK.0 / row_work, SEGMENT_WORK.1 / row_work).max(2);

        let ranges = cut(&shortest_crossings(len, |turn| links(turn).next_back())?, size);
        let mut segment_of = memory::zeroed::<u32>(len)?;
        (0..).zip(&ranges).for_each(|(number, turns)| segment_of[turns.clone()].fill(number));
        let parts = split::map(split::evenly(ranges.len(), threads::num_threads()), |numbers| {
            let mut last_to_need = vec![usize::MAX; ranges.len()];
            let segment = |number: usize| {
                let (turns, mut needs, mut work) = (ranges[number].clone(), Vec::new(), 0);
                last_to_need[number] = number;
                for links in turns.clone().map(links) {
                    work += 1 + links.len();
                    for other in links.map(|turn| segment_of[turn] as usize) {
                        if last_to_need[other] != number {
                            last_to_need[other] = number;
                            needs.push(other);
                        }
                    }
                }
                (Segment { turns, needs }, work)
            };
            numbers.map(segment).collect::<Vec<_>>()
        });
        let (all, works) = parts.into_iter().flatten().unzip();
        Ok(Some(Self::ordered(all, works)).filter(|it| it.width > 1).unwrap_or(Self::whole(len)))
    }

    /// Orders the segments by when each could start, given as many threads as they can use.
    fn ordered(all: Vec<Segment>, works: Vec<usize>) -> Self {
        let mut starts = Vec::with_capacity(all.len());
        for Segment { needs, .. } in &all {
            starts.push(needs.iter().map(|&other| starts[other] + works[other]).max().unwrap_or(0));
        }
        let longest: usize =
            starts.iter().zip(&works).map(|(start, work)| start + work).max().unwrap_or(1);
        let mut order: Vec<_> = (0..all.len()).collect();
        order.sort_by_key(|&number| starts[number]);
        Self { all, order, width: (works.iter().sum::<usize>() + longest / 2) / longest }
    }

    /// How many threads take part, if up to `most` may.
    pub fn threads(&self, most: usize) -> usize {
        if self.width.min(most) > 1 { self.width.min(most).min(threads::num_threads()) } else { 1 }
    }

    /// Calls `work` on up to `most` threads, each with `items` and some of the turns.
    ///
    /// # Safety
    ///
    /// In a turn, `work` writes only items that belong to that row. It reads only those, the items of rows
    /// that the row depends on, and items that no turn writes.
    pub unsafe fn run<T: Send>(
        &self,
        most: usize,
        items: &mut [T],
        work: &(dyn Fn(&[Cell<T>], Turns<'_>) + Sync),
    ) {
        struct Shared<'a, T>(&'a [Cell<T>]);
        impl<T> Shared<'_, T> {
            fn cells(&self) -> &[Cell<T>] {
                self.0
            }
        }
        // SAFETY: by the caller's promise, `Turns` orders any two uses of an item of which one is a write.
        unsafe impl<T: Send> Sync for Shared<'_, T> {}

        let items = &Shared(Cell::from_mut(items).as_slice_of_cells());
        let done: Vec<_> = self.all.iter().map(|_| AtomicBool::new(false)).collect();
        let tickets = &AtomicUsize::new(0);
        split::in_pieces(&mut vec![(); self.threads(most)], 1, &|_, _| {
            work(items.cells(), Turns { segments: self, tickets, done: &done, current: None });
        });
    }

    pub fn bytes(&self) -> usize {
        let needs = self.all.iter().map(|segment| size_of_val(&segment.needs[..]));
        size_of_val(&self.all[..]) + size_of_val(&self.order[..]) + needs.sum::<usize>()
    }
}

/// One thread's segments. Asking for the next says that the last is done.
pub struct Turns<'a> {
    segments: &'a Segments,
    tickets: &'a AtomicUsize,
    done: &'a [AtomicBool],
    current: Option<usize>,
}

impl Turns<'_> {
    fn finish(&mut self) {
        if let Some(number) = self.current.take() {
            self.done[number].store(true, Ordering::Release);
        }
    }
}

impl Iterator for Turns<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        self.finish();
        let number = *self.segments.order.get(self.tickets.fetch_add(1, Ordering::Relaxed))?;
        let Segment { turns, needs } = &self.segments.all[number];
        // Each of these has an earlier ticket, so a thread has taken it.
        for &other in needs {
            for spin in (0..).take_while(|_| !self.done[other].load(Ordering::Acquire)) {
                if spin < SPINS { hint::spin_loop() } else { thread::yield_now() }
            }
        }
        self.current = Some(number);
        Some(turns.clone())
    }
}

impl Drop for Turns<'_> {
    /// A thread that panics must not leave the others waiting.
    fn drop(&mut self) {
        self.finish();
    }
}

/// For a cut before each turn, the logarithm of the shortest link across it, of those from a turn to its nearest.
fn shortest_crossings(
    len: usize,
    nearest: impl Fn(usize) -> Option<usize> + Sync,
) -> Result<Vec<u8>> {
    let mut crossings = memory::zeroed(len)?;
    split::in_pieces(&mut crossings, 4 * GRAIN, &|first, crossings: &mut [u8]| {
        // For each logarithm, how far back the links so far reach; and a bit for each that may reach this cut.
        let (mut reaches, mut open) = ([usize::MAX; 64], 0_u64);
        for turn in (first..len.min(first + crossings.len() + SEGMENT_WORK.0)).rev() {
            if let Some(other) = nearest(turn) {
                let length = (turn - other).ilog2() as usize;
                (reaches[length], open) = (reaches[length].min(other), open | 1 << length);
            }
            while open != 0 && reaches[open.trailing_zeros() as usize] >= turn {
                open &= open - 1;
            }
            if let Some(crossing) = crossings.get_mut(turn - first) {
                *crossing = open.trailing_zeros() as u8;
            }
        }
    });
    Ok(crossings)
}

/// Cuts each stretch of `size` turns once, where the shortest link across is longest.
fn cut(crossings: &[u8], size: usize) -> Vec<Range<usize>> {
    let best = |(number, stretch): (usize, &[u8])| {
        let longest = stretch.iter().copied().max();
        number * size + stretch.iter().position(|&it| Some(it) == longest).unwrap_or(0)
    };
    let cuts = crossings.chunks(size).enumerate().map(best).chain([crossings.len()]);
    cuts.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
        .filter(|turns| !turns.is_empty())
        .collect()
}

//! Cutting CPU work into parts of equal cost.

use std::ops::Range;

use rayon::prelude::*;

use crate::host::threads;

/// The least work, in entries and rows, that repays waking another thread.
pub const GRAIN: usize = 1 << 15;

/// How many parts to cut `work` into, at most `per_thread` for each thread.
pub fn part_count(work: usize, per_thread: usize) -> usize {
    match work / GRAIN {
        0 | 1 => 1,
        most => most.min(threads::num_threads() * per_thread),
    }
}

/// Cuts `0..len` into `parts` ranges of equal length.
pub fn evenly(len: usize, parts: usize) -> Vec<Range<usize>> {
    by_cost(len, parts, |index| index)
}

/// Cuts `0..len` into `parts` ranges of about equal cost, where `cost_before` never falls.
pub fn by_cost(
    len: usize,
    parts: usize,
    cost_before: impl Fn(usize) -> usize,
) -> Vec<Range<usize>> {
    let total = cost_before(len) as u128;
    let cut = |part: usize| {
        let share = (total * part as u128 / parts as u128) as usize;
        if part == parts { len } else { first_where(0..len, |index| cost_before(index) >= share) }
    };
    (0..parts).map(|part| cut(part)..cut(part + 1)).collect()
}

/// The first index of `range` from which `holds` is true, or its end.
pub fn first_where(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}

/// Takes the first `len` items off `items`.
pub fn take<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len).expect("the parts add up to the whole")
}

/// Maps the parts in parallel, keeping their order. A single part stays on this thread.
pub fn map<P: Send, R: Send>(parts: Vec<P>, work: impl Fn(P) -> R + Sync + Send) -> Vec<R> {
    if parts.len() <= 1 {
        return parts.into_iter().map(work).collect();
    }
    threads::install(|| parts.into_par_iter().with_max_len(1).map(work).collect())
}

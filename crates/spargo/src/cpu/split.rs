//! Cutting CPU work into parts of equal cost.

use std::ops::Range;

use super::threads;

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
    by_cost(len, parts, &|index| index)
}

/// Cuts `0..len` into `parts` ranges of about equal cost, where `cost_before` never falls.
pub fn by_cost(
    len: usize,
    parts: usize,
    cost_before: &dyn Fn(usize) -> usize,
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

/// Replaces each part's length by where it starts, when the parts stand in order.
#[inline]
pub fn counts_to_starts(counts: &mut [usize]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
}

/// Takes the first `len` items off `items`.
pub fn take<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len).expect("the parts add up to the whole")
}

/// Calls `work` in parallel with each piece of `items` and where it starts. Pieces have `size`
/// items, but for the last. A single piece stays on this thread. Nothing is allocated.
pub fn in_pieces<T: Send>(items: &mut [T], size: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    fn halve<T: Send>(
        start: usize,
        items: &mut [T],
        size: usize,
        work: &(dyn Fn(usize, &mut [T]) + Sync),
    ) {
        if items.len() <= size {
            return work(start, items);
        }
        let middle = items.len().div_ceil(size) / 2 * size;
        let (left, right) = items.split_at_mut(middle);
        threads::join(&mut || halve(start, left, size, work), &mut || {
            halve(start + middle, right, size, work)
        });
    }
    if !items.is_empty() {
        halve(0, items, size, work);
    }
}

/// As [`in_pieces`], for an item of each row of a matrix with so many `entries`. An average piece is a [`GRAIN`].
pub fn by_rows<T: Send>(items: &mut [T], entries: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let rows_a_piece = (GRAIN * items.len() / (entries + items.len()).max(1)).max(1);
    in_pieces(items, rows_a_piece, work);
}

/// Maps the parts in parallel, keeping their order. A single part stays on this thread.
pub fn map<P: Send, R: Send>(
    parts: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> R + Sync,
) -> Vec<R> {
    // This is compiled once for each pair of types, and not for each closure. Its plain loops also
    // make a fraction of the code that `collect` does.
    fn map<P: Send, R: Send>(
        next: &mut dyn FnMut() -> Option<P>,
        work: &(dyn Fn(P) -> R + Sync),
    ) -> Vec<R> {
        let mut slots = Vec::new();
        while let Some(part) = next() {
            slots.push((Some(part), None));
        }
        in_pieces(&mut slots, 1, &|_, slot| slot[0].1 = slot[0].0.take().map(work));
        let mut results = Vec::with_capacity(slots.len());
        for (_, result) in &mut slots {
            results.push(result.take().expect("each part was mapped"));
        }
        results
    }
    let mut parts = parts.into_iter();
    map(&mut || parts.next(), &work)
}

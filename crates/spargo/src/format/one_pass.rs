//! A new matrix on the CPU without a count phase, for an operation that can bound its output.
//!
//! A thread makes a few rows in its own cache, and then, in turn, claims the next stretch of the
//! output and copies them there. The output is allocated for the bound and shrunk at the end; pages
//! that were never written cost nothing.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use super::phases::Arrays;
use crate::base::{Base, Index, Indices, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN, take};

/// Makes a range of rows, given room for their ends and for the bound on their entries. It counts
/// the ends from 0.
pub type MakeRows<'a, T, X> = &'a (
        dyn Fn(Range<usize>, &mut [<X as Indices>::Offset], &mut [<X as Indices>::Column], &mut [T])
            + Sync
    );

/// What is left of the output, and the chunk whose turn it is.
struct Rest<'a, T, X: Indices> {
    turn: usize,
    start: usize,
    ends: &'a mut [X::Offset],
    columns: &'a mut [X::Column],
    values: &'a mut [T],
}

/// Gives `None` where the two phases must do instead: if the bound cannot be indexed or allocated,
/// or if a row is so long that the threads' own room would be large.
pub fn build<T: Scalar, X: Indices>(
    rows: usize,
    base: Base,
    bound_before: &(dyn Fn(usize) -> usize + Sync),
    make: MakeRows<'_, T, X>,
) -> Option<Arrays<T, X>> {
    let (bound, base) = (bound_before(rows), base as usize);
    let chunks =
        split::by_cost(rows, (bound + rows).div_ceil(GRAIN / 2), &|row| bound_before(row) + row);
    let room =
        chunks.iter().map(|chunk| bound_before(chunk.end) - bound_before(chunk.start)).max()?;
    let threads = split::part_count(bound + rows, 1);
    if bound + base > X::Offset::MAX || room > GRAIN.max(bound / 64 / threads) {
        return None;
    }
    let (mut offsets, mut columns, mut values) = (
        memory::zeroed(rows + 1).ok()?,
        memory::zeroed::<X::Column>(bound).ok()?,
        memory::zeroed::<T>(bound).ok()?,
    );
    offsets[0] = X::Offset::from_usize(base);
    let most_rows = chunks.iter().map(Range::len).max()?;
    let mut own = Vec::new();
    for _ in 0..threads {
        own.push((
            memory::zeroed(most_rows).ok()?,
            memory::zeroed(room).ok()?,
            memory::zeroed(room).ok()?,
        ));
    }

    let limits = (columns.as_ptr_range().end.addr(), values.as_ptr_range().end.addr());
    let rest = Mutex::new(Rest::<T, X> {
        turn: 0,
        start: base,
        ends: &mut offsets[1..],
        columns: &mut columns,
        values: &mut values,
    });
    let (next, turned) = (AtomicUsize::new(0), Condvar::new());
    split::map(own, |(mut ends, mut columns, mut values)| {
        // Chunks are taken in order, so a thread only waits for one that is being made.
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for (number, chunk) in numbers.map_while(|number| Some((number, chunks.get(number)?))) {
            let ends = &mut ends[..chunk.len()];
            make(chunk.clone(), ends, &mut columns, &mut values);
            let len = ends.last().map_or(0, |end| end.to_usize());

            let rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let mut rest = turned
                .wait_while(rest, |rest| rest.turn != number)
                .unwrap_or_else(PoisonError::into_inner);
            let (start, to) = (
                rest.start,
                (
                    take(&mut rest.ends, ends.len()),
                    take(&mut rest.columns, len),
                    take(&mut rest.values, len),
                ),
            );
            (rest.turn, rest.start) = (number + 1, start + len);
            drop(rest);
            turned.notify_all();

            to.0.iter_mut()
                .zip(ends)
                .for_each(|(to, end)| *to = X::Offset::from_usize(start + end.to_usize()));
            to.1.copy_from_slice(&columns[..len]);
            to.2.copy_from_slice(&values[..len]);
            memory::fetch_pages_after(to.1, limits.0);
            memory::fetch_pages_after(to.2, limits.1);
        }
    });

    let len = offsets[rows].to_usize() - base;
    Some(Arrays {
        offsets: offsets.into(),
        columns: memory::shrunk(columns, len).into(),
        values: memory::shrunk(values, len).into(),
    })
}

//! A stable sort of one row by column, on the CPU. Neither method branches on a comparison.

use crate::base::Index;
use crate::cpu::simd::vectorised;
use crate::cpu::split;

/// Up to this length, comparing every pair of entries is the faster way.
const SHORT: usize = 64;
const LANES: usize = 8;

/// Room that one row after another may use.
pub struct RowSorter<C, T>([Vec<(C, T)>; 2]);

impl<C: Index, T: Copy> RowSorter<C, T> {
    pub fn new() -> Self {
        Self([Vec::new(), Vec::new()])
    }

    /// Sorts a row in place.
    pub fn sort(&mut self, columns: &mut [C], values: &mut [T]) {
        if !columns.is_sorted() {
            let sorted = self.sorted(columns, values);
            for ((column, value), &entry) in columns.iter_mut().zip(values).zip(sorted) {
                (*column, *value) = entry;
            }
        }
    }

    pub fn sorted(&mut self, columns: &[C], values: &[T]) -> &[(C, T)] {
        let [sorted, spare] = &mut self.0;
        sorted.clear();
        sorted.extend(columns.iter().copied().zip(values.iter().copied()));
        if columns.len() <= SHORT {
            vectorised(
                #[inline(always)]
                || by_rank(columns, values, sorted),
            );
        } else {
            by_bytes(sorted, spare);
        }
        sorted
    }
}

/// Counts, for a vector of entries at a time, those that go before each.
#[inline(always)]
fn by_rank<C: Index, T: Copy>(columns: &[C], values: &[T], sorted: &mut [(C, T)]) {
    for first in (0..columns.len()).step_by(LANES) {
        let own: [C; LANES] =
            std::array::from_fn(|lane| columns[(first + lane).min(columns.len() - 1)]);
        let mut ranks = [0_u32; LANES];
        for (at, &other) in (-(first as i32)..).zip(columns) {
            for (lane, rank) in ranks.iter_mut().enumerate() {
                *rank += u32::from((other < own[lane]) | (other == own[lane]) & (at < lane as i32));
            }
        }
        for ((rank, column), &value) in
            std::hint::black_box(ranks).into_iter().zip(own).zip(&values[first..])
        {
            sorted[rank as usize] = (column, value);
        }
    }
}

/// A radix sort, which skips the bytes that all the columns share.
fn by_bytes<C: Index, T: Copy>(sorted: &mut Vec<(C, T)>, spare: &mut Vec<(C, T)>) {
    let any = sorted[0];
    let differing =
        sorted.iter().fold(0, |bits, entry| bits | (entry.0.to_usize() ^ any.0.to_usize()));
    spare.resize(sorted.len(), any);
    for shift in (0..usize::BITS).step_by(8).filter(|shift| (differing >> shift) as u8 != 0) {
        let byte = |entry: &(C, T)| usize::from((entry.0.to_usize() >> shift) as u8);
        let mut next = [0; 256];
        sorted.iter().for_each(|entry| next[byte(entry)] += 1);
        split::counts_to_starts(&mut next);
        let mut placed = |entry: (C, T)| {
            next[byte(&entry)] += 1;
            (next[byte(&entry)] - 1, entry)
        };
        let to = &mut spare[..];
        let mut put = |(place, entry): (usize, _)| to[place] = entry;
        // A load may wait for the addresses of earlier stores, so a batch finds all its places first.
        let (batches, rest) = sorted.as_chunks::<LANES>();
        batches.iter().for_each(|batch| batch.map(&mut placed).into_iter().for_each(&mut put));
        rest.iter().for_each(|&entry| put(placed(entry)));
        std::mem::swap(sorted, spare);
    }
}

//! A parallel, stable counting sort of entries into rows, on the CPU.
//!
//! Scattering straight to the rows would miss the cache on every entry. So a first pass distributes the
//! entries into buckets of adjacent rows, each in its final range of the output, and a second
//! orders each bucket while it is in cache.

use std::ops::Range;
use std::slice::IterMut;

use crate::base::{Index, Indices, Result};
use crate::cpu::memory;
use crate::cpu::split::{self, take};

/// A bucket of this many entries fits a core's own cache.
const BUCKET_ENTRIES: usize = 1 << 14;
/// Distributing into more buckets than this thrashes the cache and the TLB.
const MAX_BUCKETS: usize = 128;

/// Entries in any order, each with the row that it goes to.
pub trait Entries<T, X: Indices>: Sync {
    /// The positions that ranges count in. One may stand for several entries.
    fn len(&self) -> usize;
    /// Calls `visit` with the row of each entry in `range`, in order.
    fn rows(&self, range: Range<usize>, visit: impl FnMut(usize));
    /// Calls `visit` with the row, column and value of each entry in `range`, in order.
    fn entries(&self, range: Range<usize>, visit: impl FnMut(usize, X::Column, T));
}

/// The three arrays of a CSR matrix, to be written.
pub struct Output<'a, T, X: Indices> {
    pub offsets: &'a mut [X::Offset],
    pub columns: &'a mut [X::Column],
    pub values: &'a mut [T],
}

/// A stretch of the output, with each entry's row within its bucket.
struct Stretch<'a, T, C> {
    rows: &'a mut [u16],
    columns: &'a mut [C],
    values: &'a mut [T],
}

impl<T, C> Stretch<'_, T, C> {
    fn take(&mut self, len: usize) -> Self {
        Self {
            rows: take(&mut self.rows, len),
            columns: take(&mut self.columns, len),
            values: take(&mut self.values, len),
        }
    }
}

/// How the rows fall into buckets, and the entries into the parts that threads distribute.
struct Buckets {
    /// A row's bucket is its number without this many bits.
    shift: u32,
    parts: Vec<Range<usize>>,
    /// For each part, its entries in each bucket.
    counts: Vec<Vec<usize>>,
    /// Where each bucket starts, and the last one ends.
    starts: Vec<usize>,
}

/// Adds a part's entries to the counts of their buckets, given the shift.
type CountPart<'a> = &'a (dyn Fn(Range<usize>, u32, &mut [usize]) + Sync);

impl Buckets {
    fn new(len: usize, rows: usize, count: CountPart<'_>) -> Self {
        let wanted = (len / BUCKET_ENTRIES).clamp(1, MAX_BUCKETS);
        let shift = rows.div_ceil(wanted).next_power_of_two().ilog2().min(u16::BITS);
        let (buckets, parts) =
            (rows.div_ceil(1 << shift), split::evenly(len, split::part_count(len, 1)));
        let counts = split::map(parts.clone(), |part| {
            let mut counts = vec![0; buckets];
            count(part, shift, &mut counts);
            counts
        });
        let mut starts: Vec<usize> = (0..buckets)
            .map(|bucket| counts.iter().map(|counts| counts[bucket]).sum())
            .chain([0])
            .collect();
        split::counts_to_starts(&mut starts);
        Self { shift, parts, counts, starts }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Runs of buckets that take about equally long to order.
    fn runs(&self, rows: usize) -> Vec<Range<usize>> {
        let parts = split::part_count(self.starts[self.count()] + rows, 4);
        split::by_cost(self.count(), parts, &|bucket| self.starts[bucket] + (bucket << self.shift))
    }
}

/// Writes the entries row by row, keeping their order within each row. Offsets count from `base`.
pub fn into_rows<T: Copy + Send, X: Indices>(
    source: &impl Entries<T, X>,
    base: usize,
    output: Output<'_, T, X>,
) -> Result<()> {
    let (len, rows) = (output.values.len(), output.offsets.len() - 1);
    let buckets = Buckets::new(source.len(), rows, &|part, shift, counts| {
        source.rows(part, |row| counts[row >> shift] += 1)
    });
    let (Buckets { shift, starts, .. }, mut local_rows) = (&buckets, memory::zeroed(len)?);

    let mut rest = Stretch {
        rows: &mut local_rows,
        columns: &mut *output.columns,
        values: &mut *output.values,
    };
    let mut slots = Vec::new();
    slots.resize_with(buckets.parts.len(), Vec::new);
    for bucket in 0..buckets.count() {
        for (slots, counts) in slots.iter_mut().zip(&buckets.counts) {
            let Stretch { rows, columns, values } = rest.take(counts[bucket]);
            slots.push(rows.iter_mut().zip(columns).zip(values));
        }
    }
    split::map(buckets.parts.iter().zip(slots), |(part, mut slots)| {
        distribute(source, part.clone(), *shift, &mut slots)
    });

    let mut rest =
        Stretch { rows: &mut local_rows, columns: output.columns, values: output.values };
    output.offsets[rows] = X::Offset::from_usize(len + base);
    let mut offsets = &mut output.offsets[..rows];
    let runs = buckets.runs(rows).into_iter().map(|run| {
        let rows = offsets.len().min(run.len() << shift);
        (take(&mut offsets, rows), rest.take(starts[run.end] - starts[run.start]), run)
    });
    split::map(runs, |(offsets, mut entries, run)| {
        let (mut spare, mut next) = (Vec::new(), Vec::new());
        for (at, offsets) in run.zip(offsets.chunks_mut(1 << shift)) {
            order(
                entries.take(starts[at + 1] - starts[at]),
                starts[at] + base,
                offsets,
                &mut spare,
                &mut next,
            );
        }
    });
    Ok(())
}

type Slots<'a, T, C> =
    std::iter::Zip<std::iter::Zip<IterMut<'a, u16>, IterMut<'a, C>>, IterMut<'a, T>>;

fn distribute<T, X: Indices>(
    source: &impl Entries<T, X>,
    part: Range<usize>,
    shift: u32,
    slots: &mut [Slots<'_, T, X::Column>],
) {
    source.entries(part, |row, column, value| {
        let ((to_row, to_column), to_value) =
            slots[row >> shift].next().expect("the entries were counted");
        (*to_row, *to_column, *to_value) = ((row & ((1 << shift) - 1)) as u16, column, value);
    });
}

/// Orders one bucket by row, and writes its rows' offsets, of which the first is `start`.
fn order<T: Copy, C: Copy, O: Index>(
    bucket: Stretch<'_, T, C>,
    start: usize,
    offsets: &mut [O],
    spare: &mut Vec<(C, T)>,
    next: &mut Vec<usize>,
) {
    next.clear();
    next.resize(offsets.len(), 0);
    for &row in &*bucket.rows {
        next[usize::from(row)] += 1;
    }
    let mut position = 0;
    for (next, offset) in next.iter_mut().zip(offsets) {
        *offset = O::from_usize(start + position);
        position += std::mem::replace(next, position);
    }
    if bucket.rows.is_sorted() {
        return;
    }
    spare.clear();
    spare.extend(bucket.columns.iter().copied().zip(bucket.values.iter().copied()));
    for (&row, &entry) in bucket.rows.iter().zip(&*spare) {
        let next = &mut next[usize::from(row)];
        (bucket.columns[*next], bucket.values[*next]) = entry;
        *next += 1;
    }
}

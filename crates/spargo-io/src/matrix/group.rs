//! A stable counting sort of triplets into rows, in little more memory than the triplets.
//!
//! Entries are dealt into buckets of adjacent rows, and each bucket is then ordered in cache, as in
//! [`Csr::from_triplets`](spargo::Csr::from_triplets). But that borrows its input, and so holds it
//! beside the whole result. Here the arrays are ours, and each is freed as soon as it is dealt.

use std::ops::Range;

use bytemuck::Pod;
use spargo::internal::zeroed;
use spargo::{Index, Scalar};

use super::Symmetry;
use crate::{Result, memory, parallel};

/// A bucket of this many entries fits a core's own cache.
const BUCKET_ENTRIES: usize = 1 << 14;
/// Dealing into more buckets than this thrashes the cache.
const MOST_BUCKETS: usize = 1 << 9;

/// Gives the columns and values of the entries and their mirror images in row order, and sets the
/// length of each row.
pub fn by_row<T: Scalar, O: Index, C: Index>(
    symmetry: Symmetry,
    rows: Vec<C>,
    columns: Vec<C>,
    values: Vec<T>,
    lengths: &mut [O],
) -> Result<(Vec<C>, Vec<T>)> {
    let places = Places { rows: &rows, columns: &columns, mirrored: symmetry.is_mirrored() };
    let dealer = Dealer::new(places, lengths.len())?;
    let (shift, sizes) = (dealer.shift, dealer.bucket_sizes());
    let len: usize = sizes.iter().sum();
    let peak = 2 * size_of_val(&rows[..]) + (values.len() + len) * size_of::<T>();
    memory::check(peak as f64, || format!("sorting {len} entries"))?;

    let mut dealt_values = dealer
        .deal(move |at, image| if image { symmetry.mirror(values[at]) } else { values[at] })?;
    let mut dealt_columns = dealer.deal(|at, image| places.row(at, !image))?;
    let dealt_rows =
        dealer.deal(|at, image| (places.row(at, image).to_usize() & ((1 << shift) - 1)) as u16)?;
    drop((rows, columns));

    let mut rest = (&dealt_rows[..], &mut dealt_columns[..], &mut dealt_values[..]);
    let buckets = sizes.into_iter().filter_map(|size| {
        Some((
            rest.0.split_off(..size)?,
            rest.1.split_off_mut(..size)?,
            rest.2.split_off_mut(..size)?,
        ))
    });
    parallel::for_each(
        buckets.zip(lengths.chunks_mut(1 << shift)),
        |((rows, columns, values), lengths)| {
            let starts = count(rows, lengths);
            order(rows, starts.clone(), columns)?;
            order(rows, starts, values)
        },
    )?;
    Ok((dealt_columns, dealt_values))
}

#[derive(Clone, Copy)]
struct Places<'a, C> {
    rows: &'a [C],
    columns: &'a [C],
    mirrored: bool,
}

impl<C: Index> Places<'_, C> {
    /// The row of an entry, or of its mirror image.
    #[inline]
    fn row(self, at: usize, image: bool) -> C {
        if image { self.columns[at] } else { self.rows[at] }
    }

    /// Calls `visit` with each entry of `part` and with its image, if it has one.
    #[inline]
    fn each(self, part: Range<usize>, mut visit: impl FnMut(usize, bool)) {
        for at in part {
            visit(at, false);
            if self.mirrored && self.rows[at] != self.columns[at] {
                visit(at, true);
            }
        }
    }
}

struct Dealer<'a, C> {
    places: Places<'a, C>,
    /// A row's bucket is its number shifted down by this.
    shift: u32,
    /// Each thread's entries, and how many of them go to each bucket.
    hands: Vec<(Range<usize>, Vec<usize>)>,
}

impl<'a, C: Index> Dealer<'a, C> {
    fn new(places: Places<'a, C>, rows: usize) -> Result<Self> {
        let len = places.rows.len();
        let wanted = (len / BUCKET_ENTRIES).clamp(1, MOST_BUCKETS);
        let shift = rows.div_ceil(wanted).next_power_of_two().ilog2().min(u16::BITS);
        let step = len.div_ceil(wanted.min(4 * spargo::num_threads())).max(1);
        let hand = |start| (start..len.min(start + step), vec![0; rows.div_ceil(1 << shift)]);
        let mut hands: Vec<_> = (0..len.max(1)).step_by(step).map(hand).collect();
        parallel::for_each(&mut hands, |(part, counts)| {
            places.each(part.clone(), |at, image| {
                counts[places.row(at, image).to_usize() >> shift] += 1
            });
            Ok(())
        })?;
        Ok(Self { places, shift, hands })
    }

    fn bucket_sizes(&self) -> Vec<usize> {
        let size = |bucket: usize| self.hands.iter().map(|(_, counts)| counts[bucket]).sum();
        (0..self.hands[0].1.len()).map(size).collect()
    }

    /// One item for each entry and image, in the order of their buckets.
    fn deal<V: Pod + Send>(&self, item: impl Fn(usize, bool) -> V + Sync) -> Result<Vec<V>> {
        let (places, shift, sizes) = (self.places, self.shift, self.bucket_sizes());
        let mut dealt = zeroed(sizes.iter().sum())?;
        let mut rest = &mut dealt[..];
        let mut slots: Vec<_> = self.hands.iter().map(|_| Vec::new()).collect();
        for bucket in 0..sizes.len() {
            for (slots, (_, counts)) in slots.iter_mut().zip(&self.hands) {
                slots.extend(rest.split_off_mut(..counts[bucket]).map(<[V]>::iter_mut));
            }
        }
        parallel::for_each(self.hands.iter().zip(slots), |((part, _), mut slots)| {
            places.each(
                part.clone(),
                #[inline(always)]
                |at, image| {
                    let slot = slots[places.row(at, image).to_usize() >> shift].next();
                    *slot.expect("the entries were counted") = item(at, image);
                },
            );
            Ok(())
        })?;
        Ok(dealt)
    }
}

/// Sets the lengths of a bucket's rows, and gives where each starts.
fn count<O: Index>(rows: &[u16], lengths: &mut [O]) -> Vec<usize> {
    let mut starts = vec![0; lengths.len()];
    rows.iter().for_each(|&row| starts[usize::from(row)] += 1);
    let mut position = 0;
    for (start, length) in starts.iter_mut().zip(lengths) {
        *length = O::from_usize(*start);
        position += std::mem::replace(start, position);
    }
    starts
}

/// Orders a bucket's items by row, where `next` is each row's start.
fn order<V: Pod>(rows: &[u16], mut next: Vec<usize>, items: &mut [V]) -> Result<()> {
    let mut spare = Vec::new();
    memory::reserve(&mut spare, items.len())?;
    spare.extend_from_slice(items);
    for (&row, item) in rows.iter().zip(spare) {
        let next = &mut next[usize::from(row)];
        items[*next] = item;
        *next += 1;
    }
    Ok(())
}

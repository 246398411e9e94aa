//! From triplets to sorted, summed rows, in little more memory than the triplets.
//!
//! [`Csr::from_triplets`](spargo::Csr::from_triplets) borrows its input, so it holds that and the
//! whole result at once. Here the input is ours: arrays that are in row order become the result,
//! and others are moved one at a time. Mirror images are made on the way, and never stored twice.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use spargo::internal::zeroed;
use spargo::{Index, Scalar};

use super::Symmetry;
use crate::{Result, memory, parallel};

/// The fewest entries that repay another thread.
const GRAIN: usize = 1 << 16;
/// The entries that are scattered at a time.
const BATCH: usize = 512;

/// Sets `offsets`, which are zero, and gives the columns and the values.
pub fn into_rows<T: Scalar, O: Index, C: Index>(
    symmetry: Symmetry,
    rows: Vec<C>,
    mut columns: Vec<C>,
    mut values: Vec<T>,
    offsets: &mut [O],
) -> Result<(Vec<C>, Vec<T>)> {
    let across = symmetry.is_mirrored().then_some(&columns[..]);
    count(&rows, across, offsets);
    if across.is_some() || !rows.is_sorted() {
        let len = offsets[offsets.len() - 1].to_usize();
        let held = size_of_val(&rows[..]) * 2 + size_of_val(&values[..]) + size_of_val(offsets);
        memory::check((held + len * size_of::<T>()) as f64, || format!("sorting {len} entries"))?;
        values = scatter(&rows, across, offsets, &values, |at| symmetry.mirror(values[at]))?;
        columns = scatter(&rows, across, offsets, &columns, |at| rows[at])?;
    }
    drop(rows);
    if sort_rows(offsets, &mut columns, &mut values)? {
        sum_repeats(offsets, &mut columns, &mut values);
    }
    columns.shrink_to_fit();
    values.shrink_to_fit();
    Ok((columns, values))
}

/// Sets the offsets. `across` has the row of each entry's mirror image.
fn count<O: Index, C: Index>(rows: &[C], across: Option<&[C]>, offsets: &mut [O]) {
    let images = across.unwrap_or_default().iter().zip(rows).filter(|(image, row)| image != row);
    rows.iter().chain(images.map(|(image, _)| image)).for_each(|row| {
        let length = &mut offsets[row.to_usize() + 1];
        *length = O::from_usize(length.to_usize() + 1);
    });
    accumulate(offsets);
}

/// Turns the lengths of rows into their ends.
pub fn accumulate<O: Index>(lengths: &mut [O]) {
    lengths.iter_mut().fold(0, |start, length| {
        *length = O::from_usize(start + length.to_usize());
        length.to_usize()
    });
}

/// Cuts the rows into at most `most` bands of about equally many entries, and `items` to match.
fn bands<'a, O: Index, V>(
    offsets: &[O],
    most: usize,
    mut items: &'a mut [V],
) -> Vec<(Range<usize>, &'a mut [V])> {
    let (len, rows) = (items.len(), offsets.len() - 1);
    let count = (len / GRAIN).clamp(1, most);
    let cut = |band: usize| match band == count {
        true => rows,
        false => offsets.partition_point(|offset| offset.to_usize() < len / count * band),
    };
    let bands = (0..count).map(|band| cut(band)..cut(band + 1));
    let len_of =
        |band: &Range<usize>| offsets[band.end].to_usize() - offsets[band.start].to_usize();
    bands.filter_map(|band| Some((band.clone(), items.split_off_mut(..len_of(&band))?))).collect()
}

/// Moves one item for each entry into row order, stably. Every thread reads all the rows, which
/// is cheap beside the scattered writes, and takes the entries of its own band.
fn scatter<O: Index, C: Index, V: Pod + Send + Sync>(
    rows: &[C],
    across: Option<&[C]>,
    offsets: &[O],
    items: &[V],
    image_of: impl Fn(usize) -> V + Sync,
) -> Result<Vec<V>> {
    let mut sorted = zeroed(offsets[offsets.len() - 1].to_usize())?;
    let bands = bands(offsets, spargo::num_threads(), &mut sorted);
    parallel::for_each(bands, |(band, sorted)| {
        let first = offsets[band.start].to_usize();
        let mut next = memory::with_capacity(band.len())?;
        next.extend_from_slice(&offsets[band.clone()]);
        let (mut picked, mut slots) = ([0; 2 * BATCH], [0; 2 * BATCH]);
        for start in (0..rows.len()).step_by(BATCH) {
            // Three plain loops, so that no mispredicted branch waits on a cache miss.
            let count =
                pick(rows, across, start..rows.len().min(start + BATCH), &band, &mut picked);
            for (slot, &pick) in slots.iter_mut().zip(&picked[..count]) {
                let row = [rows, across.unwrap_or(rows)][pick % 2][pick / 2];
                let next = &mut next[row.to_usize() - band.start];
                *slot =
                    std::mem::replace(next, O::from_usize(next.to_usize() + 1)).to_usize() - first;
            }
            for (&slot, &pick) in slots.iter().zip(&picked[..count]) {
                sorted[slot] = [items[pick / 2], image_of(pick / 2)][pick % 2];
            }
        }
        Ok(())
    })?;
    Ok(sorted)
}

/// Lists the entries of `batch` that fall in `band`, and gives their number. The entry at `at` is
/// listed as `2 * at`, and its mirror image as `2 * at + 1`.
fn pick<C: Index>(
    rows: &[C],
    across: Option<&[C]>,
    batch: Range<usize>,
    band: &Range<usize>,
    picked: &mut [usize],
) -> usize {
    let (inside, mut count) = (|row: C| row.to_usize().wrapping_sub(band.start) < band.len(), 0);
    for at in batch {
        picked[count] = 2 * at;
        count += usize::from(inside(rows[at]));
        if let Some(across) = across {
            picked[count] = 2 * at + 1;
            count += usize::from(inside(across[at]) & (across[at] != rows[at]));
        }
    }
    count
}

/// Sorts each row by column, stably, and tells whether any column repeats.
fn sort_rows<T: Scalar, O: Index, C: Index>(
    offsets: &[O],
    columns: &mut [C],
    values: &mut [T],
) -> Result<bool> {
    let (most, repeats) = (4 * spargo::num_threads(), AtomicBool::new(false));
    let bands = bands(offsets, most, columns).into_iter().zip(bands(offsets, most, values));
    parallel::for_each(bands, |((band, columns), (_, values))| {
        let (first, mut spare) = (offsets[band.start].to_usize(), Vec::new());
        for ends in offsets[band.start..=band.end].windows(2) {
            let row = ends[0].to_usize() - first..ends[1].to_usize() - first;
            if sort_row(&mut columns[row.clone()], &mut values[row], &mut spare)? {
                repeats.store(true, Relaxed);
            }
        }
        Ok(())
    })?;
    Ok(repeats.into_inner())
}

fn sort_row<T: Copy, C: Index>(
    columns: &mut [C],
    values: &mut [T],
    spare: &mut Vec<(C, T)>,
) -> Result<bool> {
    let ascend = |columns: &[C]| columns.is_sorted_by(|a, b| a < b);
    if ascend(columns) {
        return Ok(false);
    }
    spare.clear();
    memory::reserve(spare, columns.len())?;
    spare.extend(columns.iter().copied().zip(values.iter().copied()));
    spare.sort_by_key(|entry| entry.0);
    for ((column, value), entry) in columns.iter_mut().zip(values).zip(spare) {
        (*column, *value) = *entry;
    }
    Ok(!ascend(columns))
}

fn sum_repeats<T: Scalar, O: Index, C: Index>(
    offsets: &mut [O],
    columns: &mut Vec<C>,
    values: &mut Vec<T>,
) {
    let (mut start, mut kept) = (0, 0);
    for end in &mut offsets[1..] {
        for at in start..end.to_usize() {
            let (column, value) = (columns[at], values[at]);
            if at > start && columns[kept - 1] == column {
                values[kept - 1] += value;
            } else {
                (columns[kept], values[kept]) = (column, value);
                kept += 1;
            }
        }
        start = std::mem::replace(end, O::from_usize(kept)).to_usize();
    }
    columns.truncate(kept);
    values.truncate(kept);
}

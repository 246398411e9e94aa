//! From triplets to sorted, summed rows. Arrays that are in row order become the result as they are.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use spargo::{Index, Scalar};

use super::{Symmetry, add_repeat, group};
use crate::{Result, memory, parallel};

/// The fewest entries that repay another thread.
const GRAIN: usize = 1 << 16;

/// Sets `offsets`, which are zero, and gives the columns and the values.
pub fn into_rows<T: Scalar, O: Index, C: Index>(
    symmetry: Symmetry,
    rows: Vec<C>,
    mut columns: Vec<C>,
    mut values: Vec<T>,
    offsets: &mut [O],
) -> Result<(Vec<C>, Vec<T>)> {
    if symmetry.is_mirrored() || !rows.is_sorted() {
        (columns, values) = group::by_row(symmetry, rows, columns, values, &mut offsets[1..])?;
    } else {
        for row in rows {
            let length = &mut offsets[row.to_usize() + 1];
            *length = O::from_usize(length.to_usize() + 1);
        }
    }
    accumulate(offsets);
    if sort_rows(offsets, &mut columns, &mut values)? {
        sum_repeats(offsets, &mut columns, &mut values)?;
    }
    columns.shrink_to_fit();
    values.shrink_to_fit();
    Ok((columns, values))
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
) -> Result<()> {
    let (mut start, mut kept) = (0, 0);
    for end in &mut offsets[1..] {
        for at in start..end.to_usize() {
            let (column, value) = (columns[at], values[at]);
            if at > start && columns[kept - 1] == column {
                add_repeat(&mut values[kept - 1], value)?;
            } else {
                (columns[kept], values[kept]) = (column, value);
                kept += 1;
            }
        }
        start = std::mem::replace(end, O::from_usize(kept)).to_usize();
    }
    columns.truncate(kept);
    values.truncate(kept);
    Ok(())
}

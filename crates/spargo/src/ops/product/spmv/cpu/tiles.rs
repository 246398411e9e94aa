//! The planned product on the CPU, tile by tile. Tiles and the order of every sum depend on the
//! pattern alone, so the result has the same bits for any number of threads.
#![allow(unsafe_code)]

use std::ops::Range;

use super::groups::{Group, Kind, TILE_ROWS, Walk};
use super::packing::{Codes, Lists, Tile, pack};
use super::relabel::Labels;
use super::values::{Coming, Values};
use super::{Factors, TASK, by_halves};
use crate::base::{Indices, Result, Scalar};
use crate::cpu::{split, threads};
use crate::format::Rows;

/// A tile's values stay in the nearest cache while it is walked.
const TILE_BYTES: usize = 16 << 10;

pub struct Tiles {
    pub lists: Lists,
    pub labels: Option<Labels>,
}

/// A tile, or a part of one that is a single row.
pub struct Task<'a, T> {
    /// The tile's number.
    pub index: usize,
    /// The position of the first entry.
    pub first: usize,
    /// The groups of a part. A whole tile has its own.
    part: Option<[Group; 1]>,
    lists: &'a Lists,
    /// In the order of the codes.
    x: &'a [T],
    coming_y: *const T,
    sums: &'a mut [T],
}

/// Finds a task's values, and calls [`Task::sum`].
type Sum<'a, T> = &'a (dyn Fn(Task<'_, T>) + Sync);

impl Tiles {
    /// The columns must fit 32 bits. With `labels` come the label of each column.
    pub fn new<X: Indices>(
        rows: Rows<'_, X>,
        value_bytes: usize,
        labels: Option<(Labels, Vec<u32>)>,
    ) -> Result<Self> {
        let (labels, of_columns) = labels.unzip();
        Ok(Self { lists: pack(rows, TILE_BYTES / value_bytes, of_columns.as_deref())?, labels })
    }

    /// The product with the caller's values.
    pub fn run<T: Scalar>(
        &self,
        values: &[T],
        operands: (Factors<T>, &[T]),
        scratch: &mut [T],
        y: &mut [T],
    ) {
        self.run_with(operands, scratch, y, &|task| {
            let (own, tile) = (values[task.first..].as_ptr(), &self.lists.tiles[task.index]);
            let ahead = (tile.entries.len() * size_of::<T>()).min(TILE_BYTES);
            let coming =
                Coming { address: own.cast::<u8>().wrapping_add(ahead), stride: size_of::<T>() };
            // SAFETY: these are the values of the pattern that was packed.
            unsafe { task.sum(&self.lists.groups, own, coming) }
        });
    }

    /// α is finite, so that an empty row's sum of zero adds nothing. x has the shape of the pattern.
    pub fn run_with<T: Scalar>(
        &self,
        (factors, x): (Factors<T>, &[T]),
        scratch: &mut [T],
        y: &mut [T],
        sum: Sum<'_, T>,
    ) {
        let x = self.labels.as_ref().map_or(x, |labels| labels.arrange(x, scratch));
        self.lists.run(0..self.lists.tiles.len(), (factors, x), y, sum);
    }

    pub fn scratch_len(&self) -> usize {
        self.labels.as_ref().map_or(0, Labels::len)
    }

    pub fn strategy(&self) -> &'static str {
        let entries = |kind| -> usize {
            let own = self.lists.groups.iter().filter(|group| group.kind == kind);
            own.map(|group| usize::from(group.rows) * group.len as usize).sum()
        };
        let kinds = [
            (Kind::Shifted, "tiles, shifted rows"),
            (Kind::Twins, "tiles, twin rows"),
            (Kind::Loose, if self.labels.is_some() { "tiles, hot columns" } else { "tiles" }),
        ];
        kinds.into_iter().max_by_key(|&(kind, _)| entries(kind)).map_or("tiles", |most| most.1)
    }

    pub fn bytes(&self) -> usize {
        let Lists { tiles, groups, places, narrow, wide } = &self.lists;
        size_of_val(&tiles[..])
            + size_of_val(&groups[..])
            + size_of_val(&places[..])
            + size_of_val(&narrow[..])
            + size_of_val(&wide[..])
            + self.labels.as_ref().map_or(0, Labels::bytes)
    }
}

impl Lists {
    /// `y` is that of these tiles' rows.
    fn run<T: Scalar>(
        &self,
        indices: Range<usize>,
        operands @ (factors, x): (Factors<T>, &[T]),
        mut y: &mut [T],
        sum: Sum<'_, T>,
    ) {
        if let [first, .., last] = &self.tiles[indices.clone()]
            && last.entries.end - first.entries.start + y.len() > TASK
        {
            let middle = indices.start.midpoint(indices.end);
            let (upper, lower) = y.split_at_mut(self.tiles[middle].rows.start - first.rows.start);
            return threads::join(
                &mut || self.run(indices.start..middle, operands, upper, sum),
                &mut || self.run(middle..indices.end, operands, lower, sum),
            );
        }
        for index in indices {
            let y = split::take(&mut y, self.tiles[index].rows.len());
            let coming_y = y.as_ptr_range().end;
            if factors.beta == T::ZERO {
                self.sum(index, x, coming_y, y, sum);
                if factors.alpha != T::ONE {
                    y.iter_mut().for_each(|y| *y = factors.alpha * *y);
                }
            } else {
                let sums = &mut [T::ZERO; TILE_ROWS][..y.len()];
                self.sum(index, x, coming_y, sums, sum);
                factors.finish_all(sums, y);
            }
        }
    }

    /// Writes the sum of each of a tile's rows. Threads share a long one.
    fn sum<T: Scalar>(
        &self,
        index: usize,
        x: &[T],
        coming_y: *const T,
        sums: &mut [T],
        sum: Sum<'_, T>,
    ) {
        let entries = self.tiles[index].entries.clone();
        if entries.len() <= TASK {
            return sum(Task {
                index,
                first: entries.start,
                part: None,
                lists: self,
                x,
                coming_y,
                sums,
            });
        }
        sums[0] = by_halves(entries, &|entries| {
            let (sums, len) = (&mut [T::ZERO], entries.len() as u32);
            let part = Some([Group { kind: Kind::Loose, rows: 1, len }]);
            sum(Task {
                index,
                first: entries.start,
                part,
                lists: self,
                x,
                coming_y: x.as_ptr(),
                sums,
            });
            sums[0]
        });
    }
}

impl<T: Scalar> Task<'_, T> {
    /// # Safety
    ///
    /// The groups are those of the lists, but for a kind that holds of these values, of which there is
    /// one for each of the task's entries.
    pub unsafe fn sum(self, groups: &[Group], values: impl Values<T>, coming: Coming) {
        let Self { lists, x, coming_y, sums, .. } = self;
        let tile: &Tile = &lists.tiles[self.index];
        let groups = self.part.as_ref().map_or(&groups[tile.groups.clone()], |part| part);
        let (places, skipped) =
            (&lists.places[tile.first_place..], self.first - tile.entries.start);
        // SAFETY: the tile was packed from a valid pattern, whose shape x has.
        unsafe {
            match tile.codes {
                Codes::Narrow { first, origin } => {
                    let (codes, x) = (&lists.narrow[first + skipped..], &x[origin..]);
                    Walk { places, codes, values, x, coming, coming_y }.run(groups, sums)
                }
                Codes::Wide { first } => {
                    let codes = &lists.wide[first + skipped..];
                    Walk { places, codes, values, x, coming, coming_y }.run(groups, sums)
                }
            }
        }
    }
}

//! The loops over one tile's groups of rows.
//!
//! A product spends its time on mispredicted row ends and on fetching items of x one by one. So a
//! plan takes a tile's rows in groups of one length, and gives those that resemble each other a
//! loop of their own. The values stay in their order, and are prefetched a tile ahead.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

use super::dot::{Code, Coded, Items, LANES, Terms, dot};
use super::values::{Coming, Values};
use crate::base::Scalar;
use crate::cpu::simd::{LINE, prefetch, prefetch_far, vectorised, widely_vectorised};

/// The most rows in a tile.
pub const TILE_ROWS: usize = 512;
/// The longest rows that may be twins.
pub const TWIN_LEN: usize = 512;
/// How many codes ahead they are prefetched.
const AHEAD: usize = 512;

/// Rows of one length.
#[derive(Clone, Copy)]
pub struct Group {
    pub kind: Kind,
    pub rows: u16,
    pub len: u32,
}

impl Group {
    /// How many of its rows have a place and codes.
    pub fn listed(self) -> usize {
        if self.kind == Kind::Loose { self.rows.into() } else { 1 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Any rows. Each has a place and codes.
    Loose,
    /// At least `LANES` adjacent rows, each with the columns of the last plus one, as on a grid.
    /// Only the first has a place and codes.
    Shifted,
    /// Shifted rows of a frozen matrix that all have the values of the first, as a constant stencil's do.
    Constant,
    /// Adjacent rows with the same columns, as the unknowns of one node have. Only the first has a
    /// place and codes.
    Twins,
}

/// A row, and where its entries start, both within its tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Place {
    pub row: u16,
    pub start: u16,
}

/// What is left of a tile.
#[derive(Clone, Copy)]
pub struct Walk<'a, T, C, V> {
    pub places: &'a [Place],
    pub codes: &'a [C],
    pub values: V,
    pub x: &'a [T],
    pub coming: Coming,
    /// The next tile's part of y, to prefetch.
    pub coming_y: *const T,
}

impl<T: Scalar, C: Code, V: Values<T>> Walk<'_, T, C, V> {
    /// Writes the sum of each of the tile's rows.
    ///
    /// # Safety
    ///
    /// The groups, places and codes describe rows of `sums` whose entries lie in `values`, and whose
    /// columns in `x`.
    pub unsafe fn run(mut self, groups: &[Group], sums: &mut [T]) {
        for &group @ Group { kind, rows, len } in groups {
            let (rows, len) = (usize::from(rows), len as usize);
            let sum = match (kind, len) {
                (Kind::Shifted, _) => Self::shifted,
                (Kind::Constant, _) => Self::constant,
                (Kind::Twins, _) => Self::twins,
                (Kind::Loose, 0) => Self::short::<0>,
                (Kind::Loose, 1) => Self::short::<1>,
                (Kind::Loose, 2) => Self::short::<2>,
                (Kind::Loose, 3) => Self::short::<3>,
                (Kind::Loose, 4) => Self::short::<4>,
                (Kind::Loose, 5) => Self::short::<5>,
                (Kind::Loose, 6) => Self::short::<6>,
                (Kind::Loose, 7) => Self::short::<7>,
                (Kind::Loose, _) => Self::long,
            };
            // SAFETY: the caller vouches for the group.
            unsafe { sum(&self, rows, len, sums) };
            let listed = group.listed();
            (self.places, self.codes) = (&self.places[listed..], &self.codes[listed * len..]);
            self.coming = self.coming.from(rows * len);
        }
    }

    unsafe fn short<const LEN: usize>(&self, rows: usize, _: usize, sums: &mut [T]) {
        let (values, x, codes, tile_rows) =
            (self.values, self.x.as_ptr(), self.codes.as_ptr(), sums.len());
        // SAFETY: each place is a row of the tile, with `LEN` codes and values.
        let mut sum_row = |index: usize, place: Place| unsafe {
            let factors = Coded { x, codes: codes.add(index * LEN) };
            let terms = Terms { values: values.from(place.start.into()), factors }.fetch::<LEN>(0);
            *sums.get_unchecked_mut(usize::from(place.row)) =
                terms.into_iter().reduce(|a, b| a + b).unwrap_or(T::ZERO);
        };
        // A batch has about a line of values.
        let step = (LINE / size_of::<T>() / LEN.max(1)).clamp(1, LANES);
        let batches = self.places[..rows].chunks_exact(step);
        let (whole, rest) = (batches.len() * step, batches.remainder());
        for (batch, places) in batches.enumerate() {
            let first = batch * step;
            prefetch_far(self.coming.at(first * LEN));
            prefetch(codes.wrapping_add(first * LEN + AHEAD));
            prefetch(places.as_ptr().wrapping_add(AHEAD / 4));
            // Rows out of order defeat the processor's prefetcher. So ask for the items of y and x that
            // the same row of the next tile would need, if columns move along with rows.
            prefetch_far(self.coming_y.wrapping_add(places[0].row.into()));
            if LEN > 0 {
                // SAFETY: this is the row's last code.
                let last = unsafe { *codes.add((first + 1) * LEN - 1) };
                prefetch_far(x.wrapping_add(last.index() + tile_rows));
            }
            places.iter().enumerate().for_each(|(k, &place)| sum_row(first + k, place));
        }
        prefetch_far(self.coming.at(whole * LEN));
        rest.iter().enumerate().for_each(|(k, &place)| sum_row(whole + k, place));
    }

    unsafe fn long(&self, rows: usize, len: usize, sums: &mut [T]) {
        widely_vectorised(
            #[inline(always)]
            move || {
                // In locals, since `dot` makes the compiler forget what memory holds.
                let (values, x, sums) = (self.values, self.x.as_ptr(), sums.as_mut_ptr());
                let (mut codes, mut coming) = (self.codes.as_ptr(), self.coming);
                for place in &self.places[..rows] {
                    let ahead = |k| {
                        prefetch_far(coming.at(k));
                        prefetch(codes.wrapping_add(k + AHEAD));
                    };
                    // SAFETY: each place is a row of the tile, with `len` codes and values.
                    unsafe {
                        let (values, factors) =
                            (values.from(place.start.into()), Coded { x, codes });
                        *sums.add(place.row.into()) = dot(len, Terms { values, factors }, ahead);
                        codes = codes.add(len);
                    }
                    coming = coming.from(len);
                }
            },
        )
    }

    /// A lane for each row, so that x is read a vector at a time.
    unsafe fn shifted(&self, rows: usize, len: usize, sums: &mut [T]) {
        let Place { row, start } = self.places[0];
        let values = self.values.from(start.into());
        widely_vectorised(
            #[inline(always)]
            move || {
                // The last batch overlaps the one before.
                for first in (0..rows).step_by(LANES).map(|first| first.min(rows - LANES)) {
                    let (values, mut lanes) = (values.from(first * len), [T::ZERO; LANES]);
                    for (k, code) in self.codes[..len].iter().enumerate() {
                        prefetch_far(self.coming.at(first * len + k * LANES));
                        for (lane, sum) in lanes.iter_mut().enumerate() {
                            // SAFETY: these are the value and the column of an entry of row `first + lane`.
                            *sum += unsafe {
                                values.fetch::<1>(lane * len + k)[0]
                                    * *self.x.get_unchecked(code.index() + first + lane)
                            };
                        }
                    }
                    prefetch(self.coming_y.wrapping_add(usize::from(row) + first));
                    sums[usize::from(row) + first..][..LANES].copy_from_slice(&lanes);
                }
            },
        )
    }

    /// As `shifted`, with one value for all lanes.
    unsafe fn constant(&self, rows: usize, len: usize, sums: &mut [T]) {
        let Place { row, start } = self.places[0];
        let (values, x, sums) =
            (self.values.from(start.into()), self.x.as_ptr(), &mut sums[row.into()..]);
        vectorised(
            #[inline(always)]
            move || {
                for first in (0..rows).step_by(LANES).map(|first| first.min(rows - LANES)) {
                    let mut lanes = [T::ZERO; LANES];
                    for (k, code) in self.codes[..len].iter().enumerate() {
                        // SAFETY: this is a value of the first row, and each of the lanes' rows has its column.
                        let ([value], factors): (_, [T; LANES]) =
                            unsafe { (values.fetch(k), x.fetch(code.index() + first)) };
                        for (sum, factor) in lanes.iter_mut().zip(factors) {
                            *sum += value * factor;
                        }
                    }
                    prefetch(self.coming_y.wrapping_add(usize::from(row) + first));
                    prefetch(x.wrapping_add(self.codes[len - 1].index() + first + AHEAD));
                    sums[first..][..LANES].copy_from_slice(&lanes);
                }
            },
        )
    }

    /// Fetches the items of x once for all the rows.
    unsafe fn twins(&self, rows: usize, len: usize, sums: &mut [T]) {
        let Place { row, start } = self.places[0];
        let values = self.values.from(start.into());
        widely_vectorised(
            #[inline(always)]
            move || {
                let mut factors = [std::mem::MaybeUninit::uninit(); TWIN_LEN];
                let factors = &mut factors[..len];
                prefetch(self.codes.as_ptr().wrapping_add(AHEAD));
                for (factor, code) in factors.iter_mut().zip(self.codes) {
                    // SAFETY: the code is that of a column.
                    factor.write(*unsafe { self.x.get_unchecked(code.index()) });
                }
                for (index, sum) in sums[row.into()..][..rows].iter_mut().enumerate() {
                    let values = values.from(index * len);
                    let ahead = |k| prefetch_far(self.coming.at(index * len + k));
                    // SAFETY: the row has `len` values, and as many factors were written.
                    *sum = unsafe {
                        dot(len, Terms { values, factors: factors.as_ptr().cast::<T>() }, ahead)
                    };
                }
            },
        )
    }
}

//! Count, scan, fill: the frame of each operation whose output's size is not known beforehand.
//!
//! `count` writes the output's row offsets to a [`CountOutput`]. The caller allocates, and `fill` writes
//! the entries to a [`Target`]. Nothing but the offsets passes from one phase to the other, and on
//! a GPU neither waits.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use spargo_gpu::{Address, Gpu};

use super::Rows;
use crate::algo::scan::LookBack;
use crate::base::{Base, Error, Index, Indices, Result, check_fit};
use crate::cpu::ceiling::CEILING;
use crate::cpu::split::{self, take};
use crate::device::{Device, Slice, SliceMut, Vector};

/// Where a count phase writes.
pub struct CountOutput<'a, X: Indices> {
    /// What the offsets count from.
    pub base: Base,
    /// One for each of the output's rows, and one more.
    pub offsets: SliceMut<'a, X::Offset>,
}

/// Where a fill phase writes. The arrays have no lengths, since only the device knows the last offset.
#[derive(Clone, Copy)]
pub struct Target<'a, T, X: Indices> {
    /// What the offsets and columns count from.
    pub base: Base,
    /// What the count phase wrote.
    pub offsets: Slice<'a, X::Offset>,
    /// Room for the columns, on the offsets' device.
    pub columns: *mut X::Column,
    /// Room for the values, on the offsets' device.
    pub values: *mut T,
}

/// The number of entries that a count phase found, or is still finding.
#[must_use = "the count says whether the offsets overflowed"]
pub struct Count<X> {
    total: Total,
    base: Base,
    indices: PhantomData<X>,
}

enum Total {
    Known(usize),
    Queued(Gpu, LookBack),
}

impl<X: Indices> Count<X> {
    pub(crate) fn known(total: usize, base: Base) -> Self {
        Self { total: Total::Known(total), base, indices: PhantomData }
    }

    pub(crate) fn queued(gpu: &Gpu, look_back: LookBack, base: Base) -> Self {
        Self { total: Total::Queued(gpu.clone(), look_back), base, indices: PhantomData }
    }

    /// Waits for the count. If it is too large for the offsets, they are void and this is an error.
    pub fn wait(self) -> Result<usize> {
        let total = match self.total {
            Total::Known(total) => total,
            Total::Queued(_, look_back) => look_back.total()?,
        };
        check_fit::<X>((0, 0), total, self.base).map(|()| total)
    }

    /// Writes the count to one item on the same device, without waiting; -1 if it is too large.
    pub fn store(self, mut to: SliceMut<'_, X::Offset>) -> Result<()> {
        match &self.total {
            Total::Queued(gpu, look_back) => look_back.store_total(gpu, self.base as usize, to),
            Total::Known(_) => {
                let minus_one =
                    || bytemuck::pod_read_unaligned(&[0xff; 8][..size_of::<X::Offset>()]);
                to.copy_from(&[self.wait().map_or_else(|_| minus_one(), X::Offset::from_usize)])
            }
        }
    }
}

/// Checks that an output's offsets are on `device` and suit `rows` rows.
pub fn check_offsets<O: Index>(
    operation: &'static str,
    device: &Device,
    rows: usize,
    offsets: Slice<'_, O>,
) -> Result<()> {
    if offsets.len() != rows + 1 {
        let cause =
            format!("the output's {rows} rows need {} offsets, not {}", rows + 1, offsets.len());
        return Err(Error::ShapeMismatch { operation, cause });
    }
    device.check_holds(operation, "the input", &[("the output", offsets.device())])
}

/// Writes the ends of a range of rows, counted from 0, and gives the number of their entries.
type CountPart<'a, O> = &'a (dyn Fn(Range<usize>, &mut [O]) -> usize + Sync);
/// Writes the columns and the values of a range of rows.
type FillPart<'a, C, T> = &'a (dyn Fn(Range<usize>, &mut [C], &mut [T]) + Sync);

impl<X: Indices> CountOutput<'_, X> {
    /// Counts on the CPU. `counts` gives the entries of each of a range of rows, and `work_before`
    /// what the rows before one cost.
    pub(crate) fn count_rows<I: Iterator<Item = usize>>(
        self,
        work_before: impl Fn(usize) -> usize,
        counts: impl Fn(Range<usize>) -> I + Sync,
    ) -> Count<X> {
        self.count_parts(&work_before, &|rows, ends| {
            let mut total = 0;
            for (end, count) in ends.iter_mut().zip(counts(rows)) {
                total += count;
                *end = X::Offset::from_usize(total.min(X::Offset::MAX));
            }
            total
        })
    }

    fn count_parts(
        self,
        work_before: &dyn Fn(usize) -> usize,
        count: CountPart<'_, X::Offset>,
    ) -> Count<X> {
        let (first, ends) =
            self.offsets.host().split_first_mut().expect("the offsets were checked");
        *first = X::Offset::from_usize(self.base as usize);
        let parts =
            split::by_cost(ends.len(), split::part_count(work_before(ends.len()), 4), work_before);
        let mut rest = ends;
        let parts = parts.into_iter().map(|rows| (take(&mut rest, rows.len()), rows));
        let parts = split::map(parts, |(ends, rows)| {
            let total = count(rows, ends);
            (ends, total)
        });

        let mut total = 0;
        let starts = parts.into_iter().map(|(ends, own)| {
            total += own;
            (ends, self.base as usize + total - own)
        });
        let starts: Vec<_> = starts.filter(|(_, start)| *start > 0).collect();
        if check_fit::<X>((0, 0), total, self.base).is_ok() {
            split::map(starts, |(ends, start)| {
                ends.iter_mut().for_each(|end| *end = X::Offset::from_usize(end.to_usize() + start))
            });
        }
        Count::known(total, self.base)
    }
}

impl<'a, T: Pod + Send, X: Indices> Target<'a, T, X> {
    /// The addresses of the columns and of the values.
    pub(crate) fn addresses(&self) -> (Address, Address) {
        (self.columns.addr() as Address, self.values.addr() as Address)
    }

    /// The target of a phase that writes only columns.
    pub(crate) fn without_values(self) -> Target<'a, u8, X> {
        let Self { base, offsets, columns, .. } = self;
        Target { base, offsets, columns, values: std::ptr::null_mut() }
    }

    /// The rows of a target on the CPU, without their columns.
    pub(crate) fn host_offsets(&self) -> Rows<'a, X> {
        Rows { offsets: self.offsets.host(), columns: &[], base: self.base as usize }
    }

    /// The columns and the values of a target on the CPU.
    ///
    /// # Safety
    ///
    /// The arrays have the room that the offsets ask for, and nothing else uses them.
    pub(crate) unsafe fn host_arrays(
        self,
        values_per_entry: usize,
    ) -> (&'a mut [X::Column], &'a mut [T]) {
        let (offsets, device) = (self.offsets.host(), self.offsets.device());
        let len = offsets[offsets.len() - 1].to_usize() - offsets[0].to_usize();
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            (
                SliceMut::from_raw_parts(device, self.columns, len).host(),
                SliceMut::from_raw_parts(device, self.values, len * values_per_entry).host(),
            )
        }
    }

    /// Fills on the CPU. `fill` gets a range of rows with their columns and values, of which an
    /// entry has `values_per_entry`.
    ///
    /// # Safety
    ///
    /// The arrays have the room that the offsets ask for, and nothing else uses them.
    pub(crate) unsafe fn fill_rows(
        self,
        values_per_entry: usize,
        work_before: &dyn Fn(usize) -> usize,
        fill: FillPart<'_, X::Column, T>,
    ) {
        let offsets = self.offsets.host();
        let entries =
            |rows: &Range<usize>| offsets[rows.end].to_usize() - offsets[rows.start].to_usize();
        let rows = offsets.len() - 1;
        // SAFETY: the caller vouches for the arrays.
        let (mut columns, mut values) = unsafe { self.host_arrays(values_per_entry) };
        let parts =
            split::by_cost(rows, split::part_count(work_before(rows), 4), work_before).into_iter();
        let parts = parts.map(|rows| {
            (
                take(&mut columns, entries(&rows)),
                take(&mut values, entries(&rows) * values_per_entry),
                rows,
            )
        });
        split::map(parts, |(columns, values, rows)| fill(rows, columns, values));
    }
}

/// The three arrays of a new matrix.
pub struct Arrays<T, X: Indices> {
    pub offsets: Vector<X::Offset>,
    pub columns: Vector<X::Column>,
    pub values: Vector<T>,
}

impl<T: Pod, X: Indices> Arrays<T, X> {
    /// Runs both phases, and allocates in between.
    pub fn build(
        device: &Device,
        (rows, base, values_per_entry): (usize, Base, usize),
        count: &dyn Fn(CountOutput<'_, X>) -> Result<Count<X>>,
        fill: &dyn Fn(Target<'_, T, X>) -> Result<()>,
    ) -> Result<Self> {
        let mut offsets = Vector::unwritten(device, rows + 1)?;
        let len = count(CountOutput { base, offsets: offsets.as_mut_slice() })?.wait()?;
        let bytes = len.saturating_mul(size_of::<X::Column>() + values_per_entry * size_of::<T>());
        // Each array alone might be granted, and the process killed while it fills them.
        if !device.is_gpu() && CEILING.is_some_and(|(most, _)| bytes as u64 > most) {
            return Err(Error::OutOfMemory { device: device.to_string(), bytes });
        }
        let (mut columns, mut values) = (
            Vector::unwritten(device, len)?,
            Vector::unwritten(device, len.saturating_mul(values_per_entry))?,
        );
        let (to_columns, to_values) =
            (columns.as_mut_slice().as_mut_ptr(), values.as_mut_slice().as_mut_ptr());
        fill(Target { base, offsets: offsets.as_slice(), columns: to_columns, values: to_values })?;
        Ok(Self { offsets, columns, values })
    }
}

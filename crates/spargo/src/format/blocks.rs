//! Block patterns as the count and fill phases take them.
#![allow(unsafe_code)]

use bytemuck::Pod;

use super::phases::{CountOutput, Target};
use super::{Blocking, BsrView, PatternView, Rows};
use crate::base::{Base, Error, Index, Indices, Result, check_fit};
use crate::device::{Device, Slice};

/// The positions of a matrix's blocks. The columns have no length, since only the device need
/// know the last offset.
#[derive(Clone, Copy)]
pub struct Blocks<'a, X: Indices> {
    /// The matrix's shape, and that of its blocks.
    pub blocking: Blocking,
    /// What the offsets and columns count from.
    pub base: Base,
    /// One for each block row, and one more.
    pub offsets: Slice<'a, X::Offset>,
    /// The block columns, on the offsets' device.
    pub columns: *const X::Column,
    /// The number of blocks, if the host knows it. It only sizes launches.
    pub count: Option<usize>,
}

impl<'a, X: Indices> Blocks<'a, X> {
    /// A pattern whose entries are blocks.
    pub fn new(blocking: Blocking, pattern: PatternView<'a, X>) -> Self {
        let PatternView { base, offsets, columns, .. } = pattern;
        Self { blocking, base, offsets, columns: columns.as_ptr(), count: Some(columns.len()) }
    }

    /// The offsets that a count phase writes, with no columns yet.
    pub(crate) fn of_count(blocking: Blocking, out: &'a CountOutput<'_, X>) -> Self {
        let (base, offsets) = (out.base, out.offsets.as_slice());
        Self { blocking, base, offsets, columns: std::ptr::null(), count: None }
    }

    /// The pattern that a fill phase writes.
    pub(crate) fn of_target<T>(blocking: Blocking, target: &Target<'a, T, X>) -> Self {
        let Target { base, offsets, columns, .. } = *target;
        Self { blocking, base, offsets, columns, count: None }
    }

    pub(crate) fn device(&self) -> &'a Device {
        self.offsets.device()
    }

    /// Checks all that needs no look at the contents.
    pub(crate) fn check(&self, operation: &'static str) -> Result<()> {
        check_fit::<X>(self.blocking.shape, 0, self.base)?;
        let (rows, found) = (self.blocking.grid().0, self.offsets.len());
        if found != rows + 1 {
            let cause = format!("{rows} block rows need {} offsets, not {found}", rows + 1);
            return Err(Error::ShapeMismatch { operation, cause });
        }
        Ok(())
    }

    /// The number of values, or if that is unknown, of a full matrix.
    pub(crate) fn most_values(&self) -> usize {
        let (rows, cols) = self.blocking.grid();
        self.count.unwrap_or(rows.saturating_mul(cols)).saturating_mul(self.blocking.area())
    }

    /// The arrays of a pattern whose device has been checked to be the CPU.
    ///
    /// # Safety
    ///
    /// There are as many columns as the offsets say.
    pub(crate) unsafe fn host(&self) -> Rows<'a, X> {
        // SAFETY: the caller vouches for the columns.
        let columns = unsafe { self.host_items(self.columns, 1) };
        Rows { offsets: self.offsets.host(), columns, base: self.base as usize }
    }

    /// An array on the CPU that has `each` items for a block.
    ///
    /// # Safety
    ///
    /// It has that many, and lives as long as the offsets.
    pub(crate) unsafe fn host_items<I: Pod>(&self, items: *const I, each: usize) -> &'a [I] {
        let count = self.offsets.host()[self.offsets.len() - 1].to_usize() - self.base as usize;
        // SAFETY: the caller vouches for the array.
        unsafe { Slice::from_raw_parts(self.device(), items, count * each) }.host()
    }
}

impl<'a, T, X: Indices> From<BsrView<'a, T, X>> for Blocks<'a, X> {
    fn from(a: BsrView<'a, T, X>) -> Self {
        Self::new(a.blocking, a.pattern)
    }
}

//! Reading and setting entries by their places.
//!
//! If every place has an entry, the values are written where they are. Otherwise the new entries are
//! assembled, the two patterns are joined as in a sum, and the values are written to that.
#![allow(unsafe_code)]

#[cfg(test)]
mod tests;

use crate::algo::gather::gather;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::Csr;
use crate::ops::elementwise::locate::{Places, fetch, find, find_entries, store};
use crate::ops::reorder::assemble::Repeats;
use crate::ops::select::take::Pick;

const NAME: &str = "set";

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The item at each (row, column), which is zero where nothing is stored.
    pub fn get<'a>(
        &self,
        rows: impl Into<Pick<'a>>,
        columns: impl Into<Pick<'a>>,
    ) -> Result<Vector<T>> {
        let (rows, columns) = self.paired("get", rows.into(), columns.into())?;
        // SAFETY: the places were checked, and the positions are found in the same matrix.
        self.as_general(|a| unsafe {
            let (positions, _) = find(a.pattern().view(), rows.as_slice(), columns.as_slice())?;
            fetch(a, positions.as_slice())
        })
    }

    /// Sets the item at each (row, column) to its value. Of values for one place, the last counts.
    ///
    /// If a canonical, general matrix has an entry at every place, only its values change, and plans stay
    /// valid. Otherwise it gets a new pattern, which costs about as much as a sum.
    ///
    /// ```
    /// let mut a = spargo::Csr::<f64>::identity(&spargo::Device::cpu(), 2)?;
    /// a.set(&[0, 1], &[1, 1], &[5.0, 7.0])?;
    /// assert_eq!(a.get(0..2, &[1, 1])?.to_vec()?, [5.0, 7.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn set<'a>(
        &mut self,
        rows: impl Into<Pick<'a>>,
        columns: impl Into<Pick<'a>>,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<()> {
        let (places, values) = (self.paired(NAME, rows.into(), columns.into())?, values.into());
        if values.len() != places.0.len() {
            let cause = format!("{} places have {} values", places.0.len(), values.len());
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        self.device().check_holds(NAME, "the matrix", &[("the value array", values.device())])?;
        let overlaps = values.overlaps(&self.values());
        self.values_mut().check_apart(NAME, "the matrix", &[("the values", overlaps)])?;
        // SAFETY: the places and the values were checked.
        unsafe { self.set_places(&places, values) }
    }

    /// Sets the submatrix of these rows and these columns to `block`, as in [`set`](Self::set). An entry
    /// there that the block lacks stays, and becomes zero.
    pub fn set_block<'a>(
        &mut self,
        rows: impl Into<Pick<'a>>,
        columns: impl Into<Pick<'a>>,
        block: &Self,
    ) -> Result<()> {
        let (rows, columns, device) = (rows.into(), columns.into(), &self.device().clone());
        let old = self.select(rows, columns)?;
        if old.shape() != block.shape() {
            let ((rows, columns), (height, width)) = (old.shape(), block.shape());
            let cause = format!("a {height}×{width} block does not fit {rows}×{columns} places");
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        let (zeros, (pattern, _)) = (Vector::zeros(device, old.nnz())?, old.into_parts());
        let new = Self::from_pattern(pattern, zeros)?.overlaid(block)?;

        let (within, (height, width)) = (new.pattern().coordinates()?, self.shape());
        let picked = |pick: Pick<'_>, what, count, within: Vector<X::Column>| -> Result<_> {
            if matches!(pick, Pick::All | Pick::Steps { start: 0, step: 1, .. }) {
                return Ok(within);
            }
            let list = pick.listed::<X>(device, what, count)?.indices;
            let mut indices = Vector::unwritten(device, within.len())?;
            // SAFETY: the submatrix has a row or a column for each index of the list.
            unsafe { gather(within.as_slice(), list.as_slice(), indices.as_mut_slice()) }?;
            Ok(indices)
        };
        let places =
            (picked(rows, "row", height, within.0)?, picked(columns, "column", width, within.1)?);
        // SAFETY: the places come from checked lists, and the values are new.
        unsafe { self.set_places(&places, new.values()) }
    }

    fn paired(
        &self,
        operation: &'static str,
        rows: Pick<'_>,
        columns: Pick<'_>,
    ) -> Result<Places<X>> {
        let rows = rows.listed::<X>(self.device(), "row", self.shape().0)?.indices;
        let columns = columns.listed::<X>(self.device(), "column", self.shape().1)?.indices;
        if rows.len() != columns.len() {
            let cause = format!("{} rows do not pair with {} columns", rows.len(), columns.len());
            return Err(Error::ShapeMismatch { operation, cause });
        }
        Ok((rows, columns))
    }

    /// # Safety
    ///
    /// The places are inside the matrix, and each has a value on its device, apart from its own.
    unsafe fn set_places(
        &mut self,
        (rows, columns): &Places<X>,
        values: Slice<'_, T>,
    ) -> Result<()> {
        let (rows, columns) = (rows.as_slice(), columns.as_slice());
        // A triangular matrix stays so while no entry is added, but a mirrored one would change in two places.
        let can_keep = self.pattern().is_canonical() && !self.structure().is_mirrored();
        // A GPU's threads would race for a place that is given twice.
        let may_race = self.device().is_gpu() && values.len() > 1;
        let mut has_all = false;
        if can_keep {
            // SAFETY: the caller vouches for the places.
            let (positions, is_found) = unsafe { find(self.pattern().view(), rows, columns) }?;
            if is_found && !may_race {
                // SAFETY: each position was found.
                return unsafe { store(self, positions.as_slice(), values) };
            }
            has_all = is_found;
        }
        let given = Self::assembled(self.shape(), rows, columns, values, Repeats::Last)?;
        if has_all {
            // SAFETY: each place was found.
            return unsafe { self.overwrite(&given) };
        }
        *self = self.overlaid(&given)?;
        Ok(())
    }

    /// The union of the two patterns, with the values of `top` wherever it has one.
    fn overlaid(&self, top: &Self) -> Result<Self> {
        top.as_general(|top| {
            let mut union = self.add(top)?;
            // SAFETY: the union has every entry of both.
            unsafe { union.overwrite(top) }.map(|()| union)
        })
    }

    /// # Safety
    ///
    /// Both are canonical, and this matrix has an entry wherever `top` has.
    unsafe fn overwrite(&mut self, top: &Self) -> Result<()> {
        let positions = find_entries(top.pattern().view(), self.pattern().view())?;
        // SAFETY: the caller vouches that each was found, and a canonical matrix has no repeats.
        unsafe { store(self, positions.as_slice(), top.values()) }
    }
}

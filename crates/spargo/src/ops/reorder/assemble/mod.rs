//! Assembly: from entries in any order to rows that are sorted and summed.
//!
//! A GPU sorts by column and then by row, with a stable radix sort. One thread sums an entry's repeats,
//! so the bits equal the CPU's.

mod cpu;
mod direct;
mod gpu;
mod merge;
mod row_sort;
#[cfg(test)]
mod tests;

pub use cpu::assemble_owned;
pub use row_sort::RowSorter;

use crate::base::{Base, Error, Indices, Result, Scalar, check_fit};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Csr, Pattern, PatternView};

/// What becomes of the values that are given for one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Sum,
    Last,
}

impl Repeats {
    #[inline(always)]
    fn merged<T: Scalar>(self, earlier: T, later: T) -> T {
        if self == Self::Sum { earlier + later } else { later }
    }
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// Assembles a matrix from (row, column, value) triplets in any order, counted from 0, on
    /// their device. Triplets at one place are summed in the order given.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::from_triplets((2, 2), &[1, 0, 1], &[0, 1, 0], &[1.0, 2.0, 4.0])?;
    /// assert_eq!(a.values().to_vec()?, [2.0, 5.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn from_triplets<'a>(
        shape: (usize, usize),
        rows: impl Into<Slice<'a, X::Column>>,
        columns: impl Into<Slice<'a, X::Column>>,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<Self> {
        Self::assembled(shape, rows.into(), columns.into(), values.into(), Repeats::Sum)
    }

    pub(crate) fn assembled(
        shape: (usize, usize),
        rows: Slice<'_, X::Column>,
        columns: Slice<'_, X::Column>,
        values: Slice<'_, T>,
        repeats: Repeats,
    ) -> Result<Self> {
        if rows.len() != values.len() || columns.len() != values.len() {
            let lengths = (rows.len(), columns.len(), values.len());
            return Err(Error::invalid_matrix(format!(
                "the rows, columns and values have unequal lengths {lengths:?}"
            )));
        }
        let device = values.device();
        device.check_holds(
            "assembly",
            "the value array",
            &[("the row array", rows.device()), ("the column array", columns.device())],
        )?;
        check_fit::<X>(shape, values.len(), Base::Zero)?;
        let stray = match device.as_gpu() {
            Some(gpu) => gpu::first_stray::<X>(gpu, shape, rows, columns)?,
            None => cpu::first_stray(shape, rows.host(), columns.host()),
        };
        if let Some(at) = stray {
            let (row, column) =
                (rows.slice(at..at + 1).to_vec()?[0], columns.slice(at..at + 1).to_vec()?[0]);
            let cause = format!("({row}, {column}) is outside the {}×{} matrix", shape.0, shape.1);
            return Err(Error::InvalidMatrix { row: None, position: Some(at), cause });
        }
        match device.as_gpu() {
            Some(gpu) => {
                gpu::order(gpu, shape, Base::Zero, rows, columns)?.assemble(values, repeats)
            }
            None => cpu::assemble(shape, rows.host(), columns.host(), values.host(), repeats),
        }
    }

    /// The same matrix with each row's columns ascending, and repeated entries summed in the order
    /// stored. This costs nothing if it [is so already](Pattern::is_canonical).
    pub fn into_canonical(self) -> Result<Self> {
        if self.pattern().is_canonical() { Ok(self) } else { self.sorted_and_summed() }
    }

    /// Lends `work` this matrix, or a canonical copy if it needs one.
    pub(crate) fn as_canonical<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        if self.pattern().is_canonical() { work(self) } else { work(&self.sorted_and_summed()?) }
    }

    fn sorted_and_summed(&self) -> Result<Self> {
        Ok(Ordering::of(self.pattern().view())?
            .assemble(self.values(), Repeats::Sum)?
            .keeping(self.structure()))
    }
}

/// How entries in any order make up a canonical pattern.
pub struct Ordering<X: Indices> {
    pub pattern: Pattern<X>,
    /// The given entries' positions, by row, then by column, then as given.
    pub order: Vector<X::Offset>,
    /// Where in `order` each entry of the pattern starts.
    pub starts: Vector<X::Offset>,
}

impl<X: Indices> Ordering<X> {
    pub fn of(pattern: PatternView<'_, X>) -> Result<Self> {
        match pattern.device().as_gpu() {
            Some(gpu) => gpu::order_rows(gpu, pattern),
            None => cpu::order_rows(pattern),
        }
    }

    /// Sums the given entries' `values` into those of the pattern. It neither allocates nor waits.
    pub fn sum<T: Scalar>(&self, values: Slice<'_, T>, sums: SliceMut<'_, T>) -> Result<()> {
        self.merge(values, Repeats::Sum, sums)
    }

    fn merge<T: Scalar>(
        &self,
        values: Slice<'_, T>,
        repeats: Repeats,
        merged: SliceMut<'_, T>,
    ) -> Result<()> {
        assert_eq!((values.len(), merged.len()), (self.order.len(), self.pattern.nnz()));
        match values.device().as_gpu() {
            Some(gpu) => gpu::sum(gpu, self, values, repeats, merged)?,
            None => cpu::sum(self, values.host(), repeats, merged.host()),
        }
        Ok(())
    }

    fn assemble<T: Scalar>(self, values: Slice<'_, T>, repeats: Repeats) -> Result<Csr<T, X>> {
        let mut merged = Vector::unwritten(self.pattern.device(), self.pattern.nnz())?;
        self.merge(values, repeats, merged.as_mut_slice())?;
        Csr::from_pattern(self.pattern, merged)
    }
}

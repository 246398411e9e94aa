//! Forward and back substitution.
//!
//! A GPU takes all the levels in one launch. Each team of lanes loads its row, and then polls the
//! unknowns that it needs on a [`Board`], so a level costs one trip to the far cache. A transposed solve
//! first gathers the values into the transposed pattern.

mod cpu;
mod gpu;
mod packed;
mod plan;
#[cfg(test)]
mod tests;
mod values;

pub use packed::PackedFactors;
pub use plan::{Triangle, TriangularPlan};

use super::analysis::{Analysis, Board, Order, Sides, report};
use crate::algo::gather::gather;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, Slice, SliceMut, Temporary, Vector};
use crate::format::{CsrView, DenseView, DenseViewMut, Identity, Layout, Pattern, PatternView};
use crate::ops::reorder::assemble::Ordering;
use crate::ops::reorder::transpose::transposed_with_sources;

const NAME: &str = "triangular solve";

/// All that a solve with one triangle, plain or transposed, takes from a pattern.
pub struct Substitution<X: Indices> {
    scratch: Scratch,
    input: Identity,
    /// How the entries are sorted and summed, if they must be.
    ordering: Option<Ordering<X>>,
    /// The transpose of that, with the source of each entry, if the solve is transposed.
    transposed: Option<(Pattern<X>, Vector<X::Offset>)>,
    /// Of the last of those patterns.
    analysis: Analysis<X>,
}

/// X ← α·op(A)⁻¹·B, but for A.
pub struct Operands<'a, T> {
    /// α.
    pub alpha: Coefficient<'a, T>,
    /// B, unless X holds it.
    pub b: Option<DenseView<'a, T>>,
    /// X.
    pub x: DenseViewMut<'a, T>,
    /// How A and B are read.
    pub reading: Reading,
    /// One word, which is lowered to the first row whose pivot is zero or absent. That pivot counts as 1.
    pub bad_row: SliceMut<'a, u64>,
}

/// What a solve may choose afresh on one analysis.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// Whether the diagonal counts as ones, whatever is stored.
    pub is_unit: bool,
    /// Whether A's values are conjugated.
    pub conjugates_a: bool,
    /// Whether B's are.
    pub conjugates_b: bool,
}

impl<X: Indices> Substitution<X> {
    /// Analyses a triangle, named before any transposition, and waits for that.
    pub fn new(a: PatternView<'_, X>, is_lower: bool, is_transposed: bool) -> Result<Self> {
        Self::with_room::<()>(a, is_lower, is_transposed)
    }

    /// The same, with scratch for a column of `T`.
    fn with_room<T>(a: PatternView<'_, X>, is_lower: bool, is_transposed: bool) -> Result<Self> {
        check_square(NAME, a.shape)?;
        let ordering = (!a.ascends()?).then(|| Ordering::of(a)).transpose()?;
        let sorted = ordering.as_ref().map_or(a, |ordering| ordering.pattern.view());
        let transposed = is_transposed.then(|| transposed_with_sources(sorted)).transpose()?;
        let last = transposed.as_ref().map_or(sorted, |(pattern, _)| pattern.view());
        let analysis = Analysis::new(last, is_lower != is_transposed)?;
        let is_waiting = a.device().is_gpu() && size_of::<T>() > 0;
        let words = if is_waiting { Board::words::<T>(a.shape.0) } else { 0 };
        let scratch = Scratch::new::<u128>(a.device(), words)?;
        a.device().synchronize()?;
        Ok(Self { scratch, input: a.identity(), ordering, transposed, analysis })
    }

    /// The first row that has no diagonal entry.
    pub fn first_absent(&self) -> Option<usize> {
        self.analysis.first_absent
    }

    /// Whether this is the pattern that was analysed.
    pub fn is_of(&self, a: PatternView<'_, X>) -> bool {
        self.input == a.identity()
    }

    /// The analysis of this very pattern's lower triangle, for work that is queued on its stream.
    pub(crate) fn of_lower(
        &self,
        operation: &'static str,
        a: PatternView<'_, X>,
    ) -> Result<&Analysis<X>> {
        assert!(self.analysis.is_lower && self.transposed.is_none());
        self.input.check(operation, "this matrix", a)?;
        self.scratch.admit(operation, a.device())?;
        match self.ordering {
            None => Ok(&self.analysis),
            Some(_) => Err(Error::invalid_argument(operation, "the rows are not sorted".into())),
        }
    }

    /// Queues the solve.
    #[allow(unsafe_code)]
    pub fn run<T: Scalar>(&self, a: CsrView<'_, T, X>, operands: Operands<'_, T>) -> Result<()> {
        self.input.check(NAME, "this matrix", a.pattern)?;
        self.scratch.admit(NAME, a.device())?;
        operands.check(a)?;
        if operands.x.values.is_empty() {
            return Ok(());
        }
        let temporary = |len| Temporary::<T>::new(Some(&self.scratch), a.device(), len);
        let (mut pattern, mut values) = (a.pattern, a.values);
        let (mut sums, mut moved);
        if let Some(ordering) = &self.ordering {
            sums = temporary(ordering.pattern.nnz())?;
            ordering.sum(values, sums.as_mut_slice())?;
            (pattern, values) = (ordering.pattern.view(), sums.as_slice());
        }
        if let Some((transposed, sources)) = &self.transposed {
            moved = temporary(sources.len())?;
            // SAFETY: the sources are the positions of the entries that have these values.
            unsafe { gather(sources.as_slice(), values, moved.as_mut_slice()) }?;
            (pattern, values) = (transposed.view(), moved.as_slice());
        }
        self.substitute(pattern, values, operands)
    }

    fn substitute<T: Scalar>(
        &self,
        pattern: PatternView<'_, X>,
        values: Slice<'_, T>,
        operands: Operands<'_, T>,
    ) -> Result<()> {
        let is_lower = self.analysis.is_lower;
        match &self.analysis.order {
            Order::ByLevel(schedule) => {
                gpu::in_place(&self.scratch, schedule, is_lower, values, operands)
            }
            Order::Natural(splits, segments) => {
                let Operands { alpha, b, x, reading, bad_row } = operands;
                let sides = Sides { rows: pattern.host(), splits };
                let a = cpu::InPlace { sides, segments, values: values.host(), is_lower, reading };
                report(bad_row, a.solve(alpha.host(), b, x));
                Ok(())
            }
        }
    }

    fn bytes(&self) -> usize {
        let (offset, column) = (size_of::<X::Offset>(), size_of::<X::Column>());
        let with_sources = |pattern: &Pattern<X>| {
            offset * pattern.offsets().len() + (offset + column) * pattern.nnz()
        };
        let ordering =
            self.ordering.iter().map(|it| with_sources(&it.pattern) + offset * it.order.len());
        let transposed = self.transposed.iter().map(|(pattern, _)| with_sources(pattern));
        self.scratch.bytes() + self.analysis.bytes() + ordering.chain(transposed).sum::<usize>()
    }
}

impl<T: Scalar> Operands<'_, T> {
    fn check<X: Indices>(&self, a: CsrView<'_, T, X>) -> Result<()> {
        let Self { alpha, b, x, bad_row, .. } = self;
        let (n, (rows, columns)) = (a.shape().0, b.map_or(x.shape(), |b| b.shape()));
        let mismatch = |cause| Err(Error::ShapeMismatch { operation: NAME, cause });
        if rows != n {
            return mismatch(format!("b has {rows} rows, but a {n}×{n} matrix needs {n}"));
        }
        if x.shape() != (rows, columns) {
            let (height, width) = x.shape();
            return mismatch(format!("x is {height}×{width}, but b is {rows}×{columns}"));
        }
        if bad_row.len() != 1 {
            return mismatch(format!("bad_row has {} items, not 1", bad_row.len()));
        }
        let b_device = b.map_or(x.device(), |b| b.device());
        let others = [("b", b_device), ("x", x.device()), ("bad_row", bad_row.device())];
        a.device().check_holds(NAME, "the matrix", &others)?;
        alpha.check(NAME, "alpha", a.device())?;
        let output = x.values.as_slice();
        let overlaps = [
            ("the matrix", a.overlaps(&output)),
            ("b", b.is_some_and(|b| b.values.overlaps(&output))),
            ("alpha", alpha.overlaps(&output)),
        ];
        x.values.check_apart(NAME, "x", &overlaps)
    }
}

pub fn check_square(operation: &'static str, (rows, columns): (usize, usize)) -> Result<()> {
    if rows == columns {
        return Ok(());
    }
    let cause = format!("a {rows}×{columns} matrix is not square");
    Err(Error::ShapeMismatch { operation, cause })
}

/// The items from one row of a dense matrix to the next, and from one column to the next.
fn strides(layout: Layout, leading: usize) -> [usize; 2] {
    if layout == Layout::RowMajor { [leading, 1] } else { [1, leading] }
}

//! The sum, mean, maximum or minimum of aᵢⱼ·X[j] over each row's entries.
//!
//! Terms that tie for an extreme share its gradient equally. So a backward pass needs no record of which won:
//! it computes each term again, and compares it with the result.

mod cpu;
mod gpu;

use super::{Edges, Float};
use crate::base::{Error, Indices, Result};
use crate::device::{Slice, SliceMut};
use crate::format::{CsrView, DenseView, DenseViewMut, Layout};

const NAME: &str = "aggregate";

/// How [`aggregate`] joins the terms of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduce {
    /// Their sum, which is the product A·X.
    Sum,
    /// That divided by the number of stored entries.
    Mean,
    /// The largest in each column, or NaN if any is.
    Max,
    /// The smallest in each column, or NaN if any is.
    Min,
}

impl Reduce {
    fn is_extreme(self) -> bool {
        matches!(self, Self::Max | Self::Min)
    }

    /// The minimum is the negated maximum of the negated terms.
    fn sign(self) -> f64 {
        if self == Self::Min { -1.0 } else { 1.0 }
    }
}

/// Writes to each row of Y the sum, mean, maximum or minimum of aᵢⱼ·X\[j\] over the row's stored entries.
/// An empty row gives 0, and repeated entries are separate terms.
///
/// X and Y are by rows, with no gaps. If they are of half precision, A holds `f32`, in which the terms are
/// summed. On a GPU the work is queued, not awaited. Results repeat bit for bit on one device.
///
/// ```
/// use spargo::{Csr, Dense, Device, Layout, Reduce};
///
/// let a: Csr<f32> = Csr::new((2, 2), vec![0, 2, 2], vec![0, 1], vec![1.0, 2.0])?;
/// let x = Dense::new((2, 2), Layout::RowMajor, vec![5.0_f32, -3.0, 1.0, -1.0])?;
/// let mut y = Dense::zeros(&Device::cpu(), (2, 2), Layout::RowMajor)?;
/// spargo::aggregate(Reduce::Max, &a, x.view(), y.view_mut())?;
/// assert_eq!(y.values().to_vec()?, [5.0, -2.0, 0.0, 0.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn aggregate<'a, S: Float, X: Indices>(
    reduce: Reduce,
    a: impl Into<CsrView<'a, S::Accumulator, X>>,
    x: impl Into<DenseView<'a, S>>,
    y: impl Into<DenseViewMut<'a, S>>,
) -> Result<()> {
    let (a, x, y) = (a.into(), x.into(), y.into());
    let ((rows, cols), width) = (a.shape(), x.shape().1);
    if a.structure.is_mirrored() {
        return Err(Error::invalid_argument(NAME, "the matrix stores only one triangle".into()));
    }
    for (name, frame, len, needed) in
        [("X", x.frame, x.values.len(), cols), ("Y", y.frame, y.values.len(), rows)]
    {
        if frame.shape != (needed, width) {
            let (height, found) = frame.shape;
            let cause = format!(
                "{name} is {height}×{found}, but a {rows}×{cols} matrix needs {needed}×{width}"
            );
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        if frame.recast(Layout::RowMajor).is_none() || len != needed * width {
            let cause = format!("{name} must be by rows, with no gaps between them");
            return Err(Error::invalid_argument(NAME, cause));
        }
    }
    Aggregation { a: a.pattern.into(), values: a.values, x: x.values, width }
        .run(reduce, y.values, None)
}

/// The inputs of an aggregation. Every dense array is by rows, and has `width` columns.
#[derive(Clone, Copy)]
pub struct Aggregation<'a, S: Float> {
    /// The pattern of A.
    pub a: Edges<'a>,
    /// Its values.
    pub values: Slice<'a, S::Accumulator>,
    /// The rows to aggregate.
    pub x: Slice<'a, S>,
    /// Their length.
    pub width: usize,
}

impl<S: Float> Aggregation<'_, S> {
    fn len(self, rows: usize) -> Option<usize> {
        Some(rows.saturating_mul(self.width))
    }

    /// Writes Y. For a maximum or a minimum, `ties` gets the number of terms that equal each item, or 1 if none does.
    pub fn run(
        self,
        reduce: Reduce,
        y: SliceMut<'_, S>,
        ties: Option<SliceMut<'_, S::Accumulator>>,
    ) -> Result<()> {
        let (a, (rows, cols)) = (self.a, self.a.shape());
        let ties = ties.filter(|_| reduce.is_extreme());
        let check = a.check(NAME).input("the value array", self.values, Some(a.nnz()))?;
        let check = check.input("X", self.x, self.len(cols))?.output("Y", &y, self.len(rows))?;
        ties.as_ref().map(|ties| check.output("the ties", ties, self.len(rows))).transpose()?;
        match a.device().as_gpu() {
            _ if y.is_empty() => {}
            Some(gpu) => gpu::forward(gpu, self, reduce, y, ties)?,
            None if reduce.is_extreme() => {
                cpu::extremes(self, reduce, y.host(), ties.map(SliceMut::host));
            }
            None => cpu::sums(self, reduce, y.host()),
        }
        Ok(())
    }

    /// The gradient to X of the maxima or minima Y, where `shares` is Y's gradient divided by the ties. Here
    /// the pattern and the values are those of **Aᵀ**.
    pub fn gradient_to_x(
        self,
        y: Slice<'_, S>,
        shares: Slice<'_, S::Accumulator>,
        to_x: SliceMut<'_, S>,
    ) -> Result<()> {
        let (cols, rows) = self.a.shape();
        self.check_backward((rows, cols), y, shares)?.output(
            "the result",
            &to_x,
            self.len(cols),
        )?;
        match self.a.device().as_gpu() {
            _ if to_x.is_empty() => {}
            Some(gpu) => gpu::gradient_to_x(gpu, self, y, shares, to_x)?,
            None => cpu::gradient_to_x(self, y.host(), shares.host(), to_x.host()),
        }
        Ok(())
    }

    /// The same to the values, with A itself.
    pub fn gradient_to_values(
        self,
        y: Slice<'_, S>,
        shares: Slice<'_, S::Accumulator>,
        to_values: SliceMut<'_, S::Accumulator>,
    ) -> Result<()> {
        let check = self.check_backward(self.a.shape(), y, shares)?;
        check.output("the result", &to_values, Some(self.a.nnz()))?;
        match self.a.device().as_gpu() {
            Some(gpu) => gpu::gradient_to_values(gpu, self, y, shares, to_values)?,
            None => cpu::gradient_to_values(self, y.host(), shares.host(), to_values.host()),
        }
        Ok(())
    }

    fn check_backward<'b>(
        &'b self,
        (rows, cols): (usize, usize),
        y: Slice<'b, S>,
        shares: Slice<'b, S::Accumulator>,
    ) -> Result<super::edges::Check<'b>> {
        (self.a.check(NAME).input("the value array", self.values, Some(self.a.nnz()))?)
            .input("X", self.x, self.len(cols))?
            .input("Y", y, self.len(rows))?
            .input("the gradient", shares, self.len(rows))
    }
}

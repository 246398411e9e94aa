//! The dense operands of a product, and the copies that bring them to the layout that a back end needs.

use super::{cpu, gpu};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, Slice, SliceMut, Temporary};
use crate::format::{BsrView, CsrView, DenseView, DenseViewMut, Layout};
use crate::ops::dense::layout::copy_layout;
use crate::ops::product::spmv::Op;

pub const NAME: &str = "spmm";
/// With fewer columns than this, a product for each costs less than transposing or analysing A.
pub const MANY_COLUMNS: usize = 8;
/// The bytes of each row that are copied at a time. More would take more memory, and reach into so
/// many columns at once that copying slows down.
const COPIED_BYTES: usize = 128;

/// Whether a product with so many columns should take them one at a time.
pub fn prefers_columns(op: Op, columns: usize) -> bool {
    columns < if op == Op::None { 2 } else { MANY_COLUMNS }
}

/// All of a product but A.
pub struct Operands<'a, T> {
    pub alpha: Coefficient<'a, T>,
    pub x: DenseView<'a, T>,
    pub beta: Coefficient<'a, T>,
    pub y: DenseViewMut<'a, T>,
    /// A plan's, if there is one.
    pub scratch: Option<&'a Scratch>,
}

/// Given x, β and y, computes y ← α·op(A)·x + β·y.
type Spmv<'a, T> = dyn FnMut(Slice<'_, T>, Coefficient<'_, T>, SliceMut<'_, T>) -> Result<()> + 'a;

impl<T: Scalar> Operands<'_, T> {
    pub fn check<X: Indices>(&self, op: Op, a: BsrView<'_, T, X>) -> Result<()> {
        let (Self { alpha, x, beta, y, .. }, (rows, cols)) = (self, a.shape());
        let (which, x_rows, y_rows) =
            if op == Op::None { ("a", cols, rows) } else { ("the transpose of a", rows, cols) };
        for (name, found, needed) in [("X", x.shape(), x_rows), ("Y", y.shape(), y_rows)] {
            if found != (needed, self.columns()) {
                let ((found_rows, found_cols), columns) = (found, self.columns());
                let cause = format!(
                    "{name} is {found_rows}×{found_cols}, but {which} {rows}×{cols} matrix needs {needed}×{columns}"
                );
                return Err(Error::ShapeMismatch { operation: NAME, cause });
            }
        }
        a.device().check_holds(NAME, "the matrix", &[("X", x.device()), ("Y", y.device())])?;
        let output = &y.values.as_slice();
        for (name, coefficient) in [("alpha", alpha), ("beta", beta)] {
            coefficient.check(NAME, name, a.device())?;
            y.values.check_apart(NAME, "Y", &[(name, coefficient.overlaps(output))])?;
        }
        let arrays =
            CsrView { pattern: a.pattern, values: a.values, structure: Default::default() };
        y.values.check_apart(
            NAME,
            "Y",
            &[("X", x.values.overlaps(output)), ("the matrix", arrays.overlaps(output))],
        )
    }

    pub fn columns(&self) -> usize {
        self.x.shape().1
    }

    pub fn by_columns(self, multiply: &mut Spmv<'_, T>) -> Result<()> {
        self.in_layout(Layout::ColumnMajor, &mut |Operands { x, beta, mut y, .. }| {
            (0..x.shape().1).try_for_each(|at| {
                multiply(
                    x.values.slice(x.frame.line(at)),
                    beta,
                    y.values.reborrow().slice(y.frame.line(at)),
                )
            })
        })
    }

    /// If X or Y needs a copy by rows, this takes a band of columns at a time.
    pub fn by_rows<X: Indices>(self, a: BsrView<'_, T, X>) -> Result<()> {
        let (columns, Self { alpha, x, beta, mut y, scratch }) = (self.columns(), self);
        let is_copied =
            [x.frame, y.frame].iter().any(|frame| frame.recast(Layout::RowMajor).is_none());
        let width = if is_copied { COPIED_BYTES / size_of::<T>() } else { columns.max(1) };
        (0..columns).step_by(width).try_for_each(|first| {
            let [from, to] =
                [x.frame, y.frame].map(|frame| frame.band(first..columns.min(first + width)));
            let x = DenseView { frame: from.0, values: x.values.slice(from.1) };
            let y = DenseViewMut { frame: to.0, values: y.values.reborrow().slice(to.1) };
            Operands { alpha, x, beta, y, scratch }.in_layout(Layout::RowMajor, &mut |operands| {
                match a.device().as_gpu() {
                    _ if operands.y.values.is_empty() => {}
                    Some(gpu) => gpu::multiply(gpu, a, operands)?,
                    None => cpu::multiply(a, operands),
                }
                Ok(())
            })
        })
    }

    /// Has `multiply` see X and Y in this layout, through copies if they need them.
    fn in_layout(
        self,
        layout: Layout,
        multiply: &mut dyn FnMut(Operands<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let Self { alpha, x, beta, y, scratch } = self;
        let room = |(rows, cols): (usize, usize)| Temporary::new(scratch, x.device(), rows * cols);
        let mut copy;
        let x = match x.frame.recast(layout) {
            Some(frame) => DenseView { frame, ..x },
            None => {
                copy = room(x.shape())?;
                copy_layout(
                    x,
                    false,
                    T::ZERO.into(),
                    DenseViewMut::new(x.shape(), layout, copy.as_mut_slice())?,
                )?;
                DenseView::new(x.shape(), layout, copy.as_slice())?
            }
        };
        if let Some(frame) = y.frame.recast(layout) {
            return multiply(Operands { alpha, x, beta, y: DenseViewMut { frame, ..y }, scratch });
        }
        let mut product = room(y.shape())?;
        let to = DenseViewMut::new(y.shape(), layout, product.as_mut_slice())?;
        multiply(Operands { alpha, x, beta: T::ZERO.into(), y: to, scratch })?;
        copy_layout(DenseView::new(y.shape(), layout, product.as_slice())?, false, beta, y)
    }
}

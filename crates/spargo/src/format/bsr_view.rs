//! Borrowed block matrices.

use super::{Blocking, CsrView, Layout, PatternView};
use crate::base::{Error, I32, Indices, Result, Scalar, check_fit};
use crate::device::{Device, Slice};

/// A borrowed [`Bsr`](crate::Bsr) matrix.
#[derive(Clone, Copy, Debug)]
pub struct BsrView<'a, T, X: Indices = I32> {
    pub(crate) blocking: Blocking,
    pub(crate) pattern: PatternView<'a, X>,
    pub(crate) values: Slice<'a, T>,
}

impl<'a, T: Scalar, X: Indices> BsrView<'a, T, X> {
    /// The matrix with a block of values for each entry of the pattern, whose shape is `shape`
    /// divided by `block`, rounded up.
    pub fn new(
        shape: (usize, usize),
        block: (usize, usize),
        layout: Layout,
        pattern: impl Into<PatternView<'a, X>>,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<Self> {
        let (pattern, values) = (pattern.into(), values.into());
        let blocking = Blocking::new(shape, block, layout)?;
        check_fit::<X>(shape, 0, pattern.base)?;
        let by = |(rows, cols)| format!("{rows}×{cols}");
        if pattern.shape != blocking.grid() {
            let [shape, block, grid, found] =
                [shape, block, blocking.grid(), pattern.shape].map(by);
            return Err(Error::invalid_matrix(format!(
                "a {shape} matrix of {block} blocks needs a {grid} pattern, not {found}"
            )));
        }
        let needed = pattern.nnz() as u128 * blocking.area() as u128;
        if values.len() as u128 != needed {
            let (count, block, found) = (pattern.nnz(), by(block), values.len());
            return Err(Error::invalid_matrix(format!(
                "{count} blocks of {block} need {needed} values, not {found}"
            )));
        }
        let others = [("the value array", values.device())];
        pattern.device().check_holds("matrix", "the pattern", &others)?;
        Ok(Self { blocking, pattern, values })
    }

    /// The stored entries of a CSR matrix, as blocks of 1×1.
    pub(crate) fn of_entries(a: CsrView<'a, T, X>) -> Self {
        Self { blocking: Blocking::entries(a.shape()), pattern: a.pattern, values: a.values }
    }

    /// The numbers of rows and of columns, without padding.
    pub fn shape(&self) -> (usize, usize) {
        self.blocking.shape
    }

    /// The numbers of rows and of columns in a block.
    pub fn block_shape(&self) -> (usize, usize) {
        self.blocking.block
    }

    /// The order of the values inside a block.
    pub fn layout(&self) -> Layout {
        self.blocking.layout
    }

    /// The number of stored blocks.
    pub fn block_count(&self) -> usize {
        self.pattern.nnz()
    }

    /// The positions of the blocks.
    pub fn pattern(&self) -> PatternView<'a, X> {
        self.pattern
    }

    /// The values of each block in turn.
    pub fn values(&self) -> Slice<'a, T> {
        self.values
    }

    /// The same matrix, for use on another stream of its GPU. See [`Slice::on`].
    pub fn on(self, device: &'a Device) -> Result<Self> {
        Ok(Self { pattern: self.pattern.on(device)?, values: self.values.on(device)?, ..self })
    }

    /// Where the arrays are.
    pub fn device(&self) -> &'a Device {
        self.pattern.device()
    }
}

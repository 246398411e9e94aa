//! How a matrix is cut into blocks, and where a block keeps each value.

use std::ops::Range;

use crate::base::{Error, Result};

/// The order of the values inside a block, or in a dense matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Row by row, as in scipy.
    #[default]
    RowMajor,
    /// Column by column.
    ColumnMajor,
}

/// A matrix's true shape, with the shape and layout of its blocks. CSR has blocks of 1×1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocking {
    pub(crate) shape: (usize, usize),
    pub(crate) block: (usize, usize),
    pub(crate) layout: Layout,
}

impl Blocking {
    /// Kernels number a block's values in 32 bits, with room to spare.
    const MOST_VALUES: usize = 1 << 30;

    /// Refuses a block that is empty or has more than 2³⁰ values.
    pub fn new(shape: (usize, usize), block: (usize, usize), layout: Layout) -> Result<Self> {
        let (height, width) = block;
        let cause = match height as u128 * width as u128 {
            0 => format!("a {height}×{width} block is empty; both sides must be at least 1"),
            area if area > Self::MOST_VALUES as u128 => format!(
                "a {height}×{width} block needs {area} values, and one may hold {}",
                Self::MOST_VALUES
            ),
            _ => return Ok(Self { shape, block, layout }),
        };
        Err(Error::InvalidArgument { operation: "blocks", cause })
    }

    /// That of a CSR matrix.
    pub fn entries(shape: (usize, usize)) -> Self {
        Self { shape, block: (1, 1), layout: Layout::RowMajor }
    }

    /// The numbers of block rows and of block columns.
    pub fn grid(&self) -> (usize, usize) {
        (self.shape.0.div_ceil(self.block.0), self.shape.1.div_ceil(self.block.1))
    }

    /// The same blocks, with the padding taken for a part of the matrix.
    pub(crate) fn padded(self) -> Self {
        Self { shape: (self.grid().0 * self.block.0, self.grid().1 * self.block.1), ..self }
    }

    /// The number of values in a block.
    #[inline]
    pub(crate) fn area(&self) -> usize {
        self.block.0 * self.block.1
    }

    /// How far a block's values are from those of the next row, and of the next column.
    #[inline]
    pub(crate) fn strides(&self) -> (usize, usize) {
        match self.layout {
            Layout::RowMajor => (self.block.1, 1),
            Layout::ColumnMajor => (1, self.block.0),
        }
    }

    /// The rows of a block row, without padding.
    #[inline]
    pub(crate) fn rows_of(&self, block_row: usize) -> Range<usize> {
        block_row * self.block.0..self.shape.0.min((block_row + 1) * self.block.0)
    }

    /// The columns of a block column, without padding.
    #[inline]
    pub(crate) fn columns_of(&self, block_column: usize) -> Range<usize> {
        block_column * self.block.1..self.shape.1.min((block_column + 1) * self.block.1)
    }
}

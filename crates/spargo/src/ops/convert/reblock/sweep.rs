//! The merge on the CPU: a sweep from left to right over the old block rows that a new one meets.
//!
//! Each new block costs a look at every such row, which is no more than it has values.

use std::ops::Range;

use crate::base::{Index, Indices};
use crate::format::{Blocking, Rows};

pub struct Sweep<'a, X: Indices> {
    a: Rows<'a, X>,
    from: Blocking,
    to: Blocking,
    /// For each old block row, the blocks that the sweep has not passed.
    ahead: Vec<Range<usize>>,
}

/// Where a value comes from and where it goes.
pub struct Move {
    /// Its place among all the old values.
    pub old: usize,
    /// The new block's place in its row.
    pub block: usize,
    /// The value's place in that block.
    pub within: usize,
}

impl<'a, X: Indices> Sweep<'a, X> {
    pub fn new(a: Rows<'a, X>, from: Blocking, to: Blocking) -> Self {
        Self { a, from, to, ahead: Vec::new() }
    }

    /// The cost of the new block rows before this one.
    pub fn work_before(&self, block_row: usize) -> usize {
        let row = self.to.shape.0.min(block_row * self.to.block.0);
        self.a.start(row / self.from.block.0) * self.from.area() + block_row
    }

    /// Tells `open` the place and the column of each block of a new block row, and `take` each
    /// value that falls in it. Gives the number of blocks.
    #[inline]
    pub fn run(
        &mut self,
        block_row: usize,
        open: impl FnMut(usize, usize),
        take: impl FnMut(Move),
    ) -> usize {
        let (a, rows, (height, width)) = (self.a, self.to.rows_of(block_row), self.from.block);
        self.ahead.clear();
        self.ahead.extend(a.each(rows.start / height..rows.end.div_ceil(height)));
        let heads = self.ahead.iter().filter(|blocks| !blocks.is_empty());
        let nearest =
            heads.map(|blocks| a.column(blocks.start) * width).min().unwrap_or(usize::MAX);
        match self.from.block {
            (1, 1) => over_entries(a, self.to, &mut self.ahead, nearest, open, take),
            _ => self.over_blocks(rows, nearest, open, take),
        }
    }

    /// `nearest` is the first column that the sweep has not passed and that a block covers.
    #[inline(never)]
    fn over_blocks(
        &mut self,
        rows: Range<usize>,
        mut nearest: usize,
        mut open: impl FnMut(usize, usize),
        mut take: impl FnMut(Move),
    ) -> usize {
        let Self { a, from, to, .. } = *self;
        let ((height, width), old_strides, new_strides) =
            (from.block, from.strides(), to.strides());
        let (first_top, mut block) = (rows.start / height * height, 0);
        while nearest < to.shape.1 {
            let columns = to.columns_of(nearest / to.block.1);
            open(block, nearest / to.block.1);
            nearest = usize::MAX;
            for (list, ahead) in self.ahead.iter_mut().enumerate() {
                let top = first_top + list * height;
                for old in ahead.clone() {
                    let left = a.column(old) * width;
                    for column in left.max(columns.start)..columns.end.min(left + width) {
                        let old = old * from.area() + (column - left) * old_strides.1;
                        let within = (column - columns.start) * new_strides.1;
                        for row in top.max(rows.start)..rows.end.min(top + height) {
                            let old = old + (row - top) * old_strides.0;
                            take(Move {
                                old,
                                block,
                                within: within + (row - rows.start) * new_strides.0,
                            });
                        }
                    }
                    if left + width > columns.end {
                        nearest = nearest.min(left.max(columns.end));
                        break;
                    }
                    ahead.start += 1;
                }
            }
            block += 1;
        }
        block
    }
}

/// [`Sweep::over_blocks`] for blocks of 1×1, which never straddle a new one's edge.
#[inline(never)]
fn over_entries<X: Indices>(
    a: Rows<'_, X>,
    to: Blocking,
    ahead: &mut [Range<usize>],
    mut nearest: usize,
    mut open: impl FnMut(usize, usize),
    mut take: impl FnMut(Move),
) -> usize {
    let (width, (row_stride, column_stride)) = (to.block.1, to.strides());
    let (mut block, mut block_column) = (0, 0);
    while nearest < to.shape.1 {
        // Neighbouring blocks are common, and a division is slow.
        block_column += 1;
        if nearest.wrapping_sub(block_column * width) >= width {
            block_column = nearest / width;
        }
        open(block, block_column);
        let (left, mut gap) = (block_column * width + a.base, usize::MAX);
        for (i, ahead) in ahead.iter_mut().enumerate() {
            let (columns, mut old) = (&a.columns[..ahead.end], ahead.start);
            while let Some(column) = columns.get(old) {
                let j = column.to_usize() - left;
                if j >= width {
                    gap = gap.min(j);
                    break;
                }
                take(Move { old, block, within: i * row_stride + j * column_stride });
                old += 1;
            }
            ahead.start = old;
        }
        (block, nearest) = (block + 1, gap.saturating_add(block_column * width));
    }
    block
}

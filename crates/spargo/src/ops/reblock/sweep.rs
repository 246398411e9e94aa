//! The merge on the CPU: a sweep from left to right over the old block rows that a new one meets.
//!
//! Each new block costs a look at every such row, which is no more than it has values.

use std::ops::Range;

use crate::format::{Blocking, Rows};
use crate::{Index, Indices};

pub struct Sweep<'a, X: Indices> {
    a: Rows<'a, X>,
    from: Blocking,
    to: Blocking,
    /// For each old block row, the blocks that the sweep has not passed.
    ahead: Vec<Range<usize>>,
}

/// An old block and a new one that overlap.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// The old block's place among all.
    pub old: usize,
    /// The new block's place in its row.
    pub new: usize,
    pub new_column: usize,
    /// The first row and column of each.
    old_corner: (usize, usize),
    new_corner: (usize, usize),
}

impl Meeting {
    /// Visits the places, in the old block and in the new, of each value that they share.
    #[inline(always)]
    pub fn each_value(self, from: &Blocking, to: &Blocking, mut visit: impl FnMut(usize, usize)) {
        let (old, new) = (self.old_corner, self.new_corner);
        let place = |blocking: &Blocking, corner: (usize, usize), row: usize, column: usize| {
            (row - corner.0) * blocking.strides().0 + (column - corner.1) * blocking.strides().1
        };
        if from.block == (1, 1) {
            return visit(0, place(to, new, old.0, old.1));
        }
        let bottom = from.shape.0.min(old.0 + from.block.0).min(new.0 + to.block.0);
        let right = from.shape.1.min(old.1 + from.block.1).min(new.1 + to.block.1);
        for row in old.0.max(new.0)..bottom {
            for column in old.1.max(new.1)..right {
                visit(place(from, old, row, column), place(to, new, row, column));
            }
        }
    }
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

    /// Reports the meetings of a new block row, by new block, and gives its number of blocks.
    #[inline(always)]
    pub fn run(&mut self, block_row: usize, meet: impl FnMut(Meeting)) -> usize {
        match self.from.block {
            (1, 1) => self.run_over((1, 1), block_row, meet),
            block => self.run_over(block, block_row, meet),
        }
    }

    #[inline(always)]
    fn run_over(
        &mut self,
        (height, width): (usize, usize),
        block_row: usize,
        mut meet: impl FnMut(Meeting),
    ) -> usize {
        let (a, rows, new_width) = (self.a, self.to.rows_of(block_row), self.to.block.1);
        let old_rows = rows.start / height..rows.end.div_ceil(height);
        self.ahead.clear();
        self.ahead.extend(a.each(old_rows.clone()));
        let heads = self.ahead.iter().filter(|blocks| !blocks.is_empty());
        let mut nearest =
            heads.map(|blocks| a.column(blocks.start) * width).min().unwrap_or(usize::MAX);

        let mut new = 0;
        while nearest < self.to.shape.1 {
            let new_column = nearest / new_width;
            let (new_corner, right) =
                ((rows.start, new_column * new_width), (new_column + 1) * new_width);
            nearest = usize::MAX;
            for (old_row, blocks) in old_rows.clone().zip(&mut self.ahead) {
                let mut old = blocks.start;
                for column in &a.columns[blocks.clone()] {
                    let left = (column.to_usize() - a.base) * width;
                    if left < right {
                        meet(Meeting {
                            old,
                            new,
                            new_column,
                            old_corner: (old_row * height, left),
                            new_corner,
                        });
                    }
                    if left + width > right {
                        nearest = nearest.min(left.max(right));
                        break;
                    }
                    old += 1;
                }
                blocks.start = old;
            }
            new += 1;
        }
        new
    }
}

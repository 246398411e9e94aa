//! The diagonal on the CPU.

use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::BsrView;

pub fn diagonal<T: Scalar, X: Indices>(a: BsrView<'_, T, X>, items: &mut [T]) {
    let (rows, values, (height, width)) = (a.pattern.host(), a.values.host(), a.block_shape());
    let (area, (row_stride, column_stride)) = (a.blocking.area(), a.blocking.strides());
    // A division costs more than a short row of CSR does.
    let locate = |at: usize, side: usize| if side == 1 { (at, 0) } else { (at / side, at % side) };
    split::in_pieces(items, GRAIN / 8, &|start, items| {
        for (at, item) in (start..).zip(items) {
            let ((row, i), (column, j)) = (locate(at, height), locate(at, width));
            let (blocks, mut sum) = (rows.entries(row..row + 1), T::ZERO);
            for (block, stored) in blocks.clone().zip(&rows.columns[blocks]) {
                if stored.to_usize() - rows.base == column {
                    sum += values[block * area + i * row_stride + j * column_stride];
                }
            }
            *item = sum;
        }
    });
}

//! Scaling and the diagonal on the CPU.

use super::Line;
use crate::format::Rows;
use crate::primitives::split::{self, GRAIN};
use crate::{BsrView, Index, Indices, Scalar};

pub fn scale<T: Scalar, X: Indices>(
    line: Line,
    rows: Rows<'_, X>,
    values: &mut [T],
    factors: &[T],
) {
    split::in_pieces(values, GRAIN, &|start, values| match line {
        Line::Row => {
            for (row, entries) in rows.covering(start..start + values.len()) {
                let own = &mut values[entries.start - start..entries.end - start];
                own.iter_mut().for_each(|value| *value = *value * factors[row]);
            }
        }
        Line::Column => {
            for (value, column) in values.iter_mut().zip(&rows.columns[start..]) {
                *value = *value * factors[column.to_usize() - rows.base];
            }
        }
    });
}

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

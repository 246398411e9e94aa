//! Scaling on the CPU.

use super::Axis;
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::Rows;

pub fn scale<T: Scalar, X: Indices>(
    axis: Axis,
    rows: Rows<'_, X>,
    values: &mut [T],
    factors: &[T],
) {
    split::in_pieces(values, GRAIN, &|start, values| match axis {
        Axis::Row => {
            for (row, entries) in rows.covering(start..start + values.len()) {
                let own = &mut values[entries.start - start..entries.end - start];
                own.iter_mut().for_each(|value| *value = *value * factors[row]);
            }
        }
        Axis::Column => {
            for (value, column) in values.iter_mut().zip(&rows.columns[start..]) {
                *value = *value * factors[column.to_usize() - rows.base];
            }
        }
    });
}

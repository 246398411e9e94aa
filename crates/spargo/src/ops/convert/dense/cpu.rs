//! Dense conversions on the CPU.
#![allow(unsafe_code)]

use crate::base::{Base, Index, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::phases::Arrays;
use crate::format::{CsrView, DenseView};

/// The entries of a row-major matrix.
pub fn compress<T: Scalar, X: Indices>(dense: DenseView<'_, T>) -> Result<Arrays<T, X>> {
    let ((rows, cols), items) = (dense.shape(), dense.values.host());
    let (row, work_before) = (|row| &items[dense.frame.line(row)], |row| row * (cols + 1));
    let count = |at| row(at).iter().filter(|&&item| item != T::ZERO).count();
    let fill = |rows: std::ops::Range<usize>, columns: &mut [X::Column], values: &mut [T]| {
        let mut at = 0;
        // Each item is written, and only an entry is stepped over, so no branch is mispredicted.
        for row in rows.map(row) {
            for (column, &item) in row.iter().enumerate() {
                if let (Some(to_column), Some(to_value)) = (columns.get_mut(at), values.get_mut(at))
                {
                    (*to_column, *to_value) = (X::Column::from_usize(column), item);
                }
                at += usize::from(item != T::ZERO);
            }
        }
    };
    Arrays::build(
        dense.device(),
        (rows, Base::Zero, 1),
        &|out| Ok(out.count_rows(work_before, |rows| rows.map(count))),
        &|target| {
            // SAFETY: the arrays are new, and sized by a count of the same items.
            unsafe { target.fill_rows(1, &work_before, &fill) };
            Ok(())
        },
    )
}

/// Writes a canonical matrix's entries among packed, row-major zeros.
pub fn spread<T: Scalar, X: Indices>(a: CsrView<'_, T, X>, items: &mut [T]) {
    let (rows, values, cols) = (a.pattern.host(), a.values.host(), a.shape().1.max(1));
    split::in_pieces(items, GRAIN.next_multiple_of(cols), &|start, items| {
        for (row, items) in (start / cols..).zip(items.chunks_exact_mut(cols)) {
            rows.entries(row..row + 1).for_each(|at| items[rows.column(at)] = values[at]);
        }
    });
}

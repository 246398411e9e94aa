//! Dense conversions on the CPU.
#![allow(unsafe_code)]

use crate::host::simd::LINE;
use crate::ops::vector::cpu::scaled;
use crate::primitives::phases::Arrays;
use crate::primitives::split::{self, GRAIN};
use crate::{Base, CsrView, DenseView, DenseViewMut, Index, Indices, Result, Scalar};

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
        |tally| Ok(tally.count_rows(work_before, |rows| rows.map(count))),
        |target| {
            // SAFETY: the arrays are new, and sized by a count of the same items.
            unsafe { target.fill_rows(1, work_before, fill) };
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

pub fn relay<T: Scalar>(from: DenseView<'_, T>, conjugate: bool, beta: T, to: DenseViewMut<'_, T>) {
    /// The items of a line that are written before the next line's turn.
    const RUN: usize = 32;
    let (source, (_, length), leading) = (from.values.host(), to.frame.lines(), to.frame.leading);
    // A piece has enough lines to use all of each cache line that it reads.
    let lines = (GRAIN / 4 / length).max(LINE / size_of::<T>());
    split::in_pieces(to.values.host(), lines.saturating_mul(leading), &|start, target| {
        for run in (0..length).step_by(RUN).map(|first| first..length.min(first + RUN)) {
            for (line, target) in (start / leading..).zip(target.chunks_mut(leading)) {
                for (at, to) in run.clone().zip(&mut target[run.clone()]) {
                    let item = source[at * from.frame.leading + line];
                    let item = if conjugate { item.conj() } else { item };
                    *to = if beta == T::ZERO { item } else { item + scaled(beta, *to) };
                }
            }
        }
    });
}

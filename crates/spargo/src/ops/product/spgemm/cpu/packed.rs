//! B with each row's columns gathered into words of 64, which makes most matrices' lists several times shorter.

use std::ops::Range;

use super::super::Factors;
use crate::base::{Base, Index, Indices, Result};
use crate::format::Rows;
use crate::format::phases::Arrays;

/// The words of a row of `b`, each with its bits.
pub fn words<X: Indices>(b: Rows<'_, X>, row: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let column = move |column: &X::Column| column.to_usize() - b.base;
    let runs = b.columns[row].chunk_by(move |x, y| column(x) / 64 == column(y) / 64);
    runs.map(move |run| {
        (column(&run[0]) / 64, run.iter().fold(0, |bits, it| bits | 1 << (column(it) % 64)))
    })
}

/// The matrix with words for columns, and their bits for values.
pub fn pack<X: Indices>(factors: Factors<'_, X>, b: Rows<'_, X>) -> Result<Arrays<u64, X>> {
    let work_before = |row| b.start(row) + row;
    let fill = |rows, columns: &mut [X::Column], bits: &mut [u64]| {
        let mut places = columns.iter_mut().zip(bits);
        for (word, (column, bits)) in b.each(rows).flat_map(|row| words(b, row)).zip(&mut places) {
            (*column, *bits) = (X::Column::from_usize(word.0), word.1);
        }
    };
    Arrays::build(
        factors.device(),
        (b.count(), Base::Zero, 1),
        &|out| Ok(out.count_rows(work_before, |rows| b.each(rows).map(|row| words(b, row).count()))),
        &|target| {
            // SAFETY: the arrays are new, and sized by the count.
            unsafe { target.fill_rows(1, &work_before, &fill) };
            Ok(())
        },
    )
}

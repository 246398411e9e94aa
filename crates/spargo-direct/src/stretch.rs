//! Grcar's stretching, which rids a matrix of its dense columns.
//!
//! Wherever pivoting may choose a dense column early, the bound on the factors is a dense matrix. So
//! each such column is cut into pieces. Every piece but the first gets a new unknown, and a new
//! equation that makes it equal to the piece before. The inverse of the matrix is the leading block
//! of the stretched one's inverse.

use crate::matrix::Matrix;
use crate::number::Number;
use crate::{Result, filled};

/// The entries in one piece.
const PIECE: usize = 32;

/// More entries than this make a row or a column dense.
pub fn dense_above(n: usize) -> usize {
    (10 * n.isqrt()).max(4 * PIECE)
}

/// None if no column is dense. A piece takes rows that are neighbours in `order`, so that it ties
/// together few that were apart.
pub fn stretched<T: Number>(a: &Matrix<T>, order: &[usize]) -> Result<Option<Matrix<T>>> {
    let n = a.size();
    let mut lengths = filled(n, 0)?;
    a.columns.iter().for_each(|&column| lengths[column] += 1);
    // Each dense column, with the first of its new unknowns and the end of them.
    let (mut dense, mut size) = (Vec::new(), n);
    for (column, &length) in lengths.iter().enumerate().filter(|it| *it.1 > dense_above(n)) {
        dense.push((column, size..size + length.div_ceil(PIECE) - 1));
        size += length.div_ceil(PIECE) - 1;
    }
    if dense.is_empty() {
        return Ok(None);
    }

    let mut longer = Matrix::with_room(size, a.columns.len() + 2 * (size - n))?;
    longer.offsets.extend(&a.offsets[1..]);
    longer.columns.extend(&a.columns);
    longer.values.extend(&a.values);
    let (mut met, mut entries) = (filled(dense.len(), 0)?, Vec::new());
    for &row in order {
        entries.extend(a.row(row).map(|at| {
            let Ok(which) = dense.binary_search_by_key(&a.columns[at], |it| it.0) else {
                return (a.columns[at], at);
            };
            let piece = met[which] / PIECE;
            met[which] += 1;
            (if piece == 0 { a.columns[at] } else { dense[which].1.start + piece - 1 }, at)
        }));
        entries.sort_unstable();
        for (to, (column, at)) in a.row(row).zip(entries.drain(..)) {
            (longer.columns[to], longer.values[to]) = (column, a.values[at]);
        }
    }
    let one = T::from_parts(1.0, 0.0);
    for (mut before, unknowns) in dense {
        for unknown in unknowns {
            longer.push(std::mem::replace(&mut before, unknown), -one);
            longer.push(unknown, one);
            longer.end_row();
        }
    }
    Ok(Some(longer))
}

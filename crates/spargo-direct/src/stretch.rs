//! Grcar's stretching, which rids a matrix of a few dense columns, such as a constraint's.
//!
//! Since pivoting may choose a dense column early, the bound on U would be a dense matrix. So each
//! such column is cut into pieces. Every piece but one gets a new unknown, and new equations, the
//! links, make them all equal. The matrix's inverse is the leading block of the stretched one's.
//!
//! Pieces and links follow the elimination tree of the other columns. So they join only what the
//! elimination joins anyway, and add little fill.

use crate::matrix::Matrix;
use crate::number::Number;
use crate::order::{Order, dense_above};
use crate::{Result, copied, filled, reserve, room_for};

/// The most entries in a piece.
const PIECE: usize = 16;
/// With more dense columns than this, the links would cost more than they save.
const MOST_DENSE: usize = 32;

/// An equation between two unknowns, to be eliminated just before the row at `place` in the order.
struct Link {
    place: usize,
    /// The place that its later piece came from. Links go in this order, since taking one column's
    /// before another's would leave all the other's pieces waiting in one front.
    origin: usize,
    unknowns: [usize; 2],
}

/// The stretched matrix and an order for its rows, or None if the matrix is better left as it is.
pub fn stretched<T: Number>(a: &Matrix<T>) -> Result<Option<(Matrix<T>, Order)>> {
    let (n, mut lengths) = (a.size(), filled(a.size(), 0)?);
    a.columns.iter().for_each(|&column| lengths[column] += 1);
    let is_dense = |column: usize| lengths[column] > dense_above(n);
    let dense: Vec<_> = (0..n).filter(|&column| is_dense(column)).collect();
    if dense.is_empty() || dense.len() > MOST_DENSE {
        return Ok(None);
    }
    let mut rest = Matrix::with_room(n, a.columns.len())?;
    for row in 0..n {
        let others = a.row(row).filter(|&at| !is_dense(a.columns[at]));
        others.for_each(|at| rest.push(a.columns[at], a.values[at]));
        rest.end_row();
    }
    let order = Order::of_columns(rest.transposed().symbolic())?;
    let parents = order.parents(rest.transposed().symbolic())?;

    let (mut columns, mut links, mut size) = (copied(&a.columns)?, Vec::new(), n);
    for column in dense {
        reserve(&mut links, lengths[column])?;
        let mut fresh = std::iter::once(column).chain(std::iter::repeat_with(|| {
            size += 1;
            size - 1
        }));
        // The unknown of the last piece to reach each place, and its entries. Roots lead to place n.
        let mut open: Vec<Option<(usize, usize)>> = filled(n + 1, None)?;
        let mut enter =
            |open: &mut Option<(usize, usize)>, origin, place, piece: (usize, usize)| {
                let before = open.replace(piece);
                links.extend(before.map(|before| Link {
                    place,
                    origin,
                    unknowns: [before.0, piece.0],
                }));
            };
        for (place, &row) in order.0.iter().enumerate() {
            if let Ok(at) = a.columns[a.row(row)].binary_search(&column) {
                if open[place].is_none_or(|piece| piece.1 == PIECE) {
                    enter(
                        &mut open[place],
                        place,
                        place,
                        (fresh.next().expect("they never end"), 0),
                    );
                }
                let (unknown, entries) = open[place].as_mut().expect("a piece has room");
                (columns[a.offsets[row] + at], *entries) = (*unknown, *entries + 1);
            }
            if let Some(piece) = open[place] {
                let parent = parents[place].min(n);
                enter(&mut open[parent], place, parent, piece);
            }
        }
    }

    let (mut longer, mut entries) =
        (Matrix::with_room(size, columns.len() + 2 * links.len())?, Vec::new());
    let mut append = |row: &mut dyn Iterator<Item = (usize, T)>| {
        entries.extend(row);
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.drain(..).for_each(|(column, value)| longer.push(column, value));
        longer.end_row();
    };
    (0..n).for_each(|row| append(&mut a.row(row).map(|at| (columns[at], a.values[at]))));
    let one = T::from_parts(1.0, 0.0);
    links.sort_by_key(|link| (link.place, link.origin));
    links.iter().for_each(|link| append(&mut link.unknowns.into_iter().zip([one, -one])));

    let (mut sequence, mut linked) = (room_for(size)?, 0);
    for place in 0..=n {
        while links.get(linked).is_some_and(|link| link.place == place) {
            sequence.push(n + linked);
            linked += 1;
        }
        sequence.extend(order.0.get(place));
    }
    Ok(Some((longer, Order::of(sequence)?)))
}

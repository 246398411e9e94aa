//! Matrices whose every value is stored, with no indices.

use super::{Integers, Symmetry, Triplets, Values};
use crate::Result;

#[derive(Clone, Copy)]
pub enum Order {
    Rows,
    /// Column by column: the whole of each, or the lower triangle of a mirrored matrix.
    Columns(Symmetry),
}

pub struct Dense {
    pub shape: (usize, usize),
    pub order: Order,
    pub values: Values,
}

impl Dense {
    /// The entries that are not zero.
    pub fn into_triplets(self) -> Result<Triplets> {
        let Self { shape, order, mut values } = self;
        let (symmetry, line_len) = match order {
            Order::Rows => (Symmetry::General, shape.1),
            Order::Columns(symmetry) => (symmetry, shape.0),
        };
        let first = |line: usize| match symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric | Symmetry::Hermitian => line,
            Symmetry::Skew => line + 1,
        };
        let mut places = (0..).flat_map(|line| (first(line)..line_len).map(move |at| (line, at)));
        let (mut lines, mut within) = (Integers::with_capacity(0)?, Integers::with_capacity(0)?);
        let mut outcome = Ok(());
        values.drop_zeros(|stays| {
            if let (Some((line, at)), true, Ok(())) = (places.next(), stays, &outcome) {
                outcome = lines.push(line).and_then(|()| within.push(at));
            }
        });
        let (rows, columns) = match order {
            Order::Rows => (lines, within),
            Order::Columns(_) => (within, lines),
        };
        outcome.map(|()| Triplets { shape, symmetry, rows, columns, values })
    }
}

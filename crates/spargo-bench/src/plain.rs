//! Matrices as bare host arrays in double precision, for checking results without the library.

use anyhow::{Context, Result, bail, ensure};
use spargo::Dtype;
use spargo_dyn::{Format, Matrix, Number, Vector};

use crate::clock::Contender;

/// The height and the width of a block.
pub type Block = (usize, usize);

/// Which arrays a conversion reads and writes. `None` stands for CSR.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Option<Block>,
    pub to: Option<Block>,
}

impl Conversion {
    /// The two blocks, which for CSR are 1×1.
    pub fn blocks(self) -> [Block; 2] {
        [self.from, self.to].map(|block| block.unwrap_or((1, 1)))
    }
}

/// A peer, and how to read the matrix that it last made.
pub type Peer<'a> = (Contender<'a>, Box<dyn Fn() -> Result<Plain> + 'a>);

/// A pattern, with a value or a block of values for each of its entries.
#[derive(Clone)]
pub struct Plain {
    /// The type that the values stand for.
    pub dtype: Dtype,
    pub shape: (usize, usize),
    pub offsets: Vec<i32>,
    pub columns: Vec<i32>,
    pub values: Vec<Number>,
}

impl Plain {
    pub fn of(a: &Matrix) -> Result<Self> {
        let pattern = a.pattern().view();
        let (offsets, columns) = (pattern.offsets().to_i32s()?, pattern.columns().to_i32s()?);
        Ok(Self {
            dtype: a.dtype(),
            shape: pattern.shape(),
            offsets,
            columns,
            values: a.values().numbers()?,
        })
    }

    /// A matrix of this type and shape, with no rows yet.
    pub fn blank(dtype: Dtype, shape: (usize, usize)) -> Self {
        Self { dtype, shape, offsets: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    /// A matrix like this one, with other rows.
    pub fn with_rows(
        &self,
        rows: impl Iterator<Item = impl Iterator<Item = (i32, Number)>>,
    ) -> Self {
        let mut result = Self::blank(self.dtype, self.shape);
        for row in rows {
            for (column, value) in row {
                result.columns.push(column);
                result.values.push(value);
            }
            result.offsets.push(result.columns.len() as i32);
        }
        result
    }

    pub fn into_matrix(self) -> Result<Matrix> {
        let (offsets, columns) = (Vector::from(self.offsets), Vector::from(self.columns));
        let values = Vector::from_numbers(self.dtype, &self.values)?;
        Ok(Matrix::compressed(
            self.shape,
            Format::GENERAL,
            offsets.as_slice(),
            columns.as_slice(),
            values,
        )?)
    }

    /// The (column, value) entries of each row.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (i32, Number)>> {
        self.offsets.windows(2).map(|ends| {
            (ends[0] as usize..ends[1] as usize).map(|at| (self.columns[at], self.values[at]))
        })
    }

    /// The size of the three arrays in their own types.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.offsets[..])
            + size_of_val(&self.columns[..])
            + self.values.len() * self.dtype.bytes()
    }

    /// Checks that `found` has this pattern, and these values but for a rounding of the largest.
    pub fn check(&self, who: &str, found: &Self) -> Result<()> {
        ensure!(
            (found.shape, &found.offsets, &found.columns)
                == (self.shape, &self.offsets, &self.columns),
            "{who} gave a wrong pattern"
        );
        let sizes = self.values.iter().map(Number::l1_norm).filter(|size| size.is_finite());
        let tolerance = 8.0 * self.dtype.epsilon() * sizes.fold(0.0, f64::max);
        for (at, (&found, &expected)) in found.values.iter().zip(&self.values).enumerate() {
            let is_close = (found - expected).l1_norm() <= tolerance;
            if expected.is_finite() && !is_close {
                bail!("{who} gave {found} for entry {at}, not {expected}");
            }
        }
        Ok(())
    }
}

/// The block-diagonal matrix of this many copies of `a`.
pub fn along_diagonal(a: &Matrix, copies: usize) -> Result<Matrix> {
    let (one, (rows, cols)) = (Plain::of(a)?, a.shape());
    let largest = rows.max(cols).max(a.nnz()).saturating_mul(copies);
    i32::try_from(largest).context("the copies pass 32-bit indices")?;
    let shifted = |copy| {
        one.rows()
            .map(move |row| row.map(move |(column, value)| (column + (copy * cols) as i32, value)))
    };
    Plain { shape: (rows * copies, cols * copies), ..one.with_rows((0..copies).flat_map(shifted)) }
        .into_matrix()
}

#[cfg(test)]
pub fn one_row(cols: usize, entries: &[(i32, f64)]) -> Plain {
    let row = entries.iter().map(|&(column, value)| (column, value.into()));
    Plain::blank(Dtype::F64, (1, cols)).with_rows([row].into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_pattern_or_value_fails_the_check() {
        let passes = [(0, 1.0), (1, 1.0), (0, 1.000_000_001), (0, f64::NAN)]
            .map(|entry| one_row(2, &[(0, 1.0)]).check("it", &one_row(2, &[entry])).is_ok());
        assert_eq!(passes, [true, false, false, false]);
    }

    #[test]
    fn copies_stand_along_the_diagonal() {
        let twice =
            along_diagonal(&one_row(3, &[(0, 1.0), (2, 2.0)]).into_matrix().unwrap(), 2).unwrap();
        let Plain { shape, offsets, columns, .. } = Plain::of(&twice).unwrap();
        assert_eq!((shape, offsets, columns), ((2, 6), vec![0, 2, 4], vec![0, 2, 3, 5]));
    }
}

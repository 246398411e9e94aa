//! Matrices as bare host arrays, for checking results without the library.

use anyhow::{Result, bail, ensure};
use spargo::{Csr, Scalar};

#[derive(Clone)]
pub struct Plain<T> {
    pub shape: (usize, usize),
    pub offsets: Vec<i32>,
    pub columns: Vec<i32>,
    pub values: Vec<T>,
}

impl<T: Scalar> Plain<T> {
    pub fn of(a: &Csr<T>) -> Result<Self> {
        let (offsets, columns) = (a.pattern().offsets().to_vec()?, a.pattern().columns().to_vec()?);
        Ok(Self { shape: a.shape(), offsets, columns, values: a.values().to_vec()? })
    }

    pub fn from_rows(
        shape: (usize, usize),
        rows: impl Iterator<Item = impl Iterator<Item = (i32, T)>>,
    ) -> Self {
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len() as i32);
        }
        Self { shape, offsets, columns: entries.0, values: entries.1 }
    }

    pub fn into_csr(self) -> Result<Csr<T>> {
        Ok(Csr::new(self.shape, self.offsets, self.columns, self.values)?)
    }

    /// The (column, value) entries of each row.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (i32, T)>> {
        self.offsets.windows(2).map(|ends| {
            (ends[0] as usize..ends[1] as usize).map(|at| (self.columns[at], self.values[at]))
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.offsets[..])
            + size_of_val(&self.columns[..])
            + size_of_val(&self.values[..])
    }

    /// Checks that `found` has this pattern, and these values but for a rounding of the largest.
    pub fn check(&self, who: &str, found: &Self) -> Result<()> {
        ensure!(
            (found.shape, &found.offsets, &found.columns)
                == (self.shape, &self.offsets, &self.columns),
            "{who} gave a wrong pattern"
        );
        let size = |value: T| value.to_re_im().0.abs() + value.to_re_im().1.abs();
        let epsilon = if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        let tolerance = 8.0
            * epsilon
            * self
                .values
                .iter()
                .map(|&value| size(value))
                .filter(|size| size.is_finite())
                .fold(0.0, f64::max);
        for (at, (&found, &expected)) in found.values.iter().zip(&self.values).enumerate() {
            let is_close = size(found - expected) <= tolerance;
            if size(expected).is_finite() && !is_close {
                bail!("{who} gave {found:?} for entry {at}, not {expected:?}");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_pattern_or_value_fails_the_check() {
        let one = |column, value: f64| {
            Plain::from_rows((1, 2), [[(column, value)].into_iter()].into_iter())
        };
        let passes = [(0, 1.0), (1, 1.0), (0, 1.000_000_001), (0, f64::NAN)]
            .map(|(column, value)| one(0, 1.0).check("it", &one(column, value)).is_ok());
        assert_eq!(passes, [true, false, false, false]);
    }
}

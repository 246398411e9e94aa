//! The matrix as it is factored: without stored zeros, and scaled by powers of two, which is exact.

use std::ops::Range;

use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};

use crate::number::{LongSum, Number};
use crate::{Fault, Input, Result, System, copied, filled, room_for};

/// Each pass of Ruiz's scaling halves the spread of the exponents, which starts below 2¹².
const MOST_PASSES: usize = 12;

/// A square matrix in CSR, whose rows ascend.
pub struct Matrix<T> {
    pub offsets: Vec<usize>,
    pub columns: Vec<usize>,
    pub values: Vec<T>,
}

/// What the rows and the columns were multiplied by.
pub struct Scales {
    pub rows: Vec<f64>,
    pub columns: Vec<f64>,
}

impl<T: Number> Matrix<T> {
    pub fn new(input: Input<'_>) -> Result<Self> {
        let mut a = Self::with_room(input.offsets.len() - 1, input.columns.len())?;
        for (row, ends) in input.offsets.windows(2).enumerate() {
            for at in ends[0]..ends[1] {
                match T::read(input.values, at) {
                    value if value.size() == 0.0 => {}
                    value if value.size().is_finite() => a.push(input.columns[at], value),
                    _ => return Err(Fault::NotFinite(row, input.columns[at])),
                }
            }
            a.end_row();
        }
        Ok(a)
    }

    /// No rows yet.
    pub fn with_room(rows: usize, entries: usize) -> Result<Self> {
        let mut offsets = room_for(rows + 1)?;
        offsets.push(0);
        Ok(Self { offsets, columns: room_for(entries)?, values: room_for(entries)? })
    }

    pub fn push(&mut self, column: usize, value: T) {
        self.columns.push(column);
        self.values.push(value);
    }

    pub fn end_row(&mut self) {
        self.offsets.push(self.columns.len());
    }

    pub fn size(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn row(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    /// The same arrays as faer reads them, by columns.
    pub fn transposed(&self) -> SparseColMatRef<'_, usize, T> {
        let n = self.size();
        let pattern =
            SymbolicSparseColMatRef::new_checked(n, n, &self.offsets, None, &self.columns);
        SparseColMatRef::new(pattern, &self.values)
    }

    /// The transpose, in arrays of its own.
    pub fn transpose(&self) -> Result<Self> {
        let mut offsets = filled(self.offsets.len(), 0)?;
        self.columns.iter().for_each(|&column| offsets[column] += 1);
        (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
        let (mut columns, mut values) = (copied(&self.columns)?, copied(&self.values)?);
        for row in (0..self.size()).rev() {
            for at in self.row(row) {
                let to = &mut offsets[self.columns[at]];
                *to -= 1;
                (columns[*to], values[*to]) = (row, self.values[at]);
            }
        }
        Ok(Self { offsets, columns, values })
    }

    /// The entry, which is zero if it is not stored.
    fn get(&self, row: usize, column: usize) -> [f64; 2] {
        let found = self.columns[self.row(row)].binary_search(&column);
        found.map_or([0.0; 2], |at| self.values[self.offsets[row] + at].parts())
    }

    /// Whether the diagonal is positive, and the matrix Hermitian but for the rounding of its
    /// assembly. That is judged beside the diagonal, as are the errors of Cholesky's method.
    pub fn may_be_definite(&self) -> Result<bool> {
        let mut roots = room_for(self.size())?;
        roots.extend((0..self.size()).map(|row| self.get(row, row)[0].sqrt()));
        let is_mirrored = |row: usize, at: usize| {
            let column = self.columns[at];
            let ([re, im], image) = (self.values[at].parts(), self.get(column, row));
            let gap = (re - image[0]).abs().max((im + image[1]).abs());
            gap <= 2.0 * f64::EPSILON * roots[row] * roots[column]
        };
        Ok(roots.iter().all(|&root| root > 0.0)
            && (0..self.size()).all(|row| self.row(row).all(|at| is_mirrored(row, at))))
    }

    /// Brings a positive diagonal near 1, and keeps the symmetry.
    pub fn scale_by_diagonal(&mut self) -> Result<Scales> {
        let mut rows = room_for(self.size())?;
        rows.extend((0..self.size()).map(|row| inverse_root(self.get(row, row)[0])));
        let scales = Scales { columns: copied(&rows)?, rows };
        self.scale(&scales);
        Ok(scales)
    }

    /// Brings the largest entry of each row and column near 1. None may be empty.
    pub fn equilibrate(&mut self) -> Result<Scales> {
        let n = self.size();
        let ones = || Ok(Scales { rows: filled(n, 1.0)?, columns: filled(n, 1.0)? });
        let (mut total, mut step) = (ones()?, ones()?);
        for _ in 0..MOST_PASSES {
            step.columns.fill(0.0);
            for row in 0..n {
                step.rows[row] = self.row(row).fold(0.0, |largest: f64, at| {
                    let (size, column) = (self.values[at].size(), self.columns[at]);
                    step.columns[column] = step.columns[column].max(size);
                    largest.max(size)
                });
            }
            let mut is_settled = true;
            let steps = step.rows.iter_mut().chain(&mut step.columns);
            for (step, total) in steps.zip(total.rows.iter_mut().chain(&mut total.columns)) {
                *step = inverse_root(*step);
                *step = if (*total * *step).is_normal() { *step } else { 1.0 };
                *total *= *step;
                is_settled &= *step == 1.0;
            }
            if is_settled {
                break;
            }
            self.scale(&step);
        }
        Ok(total)
    }

    fn scale(&mut self, scales: &Scales) {
        for row in 0..self.size() {
            for at in self.row(row) {
                self.values[at] =
                    self.values[at] * scales.rows[row] * scales.columns[self.columns[at]];
            }
        }
    }

    /// Replaces b by the system's residual, rounded only once.
    pub fn subtract_product(&self, system: System, x: &[T], b: &mut [T]) -> Result<()> {
        let mut sums = room_for(b.len())?;
        sums.extend(b.iter().map(|&item| LongSum::new(item)));
        for row in 0..self.size() {
            for at in self.row(row) {
                let (column, [re, im]) = (self.columns[at], self.values[at].parts());
                let (to, from) = if system.transposed { (column, row) } else { (row, column) };
                let negated = T::from_parts(-re, if system.conjugated { im } else { -im });
                sums[to].add_product(negated, x[from]);
            }
        }
        b.iter_mut().zip(sums).for_each(|(item, sum)| *item = sum.rounded());
        Ok(())
    }
}

/// A power of two near 1/√size. It is 1 for sizes from ½ up to 2.
fn inverse_root(size: f64) -> f64 {
    const BIAS: i64 = 1023;
    let exponent = (size.to_bits() >> 52) as i64 - BIAS;
    f64::from_bits(((BIAS - (exponent + 1).div_euclid(2)) as u64) << 52)
}

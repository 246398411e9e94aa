//! The facts about a matrix that `info` reports.

use anyhow::{Context, Result};
use rayon::prelude::*;
use spargo::internal::install;
use spargo::{Csr, Dtype, Index, Indices, Scalar};

use crate::best_block::BlockCost;

pub struct Survey {
    pub shape: (usize, usize),
    pub entries: usize,
    pub dtype: Dtype,
    /// Of an offset and of a column.
    pub index_bits: (usize, usize),
    pub bytes: usize,
    /// The blocks that take fewer bytes than that, if any do.
    pub best_block: Option<BlockCost>,
    pub stored_zeros: usize,
    pub not_finite: usize,
    /// How far entries reach below the diagonal, and above it.
    pub bandwidth: (usize, usize),
    pub symmetry: &'static str,
    pub row_lengths: RowLengths,
}

impl Survey {
    /// Surveys a matrix as files give it: on the host, counted from 0, with sorted rows.
    pub fn of<T: Scalar, X: Indices>(a: &Csr<T, X>) -> Result<Self> {
        let arrays = (
            a.pattern().offsets().as_host(),
            a.pattern().columns().as_host(),
            a.values().as_host(),
        );
        let ((offsets, columns), values) =
            arrays.0.zip(arrays.1).zip(arrays.2).context("the matrix is not on the host")?;
        let rows = Rows { offsets, columns };
        let finite = |(re, im): (f64, f64)| re.is_finite() && im.is_finite();
        Ok(Self {
            shape: a.shape(),
            entries: a.nnz(),
            dtype: T::DTYPE,
            index_bits: (8 * size_of::<X::Offset>(), 8 * size_of::<X::Column>()),
            bytes: size_of_val(offsets) + size_of_val(columns) + size_of_val(values),
            best_block: BlockCost::best(a)?,
            stored_zeros: values.iter().filter(|&&value| value == T::ZERO).count(),
            not_finite: values.iter().filter(|value| !finite(value.to_re_im())).count(),
            bandwidth: rows.bandwidth(),
            symmetry: match a.shape().0 == a.shape().1 {
                true => rows.symmetry(&|at| values[at].to_re_im()),
                false => "none",
            },
            row_lengths: RowLengths::of(offsets),
        })
    }
}

struct Rows<'a, O, C> {
    offsets: &'a [O],
    columns: &'a [C],
}

/// The kinds of symmetry, from the most telling.
const SYMMETRIES: [&str; 4] = ["symmetric", "hermitian", "skew-symmetric", "structural"];

impl<O: Index, C: Index> Rows<'_, O, C> {
    /// Where a row starts, and its columns.
    fn row(&self, row: usize) -> (usize, &[C]) {
        let start = self.offsets[row].to_usize();
        (start, &self.columns[start..self.offsets[row + 1].to_usize()])
    }

    fn bandwidth(&self) -> (usize, usize) {
        (0..self.offsets.len() - 1).fold((0, 0), |(below, above), row| {
            let columns = self.row(row).1;
            let [first, last] = [columns.first(), columns.last()]
                .map(|end| end.map_or(row, |column| column.to_usize()));
            (below.max(row.saturating_sub(first)), above.max(last.saturating_sub(row)))
        })
    }

    /// Compares each entry of a square matrix with the one across the diagonal, exactly.
    fn symmetry(&self, value: &(dyn Fn(usize) -> (f64, f64) + Sync)) -> &'static str {
        let same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
        let both = |a: [bool; 4], b: [bool; 4]| {
            Some(std::array::from_fn(|kind| a[kind] && b[kind]))
                .filter(|holds| holds.contains(&true))
        };
        let of_row = |row: usize| {
            let (start, columns) = self.row(row);
            (start..).zip(columns).try_fold([true; 4], |holds, (at, column)| {
                let (across_start, across) = self.row(column.to_usize());
                let mirror = across.binary_search(&C::from_usize(row)).ok();
                let ((re, im), image) =
                    (value(at), mirror.map_or((0.0, 0.0), |at| value(across_start + at)));
                let is = |re, im| same(re, image.0) && same(im, image.1);
                both(holds, [is(re, im), is(re, -im), is(-re, -im), mirror.is_some()])
            })
        };
        let rows = (0..self.offsets.len() - 1).into_par_iter();
        let holds = install(|| rows.map(of_row).try_reduce(|| [true; 4], both)).unwrap_or_default();
        holds.iter().position(|&holds| holds).map_or("none", |kind| SYMMETRIES[kind])
    }
}

/// How many rows there are of each length, up to the longest.
pub struct RowLengths(Vec<usize>);

impl RowLengths {
    fn of<O: Index>(offsets: &[O]) -> Self {
        let lengths = || offsets.windows(2).map(|ends| ends[1].to_usize() - ends[0].to_usize());
        let mut counts = vec![0; lengths().max().unwrap_or(0) + 1];
        lengths().for_each(|length| counts[length] += 1);
        Self(counts)
    }

    pub fn empty(&self) -> usize {
        self.0[0]
    }

    pub fn least(&self) -> usize {
        self.0.iter().position(|&count| count > 0).unwrap_or(0)
    }

    pub fn most(&self) -> usize {
        self.0.len() - 1
    }

    /// The lower one, if there are two.
    pub fn median(&self) -> usize {
        let (half, mut seen) = (self.0.iter().sum::<usize>().div_ceil(2), 0);
        let reached = self.0.iter().position(|count| {
            seen += count;
            seen >= half
        });
        reached.unwrap_or(0)
    }

    /// The shortest and the longest length of each class, and its rows. The classes are 0, 1, 2–3,
    /// 4–7 and so on, cut to the lengths that occur.
    pub fn histogram(&self) -> Vec<(usize, usize, usize)> {
        let (least, most) = (self.least(), self.most());
        let class_end = |length: usize| ((length + 1).next_power_of_two() - 1).min(most);
        let starts = std::iter::successors(Some(least), |&start| {
            Some(class_end(start) + 1).filter(|&next| next <= most)
        });
        starts
            .map(|start| (start, class_end(start), self.0[start..=class_end(start)].iter().sum()))
            .collect()
    }
}

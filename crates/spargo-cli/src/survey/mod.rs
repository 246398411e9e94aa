//! The facts about a matrix that `info` reports.

mod best_block;

use anyhow::Result;
pub use best_block::BlockCost;
use rayon::prelude::*;
use spargo::Dtype;
use spargo::internal::install;
use spargo_dyn::{HostRows, Matrix, Number};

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
    /// The least and the greatest finite value, or for a complex type magnitude, if there is one.
    pub range: Option<(f64, f64)>,
    /// The places on the main diagonal that hold zero, stored or not.
    pub zero_diagonals: usize,
    /// How far entries reach below the diagonal, and above it.
    pub bandwidth: (usize, usize),
    pub symmetry: &'static str,
    pub row_lengths: RowLengths,
}

impl Survey {
    /// Surveys a CSR matrix on the CPU.
    pub fn of(a: &Matrix) -> Result<Self> {
        let (rows, (count, cols)) = (&a.host_rows()?, a.shape());
        let values = || (0..a.nnz()).map(|at| rows.value(at));
        let size = |value: Number| if a.dtype().is_complex() { value.norm() } else { value.re };
        let sizes = values().filter(|value| value.is_finite()).map(size);
        let is_zero =
            |&at: &usize| rows.find(at, at).is_none_or(|at| rows.value(at) == Number::ZERO);
        Ok(Self {
            shape: a.shape(),
            entries: a.nnz(),
            dtype: a.dtype(),
            index_bits: a.width().dtypes().map(|dtype| 8 * dtype.bytes()).into(),
            bytes: a.bytes(),
            best_block: BlockCost::best(a)?,
            stored_zeros: values().filter(|&value| value == Number::ZERO).count(),
            not_finite: values().filter(|value| !value.is_finite()).count(),
            range: sizes.map(|size| (size, size)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
            zero_diagonals: (0..count.min(cols)).filter(is_zero).count(),
            bandwidth: bandwidth(rows, count),
            symmetry: if count == cols { symmetry(rows, count) } else { "none" },
            row_lengths: RowLengths::of(rows, count),
        })
    }
}

/// The kinds of symmetry, from the most telling.
const SYMMETRIES: [&str; 4] = ["symmetric", "hermitian", "skew-symmetric", "structural"];

fn bandwidth(rows: &HostRows<'_>, count: usize) -> (usize, usize) {
    (0..count).fold((0, 0), |(below, above), row| {
        let [first, last] = [rows.row(row).next(), rows.row(row).next_back()]
            .map(|end| end.map_or(row, |at| rows.column(at)));
        (below.max(row.saturating_sub(first)), above.max(last.saturating_sub(row)))
    })
}

/// Compares each entry of a square matrix with the one across the diagonal, exactly.
fn symmetry(rows: &HostRows<'_>, count: usize) -> &'static str {
    let same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
    let both = |a: [bool; 4], b: [bool; 4]| {
        Some(std::array::from_fn(|kind| a[kind] && b[kind])).filter(|holds| holds.contains(&true))
    };
    let of_row = |row: usize| {
        rows.row(row).try_fold([true; 4], |holds, at| {
            let mirror = rows.find(rows.column(at), row);
            let (Number { re, im }, image) =
                (rows.value(at), mirror.map_or(Number::ZERO, |at| rows.value(at)));
            let is = |re, im| same(re, image.re) && same(im, image.im);
            both(holds, [is(re, im), is(re, -im), is(-re, -im), mirror.is_some()])
        })
    };
    let holds = install(|| (0..count).into_par_iter().map(of_row).try_reduce(|| [true; 4], both))
        .unwrap_or_default();
    holds.iter().position(|&holds| holds).map_or("none", |kind| SYMMETRIES[kind])
}

/// How many rows there are of each length, up to the longest.
pub struct RowLengths(Vec<usize>);

impl RowLengths {
    fn of(rows: &HostRows<'_>, count: usize) -> Self {
        let lengths = || (0..count).map(|row| rows.row(row).len());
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

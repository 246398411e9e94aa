//! Plain host block matrices for oracles to read.

use std::collections::BTreeMap;
use std::fmt::Debug;

use fastrand::Rng;

use super::{Columns, Sample, assert_same, small_values};
use crate::{Base, Bsr, Csr, Device, Indices, Layout, Scalar};

/// Shapes that divide each other or not, some taller or wider than a warp.
pub const BLOCK_SHAPES: [(usize, usize); 10] =
    [(1, 1), (3, 3), (4, 2), (2, 5), (1, 7), (8, 8), (33, 1), (2, 70), (64, 64), (129, 7)];

pub fn any_block(rng: &mut Rng) -> (usize, usize) {
    (rng.usize(1..10), rng.usize(1..10))
}

pub fn any_layout(rng: &mut Rng) -> Layout {
    if rng.bool() { Layout::RowMajor } else { Layout::ColumnMajor }
}

#[derive(Clone, Debug)]
pub struct BlockSample<T> {
    pub shape: (usize, usize),
    pub block: (usize, usize),
    pub layout: Layout,
    /// Each block's row, column and dense values, by row.
    pub blocks: Vec<(usize, usize, Vec<T>)>,
}

impl<T: Scalar> BlockSample<T> {
    /// The definition of the conversion to blocks.
    pub fn of(a: &Sample<T>, block: (usize, usize), layout: Layout) -> Self {
        let mut sample = Self { shape: a.shape, block, layout, blocks: Vec::new() };
        let mut blocks = BTreeMap::new();
        for (row, column, value) in a.entries() {
            let dense = blocks
                .entry((row / block.0, column / block.1))
                .or_insert_with(|| vec![T::ZERO; block.0 * block.1]);
            dense[sample.place(row % block.0, column % block.1)] += value;
        }
        sample.blocks =
            blocks.into_iter().map(|((row, column), dense)| (row, column, dense)).collect();
        sample
    }

    /// Block rows of these lengths, unsorted and with repeats unless `canonical`. The shape is
    /// random in how much it leaves to padding, which holds NaN.
    pub fn random(
        rng: &mut Rng,
        lengths: &[usize],
        block_cols: usize,
        block: (usize, usize),
        canonical: bool,
    ) -> Self {
        let pattern = Sample::<T>::random(rng, lengths, block_cols, Columns::Anywhere);
        let pattern = if canonical { pattern.canonical() } else { pattern };
        let mut side = |blocks: usize, size: usize| {
            (blocks * size).saturating_sub(rng.usize(..size) * rng.usize(..3).min(1))
        };
        let shape = (side(lengths.len(), block.0), side(block_cols, block.1));
        let mut sample = Self { shape, block, layout: any_layout(rng), blocks: Vec::new() };
        for (row, column, _) in pattern.entries() {
            let mut dense = vec![T::from_re_im(f64::NAN, f64::NAN); block.0 * block.1];
            for ((.., place), value) in
                sample.inside(row, column).zip(small_values(rng, dense.len()))
            {
                dense[place] = value;
            }
            sample.blocks.push((row, column, dense));
        }
        sample
    }

    fn place(&self, i: usize, j: usize) -> usize {
        if self.layout == Layout::RowMajor { i * self.block.1 + j } else { j * self.block.0 + i }
    }

    /// The row, column and place of each of a block's values that is not padding.
    pub fn inside(&self, row: usize, column: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        let (height, width) = self.block;
        (0..height * width)
            .map(move |k| {
                (
                    row * height + k / width,
                    column * width + k % width,
                    self.place(k / width, k % width),
                )
            })
            .filter(|&(row, column, _)| row < self.shape.0 && column < self.shape.1)
    }

    /// The definition of the conversion to CSR.
    pub fn entries(&self) -> Sample<T> {
        let entries = self.blocks.iter().flat_map(|(row, column, dense)| {
            self.inside(*row, *column).map(|(row, column, place)| (row, column, dense[place]))
        });
        Sample::from_entries(self.shape, entries)
    }

    fn pattern(&self) -> Sample<T> {
        let mut rows = vec![Vec::new(); self.shape.0.div_ceil(self.block.0)];
        self.blocks.iter().for_each(|&(row, column, _)| rows[row].push((column, T::ZERO)));
        Sample::from_rows(self.shape.1.div_ceil(self.block.1), rows)
    }

    fn values(&self) -> Vec<T> {
        self.blocks.iter().flat_map(|block| &block.2).copied().collect()
    }

    pub fn on<X: Indices>(&self, device: &Device, base: Base) -> Bsr<T, X> {
        let (pattern, _) = self.pattern().on(&Device::cpu(), base).into_parts();
        let matrix = Bsr::from_pattern(self.shape, self.block, self.layout, pattern, self.values());
        matrix.unwrap().into_device(device).unwrap()
    }

    /// Asserts that `matrix` stores exactly this, padding included.
    #[track_caller]
    pub fn assert_is<X: Indices>(&self, matrix: &Bsr<T, X>, context: impl Debug) {
        let context = (context, self.shape, self.block, self.layout);
        let found = (matrix.shape(), matrix.block_shape(), matrix.layout());
        assert_eq!(found, (self.shape, self.block, self.layout), "{context:?}");
        let zeros = crate::Vector::zeros(matrix.device(), matrix.block_count()).unwrap();
        self.pattern()
            .assert_is(&Csr::from_pattern(matrix.pattern().clone(), zeros).unwrap(), &context);
        assert_same(&matrix.values().to_vec().unwrap(), &self.values(), &context);
    }
}

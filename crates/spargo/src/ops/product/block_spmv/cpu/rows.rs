//! One thread's block rows.
//!
//! The loops are plain ones, since an iterator's `fold` may not be inlined, and would then lose AVX2.
#![allow(clippy::needless_range_loop)]

use std::ops::Range;

use crate::base::{Index, Indices, Scalar, scaled};
use crate::cpu::simd::{if_vectorised, prefetch_after};
use crate::cpu::split;
use crate::format::{Blocking, Layout, Rows};
use crate::ops::product::spmv::Op;

pub struct Product<'a, T, X: Indices> {
    pub op: Op,
    pub alpha: T,
    pub blocking: Blocking,
    pub a: Rows<'a, X>,
    pub values: &'a [T],
    pub x: &'a [T],
    pub beta: T,
}

impl<T: Scalar, X: Indices> Product<'_, T, X> {
    pub fn parts(&self, count: usize) -> Vec<Range<usize>> {
        split::by_cost(self.a.count(), count, &|row| self.a.start(row) + row)
    }

    /// Sets these block rows' part of y, or if the matrix is transposed, adds their terms to all of it.
    pub fn run(&self, rows: Range<usize>, y: &mut [T]) {
        let unrolled = if_vectorised(
            #[inline(always)]
            || self.run_by_shape(rows.clone(), y),
        );
        if unrolled.is_err() {
            self.run_any_shape(rows, y);
        }
    }

    #[inline(always)]
    fn run_by_shape(&self, rows: Range<usize>, y: &mut [T]) {
        match self.blocking.block {
            (2, 2) => self.run_square::<2>(rows, y),
            (3, 3) => self.run_square::<3>(rows, y),
            (4, 4) => self.run_square::<4>(rows, y),
            (6, 6) => self.run_square::<6>(rows, y),
            _ => self.run_any_shape(rows, y),
        }
    }

    #[inline(always)]
    fn run_any_shape(&self, rows: Range<usize>, y: &mut [T]) {
        if self.op == Op::None { self.gather(rows, y) } else { self.scatter(rows, y) }
    }

    #[inline(always)]
    fn run_square<const N: usize>(&self, rows: Range<usize>, y: &mut [T]) {
        match (self.op, self.blocking.layout) {
            (Op::None, _) => self.gather_square::<N>(rows, y),
            (_, Layout::RowMajor) => self.scatter_square::<N>(rows, (N, 1), y),
            (_, Layout::ColumnMajor) => self.scatter_square::<N>(rows, (1, N), y),
        }
    }

    /// The block column and the values of each block of a row.
    #[inline(always)]
    fn blocks(&self, blocks: Range<usize>, area: usize) -> impl Iterator<Item = (usize, &[T])> {
        let values = self.values[blocks.start * area..blocks.end * area].chunks_exact(area);
        self.a.columns[blocks].iter().map(|column| column.to_usize() - self.a.base).zip(values)
    }

    #[inline(always)]
    fn finish(&self, is_empty: bool, sums: &[T], y: &mut [T]) {
        // An infinite α must not make NaN of a row with no entries.
        let alpha = if is_empty { T::ZERO } else { self.alpha };
        for (y, &sum) in y.iter_mut().zip(sums) {
            *y = alpha * sum + scaled(self.beta, *y);
        }
    }

    /// Keeps a sum for each place of a block, so that lanes meet only at the end of a row.
    #[inline(always)]
    fn gather_square<const N: usize>(&self, rows: Range<usize>, y: &mut [T]) {
        let row_major = self.blocking.layout == Layout::RowMajor;
        for (blocks, y) in self.a.each(rows).zip(y.chunks_mut(N)) {
            let (mut sums, is_empty) = ([T::ZERO; N], blocks.is_empty());
            if row_major {
                let places = self.sum_places::<N>(blocks, &mut sums, |_, j| j);
                for j in 0..N {
                    for i in 0..N {
                        sums[i] += places[i][j];
                    }
                }
            } else {
                let places = self.sum_places::<N>(blocks, &mut sums, |j, _| j);
                for line in &places {
                    add(&mut sums, line);
                }
            }
            self.finish(is_empty, &sums, y);
        }
    }

    /// `column` gives that of a place in a block. A block with padding adds to `edge` instead.
    #[inline(always)]
    fn sum_places<const N: usize>(
        &self,
        blocks: Range<usize>,
        edge: &mut [T],
        column: impl Fn(usize, usize) -> usize,
    ) -> [[T; N]; N] {
        let mut places = [[T::ZERO; N]; N];
        for (block_column, block) in self.blocks(blocks, N * N) {
            prefetch_after(block);
            let x = &self.x[block_column * N..];
            let Some(x) = x.first_chunk::<N>() else {
                self.add_edge(block, x, edge);
                continue;
            };
            for (major, line) in places.iter_mut().enumerate() {
                for (minor, sum) in line.iter_mut().enumerate() {
                    *sum += block[major * N + minor] * x[column(major, minor)];
                }
            }
        }
        places
    }

    #[cold]
    fn add_edge(&self, block: &[T], x: &[T], sums: &mut [T]) {
        add_product(block, self.blocking.strides(), x, sums, |value| value);
    }

    #[inline(always)]
    fn gather(&self, rows: Range<usize>, y: &mut [T]) {
        let (height, strides) = (self.blocking.block.0, self.blocking.strides());
        let mut sums = vec![T::ZERO; height.min(y.len())];
        for (blocks, y) in self.a.each(rows).zip(y.chunks_mut(height)) {
            let is_empty = blocks.is_empty();
            sums.fill(T::ZERO);
            for (column, block) in self.blocks(blocks, self.blocking.area()) {
                prefetch_after(block);
                add_product(
                    block,
                    strides,
                    &self.x[self.blocking.columns_of(column)],
                    &mut sums,
                    |value| value,
                );
            }
            self.finish(is_empty, &sums, y);
        }
    }

    #[inline(always)]
    fn scatter_square<const N: usize>(
        &self,
        rows: Range<usize>,
        strides: (usize, usize),
        y: &mut [T],
    ) {
        let conjugates = self.op == Op::ConjugateTranspose;
        let read = |value: T| if conjugates { value.conj() } else { value };
        for (row, blocks) in rows.clone().zip(self.a.each(rows)) {
            let Some(x) = self.x[row * N..].first_chunk::<N>() else {
                return self.scatter_edge(row, y);
            };
            let x = x.map(|x| self.alpha * x);
            for (column, block) in self.blocks(blocks, N * N) {
                prefetch_after(block);
                let mut sums = [T::ZERO; N];
                for i in 0..N {
                    for j in 0..N {
                        sums[j] += read(block[i * strides.0 + j * strides.1]) * x[i];
                    }
                }
                let y = &mut y[column * N..];
                // The first call has a known length, and so is unrolled.
                if y.len() >= N { add(&mut y[..N], &sums) } else { add(y, &sums) }
            }
        }
    }

    /// The last block row, which has padding.
    #[cold]
    fn scatter_edge(&self, row: usize, y: &mut [T]) {
        self.scatter(row..row + 1, y);
    }

    #[inline(always)]
    fn scatter(&self, rows: Range<usize>, y: &mut [T]) {
        let (row_stride, column_stride) = self.blocking.strides();
        let conjugates = self.op == Op::ConjugateTranspose;
        let read = |value: T| if conjugates { value.conj() } else { value };
        let mut x = Vec::new();
        for (row, blocks) in rows.clone().zip(self.a.each(rows)) {
            x.clear();
            x.extend(self.x[self.blocking.rows_of(row)].iter().map(|&x| self.alpha * x));
            for (column, block) in self.blocks(blocks, self.blocking.area()) {
                add_product(
                    block,
                    (column_stride, row_stride),
                    &x,
                    &mut y[self.blocking.columns_of(column)],
                    read,
                );
            }
        }
    }
}

/// Adds to `sums` the product of `x` and the block's first `sums.len()` rows and `x.len()` columns.
#[inline(always)]
fn add_product<T: Scalar>(
    block: &[T],
    strides: (usize, usize),
    x: &[T],
    sums: &mut [T],
    read: impl Fn(T) -> T,
) {
    const LANES: usize = 8;
    if strides.0 == 1 && (strides.1 > 1 || x.len() == 1) {
        for (j, &x) in x.iter().enumerate() {
            for (sum, &value) in sums.iter_mut().zip(&block[j * strides.1..]) {
                *sum += read(value) * x;
            }
        }
        return;
    }
    let (x_chunks, x_rest) = x.as_chunks::<LANES>();
    for (i, sum) in sums.iter_mut().enumerate() {
        let (chunks, rest) = block[i * strides.0..][..x.len()].as_chunks::<LANES>();
        let mut own = T::ZERO;
        if !chunks.is_empty() {
            let mut lanes = [T::ZERO; LANES];
            for (values, x) in chunks.iter().zip(x_chunks) {
                for lane in 0..LANES {
                    lanes[lane] += read(values[lane]) * x[lane];
                }
            }
            for lane in 0..LANES / 2 {
                own += lanes[lane] + lanes[lane + LANES / 2];
            }
        }
        for (&value, &x) in rest.iter().zip(x_rest) {
            own += read(value) * x;
        }
        *sum += own;
    }
}

#[inline(always)]
fn add<T: Scalar>(sums: &mut [T], terms: &[T]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

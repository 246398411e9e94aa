//! The product on the CPU, and the choice of its strategy.
//!
//! A plan cuts the rows into tiles whose values fit the nearest cache. It takes a tile's rows in groups
//! of one length, so that no row's end is mispredicted. It keeps their columns in that order, in 16
//! bits where they fit. Some patterns allow more, and the strategy is named for what serves most of the
//! entries.
//!
//! - **Shifted rows**: eight or more rows each have the last one's columns plus one. A SIMD lane takes
//!   each row, and x is read a vector at a time.
//! - **Twin rows**: adjacent rows of 8 to 512 entries have the same columns. They fetch x once.
//! - **Slabs**: rows are long, sorted, and reach over much of x. A panel of rows takes one cache-sized
//!   slab of x after another.
//! - **Hot columns**: an eighth of the columns hold two thirds of the entries, and rows reach far. x is
//!   first copied in order of use.

mod dot;
mod gather;
mod groups;
mod packed;
mod packing;
mod relabel;
mod scatter;
mod shelves;
mod slabs;
mod tiles;
mod values;

use std::ops::Range;
use std::sync::Arc;

pub use packed::Packed;
use relabel::Labels;
use slabs::Slabs;
use tiles::Tiles;

use super::form::{Form, Operands};
use crate::base::{Indices, Result, Scalar, scaled};
use crate::cpu::split::{self, GRAIN};
use crate::cpu::threads;
use crate::format::{PatternView, Rows};

/// Work up to this is one task. A longer row is summed by halves, which threads can share.
const TASK: usize = 2 * GRAIN;
/// About the size of a core's own cache.
const NEAR_BYTES: usize = 1 << 20;

pub enum Plan {
    Gather,
    Tiles(Arc<Tiles>),
    Slabs(Slabs),
    Scatter(scatter::Parts),
}

/// The inputs of a product, in host memory.
struct Product<'a, T, X: Indices> {
    form: Form,
    factors: Factors<T>,
    rows: Rows<'a, X>,
    values: &'a [T],
    x: &'a [T],
}

/// α and β.
#[derive(Clone, Copy)]
pub struct Factors<T> {
    pub alpha: T,
    pub beta: T,
}

impl<T: Scalar> Factors<T> {
    /// Whether α is neither zero, nor such that an empty row's sum of zero would add something.
    pub fn are_ordinary(self) -> bool {
        self.alpha != T::ZERO && self.alpha * T::ZERO == T::ZERO
    }

    #[inline(always)]
    fn finish(self, sum: T, y: T) -> T {
        if self.beta == T::ZERO {
            self.alpha * sum
        } else {
            self.alpha * sum + scaled(self.beta, y)
        }
    }

    /// Finishes each item of `y` with the sum that stands beside it.
    fn finish_all(self, sums: &[T], y: &mut [T]) {
        y.iter_mut().zip(sums).for_each(|(y, &sum)| *y = self.finish(sum, *y));
    }
}

impl Plan {
    /// A plan for a single product.
    pub fn quick<X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Self {
        if form.scatters { Self::Scatter(scatter::Parts::new(pattern, form)) } else { Self::Gather }
    }

    pub fn analyse<X: Indices>(
        pattern: PatternView<'_, X>,
        value_bytes: usize,
        form: Form,
    ) -> Result<Self> {
        let (rows, cols) = (pattern.host(), pattern.shape.1);
        // The quick plans keep nothing that depends on the order within a row.
        if form.scatters || !fits_32_bits(rows, cols) || (pattern.is_foreign() && !is_sorted(rows))
        {
            return Ok(Self::quick(pattern, form));
        }
        let mut labels = None;
        if reaches_far(rows, value_bytes) {
            if let Some(slabs) = Slabs::of(rows, cols, value_bytes)? {
                return Ok(Self::Slabs(slabs));
            }
            labels = Labels::of(rows, cols)?;
        }
        Ok(Self::Tiles(Arc::new(Tiles::new(rows, value_bytes, labels)?)))
    }

    /// The matrix of this plan with codes for its values, unless they stay near the core as they are.
    pub fn pack<T: Scalar>(&self, values: &[T]) -> Result<Option<Packed<T>>> {
        match self {
            Self::Tiles(tiles) if size_of_val(values) > NEAR_BYTES => {
                Packed::new(tiles.clone(), values).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(&self, operands: Operands<'_, T, X>, scratch: &mut [T]) {
        let Operands { form, alpha, a, x, beta, y } = operands;
        let (alpha, beta, y) = (alpha.host(), beta.host(), y.host());
        let (factors, values, x) = (Factors { alpha, beta }, a.values.host(), x.host());
        let product = Product { form, factors, rows: a.pattern.host(), values, x };
        match self {
            _ if alpha == T::ZERO => scale(beta, y),
            Self::Tiles(tiles) if factors.are_ordinary() => {
                tiles.run(values, (factors, x), scratch, y)
            }
            Self::Slabs(slabs) if factors.are_ordinary() => slabs.run(&product, 0, y),
            Self::Gather | Self::Tiles(_) | Self::Slabs(_) => product.gather(0, y),
            Self::Scatter(parts) => {
                scale(beta, y);
                parts.run(&product, scratch, y);
            }
        }
    }

    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Gather | Self::Slabs(_) => 0,
            Self::Tiles(tiles) => tiles.scratch_len(),
            Self::Scatter(parts) => parts.scratch_len(),
        }
    }

    pub fn strategy(&self) -> &'static str {
        match self {
            Self::Gather => "rows",
            Self::Tiles(tiles) => tiles.strategy(),
            Self::Slabs(_) => "slabs",
            Self::Scatter(parts) if parts.scratch_len() == 0 => "scatter",
            Self::Scatter(_) => "scatter, private sums",
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Gather | Self::Scatter(_) => 0,
            Self::Tiles(tiles) => tiles.bytes(),
            Self::Slabs(slabs) => slabs.bytes(),
        }
    }
}

/// The sum of a row, by halves that threads can share.
fn by_halves<T: Scalar>(entries: Range<usize>, sum: &(dyn Fn(Range<usize>) -> T + Sync)) -> T {
    if entries.len() <= TASK {
        return sum(entries);
    }
    let middle = entries.start.midpoint(entries.end);
    let (mut left, mut right) = (T::ZERO, T::ZERO);
    threads::join(&mut || left = by_halves(entries.start..middle, sum), &mut || {
        right = by_halves(middle..entries.end, sum)
    });
    left + right
}

/// Whether the columns do, and the length of each row.
fn fits_32_bits<X: Indices>(rows: Rows<'_, X>, cols: usize) -> bool {
    let fits = |len: usize| u32::try_from(len).is_ok();
    fits(cols)
        && (fits(rows.columns.len()) || rows.each(0..rows.count()).all(|row| fits(row.len())))
}

/// Whether no row's columns ever fall.
fn is_sorted<X: Indices>(rows: Rows<'_, X>) -> bool {
    let count = split::part_count(rows.columns.len(), 4);
    let parts = split::by_cost(rows.count(), count, &|row| rows.start(row) + row);
    let check = |part| rows.each(part).all(|entries| rows.columns[entries].is_sorted());
    split::map(parts, check).into_iter().all(|sorted| sorted)
}

/// Whether a typical stretch of entries spans more of x than stays near the core.
fn reaches_far<X: Indices>(rows: Rows<'_, X>, value_bytes: usize) -> bool {
    const SAMPLES: usize = 32;
    let nnz = rows.columns.len();
    let stretches =
        (0..SAMPLES).map(|sample| nnz / SAMPLES * sample).map(|start| start..nnz.min(start + 4096));
    nnz > TASK
        && 2 * stretches
            .filter(|at| rows.reach(at.clone()).len() > NEAR_BYTES / value_bytes)
            .count()
            > SAMPLES
}

pub fn scale<T: Scalar>(beta: T, y: &mut [T]) {
    if beta != T::ONE {
        split::in_pieces(y, 4 * GRAIN, &|_, y| y.iter_mut().for_each(|y| *y = scaled(beta, *y)));
    }
}

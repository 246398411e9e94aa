//! The block shape that stores a matrix in the fewest bytes.

use anyhow::{Context, Result};
use spargo::{Csr, Index, Indices, Scalar};

use crate::block_shape::BlockShape;

/// The heights and widths that are tried.
const SIDES: [usize; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32];
/// Shapes are compared on about this many entries. The winner is then counted in full.
const SAMPLE: usize = 50_000;

/// What a matrix takes in blocks of one shape.
pub struct BlockCost {
    pub block: BlockShape,
    pub bytes: usize,
    /// The share of the blocks' values that are entries.
    pub fill: f64,
}

impl BlockCost {
    pub fn of<T: Scalar, X: Indices>(a: &Csr<T, X>, block: BlockShape) -> Result<Self> {
        let count = a.count_blocks(block.into())?;
        let offsets = (a.shape().0.div_ceil(block.0) + 1) * size_of::<X::Offset>();
        let blocks = count.saturating_mul(size_of::<X::Column>() + block.area() * size_of::<T>());
        let fill =
            if count == 0 { 1.0 } else { a.nnz() as f64 / (count as f64 * block.area() as f64) };
        Ok(Self { block, bytes: offsets.saturating_add(blocks), fill })
    }

    /// The best shape for a matrix as files give it, unless none is smaller than CSR.
    pub fn best<T: Scalar, X: Indices>(a: &Csr<T, X>) -> Result<Option<Self>> {
        let mut best = (1.0, BlockShape(1, 1));
        for height in SIDES {
            let sample = sample(a, height)?;
            let as_csr = Self::of(&sample, BlockShape(1, 1))?.bytes;
            for block in SIDES.map(|width| BlockShape(height, width)) {
                let share = Self::of(&sample, block)?.bytes as f64 / as_csr as f64;
                if share < best.0 {
                    best = (share, block);
                }
            }
        }
        let (cost, as_csr) = (Self::of(a, best.1)?, Self::of(a, BlockShape(1, 1))?);
        Ok((a.nnz() > 0 && cost.bytes < as_csr.bytes).then_some(cost))
    }
}

/// Some of the matrix's block rows of this height, in order, with zeros for values.
fn sample<T: Scalar, X: Indices>(a: &Csr<T, X>, height: usize) -> Result<Csr<T, X>> {
    let (offsets, columns) = (a.pattern().offsets().as_host(), a.pattern().columns().as_host());
    let (offsets, columns) = offsets.zip(columns).context("the matrix is not on the host")?;
    let (rows, cols) = a.shape();
    let (block_rows, stride) = (rows.div_ceil(height), (a.nnz() + rows).div_ceil(SAMPLE).max(1));
    let (mut kept_offsets, mut kept_columns) = (vec![X::Offset::from_usize(0)], Vec::new());
    for (index, first) in (0..block_rows).step_by(stride).enumerate() {
        // A fixed stride could fall in step with the rows of a grid.
        let jitter =
            (index as f64 * 0.618_033_988_749).fract() * stride.min(block_rows - first) as f64;
        let top = (first + jitter as usize) * height;
        for ends in offsets[top..=rows.min(top + height)].windows(2) {
            kept_columns.extend_from_slice(&columns[ends[0].to_usize()..ends[1].to_usize()]);
            kept_offsets.push(X::Offset::from_usize(kept_columns.len()));
        }
    }
    let zeros = vec![T::ZERO; kept_columns.len()];
    Ok(Csr::new((kept_offsets.len() - 1, cols), kept_offsets, kept_columns, zeros)?)
}

#[cfg(test)]
mod tests {
    use spargo_io::generate;

    use super::*;

    #[test]
    fn a_sample_finds_the_blocks_that_a_matrix_has() {
        let best = |name: &str| {
            let a: Csr<f64> = generate(name.parse().unwrap(), Some(4 * SAMPLE)).unwrap();
            BlockCost::best(&a).unwrap().map(|cost| (cost.block, cost.fill))
        };
        assert_eq!(best("fem3"), Some((BlockShape(3, 3), 1.0)));
        assert_eq!(best("rmat"), None);
    }
}

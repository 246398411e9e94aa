//! The block shape that stores a matrix in the fewest bytes.

use anyhow::Result;
use spargo_dyn::{Format, Matrix, Vector};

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
    pub fn of(a: &Matrix, block: BlockShape) -> Result<Self> {
        let count = a.count_blocks(block.into())?;
        let [offset, column] = a.width().dtypes().map(|dtype| dtype.bytes());
        let offsets = (a.shape().0.div_ceil(block.0) + 1) * offset;
        let blocks = count.saturating_mul(column + block.area() * a.dtype().bytes());
        let fill =
            if count == 0 { 1.0 } else { a.nnz() as f64 / (count as f64 * block.area() as f64) };
        Ok(Self { block, bytes: offsets.saturating_add(blocks), fill })
    }

    /// The best shape for a matrix as files give it, unless none is smaller than CSR.
    pub fn best(a: &Matrix) -> Result<Option<Self>> {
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
fn sample(a: &Matrix, height: usize) -> Result<Matrix> {
    let (entries, (rows, cols)) = (a.host_rows()?, a.shape());
    let (block_rows, stride) = (rows.div_ceil(height), (a.nnz() + rows).div_ceil(SAMPLE).max(1));
    let (mut kept_offsets, mut kept_columns) = (vec![0], Vec::new());
    for (index, first) in (0..block_rows).step_by(stride).enumerate() {
        // A fixed stride could fall in step with the rows of a grid.
        let jitter =
            (index as f64 * 0.618_033_988_749).fract() * stride.min(block_rows - first) as f64;
        let top = (first + jitter as usize) * height;
        for row in top..rows.min(top + height) {
            kept_columns.extend(entries.row(row).map(|at| entries.column(at) as i64));
            kept_offsets.push(kept_columns.len() as i64);
        }
    }
    let (shape, zeros) =
        ((kept_offsets.len() - 1, cols), Vector::zeros(a.device(), a.dtype(), kept_columns.len())?);
    let [offsets, columns] = [kept_offsets, kept_columns].map(Vector::from);
    Ok(Matrix::compressed(shape, Format::GENERAL, offsets.as_slice(), columns.as_slice(), zeros)?
        .with_width(a.width())?)
}

#[cfg(test)]
mod tests {
    use spargo_dyn::files::generate;

    use super::*;

    #[test]
    fn a_sample_finds_the_blocks_that_a_matrix_has() {
        let best = |name: &str| {
            let a = generate(name.parse().unwrap(), spargo::Dtype::F64, Some(4 * SAMPLE)).unwrap();
            BlockCost::best(&a).unwrap().map(|cost| (cost.block, cost.fill))
        };
        assert_eq!(best("fem3"), Some((BlockShape(3, 3), 1.0)));
        assert_eq!(best("rmat"), None);
    }
}

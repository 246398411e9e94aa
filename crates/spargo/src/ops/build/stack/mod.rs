//! Matrices made of blocks or of diagonals.
//!
//! Every layout is a list of *pieces* that do not overlap, each with the place of its corner. The lengths
//! of their rows are added up and scanned, and then each piece, from left to right, is appended to the rows
//! that it covers. Pieces that share no rows are simply copied. The number of entries is known beforehand,
//! so nothing waits for a GPU.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Base, Error, Indices, Result, Scalar, check_fit};
use crate::device::{Slice, Vector};
use crate::format::{Csr, CsrView};

const NAME: &str = "stack";

/// A canonical, general matrix, and the row and the column at which it starts.
type Piece<'a, T, X> = (usize, usize, CsrView<'a, T, X>);

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The matrix of a grid of blocks, given by rows, with the index base of the first. `None` is a block
    /// of zeros, which takes its size from the others in its row and column.
    ///
    /// ```
    /// use spargo::{Csr, Device};
    ///
    /// let a = Csr::<f64>::identity(&Device::cpu(), 2)?;
    /// let b = Csr::new((1, 2), vec![0, 2], vec![0, 1], vec![3.0, 4.0])?;
    /// let saddle = Csr::from_blocks(&[[Some(&a), Some(&b.transpose()?)], [Some(&b), None]])?;
    /// assert_eq!(saddle.values().to_vec()?, [1.0, 3.0, 1.0, 4.0, 3.0, 4.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn from_blocks<'a>(grid: &[impl AsRef<[Option<&'a Self>]>]) -> Result<Self> {
        let grid: Vec<_> = grid.iter().map(AsRef::as_ref).collect();
        let shapes = grid.iter().map(|row| row.iter().map(|it| it.map(Self::shape)).collect());
        let [tops, lefts] = edges(&shapes.collect::<Vec<_>>())?;
        let mut blocks = Vec::new();
        for (row, &top) in grid.iter().zip(&tops) {
            blocks
                .extend(row.iter().zip(&lefts).filter_map(|(it, &left)| Some((top, left, (*it)?))));
        }
        Self::placed((tops[tops.len() - 1], lefts[lefts.len() - 1]), &blocks)
    }

    /// The blocks side by side.
    pub fn hstack(blocks: &[&Self]) -> Result<Self> {
        Self::from_blocks(&[blocks.iter().copied().map(Some).collect::<Vec<_>>()])
    }

    /// The blocks one above the other.
    pub fn vstack(blocks: &[&Self]) -> Result<Self> {
        Self::from_blocks(&blocks.iter().map(|&block| [Some(block)]).collect::<Vec<_>>())
    }

    /// The blocks along the diagonal, each starting where the one before it ends.
    pub fn block_diagonal(blocks: &[&Self]) -> Result<Self> {
        let (mut corner, mut placed) = ((0_usize, 0_usize), Vec::new());
        for &block in blocks {
            placed.push((corner.0, corner.1, block));
            let (height, width) = block.shape();
            corner = (corner.0.saturating_add(height), corner.1.saturating_add(width));
        }
        Self::placed(corner, &placed)
    }

    /// The matrix with these diagonals, on their device. Each has its number, which is 0 for the main one
    /// and positive above it, and all its items, zeros included. Those with one number add up.
    pub fn from_diagonals(
        shape: (usize, usize),
        diagonals: &[(i64, Slice<'_, T>)],
    ) -> Result<Self> {
        if diagonals.len() > 1 {
            let (first, second) = diagonals.split_at(diagonals.len() / 2);
            return Self::from_diagonals(shape, first)?.add(&Self::from_diagonals(shape, second)?);
        }
        let Some(&(number, items)) = diagonals.first() else { return Self::placed(shape, &[]) };
        let distance = number.unsigned_abs() as usize;
        let (top, left) = if number < 0 { (distance, 0) } else { (0, distance) };
        let (top, left) = (top.min(shape.0), left.min(shape.1));
        let len = (shape.0 - top).min(shape.1 - left);
        if items.len() != len {
            let ((rows, columns), found) = (shape, items.len());
            let cause = format!(
                "diagonal {number} of a {rows}×{columns} matrix has {len} items, not {found}"
            );
            return Err(Error::ShapeMismatch { operation: NAME, cause });
        }
        let (pattern, _) = Self::identity(items.device(), len)?.into_parts();
        let diagonal = Self::from_pattern(pattern, Vector::from_slice(items.device(), items)?)?;
        Self::placed(shape, &[(top, left, &diagonal)])
    }

    /// The blocks are inside the shape. Those that share a row share all, and come together, left to right.
    fn placed(shape: (usize, usize), blocks: &[(usize, usize, &Self)]) -> Result<Self> {
        let Some(&(.., first)) = blocks.first() else {
            return Err(Error::invalid_argument(
                NAME,
                "there is no block to give the device".into(),
            ));
        };
        let mut copies = Vec::new();
        for (.., block) in blocks {
            first.device().check_holds(NAME, "the first block", &[("another", block.device())])?;
            let is_plain = block.pattern().is_canonical() && !block.structure().is_mirrored();
            let copy = || block.as_general(|block| block.to_device(block.device()));
            copies.push((!is_plain).then(copy).transpose()?);
        }
        let pieces: Vec<Piece<'_, T, X>> = (blocks.iter().zip(&copies))
            .map(|(&(top, left, block), copy)| (top, left, copy.as_ref().unwrap_or(block).view()))
            .collect();
        let (base, nnz) = (first.pattern().base(), pieces.iter().map(|piece| piece.2.nnz()).sum());
        check_fit::<X>(shape, nnz, base)?;
        let result = (shape.0, nnz, base);
        let arrays = match first.device().as_gpu() {
            Some(gpu) => gpu::stack(gpu, &pieces, result)?,
            None => cpu::stack(&pieces, result)?,
        };
        first.with_arrays(shape, arrays)
    }
}

/// The rows, the entries and the base of a result.
type Size = (usize, usize, Base);

/// Where each row of a grid starts, and then where the last one ends; and the same of its columns.
fn edges(grid: &[Vec<Option<(usize, usize)>>]) -> Result<[Vec<usize>; 2]> {
    let mismatch = |cause| Err(Error::ShapeMismatch { operation: NAME, cause });
    let count = grid.first().map_or(0, Vec::len);
    let (mut heights, mut widths) = (vec![None; grid.len()], vec![None; count]);
    for (i, row) in grid.iter().enumerate() {
        if row.len() != count {
            return mismatch(format!("row {i} has {} blocks, but row 0 has {count}", row.len()));
        }
        for (j, shape) in row.iter().enumerate().filter_map(|(j, shape)| Some((j, (*shape)?))) {
            let wanted = (*heights[i].get_or_insert(shape.0), *widths[j].get_or_insert(shape.1));
            if shape != wanted {
                let ((height, width), (rows, columns)) = (shape, wanted);
                return mismatch(format!(
                    "block ({i}, {j}) is {height}×{width}, but those before it make it {rows}×{columns}"
                ));
            }
        }
    }
    Ok([heights, widths].map(|sides| {
        let mut edges = vec![0_usize];
        for side in sides {
            edges.push(edges[edges.len() - 1].saturating_add(side.unwrap_or(0)));
        }
        edges
    }))
}

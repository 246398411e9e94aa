//! Matrices that are made of others, all of one value type. Each is the library's function of the same name.

use spargo::{Csr, Dtype, Result};

use crate::array::Slice;
use crate::dispatch::{Width, widening, with_types};
use crate::matrix::Matrix;
use crate::operations::typed;

/// The types in which to try these blocks first.
fn types_of<'a>(blocks: impl Iterator<Item = &'a Matrix>) -> (Dtype, Width) {
    blocks.fold((Dtype::F64, Width::I32), |(_, width), it| (it.dtype(), width.max(it.width())))
}

impl Matrix {
    /// The matrix of a grid of blocks, given by rows.
    pub fn from_blocks(grid: &[Vec<Option<Self>>]) -> Result<Self> {
        let (dtype, width) = types_of(grid.iter().flatten().flatten());
        widening(width, &|width| {
            with_types!(dtype, width, |T, X| {
                let mut blocks = Vec::new();
                for block in grid.iter().flatten() {
                    blocks.push(block.as_ref().map(Self::csr::<T, X>).transpose()?);
                }
                let lent: Vec<_> = blocks.iter().map(Option::as_ref).collect();
                let mut rest = &lent[..];
                let rows: Vec<_> =
                    grid.iter().filter_map(|row| rest.split_off(..row.len())).collect();
                Csr::from_blocks(&rows).map(Self::of_csr)
            })
        })
    }

    /// The blocks along the diagonal.
    pub fn block_diagonal(blocks: &[Self]) -> Result<Self> {
        let (dtype, width) = types_of(blocks.iter());
        widening(width, &|width| {
            with_types!(dtype, width, |T, X| {
                let mut typed = Vec::new();
                for block in blocks {
                    typed.push(block.csr::<T, X>()?);
                }
                Csr::block_diagonal(&typed.iter().collect::<Vec<_>>()).map(Self::of_csr)
            })
        })
    }

    /// The matrix with these diagonals, each with its number.
    pub fn from_diagonals(shape: (usize, usize), diagonals: &[(i64, Slice<'_>)]) -> Result<Self> {
        let dtype = diagonals.first().map_or(Dtype::F64, |first| first.1.dtype());
        widening(Width::I32, &|width| {
            with_types!(dtype, width, |T, X| {
                let mut typed = Vec::new();
                for (number, items) in diagonals {
                    typed.push((*number, items.typed("a diagonal")?));
                }
                Csr::<T, X>::from_diagonals(shape, &typed).map(Self::of_csr)
            })
        })
    }

    /// The Kronecker product.
    pub fn kron(&self, b: &Self) -> Result<Self> {
        typed!(self and b, |T, X| self.csr::<T, X>()?.kron(&b.csr()?).map(Self::of_csr))
    }

    /// The same items, read by rows, in another shape.
    pub fn reshape(&self, shape: (usize, usize)) -> Result<Self> {
        typed!(self, |T, X| self.csr::<T, X>()?.reshape(shape).map(Self::of_csr))
    }
}

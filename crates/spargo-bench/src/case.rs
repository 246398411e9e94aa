//! The operations that can be timed, and their settings.

use anyhow::Result;
use clap::ValueEnum;
use spargo::{Dtype, Layout};
use spargo_dyn::{Matrix, Width};

use crate::arena::Arena;
use crate::measurement::Measurement;
use crate::plain::{Block, Conversion};
use crate::spmv::Product;
use crate::{blocks, editing, frozen, matmul, sddmm, spmm, spmv, triangular};

/// What to time.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Operation {
    /// y = A·x, with and without a plan
    Spmv,
    /// y = Aᵀ·x, with and without a plan
    SpmvTransposed,
    /// y = A·x with one triangle stored, against the peer's product with both
    SpmvSymmetric,
    /// y = A·x with the matrix frozen, with its own values and with random ones
    SpmvFrozen,
    /// Y = A·X, for a dense X
    Spmm,
    /// U·Vᵀ at the places of A, for dense U and V
    Sddmm,
    /// 2·A − 3·B, where B is A with each column raised by one
    Add,
    /// A·A, or A·Aᵀ if A is not square, once and with the pattern kept
    Matmul,
    /// Dropping half of the entries
    Prune,
    /// Aᵀ as a new matrix, and into arrays as the C library writes it
    Transpose,
    /// From CSR to blocks
    ToBsr,
    /// From blocks to CSR
    ToCsr,
    /// From 3×3 blocks to others
    Reblock,
    /// y = A·x in blocks
    BsrSpmv,
    /// Solving with the lower triangle of A + Aᵀ, made dominant, and the analysis for that
    Triangular,
    /// ILU0 and IC0 of that whole matrix in place, and applying ILU0 from its own copy
    Factors,
}

impl Operation {
    /// The value types that it is timed in, unless one is named.
    pub fn usual_dtypes(self) -> &'static [Dtype] {
        match self {
            Self::Spmv => &[Dtype::F32, Dtype::F64],
            Self::Spmm | Self::Sddmm => &[Dtype::F32],
            _ => &[Dtype::F64],
        }
    }
}

/// An operation with its settings.
pub struct Case {
    /// What to time.
    pub operation: Operation,
    /// The blocks of a block operation, or none for the usual ones.
    pub blocks: Vec<Block>,
    /// The index types of an SpMV.
    pub width: Width,
    /// The columns and the layout of each dense operand of an SpMM.
    pub operands: Vec<(usize, Layout)>,
}

impl Case {
    /// Times it on a matrix with 32-bit indices, which is on the CPU. Every result is checked first.
    pub fn measure(&self, arena: &Arena, a: &Matrix) -> Result<Vec<Measurement>> {
        let usual = if self.operation == Operation::Reblock { (4, 2) } else { (3, 3) };
        let shapes = self.blocks.iter().copied().chain(self.blocks.is_empty().then_some(usual));
        let convert = |from, to| blocks::convert(arena, a, Conversion { from, to });
        match self.operation {
            Operation::Spmv => spmv::measure(arena, a, Product::Plain, self.width),
            Operation::SpmvTransposed => spmv::measure(arena, a, Product::Transposed, self.width),
            Operation::SpmvSymmetric => spmv::measure(arena, a, Product::Symmetric, self.width),
            Operation::SpmvFrozen => frozen::measure(arena, a),
            Operation::Spmm => spmm::measure(arena, a, &self.operands),
            Operation::Sddmm => sddmm::measure(arena, a, &self.operands),
            Operation::Add => editing::add(arena, a),
            Operation::Matmul => matmul::measure(arena, a),
            Operation::Prune => editing::prune(arena, a),
            Operation::Transpose => editing::transpose(arena, a),
            Operation::ToBsr => shapes.map(|block| convert(None, Some(block))).collect(),
            Operation::ToCsr => shapes.map(|block| convert(Some(block), None)).collect(),
            Operation::Reblock => shapes.map(|block| convert(Some((3, 3)), Some(block))).collect(),
            Operation::BsrSpmv => shapes.map(|block| blocks::product(arena, a, block)).collect(),
            Operation::Triangular => triangular::solve(arena, a),
            Operation::Factors => triangular::factors(arena, a),
        }
    }
}

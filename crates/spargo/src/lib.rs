//! Sparse linear algebra for GPUs and CPUs.
//!
//! ```
//! use spargo::{Csr, Device, SpmvPlan, Vector};
//!
//! let device = Device::best();
//! let a: Csr<f64> = Csr::from_triplets((2, 2), &[0, 1, 1], &[1, 0, 1], &[2.0, 3.0, 1e-9])?;
//! let a = a.prune(1e-6)?.into_device(&device)?;
//! let (x, mut y) = (Vector::from_slice(&device, &[1.0, 10.0])?, Vector::zeros(&device, 2)?);
//!
//! let plan = SpmvPlan::new(&a)?;
//! plan.run(1.0, &a, &x, 0.0, &mut y)?;
//! assert_eq!(y.to_vec()?, [20.0, 3.0]);
//! # Ok::<(), spargo::Error>(())
//! ```
//!
//! | for | see |
//! |---|---|
//! | where data lives | [`Device`] |
//! | matrices and vectors | [`Csr`], [`Bsr`], [`Dense`] and [`Vector`]; [`CsrView`] and [`Slice`] borrow arrays |
//! | products | [`spmv`], [`SpmvPlan`], [`spmm`], [`SpmmPlan`], [`bsr_spmv`] and [`bsr_spmm`]; a [`Frozen`] matrix is fastest |
//! | graph layers | [`sddmm`], [`aggregate`] and [`softmax`] |
//! | new matrices | [`add`], [`AddPlan`], [`TransposePlan`], and the methods of [`Csr`] and [`Bsr`] |
//! | products of sparse matrices | [`Csr::matmul`], [`matmul_add`], [`MatmulPlan`] and [`GalerkinPlan`] |
//! | A·x = b | [`Solver`], with [`Multigrid`], [`Factorisation`] and [`BlockJacobi`] as preconditioners; [`DirectFactors`]; [`TriangularPlan`] |
//! | several processes | [`Partition`], [`Split`], and a [`Halo`] on a [`Network`] |
//!
//! The interface names types of num-complex 0.4 and half 2, and traits of bytemuck 1.
//!
//! # Plans
//!
//! A plan does once what depends only on a matrix's pattern. All plans follow the same rules.
//!
//! - `new` analyses the pattern on its device, and waits for that. It keeps no values.
//! - `run` takes any matrix that shares the [`Pattern`], and refuses any other.
//! - A run is queued on the stream of its operands. Threads and streams can share one plan.
//! - A run never waits for a GPU. Apart from a new result, it allocates at most the first time on each
//!   stream, so it can be captured in a CUDA graph.
//! - Dropping a plan that ran on another stream than its own waits for the GPU.

mod algo;
mod base;
mod cpu;
mod device;
mod format;
mod kernel;
mod operator;
mod ops;
mod partition;
mod precond;
mod solve;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use base::{
    Base, Complex, Dtype, Element, Error, I32, I64, I64I32, Index, Indices, Result, Scalar,
};
pub use cpu::threads::{num_threads, set_num_threads};
pub use device::{Allocator, Coefficient, Device, Slice, SliceMut, Vector};
pub use format::{
    Bsr, BsrView, Csr, CsrView, Dense, DenseView, DenseViewMut, Layout, Pattern, PatternView,
    Structure,
};
pub use operator::Operator;
pub use ops::dense::vector::{axpby, dot, dot_into, norm, norm_into};
pub use ops::elementwise::add::{AddPlan, add};
pub use ops::elementwise::apply::{Binary, Unary};
pub use ops::product::block_spmv::bsr_spmv;
pub use ops::product::frozen::Frozen;
pub use ops::product::graph::{Float, Real, Reduce, aggregate, softmax};
pub use ops::product::maxima::{Among, Extreme, Extremes};
pub use ops::product::sddmm::sddmm;
pub use ops::product::spgemm::{GalerkinPlan, MatmulPlan, matmul_add};
pub use ops::product::spmm::{SpmmPlan, bsr_spmm, spmm};
pub use ops::product::spmv::{Op, SpmvPlan, spmv};
pub use ops::reorder::transpose::TransposePlan;
pub use ops::select::take::Pick;
pub use ops::triangular::substitute::{Triangle, TriangularPlan};
pub use partition::{Halo, Network, Partition, Split};
pub use precond::{
    BlockJacobi, DirectFactors, Factorisation, IncompleteFactors, MatrixRef, Multigrid,
};
pub use solve::{Outcome, Preconditioner, SolveReport, Solver};

/// What spargo's other crates share with this one. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::algo::gather::{fill_sequence, gather};
    pub use crate::algo::percentile::percentile_of_parts;
    pub use crate::base::Kind;
    pub use crate::cpu::ceiling::CEILING;
    pub use crate::cpu::memory::zeroed;
    pub use crate::cpu::threads::install;
    pub use crate::device::adopt;
    pub use crate::ops::dense::cast::{AXES, Cast, Strided};
    pub use crate::ops::dense::indexed::Places;
    pub use crate::ops::dense::layout::in_other_layout;
    pub use crate::ops::product::graph::{
        Aggregation, Attention, Backward, Edges, Score, softmax_of,
    };
    pub use crate::ops::product::residual::{Residual, Term, residual};
    pub use crate::ops::product::sddmm::sddmm_of;
    pub use crate::ops::product::spmm::MANY_COLUMNS;
    pub use crate::ops::reorder::assemble::assemble_owned;
    pub use crate::ops::reorder::coordinates;
    pub use crate::ops::reorder::transpose::transposed_with_sources;
    pub use crate::ops::triangular::factor::{Rules, factor_in_place};
    pub use crate::ops::triangular::substitute::{Operands, Reading, Substitution};

    /// The phases of the operations, which write to arrays that the caller owns.
    pub mod phases {
        pub use crate::algo::percentile::{Share, percentile};
        pub use crate::format::Blocking;
        pub use crate::format::Blocks;
        pub use crate::format::phases::{Count, CountOutput, Target};
        pub use crate::ops::convert::expand::{count as expand_count, fill as expand_fill};
        pub use crate::ops::convert::reblock::{count as reblock_count, fill as reblock_fill};
        pub use crate::ops::elementwise::add::{count as add_count, fill as add_fill};
        pub use crate::ops::product::spgemm::{
            Factors, Product, count as matmul_count, fill as matmul_fill,
            fill_columns as matmul_columns, fill_values as matmul_values,
        };
        pub use crate::ops::reorder::transpose::{
            pattern_into as transpose_pattern, transpose_into as transpose,
        };
        pub use crate::ops::select::prune::{Keep, count as prune_count, fill as prune_fill};
    }
}

/// The README's example runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

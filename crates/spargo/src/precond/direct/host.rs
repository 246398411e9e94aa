//! The factors without the type of their values: the calls to `spargo-direct`, and its faults in words.

use spargo_direct::{Factors, Fault, Input, Limits, System};

use super::NAME;
use crate::base::{Error, Indices, Result};
use crate::cpu::ceiling::CEILING;
use crate::cpu::memory::zeroed;
use crate::cpu::threads::install;
use crate::format::Rows;
use crate::ops::product::spmv::Op;

/// The factors' share of memory. The rest is for the matrix, its copies and the caller.
const SHARE: f64 = 0.8;

pub struct HostFactors {
    factors: Factors,
    pub size: usize,
    pub is_refined: bool,
}

impl HostFactors {
    /// The rows are sorted and summed, and a complex value is two of `values`.
    pub fn new<X: Indices>(
        rows: Rows<'_, X>,
        values: &[f64],
        is_complex: bool,
        most_flops: f64,
    ) -> Result<Option<Self>> {
        let (mut offsets, mut columns) = (zeroed(rows.offsets.len())?, zeroed(rows.columns.len())?);
        offsets.iter_mut().enumerate().for_each(|(row, offset)| *offset = rows.start(row));
        columns.iter_mut().enumerate().for_each(|(at, column)| *column = rows.column(at));
        let bytes = CEILING.map_or(f64::INFINITY, |(bytes, _)| SHARE * bytes as f64);
        let a = Input { offsets: &offsets, columns: &columns, values, is_complex };
        Self::limited(a, Limits { flops: most_flops, bytes })
    }

    pub fn limited(a: Input<'_>, limits: Limits) -> Result<Option<Self>> {
        match install(|| Factors::new(a, limits)) {
            Ok(factors) => Ok(Some(Self { factors, size: a.offsets.len() - 1, is_refined: false })),
            Err(Fault::TooMuchWork) => Ok(None),
            Err(fault) => Err(error(fault)),
        }
    }

    pub fn method(&self) -> &'static str {
        self.factors.method()
    }

    pub fn check_shapes(&self, b: (usize, usize), x: (usize, usize)) -> Result<()> {
        let n = self.size;
        if b.0 == n && b == x {
            return Ok(());
        }
        let cause =
            format!("the matrix is {n}×{n}, but b is {}×{} and x is {}×{}", b.0, b.1, x.0, x.1);
        Err(Error::ShapeMismatch { operation: NAME, cause })
    }

    /// Replaces right-hand sides by their solutions. If they are finite, no part of a solution may
    /// exceed `largest`.
    pub fn solve(&self, op: Op, vectors: &mut [f64], largest: f64) -> Result<()> {
        let is_finite = vectors.iter().all(|part| part.is_finite());
        let system =
            System { transposed: op != Op::None, conjugated: op == Op::ConjugateTranspose };
        self.factors.solve(system, self.is_refined, vectors).map_err(error)?;
        if is_finite && !vectors.iter().all(|part| part.abs() <= largest) {
            let cause = format!("the solution overflows, past {largest:.1e}; scale b down");
            return Err(Error::invalid_argument(NAME, cause));
        }
        Ok(())
    }
}

fn error(fault: Fault) -> Error {
    let pivot = |row, cause| Error::BadPivot { operation: NAME, row, cause };
    match fault {
        Fault::TooMuchWork => unreachable!("it is an answer, which only factoring gives"),
        Fault::OutOfMemory(bytes) => {
            Error::OutOfMemory { device: "cpu".into(), bytes: bytes as usize }
        }
        Fault::NotFinite(row, column) => pivot(
            row,
            format!("is not finite: the row holds NaN or an infinity in column {column}"),
        ),
        Fault::StructurallySingular(row) => pivot(
            row,
            "is missing: the matrix is singular, as no order of its columns fills the diagonal"
                .into(),
        ),
        Fault::Singular(row) => pivot(
            row,
            "vanishes: the matrix is singular to working precision, and this row depends on others"
                .into(),
        ),
    }
}

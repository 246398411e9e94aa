//! From types chosen at run time to generic code.

use anyhow::{Result, bail};
use spargo::{Complex, Dtype, I32, I64, I64I32, Indices, Scalar};
use spargo_io::Contents;

/// Work that is generic over a matrix's types.
pub trait Job {
    type Output;

    fn run<T: Scalar, X: Indices>(self) -> Result<Self::Output>;
}

/// A pair of index types, from the narrowest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Width {
    I32,
    /// 64-bit offsets and 32-bit columns
    I64I32,
    I64,
}

impl Width {
    /// The narrowest that numbers a matrix of this size.
    pub fn fitting((rows, columns): (usize, usize), entries: usize) -> Self {
        match (i32::try_from(rows.max(columns)), i32::try_from(entries)) {
            (Ok(_), Ok(_)) => Self::I32,
            (Ok(_), Err(_)) => Self::I64I32,
            (Err(_), _) => Self::I64,
        }
    }

    /// The narrowest for a file's matrix.
    pub fn of(contents: &Contents) -> Self {
        Self::fitting(contents.shape(), contents.nnz_bound())
    }
}

/// Runs `job` with the types that the tags name.
pub fn dispatch<J: Job>(dtype: Dtype, width: Width, job: J) -> Result<J::Output> {
    match width {
        Width::I32 => dispatch_dtype::<I32, J>(dtype, job),
        Width::I64I32 => dispatch_dtype::<I64I32, J>(dtype, job),
        Width::I64 => dispatch_dtype::<I64, J>(dtype, job),
    }
}

/// Runs `job` with fixed index types, which compiles a third as much as [`dispatch`].
pub fn dispatch_dtype<X: Indices, J: Job>(dtype: Dtype, job: J) -> Result<J::Output> {
    match dtype {
        Dtype::F32 => job.run::<f32, X>(),
        Dtype::F64 => job.run::<f64, X>(),
        Dtype::C64 => job.run::<Complex<f32>, X>(),
        Dtype::C128 => job.run::<Complex<f64>, X>(),
        _ => bail!("the command line cannot compute in {dtype}"),
    }
}

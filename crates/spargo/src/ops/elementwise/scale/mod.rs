//! Scaling the rows or the columns of a matrix, in place.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Error, Indices, Result, Scalar};
use crate::device::Slice;
use crate::format::Csr;

/// Which of its two indices picks an entry's factor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    Row,
    Column,
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// Multiplies each row by its factor, in place. Plans stay valid. A symmetric or Hermitian
    /// matrix would not stay so, and is refused.
    pub fn scale_rows<'a>(&mut self, factors: impl Into<Slice<'a, T>>) -> Result<()> {
        self.scale(Axis::Row, factors.into())
    }

    /// Multiplies each column by its factor, as [`scale_rows`](Self::scale_rows) does each row.
    pub fn scale_columns<'a>(&mut self, factors: impl Into<Slice<'a, T>>) -> Result<()> {
        self.scale(Axis::Column, factors.into())
    }

    fn scale(&mut self, axis: Axis, factors: Slice<'_, T>) -> Result<()> {
        let (pattern, (rows, cols)) = (self.pattern().clone(), self.shape());
        let (operation, needed) =
            if axis == Axis::Row { ("scale_rows", rows) } else { ("scale_columns", cols) };
        if self.structure().is_mirrored() {
            let cause = "the matrix stores one triangle for both; make it general first".into();
            return Err(Error::InvalidArgument { operation, cause });
        }
        if factors.len() != needed {
            let cause =
                format!("a {rows}×{cols} matrix needs {needed} factors, not {}", factors.len());
            return Err(Error::ShapeMismatch { operation, cause });
        }
        pattern.device().check_holds(
            operation,
            "the matrix",
            &[("the factor array", factors.device())],
        )?;
        let values = self.values_mut();
        values.check_apart(
            operation,
            "the matrix",
            &[("the factors", factors.overlaps(&values.as_slice()))],
        )?;
        match pattern.device().as_gpu() {
            Some(gpu) => gpu::scale(gpu, axis, pattern.view(), values, factors)?,
            None => cpu::scale(axis, pattern.view().host(), values.host(), factors.host()),
        }
        Ok(())
    }
}

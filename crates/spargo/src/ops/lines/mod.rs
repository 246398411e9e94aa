//! A matrix's rows, columns and diagonal as vectors: their scaling, and the identity.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::host::memory;
use crate::index::check_fit;
use crate::{
    Base, Bsr, BsrView, Csr, CsrView, Device, Error, Index, Indices, Pattern, Result, Scalar,
    Slice, Vector,
};

/// Which of its two indices picks an entry's factor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Row,
    Column,
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The n×n identity.
    pub fn identity(device: &Device, n: usize) -> Result<Self> {
        fn counting<I: Index>(device: &Device, len: usize) -> Result<Vector<I>> {
            let mut numbers = memory::zeroed(len)?;
            numbers.iter_mut().enumerate().for_each(|(at, number)| *number = I::from_usize(at));
            Vector::from(numbers).into_device(device)
        }
        check_fit::<X>((n, n), n, Base::Zero)?;
        let (offsets, columns) = (counting(device, n + 1)?, counting(device, n)?);
        let pattern = Pattern::trusted((n, n), Base::Zero, offsets, columns, true);
        Self::from_pattern(pattern, Vector::filled(device, n, T::ONE)?)
    }

    /// The main diagonal, with zeros where nothing is stored.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        diagonal(BsrView::of_entries(self.view()))
    }

    /// Multiplies each row by its factor, in place. Plans stay valid. A symmetric or Hermitian
    /// matrix would not stay so, and is refused.
    pub fn scale_rows<'a>(&mut self, factors: impl Into<Slice<'a, T>>) -> Result<()> {
        self.scale(Line::Row, factors.into())
    }

    /// Multiplies each column by its factor, as [`scale_rows`](Self::scale_rows) does each row.
    pub fn scale_columns<'a>(&mut self, factors: impl Into<Slice<'a, T>>) -> Result<()> {
        self.scale(Line::Column, factors.into())
    }

    fn scale(&mut self, line: Line, factors: Slice<'_, T>) -> Result<()> {
        let (pattern, (rows, cols)) = (self.pattern().clone(), self.shape());
        let (operation, needed) =
            if line == Line::Row { ("scale_rows", rows) } else { ("scale_columns", cols) };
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
            Some(gpu) => {
                gpu::scale(gpu, line, CsrView::new(&pattern, values.as_slice())?, factors)?
            }
            None => cpu::scale(line, pattern.view().host(), values.host(), factors.host()),
        }
        Ok(())
    }
}

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// The main diagonal, with zeros where nothing is stored.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        diagonal(self.view())
    }
}

pub(crate) fn diagonal<T: Scalar, X: Indices>(a: BsrView<'_, T, X>) -> Result<Vector<T>> {
    let mut items = Vector::zeros(a.device(), a.shape().0.min(a.shape().1))?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::diagonal(gpu, a, items.as_mut_slice())?,
        None => cpu::diagonal(a, items.as_mut_slice().host()),
    }
    Ok(items)
}

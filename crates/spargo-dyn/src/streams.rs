//! Products on a caller's stream, with matrices and plans that stay on their own.
//!
//! Nothing here orders the two streams, since an event would spoil a graph that is being captured. The
//! caller does: the other stream follows the work that made a pattern, and the pattern's own stream follows
//! the other before the pattern is dropped.
#![allow(unsafe_code)]

use std::sync::Arc;

use spargo::internal::gather;
use spargo::{Device, Dtype, Error, Layout, Op, Reduce, Result};

use crate::array::{Slice, SliceMut, Vector};
use crate::dense::Dense;
use crate::dispatch::{with_indices, with_scalar};
use crate::graph::Aggregation;
use crate::matrix::Matrix;
use crate::pattern::{Pattern, PatternView, check_warm};
use crate::view::Format;

impl Matrix {
    /// The matrix as a factor of products on another stream. Other operations refuse it.
    ///
    /// # Safety
    ///
    /// That is a stream of its card, which the caller orders with the matrix's own.
    pub unsafe fn on(&self, stream: &Device) -> Self {
        // SAFETY: the caller vouches for the stream.
        let values = unsafe { self.values.awaited_on(stream) };
        Self { values, pattern: self.pattern.clone(), ..*self }
    }

    /// The matrix on its pattern's stream, where plans are made, since they may outlive any other.
    pub(crate) fn to_analyse(&self) -> Result<Self> {
        check_warm(self.device())?;
        // SAFETY: an analysis reads no values.
        Ok(unsafe { self.on(self.pattern.device()) })
    }
}

impl Pattern {
    /// Lends the pattern to any stream.
    ///
    /// # Safety
    ///
    /// As for [`Matrix::on`].
    pub unsafe fn on<'a>(&'a self, stream: &'a Device) -> PatternView<'a> {
        self.view().awaited_on(stream)
    }

    /// A matrix's values in the order of the [transposed](Self::transposed) pattern, on their stream.
    ///
    /// # Safety
    ///
    /// As for [`Matrix::on`].
    pub unsafe fn transposed_values(&self, values: Slice<'_>) -> Result<Vector> {
        self.check_values(values)?;
        let (pattern, sources) = self.transposed(values.device())?;
        let mut moved = Vector::unwritten(values.device(), values.dtype(), values.len())?;
        with_indices!(pattern.width(), |X| with_scalar!(values.dtype(), |T| {
            type Position = <X as spargo::Indices>::Offset;
            let sources = sources.as_slice().typed::<Position>("the positions")?;
            let to = moved.as_mut_slice().typed::<T>("the values")?;
            // SAFETY: the sources are the positions of this pattern's entries.
            unsafe { gather(sources, values.typed("the values")?, to) }
        }))?;
        Ok(moved)
    }

    /// Y ← A·X or Aᵀ·X, on the stream of the arrays, for the matrix of this pattern and these values. X and
    /// Y are by rows, with `width` columns, and may be of half precision if the values are `f32`. Both products
    /// repeat bit for bit, since the second is by the transposed pattern.
    ///
    /// # Safety
    ///
    /// As for [`Matrix::on`].
    pub unsafe fn multiply(
        &self,
        is_transposed: bool,
        values: Slice<'_>,
        (x, width): (Slice<'_>, usize),
        y: SliceMut<'_>,
    ) -> Result<()> {
        self.check_values(values)?;
        let stream = values.device();
        // SAFETY: the caller vouches for the stream, and the matrix ends before the borrow of its values.
        unsafe {
            if is_transposed {
                let (pattern, _) = self.transposed(stream)?;
                let values = self.transposed_values(values)?;
                pattern.multiply(false, values.as_slice(), (x, width), y)
            } else if matches!(x.dtype(), Dtype::F16 | Dtype::BF16) {
                Aggregation { a: self.on(stream), values, x, width }.run(Reduce::Sum, y, None)
            } else {
                let (shape, values) = (self.view().shape(), Vector::adopt(values, Arc::new(())));
                Matrix { shape, format: Format::GENERAL, pattern: self.clone(), values }
                    .multiply_rows((x, width), y)
            }
        }
    }

    fn check_values(&self, values: Slice<'_>) -> Result<()> {
        let (found, needed) = (values.len(), self.view().columns().len());
        if found != needed {
            let cause = format!("the pattern has {needed} entries, but there are {found} values");
            return Err(Error::invalid_argument("values", cause));
        }
        Ok(())
    }
}

impl Matrix {
    /// Y ← A·X, for arrays by rows with `width` columns.
    pub fn multiply_rows(&self, (x, width): (Slice<'_>, usize), y: SliceMut<'_>) -> Result<()> {
        let (one, zero, (rows, cols)) = (1.0.into(), 0.0.into(), self.shape);
        if width == 1 {
            return self.multiply(Op::None, one, x, zero, y);
        }
        let x = Dense::packed((cols, width), Layout::RowMajor, x);
        let y = Dense::packed((rows, width), Layout::RowMajor, y);
        self.multiply_dense(Op::None, one, x, zero, y)
    }
}

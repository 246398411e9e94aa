//! Dense matrices, owned and borrowed.

use std::ops::Range;

use super::Layout;
use crate::base::{Element, Error, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};

/// Where a dense matrix keeps each item. It stores lines, which are its rows or its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub shape: (usize, usize),
    pub layout: Layout,
    /// From the start of one line to that of the next.
    pub leading: usize,
}

impl Frame {
    pub fn packed(shape: (usize, usize), layout: Layout) -> Self {
        let frame = Self { shape, layout, leading: 0 };
        Self { leading: frame.lines().1, ..frame }
    }

    /// The number of lines, and their length.
    pub fn lines(&self) -> (usize, usize) {
        let (rows, cols) = self.shape;
        if self.layout == Layout::RowMajor { (rows, cols) } else { (cols, rows) }
    }

    pub fn line(&self, index: usize) -> Range<usize> {
        match self.lines().1 {
            0 => 0..0,
            length => index * self.leading..index * self.leading + length,
        }
    }

    /// Some of the columns, and the items that they span.
    pub fn band(&self, columns: Range<usize>) -> (Self, Range<usize>) {
        let band = Self { shape: (self.shape.0, columns.len()), ..*self };
        let first = if self.layout == Layout::RowMajor {
            columns.start
        } else {
            columns.start * self.leading
        };
        (band, if band.span() == 0 { 0..0 } else { first..first + band.span() })
    }

    /// The items from the first to the last.
    fn span(&self) -> usize {
        match self.lines() {
            (0, _) | (_, 0) => 0,
            (count, length) => (count - 1).saturating_mul(self.leading).saturating_add(length),
        }
    }

    fn transposed(self) -> Self {
        let by_rows = self.layout == Layout::RowMajor;
        let layout = if by_rows { Layout::ColumnMajor } else { Layout::RowMajor };
        Self { shape: (self.shape.1, self.shape.0), layout, ..self }
    }

    /// The same places under the name of `layout`, as a contiguous row or column has both.
    pub fn recast(self, layout: Layout) -> Option<Self> {
        let (count, length) = self.lines();
        let is_vector = count <= 1 || length == 0 || (length, self.leading) == (1, 1);
        if layout == self.layout {
            Some(self)
        } else {
            is_vector.then(|| Self::packed(self.shape, layout))
        }
    }

    /// The part of an array of `len` items that the matrix spans. Only a strided one may leave some over.
    fn within(&self, len: usize, is_strided: bool) -> Result<Range<usize>> {
        let (Self { shape: (rows, cols), layout, leading }, span) = (*self, self.span());
        let fault = if leading < self.lines().1 {
            format!("a leading dimension of at least {}, not {leading}", self.lines().1)
        } else if len < span || len > span && !is_strided {
            format!("{span} items, not {len}")
        } else {
            return Ok(0..span);
        };
        Err(Error::invalid_matrix(format!(
            "a dense {rows}×{cols} matrix in {layout:?} order needs {fault}"
        )))
    }
}

/// An owned dense matrix on any device, with no gaps between its rows or columns.
///
/// ```
/// use spargo::{Dense, Layout};
///
/// // [1 2 3]
/// // [4 5 6]
/// let x = Dense::new((2, 3), Layout::ColumnMajor, vec![1.0, 4.0, 2.0, 5.0, 3.0, 6.0])?;
/// assert_eq!(x.view().transposed().shape(), (3, 2));
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Debug)]
pub struct Dense<T: Scalar> {
    frame: Frame,
    values: Vector<T>,
}

impl<T: Scalar> Dense<T> {
    /// Takes a value for each row and column, in the order of `layout`.
    pub fn new(
        shape: (usize, usize),
        layout: Layout,
        values: impl Into<Vector<T>>,
    ) -> Result<Self> {
        let values = values.into();
        Ok(Self { frame: DenseView::new(shape, layout, &values)?.frame, values })
    }

    /// A matrix of zeros.
    pub fn zeros(device: &Device, shape: (usize, usize), layout: Layout) -> Result<Self> {
        Self::new(shape, layout, Vector::zeros(device, shape.0.saturating_mul(shape.1))?)
    }

    /// A matrix of any values, for an output that is about to be written whole.
    pub(crate) fn unwritten(
        device: &Device,
        shape: (usize, usize),
        layout: Layout,
    ) -> Result<Self> {
        Self::new(shape, layout, Vector::unwritten(device, shape.0.saturating_mul(shape.1))?)
    }

    /// Moves the matrix to `device`, which costs nothing if it is there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        Ok(Self { values: self.values.into_device(device)?, ..self })
    }

    /// Gives up the values.
    pub fn into_values(self) -> Vector<T> {
        self.values
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.frame.shape
    }

    /// The order of the values.
    pub fn layout(&self) -> Layout {
        self.frame.layout
    }

    /// The values.
    pub fn values(&self) -> Slice<'_, T> {
        self.values.as_slice()
    }

    /// The values, to change.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        self.values.as_mut_slice()
    }

    /// Where the values are.
    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// Lends the matrix for reading.
    pub fn view(&self) -> DenseView<'_, T> {
        DenseView { frame: self.frame, values: self.values() }
    }

    /// Lends the matrix for writing.
    pub fn view_mut(&mut self) -> DenseViewMut<'_, T> {
        DenseViewMut { frame: self.frame, values: self.values_mut() }
    }
}

/// A borrowed dense matrix. Operations take anything that converts to one, such as `&Dense`.
#[derive(Clone, Copy, Debug)]
pub struct DenseView<'a, T> {
    pub(crate) frame: Frame,
    pub(crate) values: Slice<'a, T>,
}

/// A mutably borrowed dense matrix. What lies between its rows or columns is never touched.
#[derive(Debug)]
pub struct DenseViewMut<'a, T> {
    pub(crate) frame: Frame,
    pub(crate) values: SliceMut<'a, T>,
}

macro_rules! view {
    ($View:ident, $Values:ident) => {
        impl<'a, T: Element> $View<'a, T> {
            /// Views a value for each row and column, in the order of `layout`.
            pub fn new(
                shape: (usize, usize),
                layout: Layout,
                values: impl Into<$Values<'a, T>>,
            ) -> Result<Self> {
                let (frame, values) = (Frame::packed(shape, layout), values.into());
                frame.within(values.len(), false).map(|_| Self { frame, values })
            }

            /// Views a matrix whose rows, or for [`Layout::ColumnMajor`] whose columns, start
            /// `leading` items apart. The array may go on past the last.
            pub fn strided(
                shape: (usize, usize),
                layout: Layout,
                leading: usize,
                values: impl Into<$Values<'a, T>>,
            ) -> Result<Self> {
                let (frame, values) = (Frame { shape, layout, leading }, values.into());
                frame
                    .within(values.len(), true)
                    .map(|span| Self { frame, values: values.slice(span) })
            }

            /// The same matrix, for use on another stream of its GPU. See [`Slice::on`].
            pub fn on(self, device: &'a Device) -> Result<Self> {
                Ok(Self { values: self.values.on(device)?, ..self })
            }

            /// The transpose, which is the same memory in the other layout.
            pub fn transposed(self) -> Self {
                Self { frame: self.frame.transposed(), ..self }
            }

            /// The numbers of rows and of columns.
            pub fn shape(&self) -> (usize, usize) {
                self.frame.shape
            }

            /// Where the values are.
            pub fn device(&self) -> &'a Device {
                self.values.device()
            }
        }
    };
}

view!(DenseView, Slice);
view!(DenseViewMut, SliceMut);

impl<'a, T: Scalar> From<&'a Dense<T>> for DenseView<'a, T> {
    fn from(matrix: &'a Dense<T>) -> Self {
        matrix.view()
    }
}

impl<'a, T: Scalar> From<&'a mut Dense<T>> for DenseViewMut<'a, T> {
    fn from(matrix: &'a mut Dense<T>) -> Self {
        matrix.view_mut()
    }
}

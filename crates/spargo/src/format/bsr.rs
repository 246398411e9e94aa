//! Owned block matrices.

use super::{Blocking, BsrView, Layout, Pattern};
use crate::base::{Base, I32, Indices, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};

/// A matrix in block compressed sparse row form, on any device: a CSR pattern whose entries are
/// dense blocks of one shape. Its values may change, its pattern not.
///
/// The block need not divide the matrix. Blocks on the lower and right edges are then padded.
/// Conversions write zeros there, and no operation uses what the padding holds.
///
/// ```
/// use spargo::{Bsr, Layout};
///
/// // [0 0 0 1 2]
/// // [0 0 0 3 4]
/// let values = vec![1.0, 2.0, 0.0, 3.0, 4.0, 0.0];
/// let a: Bsr<f64> = Bsr::new((2, 5), (2, 3), Layout::RowMajor, vec![0, 1], vec![1], values)?;
/// assert_eq!(a.to_csr()?.values().to_vec()?, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Debug)]
pub struct Bsr<T: Scalar, X: Indices = I32> {
    pub(crate) blocking: Blocking,
    pub(crate) pattern: Pattern<X>,
    pub(crate) values: Vector<T>,
}

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// Takes the three arrays of a matrix of this true `shape`. Offsets and columns count blocks,
    /// from 0, and [`Pattern::new`] says what is valid.
    pub fn new(
        shape: (usize, usize),
        block: (usize, usize),
        layout: Layout,
        offsets: impl Into<Vector<X::Offset>>,
        columns: impl Into<Vector<X::Column>>,
        values: impl Into<Vector<T>>,
    ) -> Result<Self> {
        let grid = Blocking::new(shape, block, layout)?.grid();
        let pattern = Pattern::new(grid, Base::Zero, offsets, columns)?;
        Self::from_pattern(shape, block, layout, pattern, values)
    }

    /// The matrix with a block of values for each entry of the pattern, whose shape is `shape`
    /// divided by `block`, rounded up.
    pub fn from_pattern(
        shape: (usize, usize),
        block: (usize, usize),
        layout: Layout,
        pattern: Pattern<X>,
        values: impl Into<Vector<T>>,
    ) -> Result<Self> {
        let values = values.into();
        let blocking = BsrView::new(shape, block, layout, &pattern, &values)?.blocking;
        Ok(Self { blocking, pattern, values })
    }

    /// A copy on `device`. If the matrix is there already, the copy shares its pattern.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        let values = Vector::from_slice(device, &self.values)?;
        Ok(Self { blocking: self.blocking, pattern: self.pattern.to_device(device)?, values })
    }

    /// Moves the matrix to `device`, which costs nothing if it is there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        if self.device() == device { Ok(self) } else { self.to_device(device) }
    }

    /// Gives up the pattern and the values.
    pub fn into_parts(self) -> (Pattern<X>, Vector<T>) {
        (self.pattern, self.values)
    }

    /// The numbers of rows and of columns, without padding.
    pub fn shape(&self) -> (usize, usize) {
        self.blocking.shape
    }

    /// The numbers of rows and of columns in a block.
    pub fn block_shape(&self) -> (usize, usize) {
        self.blocking.block
    }

    /// The order of the values inside a block.
    pub fn layout(&self) -> Layout {
        self.blocking.layout
    }

    /// The number of stored blocks.
    pub fn block_count(&self) -> usize {
        self.pattern.nnz()
    }

    /// The positions of the blocks.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// The values of each block in turn.
    pub fn values(&self) -> Slice<'_, T> {
        self.values.as_slice()
    }

    /// The values, to change.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        self.values.as_mut_slice()
    }

    /// Where the arrays are.
    pub fn device(&self) -> &Device {
        self.pattern.device()
    }

    /// Lends the matrix.
    pub fn view(&self) -> BsrView<'_, T, X> {
        BsrView { blocking: self.blocking, pattern: self.pattern.view(), values: self.values() }
    }
}

impl<'a, T: Scalar, X: Indices> From<&'a Bsr<T, X>> for BsrView<'a, T, X> {
    fn from(matrix: &'a Bsr<T, X>) -> Self {
        matrix.view()
    }
}

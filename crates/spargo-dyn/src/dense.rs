//! Dense matrices, and the operations on vectors.

use spargo::internal::in_other_layout;
use spargo::{Element, Layout, Result};

use crate::array::{Coefficient, Slice, SliceMut, Vector};
use crate::dispatch::with_scalar;

/// The arguments of [`spargo::DenseView::strided`], which checks them when the view is used.
#[derive(Clone, Copy, Debug)]
pub struct Dense<Values> {
    /// The numbers of rows and of columns.
    pub shape: (usize, usize),
    /// The order of the values.
    pub layout: Layout,
    /// From the start of one row, or column, to that of the next.
    pub leading: usize,
    /// The items from the first on.
    pub values: Values,
}

/// A borrowed dense matrix.
pub type DenseView<'a> = Dense<Slice<'a>>;
/// A mutably borrowed one.
pub type DenseViewMut<'a> = Dense<SliceMut<'a>>;

impl<Values> Dense<Values> {
    /// A matrix with no gaps between its rows or columns.
    pub fn packed(shape: (usize, usize), layout: Layout, values: Values) -> Self {
        Self {
            shape,
            layout,
            leading: if layout == Layout::RowMajor { shape.1 } else { shape.0 },
            values,
        }
    }

    /// The transpose, which is the same memory in the other layout.
    pub fn transposed(self) -> Self {
        let layout =
            if self.layout == Layout::RowMajor { Layout::ColumnMajor } else { Layout::RowMajor };
        Self { shape: (self.shape.1, self.shape.0), layout, ..self }
    }
}

impl<'a> DenseView<'a> {
    /// The items of the matrix, or of its conjugate, packed in the other layout.
    pub fn in_other_layout(self, conjugate: bool) -> Result<Vector> {
        with_scalar!(self.values.dtype(), |T| Ok(Vector::of(
            in_other_layout(self.typed::<T>("X")?, conjugate)?.into_values()
        )))
    }

    pub(crate) fn typed<T: Element>(self, name: &str) -> Result<spargo::DenseView<'a, T>> {
        spargo::DenseView::strided(self.shape, self.layout, self.leading, self.values.typed(name)?)
    }
}

impl<'a> DenseViewMut<'a> {
    pub(crate) fn typed<T: Element>(self, name: &str) -> Result<spargo::DenseViewMut<'a, T>> {
        spargo::DenseViewMut::strided(
            self.shape,
            self.layout,
            self.leading,
            self.values.typed(name)?,
        )
    }
}

/// [`spargo::axpby`].
pub fn axpby(
    alpha: Coefficient<'_>,
    x: Slice<'_>,
    beta: Coefficient<'_>,
    y: SliceMut<'_>,
) -> Result<()> {
    with_scalar!(x.dtype(), |T| spargo::axpby::<T>(
        alpha.typed("alpha")?,
        x.typed("x")?,
        beta.typed("beta")?,
        y.typed("y")?
    ))
}

/// [`spargo::dot_into`].
pub fn dot_into(x: Slice<'_>, y: Slice<'_>, out: SliceMut<'_>) -> Result<()> {
    with_scalar!(x.dtype(), |T| spargo::dot_into::<T>(
        x.typed("x")?,
        y.typed("y")?,
        out.typed("out")?
    ))
}

/// [`spargo::norm_into`].
pub fn norm_into(x: Slice<'_>, out: SliceMut<'_>) -> Result<()> {
    with_scalar!(x.dtype(), |T| spargo::norm_into::<T>(x.typed("x")?, out.typed("out")?))
}

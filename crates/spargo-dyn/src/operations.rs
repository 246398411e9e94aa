//! The operations on one matrix. Each is the library's method of the same name.

use spargo::{Among, Extreme, I32, Layout, Partition, Result, Scalar, Structure};

use crate::array::{Slice, Vector, scalar};
use crate::dispatch::{Width, widening, with_types};
use crate::matrix::Matrix;
use crate::pattern::Known;
use crate::view::Format;

/// The rows of a matrix, or its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The rows.
    Rows,
    /// The columns.
    Columns,
}

/// What pruning drops.
#[derive(Clone, Copy, Debug)]
pub enum Cut {
    /// The magnitudes up to this one.
    Threshold(f64),
    /// The smallest, up to this percentage of them.
    Percent(f64),
}

/// The fields of a [`spargo::Split`].
#[allow(missing_docs)]
pub struct Split {
    pub inner: Matrix,
    pub outer: Matrix,
    pub border: Vec<usize>,
    pub ghosts: Vec<usize>,
}

/// Evaluates `$body` in a matrix's types, and again with wider indices if its result needs them.
/// A second matrix has the same value type, and either one's indices may be the wider.
macro_rules! typed {
    ($a:ident $(and $b:ident)?, |$T:ident, $X:ident| $body:expr) => {
        widening($a.width()$(.max($b.width()))?, &|width| with_types!($a.dtype(), width, |$T, $X| $body))
    };
}
pub(crate) use typed;

impl Matrix {
    /// The matrix as general CSR, which shares all that it can.
    pub fn to_general(&self) -> Result<Self> {
        if let Format::Entries(Structure::General | Structure::Triangular) = self.format {
            return Ok(Self { format: Format::GENERAL, ..self.clone() });
        }
        typed!(self, |T, X| self.csr::<T, X>()?.into_general().map(Self::of_csr))
    }

    /// The transpose, as CSR.
    pub fn transpose(&self) -> Result<Self> {
        typed!(self, |T, X| self.csr::<T, X>()?.transpose().map(Self::of_csr))
    }

    /// Every item, by rows.
    pub fn to_dense(&self) -> Result<Vector> {
        typed!(self, |T, X| Ok(Vector::of(
            self.csr::<T, X>()?.to_dense(Layout::RowMajor)?.into_values()
        )))
    }

    /// The main diagonal.
    pub fn diagonal(&self) -> Result<Vector> {
        typed!(self, |T, X| self.bsr::<T, X>()?.diagonal().map(Vector::of))
    }

    /// The sum of each row, or of each column.
    pub fn sums(&self, axis: Axis) -> Result<Vector> {
        typed!(self, |T, X| match axis {
            Axis::Rows => self.csr::<T, X>()?.row_sums().map(Vector::of),
            Axis::Columns => self.csr::<T, X>()?.column_sums().map(Vector::of),
        })
    }

    /// The extreme of each row, and its column.
    pub fn row_extremes(&self, extreme: Extreme, among: Among) -> Result<[Vector; 2]> {
        typed!(self, |T, X| {
            let found = self.csr::<T, X>()?.row_extremes(extreme, among)?;
            Ok([Vector::of(found.values), Vector::of(found.columns)])
        })
    }

    /// Multiplies each row of a CSR matrix, or each column, by its factor.
    ///
    /// # Safety
    ///
    /// The values may be written, and nothing else uses them meanwhile.
    #[allow(unsafe_code)]
    pub unsafe fn scale(&self, axis: Axis, factors: Slice<'_>) -> Result<()> {
        assert!(matches!(self.format, Format::Entries(_)), "blocks are not scaled in place");
        typed!(self, |T, X| match axis {
            Axis::Rows => self.csr::<T, X>()?.scale_rows(factors.typed("the factors")?),
            Axis::Columns => self.csr::<T, X>()?.scale_columns(factors.typed("the factors")?),
        })
    }

    /// The matrix in blocks of this shape and layout.
    pub fn to_bsr(&self, block: (usize, usize), layout: Layout) -> Result<Self> {
        typed!(self, |T, X| match self.format {
            Format::Entries(_) => self.csr::<T, X>()?.to_bsr(block, layout).map(Self::of_bsr),
            Format::Blocks(..) => self.bsr::<T, X>()?.to_bsr(block, layout).map(Self::of_bsr),
        })
    }

    /// The number of blocks that [`to_bsr`](Self::to_bsr) would store.
    pub fn count_blocks(&self, block: (usize, usize)) -> Result<usize> {
        typed!(self, |T, X| self.csr::<T, X>()?.count_blocks(block))
    }

    /// A block matrix is judged by its own blocks, and CSR by those of shape `block` or else by its entries.
    pub fn prune(&self, cut: Cut, block: Option<(usize, usize)>) -> Result<Self> {
        typed!(self, |T, X| {
            let real = |threshold: f64| scalar::<<T as Scalar>::Real>(threshold.into());
            let (csr, bsr) = (|| self.csr::<T, X>(), || self.bsr::<T, X>());
            match (self.format, block, cut) {
                (Format::Blocks(..), _, Cut::Threshold(at)) => {
                    bsr()?.prune(real(at)).map(Self::of_bsr)
                }
                (Format::Blocks(..), _, Cut::Percent(share)) => {
                    bsr()?.prune_percent(share).map(Self::of_bsr)
                }
                (_, None, Cut::Threshold(at)) => csr()?.prune(real(at)).map(Self::of_csr),
                (_, None, Cut::Percent(share)) => csr()?.prune_percent(share).map(Self::of_csr),
                (_, Some(block), Cut::Threshold(at)) => {
                    csr()?.prune_blocks(block, real(at)).map(Self::of_csr)
                }
                (_, Some(block), Cut::Percent(share)) => {
                    csr()?.prune_blocks_percent(block, share).map(Self::of_csr)
                }
            }
        })
    }

    /// Splits one part's rows by who owns their columns, into matrices with narrow indices if those fit.
    pub fn split(&self, columns: &Partition, part: usize) -> Result<Split> {
        fn erased<T: Scalar, X: Known>(split: spargo::Split<T, X>) -> Split {
            let spargo::Split { inner, outer, border, ghosts, .. } = split;
            Split { inner: Matrix::of_csr(inner), outer: Matrix::of_csr(outer), border, ghosts }
        }
        typed!(self, |T, X| {
            let rows = &self.csr::<T, X>()?;
            widening(Width::I32, &|width| match width {
                Width::I32 => spargo::Split::<T, I32>::new(rows, columns, part).map(erased),
                _ => spargo::Split::<T, X>::new(rows, columns, part).map(erased),
            })
        })
    }
}

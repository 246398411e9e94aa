//! Borrowed matrices.

use spargo::{BsrView, CsrView, Dtype, Layout, Result, Scalar, Structure};

use crate::array::Slice;
use crate::pattern::{Known, PatternView};

/// What the entries of a matrix's pattern are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Single values, which stand for a matrix of this structure.
    Entries(Structure),
    /// Dense blocks of this shape and layout.
    Blocks((usize, usize), Layout),
}

impl Format {
    /// Plain CSR.
    pub const GENERAL: Self = Self::Entries(Structure::General);

    /// The shape and layout of a block, which for CSR is 1×1.
    pub fn block(self) -> ((usize, usize), Layout) {
        match self {
            Self::Entries(_) => ((1, 1), Layout::RowMajor),
            Self::Blocks(block, layout) => (block, layout),
        }
    }

    /// Which matrix the stored values stand for.
    pub fn structure(self) -> Structure {
        if let Self::Entries(structure) = self { structure } else { Structure::General }
    }
}

/// A borrowed CSR or block matrix. Its parts are checked against each other when it is used.
#[derive(Clone, Copy)]
pub struct MatrixView<'a> {
    /// The numbers of rows and of columns, without padding.
    pub shape: (usize, usize),
    /// What the pattern's entries are.
    pub format: Format,
    /// Their positions.
    pub pattern: PatternView<'a>,
    /// Their values.
    pub values: Slice<'a>,
}

impl<'a> MatrixView<'a> {
    /// The general CSR matrix with these values.
    pub fn new(pattern: PatternView<'a>, values: Slice<'a>) -> Self {
        Self { shape: pattern.shape(), format: Format::GENERAL, pattern, values }
    }

    /// The type of the values.
    pub fn dtype(self) -> Dtype {
        self.values.dtype()
    }

    pub(crate) fn csr<T: Scalar, X: Known>(self) -> Result<CsrView<'a, T, X>> {
        CsrView::new(X::of_view(self.pattern)?, self.values.typed("the matrix")?)?
            .assume_structure(self.format.structure())
    }

    pub(crate) fn bsr<T: Scalar, X: Known>(self) -> Result<BsrView<'a, T, X>> {
        let (block, layout) = self.format.block();
        BsrView::new(
            self.shape,
            block,
            layout,
            X::of_view(self.pattern)?,
            self.values.typed("the matrix")?,
        )
    }
}

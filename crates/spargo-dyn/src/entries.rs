//! Indexing and elementwise work. Each is the library's method of the same name, and gives general CSR.

use spargo::{Binary, Csr, Result, Scalar, Unary};

use crate::array::{Number, Slice, Vector, scalar};
use crate::dense::DenseView;
use crate::dispatch::{widening, with_indices, with_types};
use crate::matrix::Matrix;
use crate::operations::typed;
use crate::pattern::Known;
use crate::view::Format;

/// [`spargo::Pick`].
#[derive(Clone, Copy, Debug)]
pub enum Pick<'a> {
    /// The first index, the distance to the next, and how many there are.
    Steps(usize, isize, usize),
    /// An array of `i64`.
    List(Slice<'a>),
}

fn picks<'a>(given: [Pick<'a>; 2]) -> Result<[spargo::Pick<'a>; 2]> {
    let typed = |pick| match pick {
        Pick::Steps(start, step, len) => Ok(spargo::Pick::Steps { start, step, len }),
        Pick::List(list) => list.typed("the index array").map(spargo::Pick::List),
    };
    Ok([typed(given[0])?, typed(given[1])?])
}

fn values<T: Scalar, X: Known>(a: Csr<T, X>) -> Vector {
    Vector::of(a.into_parts().1)
}

impl Matrix {
    /// The submatrix of these rows and columns.
    pub fn select(&self, places: [Pick<'_>; 2]) -> Result<Self> {
        let [rows, columns] = picks(places)?;
        typed!(self, |T, X| self.csr::<T, X>()?.select(rows, columns).map(Self::of_csr))
    }

    /// The entries on the diagonals from `first` to `last`.
    pub fn band(&self, first: i64, last: i64) -> Result<Self> {
        typed!(self, |T, X| self.csr::<T, X>()?.band(first..=last).map(Self::of_csr))
    }

    /// The item at each (row, column).
    pub fn get(&self, places: [Pick<'_>; 2]) -> Result<Vector> {
        let [rows, columns] = picks(places)?;
        typed!(self, |T, X| self.csr::<T, X>()?.get(rows, columns).map(Vector::of))
    }

    /// Sets the item at each (row, column) of a CSR matrix. If that takes a new pattern, this matrix is
    /// unchanged, and the new one is returned.
    ///
    /// # Safety
    ///
    /// The values may be written, and nothing else uses them meanwhile.
    #[allow(unsafe_code)]
    pub unsafe fn set(&self, places: [Pick<'_>; 2], items: Slice<'_>) -> Result<Option<Self>> {
        let [rows, columns] = picks(places)?;
        typed!(self, |T, X| self.edited::<T, X>(&|a| a.set(
            rows,
            columns,
            items.typed("the values")?
        )))
    }

    /// Sets a submatrix, as [`set`](Self::set) does items.
    ///
    /// # Safety
    ///
    /// As for that. The block may share the values.
    #[allow(unsafe_code)]
    pub unsafe fn set_block(&self, places: [Pick<'_>; 2], block: &Self) -> Result<Option<Self>> {
        let [rows, columns] = picks(places)?;
        typed!(self and block, |T, X| self
            .edited::<T, X>(&|a| a.set_block(rows, columns, &block.csr()?)))
    }

    fn edited<T: Scalar, X: Known>(
        &self,
        edit: &dyn Fn(&mut Csr<T, X>) -> Result<()>,
    ) -> Result<Option<Self>> {
        assert!(matches!(self.format, Format::Entries(_)), "blocks are not set in place");
        let mut a = self.csr::<T, X>()?;
        edit(&mut a)?;
        let is_kept = a.pattern().offsets().as_ptr() == X::of(&self.pattern)?.offsets().as_ptr();
        Ok((!is_kept).then(|| Self::of_csr(a)))
    }

    /// The function of each entry.
    pub fn map(&self, function: Unary) -> Result<Self> {
        self.revalued(&|a| typed!(a, |T, X| a.csr::<T, X>()?.map(function).map(values)))
    }

    /// The function of each entry and a number.
    pub fn map_with(&self, function: Binary, number: Number) -> Result<Self> {
        self.revalued(&|a| {
            typed!(a, |T, X| a.csr::<T, X>()?.map_with(function, scalar(number)).map(values))
        })
    }

    /// The function of each entry and the item of a dense matrix there.
    pub fn map_with_dense(&self, function: Binary, dense: DenseView<'_>) -> Result<Self> {
        self.revalued(&|a| {
            typed!(a, |T, X| a
                .csr::<T, X>()?
                .map_with_dense(function, dense.typed("B")?)
                .map(values))
        })
    }

    /// The real parts.
    pub fn real(&self) -> Result<Self> {
        self.revalued(&|a| typed!(a, |T, X| a.csr::<T, X>()?.real().map(values)))
    }

    /// The general matrix with the values that `make` gives it, which keeps its pattern's plans.
    fn revalued(&self, make: &dyn Fn(&Self) -> Result<Vector>) -> Result<Self> {
        let general = self.to_general()?;
        general.with_values(make(&general)?)
    }

    /// The function of two matrices, wherever either has an entry.
    pub fn combine(&self, function: Binary, b: &Self) -> Result<Self> {
        typed!(self and b, |T, X| self.csr::<T, X>()?.combine(function, &b.csr()?).map(Self::of_csr))
    }

    /// The elementwise product.
    pub fn multiply_entries(&self, b: &Self) -> Result<Self> {
        typed!(self and b, |T, X| self.csr::<T, X>()?.multiply_entries(&b.csr()?).map(Self::of_csr))
    }

    /// The row and the column of each entry or block that is stored.
    pub fn coordinates(&self) -> Result<[Vector; 2]> {
        with_indices!(self.width(), |X| {
            let (rows, columns) = X::of(&self.pattern)?.coordinates()?;
            Ok([Vector::of(rows), Vector::of(columns)])
        })
    }

    /// How many of those each row has.
    pub fn row_lengths(&self) -> Result<Vector> {
        with_indices!(self.width(), |X| X::of(&self.pattern)?.row_lengths().map(Vector::of))
    }
}

//! The caller's dense matrices.

use std::ffi::c_void;

use spargo::{Dtype, Index, Layout, Op};
use spargo_dyn::{Dense, DenseView, DenseViewMut, Vector, foreign};

use crate::argument::Arg;
use crate::call::Call;
use crate::status::{Result, require};

/// Where a dense matrix's items are.
#[derive(Clone, Copy)]
pub struct Frame(pub Dense<*mut c_void>);

impl Frame {
    /// One with no items may have any leading dimension that is not negative.
    pub fn check(
        shape: (usize, usize),
        layout: Layout,
        leading: Arg<impl Index>,
        values: *const c_void,
    ) -> Result<Self> {
        let (name, leading) = (leading.name, leading.size()?);
        let frame = Self(Dense { shape, layout, leading, values: values.cast_mut() });
        let (count, length) = frame.lines();
        require!(leading >= length || count == 0, InvalidSize, "{name} is {leading}, not {length}");
        Ok(Self(Dense { leading: leading.max(length), ..frame.0 }))
    }

    /// A matrix that is stored by columns, such that `op` of it has this shape; as that, but unconjugated.
    pub fn of_columns(
        op: Op,
        shape: (usize, usize),
        leading: Arg<i32>,
        values: *const c_void,
    ) -> Result<Self> {
        Self::check(shape, layout_after(op, Layout::ColumnMajor), leading, values)
    }

    pub fn column(len: usize, values: *const c_void) -> Self {
        Self(Dense::packed((len, 1), Layout::ColumnMajor, values.cast_mut()))
    }

    /// The number of rows, or for a matrix by columns of columns, and their length.
    fn lines(self) -> (usize, usize) {
        let (rows, cols) = self.0.shape;
        if self.0.layout == Layout::RowMajor { (rows, cols) } else { (cols, rows) }
    }

    pub fn is_empty(self) -> bool {
        self.span() == 0
    }

    /// The items from the first to the last.
    fn span(self) -> usize {
        match self.lines() {
            (0, _) | (_, 0) => 0,
            (count, length) => (count - 1) * self.0.leading + length,
        }
    }

    pub fn is(self, other: Self) -> bool {
        let key = |Self(it): Self| (it.values, it.layout, it.leading, it.shape);
        key(self) == key(other)
    }

    fn with<Values>(self, values: Values) -> Dense<Values> {
        let Dense { shape, layout, leading, .. } = self.0;
        Dense { shape, layout, leading, values }
    }

    pub unsafe fn view<'a>(self, call: &Call<'a>) -> DenseView<'a> {
        // SAFETY: the caller's promise.
        self.with(unsafe { call.values(self.0.values, self.span()) })
    }

    pub unsafe fn view_mut<'a>(self, call: &Call<'a>) -> DenseViewMut<'a> {
        // SAFETY: the caller's promise.
        self.with(unsafe { call.values_mut(self.0.values, self.span()) })
    }

    /// This input, whose items have the given type, in the call's. It is valid as long as the copy lives.
    pub unsafe fn converted(self, call: &Call<'_>, given: Dtype) -> Result<(Self, Option<Vector>)> {
        if given == call.dtype() {
            return Ok((self, None));
        }
        // SAFETY: the caller's promise.
        let copy = unsafe { call.array(given, self.0.values, self.span()) }.cast(call.dtype())?;
        Ok((Self(self.with(copy.as_slice().as_ptr().cast_mut())), Some(copy)))
    }

    /// Lends `work` this input or its conjugate. It is copied if it lies among the items of `output`,
    /// as two blocks of one larger matrix do.
    pub unsafe fn apart_from(
        self,
        call: &Call<'_>,
        output: Self,
        conjugate: bool,
        work: impl FnOnce(DenseView<'_>) -> Result,
    ) -> Result {
        let bytes = |it: Self| (it.0.values.addr(), it.span() * call.dtype().bytes());
        let ((own, own_len), (other, other_len)) = (bytes(self), bytes(output));
        let overlaps = own.max(other) < (own + own_len).min(other + other_len);
        // SAFETY: the caller's promise.
        let view = unsafe { self.view(call) };
        if !(overlaps || conjugate && call.dtype().is_complex()) {
            return work(view);
        }
        let copy = foreign::packed(view, conjugate)?;
        work(Dense::packed(view.shape, Layout::RowMajor, copy.as_slice()))
    }
}

/// A transpose is the same memory in the other layout.
pub fn layout_after(op: Op, layout: Layout) -> Layout {
    match (op, layout) {
        (Op::None, _) => layout,
        (_, Layout::RowMajor) => Layout::ColumnMajor,
        (_, Layout::ColumnMajor) => Layout::RowMajor,
    }
}

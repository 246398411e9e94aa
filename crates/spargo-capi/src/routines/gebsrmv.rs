//! The product of a block matrix and a vector. Its checks follow those of `csrmv`.

use spargo::{BsrView, I32, Layout, Op, Scalar, Slice};

use super::blocks::Grid;
use super::product::{Dense, lengths};
use super::{C64, C128};
use crate::argument::{Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

routine! {
    /// y ← α·op(A)·x + β·y.
    struct Gebsrmv<T: Scalar> {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const T,
        descr: Object<Descr>, val: *const T, ptr: *const i32, col: *const i32, r: i32, c: i32,
        x: *const T, beta: *const T, y: *mut T,
    }
    export rocsparse_sgebsrmv<T = f32>;
    export rocsparse_dgebsrmv<T = f64>;
    export rocsparse_cgebsrmv<T = C64>;
    export rocsparse_zgebsrmv<T = C128>;
}

impl<T: Scalar> Gebsrmv<T> {
    fn dense(&self) -> Dense<T> {
        Dense { alpha: self.alpha, x: self.x, beta: self.beta, y: self.y }
    }

    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr);
        // SAFETY: the caller's promise.
        unsafe {
            self.dense().log(call, "gebsrmv", &self);
            self.multiply(call)
        }
    }

    unsafe fn multiply(self, call: &Call<'_>) -> Result {
        let Self { dir, trans, mb, nb, nnzb, ref descr, val, ptr, col, r, c, x, y, .. } = self;
        let (layout, op, dense) = (dir.known()?, trans.known()?, self.dense());
        descr.check_general()?;
        let extent = Extent::check((mb, nb), nnzb, descr.base()?)?;
        let block = (r.positive()?, c.positive()?);
        let grid = Grid {
            blocks: extent.shape,
            block,
            layout,
            base: extent.base,
            count: Some(extent.nnz),
        };
        grid.blocking(block)?;
        let (shape, device) = (grid.shape()?, call.device());
        let lengths = lengths(op, shape);
        // SAFETY: the caller's promise.
        unsafe {
            if extent.has_no_positions() {
                return dense.scale::<I32>(call, lengths.1);
            }
            if dense.changes_nothing(call)? {
                return Ok(());
            }
            non_null!(ptr, x, y);
            Input::<T> { val, ptr, col }.check(extent.nnz)?;

            let values = Slice::from_raw_parts(device, *val, extent.nnz * block.0 * block.1);
            let a = BsrView::new(
                shape,
                block,
                layout,
                extent.pattern::<I32>(device, *ptr, *col)?,
                values,
            )?;
            let (alpha, x, beta, y) = dense.views(call, lengths);
            Ok(spargo::bsr_spmv(op, alpha, a, x, beta, y)?)
        }
    }
}

routine! {
    /// The same, with square blocks.
    struct Bsrmv<T: Scalar> {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const T,
        descr: Object<Descr>, val: *const T, ptr: *const i32, col: *const i32, dim: i32,
        x: *const T, beta: *const T, y: *mut T,
    }
    export rocsparse_sbsrmv<T = f32>;
    export rocsparse_dbsrmv<T = f64>;
    export rocsparse_cbsrmv<T = C64>;
    export rocsparse_zbsrmv<T = C128>;
}

impl<T: Scalar> Bsrmv<T> {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { dir, trans, mb, nb, nnzb, alpha, val, ptr, col, dim, x, beta, y, .. } = self;
        non_null!(self.descr);
        // SAFETY: the caller's promise.
        unsafe {
            Dense { alpha, x, beta, y }.log(call, "bsrmv", &self);
            let (descr, r, c) = (self.descr, dim, dim);
            Gebsrmv { dir, trans, mb, nb, nnzb, alpha, descr, val, ptr, col, r, c, x, beta, y }
                .multiply(call)
        }
    }
}

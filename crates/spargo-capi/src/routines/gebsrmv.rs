//! The product of a block matrix and a vector. Its checks follow those of `csrmv`.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::{Format, MatrixView};

use super::blocks::Grid;
use super::product::{Dense, lengths};
use crate::argument::{Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

routine! {
    /// y ← α·op(A)·x + β·y.
    struct Gebsrmv {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, r: i32, c: i32,
        x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export rocsparse_sgebsrmv: F32;
    export rocsparse_dgebsrmv: F64;
    export rocsparse_cgebsrmv: C64;
    export rocsparse_zgebsrmv: C128;
}

impl Gebsrmv {
    fn dense(&self) -> Dense {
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
        let shape = grid.shape()?;
        let lengths = lengths(op, shape);
        // SAFETY: the caller's promise.
        unsafe {
            if extent.has_no_positions() {
                return dense.scale(call, lengths.1);
            }
            if dense.changes_nothing(call)? {
                return Ok(());
            }
            non_null!(ptr, x, y);
            Input { val, ptr, col }.check(extent.nnz)?;

            let (pattern, values) = (
                extent.pattern(call, *ptr, *col)?,
                call.values(*val, extent.nnz * block.0 * block.1),
            );
            let a = MatrixView { shape, format: Format::Blocks(block, layout), pattern, values };
            let (alpha, x, beta, y) = dense.views(call, lengths)?;
            Ok(spargo_dyn::spmv(op, alpha, a, x, beta, y)?)
        }
    }
}

routine! {
    /// The same, with square blocks.
    struct Bsrmv {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export rocsparse_sbsrmv: F32;
    export rocsparse_dbsrmv: F64;
    export rocsparse_cbsrmv: C64;
    export rocsparse_zbsrmv: C128;
}

impl Bsrmv {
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

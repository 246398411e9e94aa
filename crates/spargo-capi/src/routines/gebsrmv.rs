//! The product of a block matrix and a vector. Its checks follow those of `csrmv`.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::{Format, MatrixView};

use super::blocks::{Grid, side};
use super::product::{Dense, lengths};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::{Descr, Info};
use crate::status::{Result, extension, require};

routine! {
    /// y ← α·op(A)·x + β·y.
    struct Gebsrmv {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, r: i32, c: i32,
        x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export [X "gebsrmv"];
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
        check_kind(op, descr, ptr)?;
        let extent = Extent::check((mb, nb), nnzb, descr.base()?)?;
        let block = (side(r)?, side(c)?);
        if block.0 == 0 || block.1 == 0 {
            return Ok(());
        }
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

fn check_kind(op: Op, descr: &Arg<Object<Descr>>, ptr: Arg<*const i32>) -> Result {
    descr.check_general()?;
    let refusal = || {
        require!(op == Op::None, NotImplemented, "trans is {op:?}");
        descr.check_sorted()
    };
    extension(refusal, *ptr)
}

/// Runs a routine for square blocks as [`Gebsrmv`].
macro_rules! as_general {
    ($routine:ident, $call:ident) => {{
        let Self { dir, trans, mb, nb, nnzb, alpha, val, ptr, col, dim, x, beta, y, .. } = $routine;
        non_null!($routine.descr);
        // SAFETY: the caller's promise.
        unsafe {
            Dense { alpha, x, beta, y }.log($call, "bsrmv", &$routine);
            let (descr, r, c) = ($routine.descr, dim, dim);
            Gebsrmv { dir, trans, mb, nb, nnzb, alpha, descr, val, ptr, col, r, c, x, beta, y }
                .multiply($call)
        }
    }};
}

#[cfg(not(rocm6))]
routine! {
    /// The same, with square blocks.
    struct Bsrmv {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export [X "bsrmv"];
}

#[cfg(not(rocm6))]
impl Bsrmv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        as_general!(self, call)
    }
}

routine! {
    /// y ← α·op(A)·x + β·y, for square blocks. `info` may be null.
    struct WithInfo {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>, x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export [X "bsrmv_ex"];
    #[cfg(rocm6)] export [X "bsrmv"];
}

impl WithInfo {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        as_general!(self, call)
    }
}

routine! {
    /// Only checks its arguments: the block product needs no analysis.
    struct Analysis {
        dir: Raw<Layout>, trans: Raw<Op>, mb: i32, nb: i32, nnzb: i32,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32, dim: i32,
        info: Object<Info>,
    }
    export [X "bsrmv_ex_analysis"];
    #[cfg(rocm6)] export [X "bsrmv_analysis"];
}

impl Analysis {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { dir, trans, mb, nb, nnzb, ref descr, val, ptr, col, dim, ref info } = self;
        non_null!(descr, info);
        call.trace(&self);
        dir.known()?;
        check_kind(trans.known()?, descr, ptr)?;
        let extent = Extent::check((mb, nb), nnzb, descr.base()?)?;
        if side(dim)? == 0 || extent.has_no_positions() {
            return Ok(());
        }
        non_null!(ptr);
        Input { val, ptr, col }.check(extent.nnz)
    }
}

routine! {
    struct Clear { info: Object<Info> }
    export rocsparse_bsrmv_ex_clear;
    #[cfg(rocm6)] export rocsparse_bsrmv_clear;
}

impl Clear {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.info);
        call.trace(&self);
        Ok(())
    }
}

//! The product of a CSR matrix and a vector, and its analysis.

use std::ffi::c_void;

use spargo::{Error, Op, Structure};
use spargo_dyn::{Format, MatrixView, SpmvPlan};

use super::product::{Dense, lengths};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::log::Record;
use crate::objects::{Descr, Info, Subject};
use crate::status::{Result, Status, extension, require};

routine! {
    /// y ← α·op(A)·x + β·y.
    pub struct Csrmv {
        trans: Raw<Op>, m: i32 as i64, n: i32 as i64, nnz: i32 as i64, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>, x: *const c_void, beta: *const c_void, y: *mut c_void,
    }
    export [X "csrmv"];
}

impl Csrmv {
    pub unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, n, nnz, alpha, ref descr, val, ptr, col, ref info, x, beta, y } = self;
        let dense = Dense { alpha, x, beta, y };
        non_null!(descr);
        // SAFETY: the caller's promise.
        unsafe {
            dense.log(call, "csrmv", &self);
            let a = Operator::check(trans, [m, n], nnz, descr, Input { val, ptr, col })?;
            let lengths = lengths(a.subject.op, a.extent.shape);
            if a.extent.has_no_positions() {
                return dense.scale(call, lengths.1);
            }
            if dense.changes_nothing(call)? {
                return Ok(());
            }
            non_null!(ptr, x, y);
            a.arrays.check(a.extent.nnz)?;
            if a.extent.nnz == 0 {
                return dense.scale(call, lengths.1);
            }

            let (view, (alpha, x, beta, mut y)) = (a.view(call)?, dense.views(call, lengths)?);
            let plan = info.as_ref().map(|info| info.plan_for(a.subject)).transpose()?.flatten();
            match plan
                .filter(|plan| plan.has_types_of(view))
                .map(|plan| plan.run(alpha, view, x, beta, y.reborrow()))
            {
                // The descriptor's base or type may have changed since the analysis.
                None | Some(Err(Error::WrongPlan { .. })) => {
                    Ok(spargo_dyn::spmv(a.subject.op, alpha, view, x, beta, y)?)
                }
                Some(done) => Ok(done?),
            }
        }
    }
}

routine! {
    /// Plans products with op(A).
    pub struct Analysis {
        trans: Raw<Op>, m: i32 as i64, n: i32 as i64, nnz: i32 as i64,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        info: Object<Info>,
    }
    export [X "csrmv_analysis"];
}

impl Analysis {
    pub unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, n, nnz, ref descr, val, ptr, col, ref info } = self;
        non_null!(descr, info);
        call.handle.log().trace(|| Record::of("rocsparse_csrmv_analysis", &self));
        let a = Operator::check(trans, [m, n], nnz, descr, Input { val, ptr, col })?;
        if a.extent.has_no_positions() {
            return Ok(());
        }
        non_null!(ptr);
        a.arrays.check(a.extent.nnz)?;

        // The plan may outlive the caller's stream, so it is made on the library's own.
        call.wait_for_arrays()?;
        // The values are not read, and may be those of another precision, which is less aligned.
        let mut a = a;
        a.arrays.val.value = std::ptr::dangling::<f64>().cast();
        // SAFETY: the caller's promise.
        let plan = SpmvPlan::new(unsafe { a.view(&call.at_home()) }?, a.subject.op)?;
        info.get()?.keep(a.subject, plan);
        Ok(())
    }
}

routine! {
    /// Frees an analysis.
    struct Clear { info: Object<Info> }
    export rocsparse_csrmv_clear;
}

impl Clear {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info.get()?;
        call.trace(&self);
        info.clear();
        Ok(())
    }
}

/// op(A), with its sizes checked and its arrays not.
struct Operator {
    subject: Subject,
    extent: Extent,
    structure: Structure,
    arrays: Input,
}

impl Operator {
    fn check(
        trans: Arg<Raw<Op>>,
        [m, n]: [Arg<i64>; 2],
        nnz: Arg<i64>,
        descr: &Arg<Object<Descr>>,
        arrays: Input,
    ) -> Result<Self> {
        let (op, &Descr { base, structure, .. }) = (trans.known()?, descr.get()?);
        let is_hermitian = structure == Structure::Hermitian;
        let refusal = || Err(Status::NotImplemented.because("descr is Hermitian"));
        extension(|| if is_hermitian { refusal() } else { descr.check_sorted() }, *arrays.ptr)?;
        let suits = structure == Structure::General || *m == *n;
        require!(suits, InvalidSize, "a {structure:?} matrix is square, not {}×{}", *m, *n);
        let (m, n, nnz) = (m.size()?, n.size()?, nnz.size()?);
        let addresses = [arrays.ptr.addr(), arrays.col.addr()];
        let subject = Subject { op, sizes: [m, n, nnz], descr: descr.address(), arrays: addresses };
        Ok(Self { subject, extent: Extent { shape: (m, n), nnz, base }, structure, arrays })
    }

    unsafe fn view<'a>(&self, call: &Call<'a>) -> Result<MatrixView<'a>> {
        // SAFETY: the caller's promise.
        Ok(MatrixView {
            format: Format::Entries(self.structure),
            ..unsafe { self.arrays.view(call, self.extent) }?
        })
    }
}

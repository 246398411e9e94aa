//! The product of a CSR matrix and a vector, and its analysis.

use spargo::{CsrView, Device, I32, Indices, Op, Scalar, SpmvPlan, Structure};

use super::product::{Dense, lengths};
use super::{C64, C128};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::log::{FieldIndices, Record};
use crate::objects::{Descr, Info, Subject};
use crate::status::{Result, require};

type Offset<X> = <X as Indices>::Offset;
type Column<X> = <X as Indices>::Column;

routine! {
    /// y ← α·op(A)·x + β·y.
    pub struct Csrmv<T: Scalar, X: FieldIndices> {
        trans: Raw<Op>, m: Column<X>, n: Column<X>, nnz: Offset<X>, alpha: *const T,
        descr: Object<Descr>, val: *const T, ptr: *const Offset<X>, col: *const Column<X>,
        info: Object<Info>, x: *const T, beta: *const T, y: *mut T,
    }
    export rocsparse_scsrmv<T = f32, X = I32>;
    export rocsparse_dcsrmv<T = f64, X = I32>;
    export rocsparse_ccsrmv<T = C64, X = I32>;
    export rocsparse_zcsrmv<T = C128, X = I32>;
}

impl<T: Scalar, X: FieldIndices> Csrmv<T, X> {
    pub unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, n, nnz, alpha, ref descr, val, ptr, col, ref info, x, beta, y } = self;
        let dense = Dense { alpha, x, beta, y };
        non_null!(descr);
        // SAFETY: the caller's promise.
        unsafe {
            dense.log(call, "csrmv", &self);
            let a = Operator::<T, X>::check(trans, [m, n], nnz, descr, Input { val, ptr, col })?;
            let lengths = lengths(a.subject.op, a.extent.shape);
            if a.extent.has_no_positions() {
                return dense.scale::<X>(call, lengths.1);
            }
            if dense.changes_nothing(call)? {
                return Ok(());
            }
            non_null!(ptr, x, y);
            a.arrays.check(a.extent.nnz)?;
            if a.extent.nnz == 0 {
                return dense.scale::<X>(call, lengths.1);
            }

            let (view, (alpha, x, beta, mut y)) =
                (a.view(call.device())?, dense.views(call, lengths));
            let planned = |plan: &mut SpmvPlan<T, X>| plan.run(alpha, view, x, beta, y.reborrow());
            if !info
                .as_ref()
                .map_or(Ok(false), |info| info.try_plan(call.handle, a.subject, planned))?
            {
                spargo::spmv(a.subject.op, alpha, view, x, beta, y)?;
            }
        }
        Ok(())
    }
}

routine! {
    /// Plans products with op(A).
    pub struct Analysis<T: Scalar, X: FieldIndices> {
        trans: Raw<Op>, m: Column<X>, n: Column<X>, nnz: Offset<X>,
        descr: Object<Descr>, val: *const T, ptr: *const Offset<X>, col: *const Column<X>,
        info: Object<Info>,
    }
    export rocsparse_scsrmv_analysis<T = f32, X = I32>;
    export rocsparse_dcsrmv_analysis<T = f64, X = I32>;
    export rocsparse_ccsrmv_analysis<T = C64, X = I32>;
    export rocsparse_zcsrmv_analysis<T = C128, X = I32>;
}

impl<T: Scalar, X: FieldIndices> Analysis<T, X> {
    pub unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { trans, m, n, nnz, ref descr, val, ptr, col, ref info } = self;
        non_null!(descr, info);
        call.handle.log().trace(|| Record::of("rocsparse_csrmv_analysis", &self));
        let a = Operator::<T, X>::check(trans, [m, n], nnz, descr, Input { val, ptr, col })?;
        if a.extent.has_no_positions() {
            return Ok(());
        }
        non_null!(ptr);
        a.arrays.check(a.extent.nnz)?;

        // The plan may outlive the caller's stream, so it is made on the library's own, once the arrays
        // are ready. An event also waits for the default stream, if the caller's would.
        if let Some(gpu) = call.device().as_gpu() {
            gpu.record()?.wait()?;
        }
        // SAFETY: the caller's promise.
        let plan = SpmvPlan::with_op(unsafe { a.view(call.handle.home()) }?, a.subject.op)?;
        info.get()?.keep(call.handle, a.subject, plan);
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
struct Operator<T, X: Indices> {
    subject: Subject,
    extent: Extent,
    structure: Structure,
    arrays: Input<T, X>,
}

impl<T: Scalar, X: Indices> Operator<T, X> {
    fn check(
        trans: Arg<Raw<Op>>,
        [m, n]: [Arg<X::Column>; 2],
        nnz: Arg<X::Offset>,
        descr: &Arg<Object<Descr>>,
        arrays: Input<T, X>,
    ) -> Result<Self> {
        let (op, &Descr { base, structure, .. }) = (trans.known()?, descr.get()?);
        let suits = structure == Structure::General || *m == *n;
        require!(suits, InvalidSize, "a {structure:?} matrix is square, not {}×{}", *m, *n);
        let (m, n, nnz) = (m.size()?, n.size()?, nnz.size()?);
        let addresses = [arrays.ptr.addr(), arrays.col.addr()];
        let subject = Subject { op, sizes: [m, n, nnz], descr: descr.address(), arrays: addresses };
        Ok(Self { subject, extent: Extent { shape: (m, n), nnz, base }, structure, arrays })
    }

    unsafe fn view<'a>(&self, device: &'a Device) -> Result<CsrView<'a, T, X>> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.arrays.view(device, self.extent) }?.assume_structure(self.structure)?)
    }
}

//! The product of a CSR matrix and a dense one. Its checks follow those of `csrmv`.

use std::ffi::c_void;

use spargo::{Layout, Op};
use spargo_dyn::{DenseView, DenseViewMut, spmm};

use super::product::{Dense, lengths, with_no_entries};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::{Result, require};

routine! {
    /// C ← α·op(A)·op(B) + β·C, for an m×k matrix A, and B and C by columns.
    struct Csrmm {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32, nnz: i32, alpha: *const c_void,
        descr: Object<Descr>, val: *const c_void, ptr: *const i32, col: *const i32,
        b: *const c_void, ldb: i32, beta: *const c_void, c: *mut c_void, ldc: i32,
    }
    export rocsparse_scsrmm: F32;
    export rocsparse_dcsrmm: F64;
    export rocsparse_ccsrmm: C64;
    export rocsparse_zcsrmm: C128;
}

/// A column-major operand's leading dimension, and the items from its first to its last.
fn extent(leading: Arg<i32>, (rows, cols): (usize, usize)) -> Result<(usize, usize)> {
    let step = leading.positive()?;
    require!(step >= rows, InvalidSize, "{} is {step}, for {rows} rows", leading.name);
    Ok((step, if rows == 0 || cols == 0 { 0 } else { (cols - 1) * step + rows }))
}

impl Csrmm {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self {
            trans_a,
            trans_b,
            m,
            n,
            k,
            nnz,
            alpha,
            ref descr,
            val,
            ptr,
            col,
            b,
            ldb,
            beta,
            c,
            ldc,
        } = self;
        let dense = Dense { alpha, x: b, beta, y: c };
        non_null!(descr);
        // SAFETY: the caller's promise.
        unsafe {
            dense.log(call, "csrmm", &self);
            let (op_a, op_b) = (trans_a.known()?, trans_b.known()?);
            descr.check_general()?;
            let (a, n) = (Extent::check((m, k), nnz, descr.base()?)?, n.size()?);
            let (inner, rows) = lengths(op_a, a.shape);
            let b_shape = if op_b == Op::None { (inner, n) } else { (n, inner) };
            let ((ldb, b_len), (ldc, c_len)) = (extent(ldb, b_shape)?, extent(ldc, (rows, n))?);
            if c_len == 0 || dense.changes_nothing(call)? {
                return Ok(());
            }
            non_null!(c);
            let ((alpha, x, beta, y), layout) =
                (dense.views(call, (b_len, c_len))?, Layout::ColumnMajor);
            let y = DenseViewMut { shape: (rows, n), layout, leading: ldc, values: y };
            if inner == 0 {
                return with_no_entries(call, (rows, 0), |a| {
                    Ok(spmm(
                        Op::None,
                        0.0.into(),
                        a,
                        DenseView::packed((0, n), Layout::RowMajor, a.values),
                        beta,
                        y,
                    )?)
                });
            }
            non_null!(ptr, b);
            let arrays = Input { val, ptr, col };
            arrays.check(a.nnz)?;

            let x = DenseView { shape: b_shape, layout, leading: ldb, values: x };
            let is_conjugated = op_b == Op::ConjugateTranspose && call.dtype().is_complex();
            let conjugate = is_conjugated.then(|| x.in_other_layout(true)).transpose()?;
            let x = conjugate
                .as_ref()
                .map_or(x, |copy| DenseView::packed(b_shape, Layout::RowMajor, copy.as_slice()));
            let x = if op_b == Op::None { x } else { x.transposed() };
            Ok(spmm(op_a, alpha, arrays.view(call, a)?, x, beta, y)?)
        }
    }
}

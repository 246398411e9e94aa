//! The product of a CSR matrix and a dense one. Its checks follow those of `csrmv`.

use spargo::internal::in_other_layout;
use spargo::{
    Base, Coefficient, CsrView, DenseView, DenseViewMut, I32, Layout, Op, PatternView, Scalar,
    Vector,
};

use super::product::{Dense, lengths};
use super::{C64, C128};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::{Result, require};

routine! {
    /// C ← α·op(A)·op(B) + β·C, for an m×k matrix A, and B and C by columns.
    struct Csrmm<T: Scalar> {
        trans_a: Raw<Op>, trans_b: Raw<Op>, m: i32, n: i32, k: i32, nnz: i32, alpha: *const T,
        descr: Object<Descr>, val: *const T, ptr: *const i32, col: *const i32,
        b: *const T, ldb: i32, beta: *const T, c: *mut T, ldc: i32,
    }
    export rocsparse_scsrmm<T = f32>;
    export rocsparse_dcsrmm<T = f64>;
    export rocsparse_ccsrmm<T = C64>;
    export rocsparse_zcsrmm<T = C128>;
}

/// A column-major operand's leading dimension, and the items from its first to its last.
fn extent(leading: Arg<i32>, (rows, cols): (usize, usize)) -> Result<(usize, usize)> {
    let step = leading.positive()?;
    require!(step >= rows, InvalidSize, "{} is {step}, for {rows} rows", leading.name);
    Ok((step, if rows == 0 || cols == 0 { 0 } else { (cols - 1) * step + rows }))
}

impl<T: Scalar> Csrmm<T> {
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
        let (dense, device) = (Dense { alpha, x: b, beta, y: c }, call.device());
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
            let (alpha, x, beta, y) = dense.views(call, (b_len, c_len));
            let y = DenseViewMut::strided((rows, n), Layout::ColumnMajor, ldc, y)?;
            if inner == 0 {
                return scale(beta, y);
            }
            non_null!(ptr, b);
            let arrays = Input::<T> { val, ptr, col };
            arrays.check(a.nnz)?;

            let x = DenseView::strided(b_shape, Layout::ColumnMajor, ldb, x)?;
            let is_conjugated = op_b == Op::ConjugateTranspose && T::DTYPE.is_complex();
            let conjugate = is_conjugated.then(|| in_other_layout(x, true)).transpose()?;
            let x = conjugate.as_ref().map_or(x, spargo::Dense::view);
            let x = if op_b == Op::None { x } else { x.transposed() };
            Ok(spargo::spmm(op_a, alpha, arrays.view(device, a)?, x, beta, y)?)
        }
    }
}

/// C ← β·C, as the product with a matrix of no columns, whose arrays the caller need not give.
fn scale<T: Scalar>(beta: Coefficient<'_, T>, y: DenseViewMut<'_, T>) -> Result {
    let (device, (rows, n)) = (y.device(), y.shape());
    let offsets = Vector::zeros(device, rows + 1)?;
    let (columns, values) = (Vector::zeros(device, 0)?, Vector::zeros(device, 0)?);
    // SAFETY: zeros are the offsets of a valid pattern of no entries.
    let pattern = unsafe {
        PatternView::<I32>::new_unchecked(
            (rows, 0),
            Base::Zero,
            offsets.as_slice(),
            columns.as_slice(),
        )
    }?;
    let x = DenseView::new((0, n), Layout::RowMajor, &values)?;
    Ok(spargo::spmm(
        Op::None,
        Coefficient::Host(T::ZERO),
        CsrView::new(pattern, &values)?,
        x,
        beta,
        y,
    )?)
}

//! What the products of CSR and of block matrices share: α, x, β and y, and the cases that need no matrix.

use std::ffi::c_void;

use spargo::{Base, Dtype, Op};
use spargo_dyn::{Coefficient, MatrixView, Number, PatternView, Slice, SliceMut, Vector};

use crate::argument::{Arg, non_null};
use crate::call::Call;
use crate::log::{Record, Traced, bench_command, letter, parts};
use crate::status::Result;

/// The dense operands of y ← α·op(A)·x + β·y.
#[derive(Clone, Copy)]
pub struct Dense {
    pub alpha: Arg<*const c_void>,
    pub x: Arg<*const c_void>,
    pub beta: Arg<*const c_void>,
    pub y: Arg<*mut c_void>,
}

/// α, x, β and y, as spargo takes them.
pub type Views<'a> = (Coefficient<'a>, Slice<'a>, Coefficient<'a>, SliceMut<'a>);

/// The lengths of x and y.
pub fn lengths(op: Op, (rows, cols): (usize, usize)) -> (usize, usize) {
    if op == Op::None { (cols, rows) } else { (rows, cols) }
}

impl Dense {
    /// Logs a call of `routine`, with the values of α and β.
    pub unsafe fn log(self, call: &Call<'_>, routine: &str, arguments: &impl Traced) {
        let (log, dtype) = (call.handle.log(), call.dtype());
        if !log.is_on() {
            return;
        }
        // SAFETY: the caller's promise.
        let (alpha, beta) = unsafe { (call.peek(*self.alpha), call.peek(*self.beta)) };
        log.trace(|| {
            Record::of(&format!("rocsparse_{}{routine}", letter(dtype)), arguments)
                .without("info")
                .with("alpha", parts(alpha, dtype, ','))
                .with("beta", parts(beta, dtype, ','))
        });
        log.bench(|| {
            let command = bench_command(routine, Some(dtype));
            format!(
                "{command}  --alpha {} --beta {}",
                parts(alpha, dtype, ' '),
                parts(beta, dtype, ' ')
            )
        });
    }

    /// Whether the host can tell that y stays as it is.
    pub unsafe fn changes_nothing(self, call: &Call<'_>) -> Result<bool> {
        // SAFETY: the caller's promise.
        unsafe { Self::keeps_y(call, self.alpha, self.beta) }
    }

    pub unsafe fn keeps_y(
        call: &Call<'_>,
        alpha: Arg<*const c_void>,
        beta: Arg<*const c_void>,
    ) -> Result<bool> {
        non_null!(alpha, beta);
        // SAFETY: the caller's promise.
        let scalars = unsafe { (call.scalar(*alpha)?, call.scalar(*beta)?) };
        Ok(
            matches!(scalars, (Coefficient::Host(a), Coefficient::Host(b)) if (a, b) == (Number::ZERO, Number::ONE)),
        )
    }

    /// The product with a matrix of no entries: y ← β·y. One that has no rows or no columns may come
    /// with null operands.
    pub unsafe fn scale(self, call: &Call<'_>, y_len: usize) -> Result {
        if y_len == 0 || self.y.is_null() || self.beta.is_null() {
            return Ok(());
        }
        // The transpose of a matrix with no rows needs only one offset, however long y is.
        with_no_entries(call, (0, y_len), |a| {
            // SAFETY: the caller's promise.
            let (beta, y) = unsafe { (call.scalar(*self.beta)?, call.values_mut(*self.y, y_len)) };
            Ok(spargo_dyn::spmv(Op::Transpose, 0.0.into(), a, a.values, beta, y)?)
        })
    }

    pub unsafe fn views<'a>(
        self,
        call: &Call<'a>,
        (x_len, y_len): (usize, usize),
    ) -> Result<Views<'a>> {
        // SAFETY: the caller's promise.
        Ok(unsafe {
            (
                call.scalar(*self.alpha)?,
                call.values(*self.x, x_len),
                call.scalar(*self.beta)?,
                call.values_mut(*self.y, y_len),
            )
        })
    }
}

/// Lends `work` a matrix of zeros, whose arrays the caller need not have given.
fn with_no_entries(
    call: &Call<'_>,
    shape: (usize, usize),
    work: impl FnOnce(MatrixView<'_>) -> Result,
) -> Result {
    let (zeros, [offset, column]) =
        (|dtype: Dtype, len| Vector::zeros(call.device(), dtype, len), call.width.dtypes());
    let (offsets, columns, values) =
        (zeros(offset, shape.0 + 1)?, zeros(column, 0)?, zeros(call.dtype(), 0)?);
    // SAFETY: zeros are the offsets of a valid pattern of no entries.
    let pattern = unsafe {
        PatternView::new_unchecked(shape, Base::Zero, offsets.as_slice(), columns.as_slice())
    }?;
    work(MatrixView::new(pattern, values.as_slice()))
}

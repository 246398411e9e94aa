//! What the products of CSR and of block matrices share: α, x, β and y, and the cases that need no matrix.

use spargo::{
    Base, Coefficient, CsrView, Indices, Op, PatternView, Scalar, Slice, SliceMut, Vector,
};

use crate::argument::{Arg, non_null};
use crate::call::Call;
use crate::log::{Record, Traced, bench_command, letter, parts};
use crate::status::Result;

/// The dense operands of y ← α·op(A)·x + β·y.
#[derive(Clone, Copy)]
pub struct Dense<T> {
    pub alpha: Arg<*const T>,
    pub x: Arg<*const T>,
    pub beta: Arg<*const T>,
    pub y: Arg<*mut T>,
}

/// α, x, β and y, as spargo takes them.
pub type Views<'a, T> = (Coefficient<'a, T>, Slice<'a, T>, Coefficient<'a, T>, SliceMut<'a, T>);

/// The lengths of x and y.
pub fn lengths(op: Op, (rows, cols): (usize, usize)) -> (usize, usize) {
    if op == Op::None { (cols, rows) } else { (rows, cols) }
}

impl<T: Scalar> Dense<T> {
    /// Logs a call of `routine`, with the values of α and β.
    pub unsafe fn log(self, call: &Call<'_>, routine: &str, arguments: &impl Traced) {
        let log = call.handle.log();
        if !log.is_on() {
            return;
        }
        // SAFETY: the caller's promise.
        let (alpha, beta) = unsafe { (call.peek(*self.alpha), call.peek(*self.beta)) };
        log.trace(|| {
            Record::of(&format!("rocsparse_{}{routine}", letter(T::DTYPE)), arguments)
                .without("info")
                .with("alpha", parts(alpha, ','))
                .with("beta", parts(beta, ','))
        });
        log.bench(|| {
            let command = bench_command(routine, Some(T::DTYPE));
            format!("{command}  --alpha {} --beta {}", parts(alpha, ' '), parts(beta, ' '))
        });
    }

    /// Whether the host can tell that y stays as it is.
    pub unsafe fn changes_nothing(self, call: &Call<'_>) -> Result<bool> {
        non_null!(self.alpha, self.beta);
        // SAFETY: the caller's promise.
        let scalars = unsafe { (call.scalar(*self.alpha), call.scalar(*self.beta)) };
        Ok(
            matches!(scalars, (Coefficient::Host(a), Coefficient::Host(b)) if (a, b) == (T::ZERO, T::ONE)),
        )
    }

    /// The product with a matrix of no entries: y ← β·y. One that has no rows or no columns may come
    /// with null operands.
    pub unsafe fn scale<X: Indices>(self, call: &Call<'_>, y_len: usize) -> Result {
        if y_len == 0 || self.y.is_null() || self.beta.is_null() {
            return Ok(());
        }
        // The transpose of a matrix with no rows needs only one offset, however long y is.
        let device = call.device();
        let offsets = Vector::<X::Offset>::zeros(device, 1)?;
        let (columns, none) =
            (Vector::<X::Column>::zeros(device, 0)?, Vector::<T>::zeros(device, 0)?);
        // SAFETY: the caller's promise, and one zero is a valid pattern of no rows.
        unsafe {
            let (offsets, columns) = (offsets.as_slice(), columns.as_slice());
            let pattern =
                PatternView::<X>::new_unchecked((0, y_len), Base::Zero, offsets, columns)?;
            let (a, none) = (CsrView::new(pattern, &none)?, none.as_slice());
            let y = SliceMut::from_raw_parts(device, *self.y, y_len);
            Ok(spargo::spmv(
                Op::Transpose,
                Coefficient::Host(T::ZERO),
                a,
                none,
                call.scalar(*self.beta),
                y,
            )?)
        }
    }

    pub unsafe fn views<'a>(self, call: &Call<'a>, (x_len, y_len): (usize, usize)) -> Views<'a, T> {
        // SAFETY: the caller's promise.
        unsafe {
            let x = Slice::from_raw_parts(call.device(), *self.x, x_len);
            let y = SliceMut::from_raw_parts(call.device(), *self.y, y_len);
            (call.scalar(*self.alpha), x, call.scalar(*self.beta), y)
        }
    }
}

//! What a plan or a preconditioner remembers of its matrix, to take later ones.

use spargo::{Error, Result};

use crate::dispatch::with_indices;
use crate::matrix::Matrix;
use crate::pattern::{Known, Pattern};
use crate::view::Format;

pub(crate) struct Origin {
    shape: (usize, usize),
    format: Format,
    pattern: Pattern,
}

impl Origin {
    pub fn of(a: &Matrix) -> Self {
        Self { shape: a.shape, format: a.format, pattern: a.pattern.clone() }
    }

    /// The values of `a` on the remembered pattern. One that it does not share is compared on the host.
    pub fn adopt(&self, operation: &'static str, a: &Matrix) -> Result<Matrix> {
        if (a.shape, a.format) == (self.shape, self.format) && self.has(&a.pattern)? {
            return Ok(Matrix { pattern: self.pattern.clone(), ..a.clone() });
        }
        let cause = "this matrix has another pattern or format than the one that was analysed";
        Err(Error::invalid_argument(operation, cause.into()))
    }

    fn has(&self, other: &Pattern) -> Result<bool> {
        if self.pattern.is(other) {
            return Ok(true);
        }
        with_indices!(self.pattern.width().max(other.width()), |X| {
            X::of(&self.pattern)?.equals(X::of(other)?)
        })
    }
}

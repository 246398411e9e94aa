//! The two terms of C = αAB + βD, as every `csrgemm` routine takes them. A null scalar drops its term,
//! whose arguments are then not looked at.

use std::ffi::c_void;
use std::ptr;

use spargo::{Base, Op, Vector};
use spargo_dyn::phases::{Factors, Product};
use spargo_dyn::{Coefficient, MatrixView, Number, PatternView};

use crate::ROCM_6;
use crate::argument::{Arg, Object, non_null};
use crate::arrays::Extent;
use crate::call::Call;
use crate::enums::Raw;
use crate::objects::{Descr, Scalars};
use crate::status::{Result, require};

/// The arguments for the pattern of A, B or D.
pub struct Operand<'a> {
    pub descr: &'a Arg<Object<Descr>>,
    pub nnz: Arg<i32>,
    pub ptr: Arg<*const i32>,
    pub col: Arg<*const i32>,
}

/// A pattern that has entries.
#[derive(Clone, Copy)]
struct Stored {
    extent: Extent,
    ptr: *const i32,
    col: *const i32,
}

/// The terms that have entries.
pub struct Terms {
    pub shape: (usize, usize),
    scalars: Scalars,
    product: Option<[Stored; 2]>,
    addend: Option<Stored>,
}

/// Their scalars, and the values of A, B and D.
pub struct Values {
    alpha: Option<*const c_void>,
    beta: *const c_void,
    arrays: [*const c_void; 3],
}

impl Operand<'_> {
    fn extent(&self, shape: (Arg<i32>, Arg<i32>)) -> Result<Extent> {
        self.descr.check_general()?;
        self.descr.check_sorted()?;
        Extent::check(shape, self.nnz, self.descr.base()?)
    }

    fn stored(&self, extent: Extent) -> Result<Stored> {
        non_null!(self.ptr, self.col);
        Ok(Stored { extent, ptr: *self.ptr, col: *self.col })
    }
}

impl Terms {
    pub fn check(
        operations: [Arg<Raw<Op>>; 2],
        [m, n, k]: [Arg<i32>; 3],
        scalars: impl FnOnce() -> Result<Scalars>,
        [a, b, d]: [Operand<'_>; 3],
    ) -> Result<Self> {
        let ops = [operations[0].known()?, operations[1].known()?];
        let (shape, _, scalars) = ((m.size()?, n.size()?), k.size()?, scalars()?);
        require!(
            ops == [Op::None; 2] || !scalars.alpha,
            NotImplemented,
            "trans_a and trans_b are {ops:?}"
        );
        let mut terms = Self { shape, scalars, product: None, addend: None };
        if scalars.alpha {
            let (of_a, of_b) = (a.extent((m, k))?, b.extent((k, n))?);
            if !of_a.has_no_entries() && !of_b.has_no_entries() {
                terms.product = Some([a.stored(of_a)?, b.stored(of_b)?]);
            }
        }
        if scalars.beta && d.nnz.size()? > 0 {
            let of_d = d.extent((m, n))?;
            terms.addend = (!of_d.has_no_entries()).then(|| d.stored(of_d)).transpose()?;
        }
        Ok(terms)
    }

    pub fn are_empty(&self) -> bool {
        self.product.is_none() && self.addend.is_none()
    }

    /// The buffer is never used, but must be given. ROCm 6 asks for one only with a product.
    pub fn check_buffer(&self, buffer: Arg<*mut c_void>) -> Result {
        require!(
            !buffer.is_null() || ROCM_6 && self.product.is_none(),
            InvalidPointer,
            "{} is null",
            buffer.name
        );
        Ok(())
    }

    pub fn check_values(
        &self,
        [alpha, beta]: [Arg<*const c_void>; 2],
        [a, b, d]: [Arg<*const c_void>; 3],
    ) -> Result<Values> {
        if self.scalars.alpha {
            non_null!(alpha);
        }
        if self.product.is_some() {
            non_null!(a, b);
        }
        if self.addend.is_some() {
            non_null!(beta, d);
        }
        Ok(Values { alpha: self.product.map(|_| *alpha), beta: *beta, arrays: [*a, *b, *d] })
    }

    /// Lends `work` the patterns, for a phase that writes the columns `col_c` if those are not null.
    pub unsafe fn with_factors(
        &self,
        call: &Call<'_>,
        col_c: *const i32,
        work: impl FnOnce(Factors<'_>) -> Result,
    ) -> Result {
        let device = call.device();
        // SAFETY: the caller's promise, and the two arrays made here outlive the work.
        unsafe {
            let pattern = |it: Stored| it.extent.pattern(call, it.ptr, it.col);
            if let Some([a, b]) = self.product {
                let d = self.addend.map(pattern).transpose()?;
                return work(Factors { a: pattern(a)?, b: pattern(b)?, d });
            }
            // βD alone is added to the product of two matrices with no entries. C may then share D's columns.
            let (d, zeros) = (
                self.addend.expect("a term has entries"),
                Vector::<i32>::zeros(device, self.shape.0 + 1)?,
            );
            let columns = spargo::Slice::from_raw_parts(device, d.col, d.extent.nnz);
            let copy = (d.col == col_c).then(|| Vector::from_slice(device, columns)).transpose()?;
            let d = pattern(Stored {
                col: copy.as_ref().map_or(d.col, |it| it.as_slice().as_ptr()),
                ..d
            })?;
            let empty = |shape| {
                Extent { shape, nnz: 0, base: Base::Zero }.pattern(
                    call,
                    zeros.as_slice().as_ptr(),
                    ptr::null(),
                )
            };
            work(Factors { a: empty((self.shape.0, 0))?, b: empty((0, self.shape.1))?, d: Some(d) })
        }
    }
}

impl Values {
    pub unsafe fn product<'a>(&self, call: &Call<'a>, factors: Factors<'a>) -> Result<Product<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            let matrix = |pattern: PatternView<'a>, which: usize| {
                MatrixView::new(pattern, call.values(self.arrays[which], pattern.columns().len()))
            };
            Ok(Product {
                alpha: self
                    .alpha
                    .map_or(Ok(Coefficient::Host(Number::ZERO)), |alpha| call.scalar(alpha))?,
                a: matrix(factors.a, 0),
                b: matrix(factors.b, 1),
                addend: match factors.d {
                    Some(d) => Some((call.scalar(self.beta)?, matrix(d, 2))),
                    None => None,
                },
            })
        }
    }
}

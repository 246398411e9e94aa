//! The generic product with a vector.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Release};

use spargo::{Dtype, Op};
use spargo_dyn::foreign;

use super::{check_buffer, check_mixed_types};
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Extent;
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{Raw, SpmvAlgorithm, Stage};
use crate::export::routine;
use crate::objects::{DnVec, SpMat};
use crate::routines::csrmv::{Analysis, Csrmv};
use crate::routines::product::{Dense, lengths};
use crate::status::{Result, require};
use crate::stored::{Form, Stored};

/// y ← α·op(A)·x + β·y, with its descriptors checked against each other.
pub struct Product<'a> {
    call: Call<'a>,
    op: Op,
    mat: &'a SpMat,
    stored: Stored,
    x: &'a DnVec,
    y: &'a DnVec,
    wants_plan: bool,
}

impl<'a> Product<'a> {
    pub fn check(
        call: &Call<'a>,
        (op, dtype, algorithm): (Op, Dtype, SpmvAlgorithm),
        mat: &'a SpMat,
        [x, y]: [&'a DnVec; 2],
    ) -> Result<Self> {
        use SpmvAlgorithm as A;
        // Sums of whole numbers are exact in double precision.
        let is_whole =
            [dtype, y.dtype, mat.dtype, x.dtype] == [Dtype::I32, Dtype::I32, Dtype::I8, Dtype::I8];
        if !is_whole {
            check_mixed_types(dtype, &[mat.dtype, x.dtype], y.dtype)?;
        }
        let dtype = if is_whole { Dtype::F64 } else { dtype };
        let (stored, form) = (mat.member(0)?.0, mat.form);
        let is_compressed = matches!(form, Form::Csr | Form::Csc);
        let suits = match algorithm {
            A::Default => true,
            A::CsrAdaptive | A::CsrStream | A::CsrLrb | A::CsrNnzSplit => is_compressed,
            A::Coo | A::CooAtomic => form == Form::Coo,
            A::Bsr => matches!(form, Form::Bsr(..)),
            A::Ell | A::Sell => false,
        };
        require!(suits, InvalidValue, "alg {algorithm:?} is not for {form:?}");
        if !is_compressed {
            mat.descr.check_general("mat")?;
        }
        if form == Form::Coo {
            mat.descr.check_sorted("mat")?;
        }
        mat.check_arrays("mat")?;
        // Only the product of CSR takes offsets that are wider than its columns.
        let width = if is_compressed { stored.width } else { stored.even_width() };
        let wants_plan = is_compressed && algorithm != A::CsrStream && mat.nnz > 0;
        Ok(Self { call: call.with_types(dtype, width), op, mat, stored, x, y, wants_plan })
    }

    /// Plans the product, once for a descriptor's arrays.
    pub unsafe fn analyse(&self) -> Result {
        let Self { ref call, mat, .. } = *self;
        if !self.wants_plan || mat.has_plan.load(Acquire) {
            return Ok(());
        }
        // SAFETY: the caller's promise. What `mat` lends is only read, and only during this call.
        unsafe {
            let (rows, op) = (self.stored.rows(call, call.width)?, self.stored.by_rows(self.op));
            let (Extent { shape: (m, n), nnz, .. }, [ptr, col]) = (rows.extent, rows.pointers());
            let (descr, info) = (Object::lend(&mat.descr), Object::lend(&mat.info));
            let [m, n, nnz] = [m, n, nnz].map(|size| size as i64);
            Analysis::new(op.into(), m, n, nnz, descr, mat.arrays[2], ptr, col, info).run(call)?;
        }
        mat.has_plan.store(true, Release);
        Ok(())
    }

    /// The scalars have the given type, or else y's.
    pub unsafe fn multiply(
        &self,
        scalars: [Arg<*const c_void>; 2],
        given: Option<Dtype>,
    ) -> Result {
        let (call, dtype, given) = (&self.call, self.call.dtype(), given.unwrap_or(self.y.dtype));
        // SAFETY: the caller's promise.
        unsafe {
            if (given, self.y.dtype) == (dtype, dtype) {
                return self.multiply_into(scalars, self.y.values);
            }
            let convert =
                |at: usize| call.slot(given, scalars[at].cast_mut()).as_slice().cast(dtype);
            let copies = [convert(0)?, convert(1)?];
            let scalars =
                [0, 1].map(|at| Arg { value: copies[at].as_slice().as_ptr(), ..scalars[at] });
            let len = lengths(self.op, self.stored.shape()).1;
            if self.y.dtype == dtype || self.y.values.is_null() {
                return self.multiply_into(scalars, self.y.values);
            }
            let sums = call.array(Dtype::I32, self.y.values, len).cast(dtype)?;
            self.multiply_into(scalars, sums.as_slice().as_ptr().cast_mut())?;
            Ok(foreign::store_whole(sums, call.array_mut(Dtype::I32, self.y.values, len))?)
        }
    }

    unsafe fn multiply_into(
        &self,
        [alpha, beta]: [Arg<*const c_void>; 2],
        y: *mut c_void,
    ) -> Result {
        let Self { ref call, mat, stored, .. } = *self;
        let lengths = lengths(self.op, stored.shape());
        // SAFETY: the caller's promise. What `mat` lends is only read, and only during this call.
        unsafe {
            let a = stored.operator(call, call.width, self.op, (mat.dtype, mat.arrays[2]))?;
            let is_mixed = self.x.dtype != call.dtype() && !self.x.values.is_null();
            let given = call.array(self.x.dtype, self.x.values, lengths.0);
            let converted = is_mixed.then(|| given.cast(call.dtype())).transpose()?;
            let x = converted.as_ref().map_or(given, |copy| copy.as_slice()).as_ptr();
            let (x, y) = (Arg { name: "x", value: x }, Arg { name: "y", value: y });
            if let Form::Bsr(..) = mat.form {
                let dense = Dense { alpha, x, beta, y };
                if a.rows.extent.nnz == 0 || lengths.0 == 0 {
                    return dense.scale(call, lengths.1);
                }
                non_null!(x, y);
                let (alpha, x, beta, y) = dense.views(call, lengths)?;
                return Ok(spargo_dyn::spmv(a.op, alpha, a.view(call)?, x, beta, y)?);
            }
            let (Extent { shape: (m, n), nnz, .. }, [ptr, col]) =
                (a.rows.extent, a.rows.pointers());
            let [m, n, nnz] = [m, n, nnz].map(|size| size as i64);
            let is_planned =
                self.wants_plan && mat.has_plan.load(Acquire) && mat.info.is_planned_for(a.op);
            let info = if is_planned { Object::lend(&mat.info) } else { Object::null() };
            let (descr, val) = (Object::lend(&mat.descr), a.values);
            let (val, col) =
                if nnz == 0 { (std::ptr::null(), std::ptr::null()) } else { (val, col) };
            Csrmv::new(a.op.into(), m, n, nnz, *alpha, descr, val, ptr, col, info, *x, *beta, *y)
                .run(call)
        }
    }
}

/// Logs a call, and gives the [`Product`] of its routine. Each spells those parameters alike.
macro_rules! product {
    ($routine:ident, $call:ident) => {{
        $call.trace(&$routine);
        non_null!($routine.mat, $routine.x, $routine.y, $routine.alpha, $routine.beta);
        let choices =
            ($routine.trans.known()?, $routine.compute_type.known()?, $routine.alg.known()?);
        Product::check($call, choices, $routine.mat.get()?, [$routine.x.get()?, $routine.y.get()?])?
    }};
}

#[cfg(not(rocm6))]
routine! {
    /// Without a buffer, analyses A and gives the buffer's size. With one, y ← α·op(A)·x + β·y.
    struct Spmv {
        trans: Raw<Op>, alpha: *const c_void, mat: Object<SpMat>, x: Object<DnVec>,
        beta: *const c_void, y: Object<DnVec>, compute_type: Raw<Dtype>, alg: Raw<SpmvAlgorithm>,
        buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spmv;
}

#[cfg(not(rocm6))]
impl Spmv {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let product = product!(self, call);
        check_buffer(&self.buffer_size, self.buffer)?;
        // SAFETY: the caller's promise.
        unsafe {
            if self.buffer.is_null() {
                product.analyse()?;
                return self.buffer_size.write(BUFFER_SIZE);
            }
            product.multiply([self.alpha, self.beta], None)
        }
    }
}

routine! {
    /// y ← α·op(A)·x + β·y, in stages. Preprocessing is optional, and makes the product faster.
    struct Staged {
        trans: Raw<Op>, alpha: *const c_void, mat: Object<SpMat>, x: Object<DnVec>,
        beta: *const c_void, y: Object<DnVec>, compute_type: Raw<Dtype>, alg: Raw<SpmvAlgorithm>,
        stage: Raw<Stage>, buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spmv_ex;
    #[cfg(rocm6)] export rocsparse_spmv;
}

impl Staged {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let (product, stage) = (product!(self, call), self.stage.known()?);
        check_buffer(&self.buffer_size, self.buffer)?;
        // SAFETY: the caller's promise.
        unsafe {
            match stage {
                Stage::Auto if !self.buffer.is_null() => {
                    product.analyse().and_then(|()| product.multiply([self.alpha, self.beta], None))
                }
                Stage::Auto | Stage::BufferSize => self.buffer_size.write(BUFFER_SIZE),
                Stage::Preprocess => product.analyse(),
                Stage::Compute => product.multiply([self.alpha, self.beta], None),
            }
        }
    }
}

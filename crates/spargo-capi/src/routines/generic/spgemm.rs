//! The generic product of two CSR or two BSR matrices: C = αAB + βD.

use std::ffi::c_void;
use std::ptr;

use spargo::{Dtype, Op};
use spargo_dyn::foreign::{self, Columns, Room};
use spargo_dyn::phases::{Factors, Product};
use spargo_dyn::{MatrixView, Number, PatternView, SliceMut, Vector, Width};

use super::{check_buffer, check_types};
use crate::argument::{Object, Out};
use crate::arrays::Extent;
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{OnlyAlgorithm, Raw, SpgemmStage as Stage};
use crate::export::routine;
use crate::objects::{Scalars, SpMat};
use crate::routines::expansion;
use crate::status::{Result, require};
use crate::stored::{Form, Rows, Stored};

routine! {
    /// A null scalar drops its term. The `nnz` stage writes C's offsets, and keeps its count in its
    /// descriptor. Then `compute` writes the entries, or `symbolic` the columns and `numeric` the values.
    struct Spgemm {
        trans_a: Raw<Op>, trans_b: Raw<Op>, alpha: *const c_void, a: Object<SpMat>, b: Object<SpMat>,
        beta: *const c_void, d: Object<SpMat>, c: Object<SpMat>, compute_type: Raw<Dtype>,
        alg: Raw<OnlyAlgorithm>, stage: Raw<Stage>, buffer_size: Out<usize>, buffer: *mut c_void,
    }
    export rocsparse_spgemm;
}

/// A, B or D, with its values.
struct Term {
    rows: Rows,
    val: *const c_void,
    _copy: Option<Vector>,
}

impl Term {
    /// A copy of the values stands in for the caller's.
    fn new(rows: Rows, val: *const c_void, copy: Option<Vector>) -> Self {
        Self { rows, val: copy.as_ref().map_or(val, |it| it.as_slice().as_ptr()), _copy: copy }
    }

    /// With its blocks filled in.
    unsafe fn expanded(&self, call: &Call<'_>, form: Form) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let blocks = self.rows.stored(form).rows(call, Width::I32)?;
            let rows = expansion::entries(call, blocks.stored(form))?;
            let values = expansion::values(call, blocks.stored(form), self.val, &rows)?;
            Ok(Self::new(rows, self.val, values))
        }
    }
}

impl Spgemm {
    unsafe fn run(mut self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let (stage, scalars) = self.check()?;
        if stage == Stage::BufferSize {
            self.c.get()?.info.note_scalars(scalars);
            return self.buffer_size.write(BUFFER_SIZE);
        }
        let (c, val) = self.c.get()?.member(0)?;
        // The count may outgrow 32 bits even if no operand's does.
        let width = if c.width == Width::I32 { Width::I32 } else { Width::I64 };
        let call = &call.with_types(self.c.get()?.dtype, width);
        // SAFETY: the caller's promise, which includes sorted rows.
        unsafe {
            if stage != Stage::Nnz {
                return self.fill(call, stage, scalars, (c, val));
            }
            let (rows, [ptr, _]) = (c.extent.shape.0, c.pointers::<c_void>());
            require!(!ptr.is_null() || rows == 0, InvalidPointer, "c has null offsets");
            let (terms, mut nnz) = (self.terms(call, scalars, false)?, 0);
            if !ptr.is_null() {
                let offsets = call.array_mut(width.dtypes()[0], ptr, rows + 1);
                nnz = foreign::matmul_count(factors(call, &terms)?, c.extent.base, offsets)?;
            }
            let c = self.c.get_mut()?;
            c.info.note_scalars(scalars);
            (c.nnz, c.has_plan, c.has_triangles) = (nnz, false.into(), false.into());
        }
        Ok(())
    }

    /// The stage, and which terms there are.
    fn check(&self) -> Result<(Stage, Scalars)> {
        let ops = [self.trans_a.known()?, self.trans_b.known()?];
        let (dtype, _, stage) =
            (self.compute_type.known()?, self.alg.known()?, self.stage.known()?);
        let all @ [a, b, d, c] = [self.a.get()?, self.b.get()?, self.d.get()?, self.c.get()?];
        let (alpha, beta) = (!self.alpha.is_null(), !self.beta.is_null());
        require!(alpha || beta, InvalidPointer, "alpha and beta are both null");
        check_buffer(&self.buffer_size, self.buffer)?;
        let forms = all.map(|mat| mat.form);
        let is_covered = matches!(a.form, Form::Csr | Form::Bsr(..)) && forms == [a.form; 4];
        require!(is_covered, NotImplemented, "a product of {forms:?}");
        check_types(dtype, &all.map(|mat| mat.dtype))?;
        let are_alike = all.iter().all(|mat| mat.index_types == a.index_types);
        require!(are_alike, TypeMismatch, "the matrices have different index types");
        require!(ops == [Op::None; 2] || !alpha, NotImplemented, "trans_a and trans_b are {ops:?}");
        for (name, mat) in ["a", "b", "d", "c"].into_iter().zip(all) {
            mat.descr.check_general(name)?;
            mat.descr.check_sorted(name)?;
        }
        let stage = match stage {
            Stage::Auto if self.buffer.is_null() => Stage::BufferSize,
            Stage::Auto if c.nnz == 0 => Stage::Nnz,
            Stage::Auto => Stage::Compute,
            stage => stage,
        };
        // D may be C itself, which was empty when it was counted and has no values yet.
        let mut scalars = Scalars { alpha, beta: beta && d.nnz > 0 };
        if let Some(noted) = c.info.scalars().filter(|_| stage != Stage::BufferSize) {
            let is_filling = matches!(stage, Stage::Compute | Stage::Numeric);
            let is_new = scalars.beta && !noted.beta && d.arrays[0] != c.arrays[0];
            require!(!is_new || stage == Stage::Nnz, InvalidValue, "c was counted without d");
            scalars = Scalars {
                alpha: noted.alpha && (alpha || !is_filling),
                beta: is_new || noted.beta && (beta || !is_filling),
            };
        }
        let fits = (!scalars.alpha || (a.shape.0, b.shape.1) == c.shape && a.shape.1 == b.shape.0)
            && (!scalars.beta || d.shape == c.shape);
        require!(fits, InvalidSize, "a, b, d and c have the shapes {:?}", all.map(|mat| mat.shape));
        Ok((stage, scalars))
    }

    /// A, B and D. Those of a term that is dropped have no entries.
    unsafe fn terms(
        &self,
        call: &Call<'_>,
        scalars: Scalars,
        has_values: bool,
    ) -> Result<[Term; 3]> {
        let c = self.c.get()?;
        let term = |mat: &SpMat, name, is_kept: bool, shape_if_dropped| {
            if !is_kept {
                let rows = Rows::empty(call, shape_if_dropped, call.width)?;
                return Ok(Term::new(rows, ptr::null(), None));
            }
            mat.check_arrays(name)?;
            let (stored, val) = mat.member(0)?;
            // SAFETY: the caller's promise.
            unsafe {
                let mut rows = stored.rows(call, call.width)?;
                // C may share arrays with D, and is about to overwrite them.
                if mat.arrays[0] == c.arrays[0] || mat.arrays[1] == c.arrays[1] {
                    let (pattern, device) = (rows.pattern(call)?, call.device());
                    let copies = [
                        pattern.offsets().to_device(device)?,
                        pattern.columns().to_device(device)?,
                    ];
                    rows = Rows::owning(rows.extent, call.width, copies);
                }
                let values = (has_values && val == c.arrays[2])
                    .then(|| call.values(val, stored.value_count()));
                let copy = values.map(|values| values.to_device(call.device())).transpose()?;
                Result::Ok(Term::new(rows, val, copy))
            }
        };
        Ok([
            term(self.a.get()?, "a", scalars.alpha, (c.shape.0, 0))?,
            term(self.b.get()?, "b", scalars.alpha, (0, c.shape.1))?,
            term(self.d.get()?, "d", scalars.beta, (0, 0))?,
        ])
    }

    unsafe fn fill(
        &self,
        call: &Call<'_>,
        stage: Stage,
        scalars: Scalars,
        (c, val): (Stored, *mut c_void),
    ) -> Result {
        let (Extent { shape, nnz, base }, [ptr, col]) = (c.extent, c.pointers::<c_void>());
        if nnz == 0 {
            return Ok(());
        }
        let has_arrays =
            !ptr.is_null() && !col.is_null() && (!val.is_null() || stage == Stage::Symbolic);
        require!(has_arrays, InvalidPointer, "c has {nnz} entries, but a null array");
        let ([offset, column], given) = (call.width.dtypes(), c.width.dtypes()[1]);
        let is_fused = stage == Stage::Compute && c.form == Form::Csr;
        // SAFETY: the caller's promise.
        unsafe {
            let terms = self.terms(call, scalars, stage != Stage::Symbolic)?;
            if stage != Stage::Numeric {
                let mut wide = (given != column).then(|| call.room(column, nnz)).transpose()?;
                let columns = wide
                    .as_mut()
                    .map_or_else(|| call.array_mut(column, col, nnz), |it| it.as_mut_slice());
                let room = Room { base, offsets: call.array(offset, ptr, shape.0 + 1), columns };
                if is_fused {
                    let product = self.product(call, scalars, &terms)?;
                    foreign::matmul_fill(
                        product,
                        Columns::Wanted(room),
                        call.values_mut(val, nnz),
                    )?;
                } else {
                    foreign::matmul_columns(factors(call, &terms)?, room)?;
                }
                if let Some(wide) = wide {
                    foreign::copy(wide.as_slice(), false, call.array_mut(given, col, nnz))?;
                }
            }
            if is_fused || stage == Stage::Symbolic {
                return Ok(());
            }
            self.fill_values(call, scalars, &terms, (c, val))
        }
    }

    /// C has its columns. A product of blocks is that of the matrices with their blocks filled in.
    unsafe fn fill_values(
        &self,
        call: &Call<'_>,
        scalars: Scalars,
        terms: &[Term; 3],
        (c, val): (Stored, *mut c_void),
    ) -> Result {
        // SAFETY: the caller's promise, and each array has a value for each entry of its rows.
        unsafe {
            let sum = |terms, rows: &Rows, values: SliceMut<'_>| {
                let product = self.product(call, scalars, terms)?;
                Ok(foreign::matmul_fill(product, Columns::Given(rows.pattern(call)?), values)?)
            };
            if c.form == Form::Csr {
                return sum(terms, &c.rows(call, call.width)?, call.values_mut(val, c.extent.nnz));
            }
            let [a, b, d] = terms.each_ref().map(|term| term.expanded(call, c.form));
            let (terms, blocks) = ([a?, b?, d?], c.rows(call, Width::I32)?);
            let entries = expansion::entries(call, blocks.stored(c.form))?;
            let mut values = call.room(call.dtype(), entries.extent.nnz)?;
            sum(&terms, &entries, values.as_mut_slice())?;
            expansion::restore(call, blocks.stored(c.form), val, &entries, values.as_slice())
        }
    }

    unsafe fn product<'a>(
        &self,
        call: &Call<'a>,
        scalars: Scalars,
        terms: &'a [Term; 3],
    ) -> Result<Product<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            let view = |pattern: PatternView<'a>, at: usize| {
                MatrixView::new(pattern, call.values(terms[at].val, pattern.columns().len()))
            };
            let Factors { a, b, d } = factors(call, terms)?;
            let alpha = if scalars.alpha { call.scalar(*self.alpha)? } else { Number::ZERO.into() };
            let addend = d.map(|d| Result::Ok((call.scalar(*self.beta)?, view(d, 2))));
            Ok(Product { alpha, a: view(a, 0), b: view(b, 1), addend: addend.transpose()? })
        }
    }
}

unsafe fn factors<'a>(call: &Call<'a>, [a, b, d]: &'a [Term; 3]) -> Result<Factors<'a>> {
    // SAFETY: the caller's promise.
    unsafe {
        let d = (d.rows.extent.nnz > 0).then(|| d.rows.pattern(call)).transpose()?;
        Ok(Factors { a: a.rows.pattern(call)?, b: b.rows.pattern(call)?, d })
    }
}

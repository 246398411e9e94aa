//! Between dense matrices, by columns, and CSR, CSC or COO. Finding a dense matrix's entries waits for
//! the stream.

use std::ffi::c_void;
use std::ptr::null_mut;

use spargo::{Dtype, Layout, Op};
use spargo_dyn::foreign::{self, Places};
use spargo_dyn::{Matrix, Width};

use crate::ROCM_6;
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Extent, Input, answer_empty, are_absent, entries};
use crate::call::Call;
use crate::enums::Raw;
use crate::export::routine;
use crate::frame::Frame;
use crate::objects::Descr;
use crate::status::{Result, require};
use crate::stored::{Form, Stored};

/// The items that are not zero, by rows, or for CSC by columns.
pub unsafe fn compress(call: &Call<'_>, dense: Frame, form: Form) -> Result<Matrix> {
    // SAFETY: the caller's promise.
    let view = unsafe { dense.view(call) };
    Ok(Matrix::from_dense(if form == Form::Csc { view.transposed() } else { view })?)
}

/// Copies what [`compress`] found to the caller's arrays, which have room for it.
pub unsafe fn write(call: &Call<'_>, found: &Matrix, (to, val): (Stored, *mut c_void)) -> Result {
    let (pattern, nnz, base) = (found.view().pattern, found.nnz(), to.extent.base);
    let ([outer, inner], [outer_type, inner_type]) = (to.pointers::<c_void>(), to.width.dtypes());
    let fits = Width::fitting(found.shape(), nnz + base as usize) <= to.width;
    require!(fits, InvalidSize, "{nnz} entries are too many for the offsets");
    let has_room = nnz == 0 || [outer, inner, val].iter().all(|array| !array.is_null());
    require!(has_room, InvalidPointer, "there are {nnz} entries, but an array is null");
    // SAFETY: the caller's promise.
    unsafe {
        let rebased = |from: spargo_dyn::Slice<'_>, dtype, to: *mut c_void| {
            foreign::copy(from, false, call.array_mut(dtype, to, from.len()))?;
            foreign::rebase(call.array_mut(dtype, to, from.len()), base)
        };
        if to.form == Form::Coo {
            let mut rows = call.room(pattern.offsets().dtype(), nnz)?;
            foreign::rows_into(pattern.offsets(), spargo::Base::Zero, rows.as_mut_slice())?;
            rebased(rows.as_slice(), outer_type, outer)?;
        } else if !outer.is_null() {
            rebased(pattern.offsets(), outer_type, outer)?;
        }
        rebased(pattern.columns(), inner_type, inner)?;
        Ok(call.values_mut(val, nnz).copy_from(found.values())?)
    }
}

/// Overwrites a dense matrix with a sparse one of its shape, in any order and with no repeats.
pub unsafe fn spread(call: &Call<'_>, (a, val): (Stored, *mut c_void), to: Frame) -> Result {
    let Extent { nnz, base, .. } = a.extent;
    // SAFETY: the caller's promise.
    unsafe {
        foreign::clear(to.view_mut(call))?;
        if a.extent.has_no_entries() {
            return Ok(());
        }
        let (compressed, mut expanded);
        let [outer, inner] = if a.form == Form::Coo {
            a.pointers::<c_void>().map(|array| call.array(a.width.dtypes()[0], array, nnz))
        } else {
            compressed = a.rows(call, a.even_width())?;
            let pattern = compressed.pattern(call)?;
            expanded = call.room(pattern.columns().dtype(), nnz)?;
            foreign::rows_into(pattern.offsets(), base, expanded.as_mut_slice())?;
            [expanded.as_slice(), pattern.columns()]
        };
        let is_by_lines = (a.form == Form::Csc) == (to.0.layout == Layout::ColumnMajor);
        let (lines, indices) = if is_by_lines { (outer, inner) } else { (inner, outer) };
        let places =
            Places { dense: to.0.values, indices, lines: Some((lines, to.0.leading)), base };
        Ok(places.scatter(call.values(val, nnz))?)
    }
}

/// The format in the name of the function that was called.
fn form_of(call: &Call<'_>) -> Form {
    let named = [("csc", Form::Csc), ("coo", Form::Coo)];
    let name = &call.name["rocsparse_X".len()..];
    named.into_iter().find(|it| name.contains(it.0)).map_or(Form::Csr, |it| it.1)
}

fn frame([m, n, ld]: [Arg<i32>; 3], dense: *const c_void) -> Result<Frame> {
    let shape = (m.size()?, n.size()?);
    require!(*ld >= *m, InvalidSize, "ld is {}, for {} rows", *ld, *m);
    Frame::of_columns(Op::None, shape, ld, dense)
}

routine! {
    /// Counts the items that are not zero: in each row or column, and where the pointer mode says, in all.
    struct Count {
        dir: Raw<Layout>, m: i32, n: i32, descr: Object<Descr>, dense: *const c_void, ld: i32,
        counts: *mut i32, nnz: *mut i32,
    }
    export [X "nnz"];
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { dir, m, n, ref descr, dense, ld, counts, nnz } = self;
        call.trace(&self);
        let form = if dir.known()? == Layout::RowMajor { Form::Csr } else { Form::Csc };
        let frame = frame([m, n, ld], *dense)?;
        // SAFETY: the caller's promise.
        unsafe {
            if frame.is_empty() {
                if ROCM_6 && !counts.is_null() {
                    let lines = if form == Form::Csr { m } else { n }.size()?;
                    let zeros = spargo::SliceMut::from_raw_parts(call.device(), *counts, lines);
                    spargo::internal::fill_sequence(zeros, 0, 0)?;
                }
                return if nnz.is_null() { Ok(()) } else { call.answer(0, *nnz) };
            }
            non_null!(descr, dense, counts, nnz);
            descr.check_general()?;
            descr.check_sorted()?;
            let found = compress(call, frame, form)?;
            require!(found.width() == Width::I32, InvalidSize, "there are {} entries", found.nnz());
            let counts = call.array_mut(Dtype::I32, *counts, found.shape().0);
            foreign::lengths_into(found.view().pattern.offsets(), counts)?;
            call.answer_known(found.nnz() as i32, *nnz)
        }
    }
}

routine! {
    /// Stores the items that are not zero. `ptr` takes the offsets, or for COO the rows.
    struct FromDense {
        m: i32, n: i32, descr: Object<Descr>, dense: *const c_void, ld: i32, counts: *const i32,
        val: *mut c_void, ptr: *mut i32, indices: *mut i32,
    }
    export [X "dense2csr"];
    export [X "dense2csc"];
    export [X "dense2coo"];
}

impl FromDense {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, ref descr, dense, ld, counts, val, ptr, indices } = self;
        call.trace(&self);
        let (frame, form) = (frame([m, n, ld], *dense)?, form_of(call));
        if frame.is_empty() {
            let lines = if form == Form::Csc { n } else { m }.size()?;
            let base = descr.base().ok().filter(|_| ROCM_6 && form != Form::Coo);
            // SAFETY: the caller's promise.
            return base.map_or(Ok(()), |base| unsafe {
                answer_empty(call, *ptr, lines, base, null_mut())
            });
        }
        non_null!(descr, dense, counts);
        descr.check_sorted()?;
        if !are_absent(val, indices)? || form != Form::Coo {
            non_null!(ptr);
        }
        let arrays = Input { val: val.read_only(), ptr: ptr.read_only(), col: indices.read_only() };
        let to =
            Stored::new(form, Extent { shape: frame.0.shape, nnz: 0, base: descr.base()? }, arrays);
        // SAFETY: the caller's promise.
        unsafe { write(call, &compress(call, frame, form)?, (to, *val)) }
    }
}

routine! {
    /// Overwrites the dense matrix. It waits for the stream, to learn the number of entries.
    struct ToDense {
        m: i32, n: i32, descr: Object<Descr>, val: *const c_void, ptr: *const i32, indices: *const i32,
        dense: *mut c_void, ld: i32,
    }
    export [X "csr2dense"];
    export [X "csc2dense"];
}

impl ToDense {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, ref descr, val, ptr, indices, dense, ld } = self;
        call.trace(&self);
        let (frame, form) = (frame([m, n, ld], *dense)?, form_of(call));
        if frame.is_empty() {
            return Ok(());
        }
        non_null!(descr, ptr, dense);
        are_absent(val, indices)?;
        let (shape, arrays) = (frame.0.shape, Input { val, ptr, col: indices });
        // SAFETY: the caller's promise.
        unsafe {
            let nnz = entries(call, *ptr, if form == Form::Csc { shape.1 } else { shape.0 })?;
            arrays.check(nnz)?;
            let a = Stored::new(form, Extent { shape, nnz, base: descr.base()? }, arrays);
            spread(call, (a, val.cast_mut()), frame)
        }
    }
}

routine! {
    /// Overwrites the dense matrix.
    struct CooToDense {
        m: i32, n: i32, nnz: i32, descr: Object<Descr>,
        val: *const c_void, row: *const i32, col: *const i32, dense: *mut c_void, ld: i32,
    }
    export [X "coo2dense"];
}

impl CooToDense {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { m, n, nnz, ref descr, val, row, col, dense, ld } = self;
        call.trace(&self);
        let (extent, frame) =
            (Extent::check((m, n), nnz, descr.base()?)?, frame([m, n, ld], *dense)?);
        if frame.is_empty() {
            return Ok(());
        }
        non_null!(dense);
        if extent.nnz > 0 {
            non_null!(val, row, col);
        }
        let a = Stored::new(Form::Coo, extent, Input { val, ptr: row, col });
        // SAFETY: the caller's promise.
        unsafe { spread(call, (a, val.cast_mut()), frame) }
    }
}

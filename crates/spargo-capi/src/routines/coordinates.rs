//! Index arrays: between offsets and rows, and the sorts. A sort is stable, and moves no values. It
//! permutes `perm`, if that is not null, by which the caller then gathers them.

use std::ffi::c_void;

use spargo::{Base, Dtype};
use spargo_dyn::{SliceMut, Vector, foreign};

use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Extent, answer_empty};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

const INT: Dtype = Dtype::I32;

routine! {
    /// Writes the offsets of entries whose rows ascend.
    struct Coo2csr { row: *const i32, nnz: i32, m: i32, ptr: *mut i32, base: Raw<Base> }
    export rocsparse_coo2csr;
}

impl Coo2csr {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let Self { row, nnz, m, ptr, base } = self;
        let (base, nnz, rows) = (base.known()?, nnz.size()?, m.size()?);
        if rows == 0 && (!crate::ROCM_6 || ptr.is_null()) {
            return Ok(());
        }
        non_null!(ptr);
        // SAFETY: the caller's promise.
        unsafe {
            if nnz == 0 || rows == 0 {
                return answer_empty(call, *ptr, rows, base, std::ptr::null_mut());
            }
            non_null!(row);
            Ok(foreign::offsets_into(
                call.array(INT, *row, nnz),
                base,
                call.array_mut(INT, *ptr, rows + 1),
            )?)
        }
    }
}

routine! {
    /// Writes the row of each entry.
    struct Csr2coo { ptr: *const i32, nnz: i32, m: i32, row: *mut i32, base: Raw<Base> }
    export rocsparse_csr2coo;
}

impl Csr2coo {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let Self { ptr, nnz, m, row, base } = self;
        let (base, nnz, rows) = (base.known()?, nnz.size()?, m.size()?);
        if rows == 0 || nnz == 0 {
            return Ok(());
        }
        non_null!(ptr, row);
        // SAFETY: the caller's promise.
        Ok(unsafe {
            foreign::rows_into(
                call.array(INT, *ptr, rows + 1),
                base,
                call.array_mut(INT, *row, nnz),
            )
        }?)
    }
}

unsafe fn identity<T>(call: &Call<'_>, dtype: Dtype, len: usize, perm: Arg<*mut T>) -> Result {
    if len > 0 {
        non_null!(perm);
    }
    // SAFETY: the caller's promise.
    Ok(foreign::count_out(unsafe { call.array_mut(dtype, *perm, len) })?)
}

routine! {
    /// Writes 0, 1, 2 and so on, whatever the matrix's base.
    struct Identity { n: i32, perm: *mut i32 }
    export rocsparse_create_identity_permutation;
}

impl Identity {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { identity(call, INT, self.n.size()?, self.perm) }
    }
}

#[cfg(rocm6)]
routine! {
    /// Writes 0, 1, 2 and so on, as indices of any type.
    struct AnyIdentity { n: i64, perm: *mut c_void, index_type: Raw<crate::enums::IndexType> }
    export rocsparse_set_identity_permutation;
}

#[cfg(rocm6)]
impl AnyIdentity {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        use crate::status::require;
        call.trace(&self);
        let (len, dtype) = (self.n.size()?, self.index_type.known()?.dtype());
        require!(dtype != Dtype::U16, NotImplemented, "16-bit indices");
        require!(dtype != INT || len <= 1 << 31, InvalidSize, "n is {len}, for 32-bit indices");
        // SAFETY: the caller's promise.
        unsafe { identity(call, dtype, len, self.perm) }
    }
}

routine! {
    /// `ptr` is the offsets, or COO's rows.
    struct BufferSize { m: i32, n: i32, nnz: i32, ptr: *const i32, indices: *const i32, buffer_size: Out<usize> }
    export rocsparse_csrsort_buffer_size;
    export rocsparse_cscsort_buffer_size;
    export rocsparse_coosort_buffer_size;
}

impl BufferSize {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        if !Extent::check((self.m, self.n), self.nnz, Base::Zero)?.has_no_entries() {
            non_null!(self.ptr, self.indices);
        }
        self.buffer_size.write(BUFFER_SIZE)
    }
}

/// Lends `sort` the caller's permutation, or else one that nobody reads.
unsafe fn carrying(
    call: &Call<'_>,
    (perm, nnz): (*mut i32, usize),
    sort: impl FnOnce(SliceMut<'_>) -> spargo::Result<()>,
) -> Result {
    if perm.is_null() {
        return Ok(sort(Vector::zeros(call.device(), INT, nnz)?.as_mut_slice())?);
    }
    // SAFETY: the caller's promise.
    Ok(sort(unsafe { call.array_mut(INT, perm, nnz) })?)
}

routine! {
    /// Sorts the indices within each row, or for CSC each column. It permutes `perm`, which may be null.
    struct Sort {
        m: i32, n: i32, nnz: i32, descr: Object<Descr>, ptr: *const i32, indices: *mut i32,
        perm: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_csrsort;
    export rocsparse_cscsort;
}

impl Sort {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let Self { m, n, nnz, ref descr, ptr, indices, perm, buffer } = self;
        let shape = if call.name.ends_with("cscsort") { (n, m) } else { (m, n) };
        if Extent::check(shape, nnz, Base::Zero)?.has_no_entries() {
            return Ok(());
        }
        non_null!(ptr, indices, buffer);
        let Extent { shape: (lines, bound), nnz, base } = Extent::check(shape, nnz, descr.base()?)?;
        // SAFETY: the caller's promise.
        unsafe {
            let (offsets, indices) =
                (call.array(INT, *ptr, lines + 1), call.array_mut(INT, *indices, nnz));
            carrying(call, (*perm, nnz), |perm| {
                foreign::sort_rows((offsets, base), bound, [indices, perm])
            })
        }
    }
}

routine! {
    /// Sorts by row and then column, or by column and then row. It permutes `perm`, which may be null.
    struct CooSort {
        m: i32, n: i32, nnz: i32, row: *mut i32, col: *mut i32, perm: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_coosort_by_row;
    export rocsparse_coosort_by_column;
}

impl CooSort {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        call.trace(&self);
        let Self { m, n, nnz, row, col, perm, buffer } = self;
        let (shape, keys) =
            if call.name.ends_with("row") { ((m, n), [row, col]) } else { ((n, m), [col, row]) };
        let extent @ Extent { shape, nnz, .. } = Extent::check(shape, nnz, Base::Zero)?;
        if extent.has_no_entries() {
            return Ok(());
        }
        non_null!(row, col, buffer);
        // SAFETY: the caller's promise.
        unsafe {
            let [first, second] = keys.map(|key| call.array_mut(INT, *key, nnz));
            carrying(call, (*perm, nnz), |perm| foreign::sort_entries(shape, [first, second, perm]))
        }
    }
}

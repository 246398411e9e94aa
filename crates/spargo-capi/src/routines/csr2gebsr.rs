//! From CSR to blocks. These routines ignore the matrix type.

use std::ffi::c_void;
use std::ptr;

use spargo::Layout;

use super::blocks::{Grid, Reblocking, side};
use crate::argument::{Arg, Object, non_null};
use crate::arrays::{Output, answer_empty, are_absent, check_no_entries};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

/// What the routines for square blocks, which take no buffer, pass on.
const UNUSED_BUFFER: Arg<*mut c_void> = Arg { name: "buffer", value: ptr::dangling_mut() };

routine! {
    /// Gives the buffer's size: in ROCm 5, where the pointer mode says.
    struct Size {
        dir: Raw<Layout>, m: i32, n: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        r: i32, c: i32, buffer_size: *mut usize,
    }
    export [X "csr2gebsr_buffer_size"];
}

impl Size {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a);
        call.trace(&self);
        call.bench();
        let job = check(self.dir, [self.m, self.n, self.r, self.c], [&self.descr_a; 2])?;
        non_null!(self.buffer_size);
        if !is_empty(job) {
            non_null!(self.ptr_a);
            are_absent(self.val_a, self.col_a)?;
        }
        // SAFETY: the caller's promise.
        unsafe {
            if crate::ROCM_6 {
                self.buffer_size.write(BUFFER_SIZE.into());
                return Ok(());
            }
            call.answer(BUFFER_SIZE, *self.buffer_size)
        }
    }
}

routine! {
    /// Writes C's offsets and count.
    struct Count {
        dir: Raw<Layout>, m: i32, n: i32, descr_a: Object<Descr>, ptr_a: *const i32, col_a: *const i32,
        descr_c: Object<Descr>, ptr_c: *mut i32, r: i32, c: i32, nnzb_c: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_csr2gebsr_nnz;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { self.count(call) }
    }

    unsafe fn count(self, call: &Call<'_>) -> Result {
        call.bench();
        let Self { dir, m, n, ptr_a, col_a, ptr_c, r, c, nnzb_c, buffer, .. } = self;
        let job = check(dir, [m, n, r, c], [&self.descr_a, &self.descr_c])?;
        let (rows, height) = (job.a.blocks.0, job.block_c.0);
        // SAFETY: the caller's promise.
        unsafe {
            if is_empty(job) {
                // Blocks of no height leave the number of offsets unknown.
                let ptr_c = if height == 0 { ptr::null_mut() } else { *ptr_c };
                return answer_empty(
                    call,
                    ptr_c,
                    rows.div_ceil(height.max(1)),
                    job.base_c,
                    *nnzb_c,
                );
            }
            non_null!(ptr_a, ptr_c, nnzb_c, buffer);
            if col_a.is_null() {
                check_no_entries(call, *ptr_a, rows, col_a.name)?;
            }
            job.count(call, (*ptr_a, *col_a), *ptr_c, *nnzb_c)
        }
    }
}

routine! {
    /// Writes C's blocks.
    struct Fill {
        dir: Raw<Layout>, m: i32, n: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32,
        r: i32, c: i32, buffer: *mut c_void,
    }
    export [X "csr2gebsr"];
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { self.fill(call) }
    }

    unsafe fn fill(self, call: &Call<'_>) -> Result {
        call.bench();
        let Self { dir, m, n, val_a, ptr_a, col_a, val_c, ptr_c, col_c, r, c, buffer, .. } = self;
        let job = check(dir, [m, n, r, c], [&self.descr_a, &self.descr_c])?;
        if is_empty(job) {
            return Ok(());
        }
        non_null!(ptr_a, ptr_c, buffer);
        are_absent(val_c, col_c)?;
        // SAFETY: the caller's promise.
        unsafe {
            if are_absent(val_a, col_a)? {
                return check_no_entries(call, *ptr_a, job.a.blocks.0, val_a.name);
            }
            job.fill(
                call,
                (*val_a, *ptr_a, *col_a),
                Output { val: val_c, ptr: ptr_c, col: col_c },
                Ok(()),
            )
        }
    }
}

routine! {
    /// As `Count`, for square blocks.
    struct SquareCount {
        dir: Raw<Layout>, m: i32, n: i32, descr_a: Object<Descr>, ptr_a: *const i32, col_a: *const i32,
        dim: i32, descr_c: Object<Descr>, ptr_c: *mut i32, nnzb_c: *mut i32,
    }
    export rocsparse_csr2bsr_nnz;
}

impl SquareCount {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace(&self);
        let Self { dir, m, n, descr_a, ptr_a, col_a, dim, descr_c, ptr_c, nnzb_c } = self;
        dim.positive()?;
        let (r, c, buffer) = (dim, dim, UNUSED_BUFFER);
        let general =
            Count { dir, m, n, descr_a, ptr_a, col_a, descr_c, ptr_c, r, c, nnzb_c, buffer };
        // SAFETY: the caller's promise.
        unsafe { general.count(call) }
    }
}

routine! {
    /// As `Fill`, for square blocks.
    struct SquareFill {
        dir: Raw<Layout>, m: i32, n: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32, dim: i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32,
    }
    export [X "csr2bsr"];
}

impl SquareFill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        non_null!(self.descr_a, self.descr_c);
        call.trace(&self);
        let Self { dir, m, n, descr_a, val_a, ptr_a, col_a, dim, descr_c, val_c, ptr_c, col_c } =
            self;
        dim.positive()?;
        let (r, c, buffer) = (dim, dim, UNUSED_BUFFER);
        let general = Fill {
            dir,
            m,
            n,
            descr_a,
            val_a,
            ptr_a,
            col_a,
            descr_c,
            val_c,
            ptr_c,
            col_c,
            r,
            c,
            buffer,
        };
        // SAFETY: the caller's promise.
        unsafe { general.fill(call) }
    }
}

fn check(
    dir: Arg<Raw<Layout>>,
    [m, n, r, c]: [Arg<i32>; 4],
    [descr_a, descr_c]: [&Arg<Object<Descr>>; 2],
) -> Result<Reblocking> {
    let layout = dir.known()?;
    descr_a.check_sorted()?;
    descr_c.check_sorted()?;
    let a = Grid {
        blocks: (m.size()?, n.size()?),
        block: (1, 1),
        layout,
        base: descr_a.base()?,
        count: None,
    };
    Ok(Reblocking { a, block_c: (side(r)?, side(c)?), base_c: descr_c.base()? })
}

fn is_empty(job: Reblocking) -> bool {
    job.a.has_no_positions() || job.block_c.0 == 0 || job.block_c.1 == 0
}

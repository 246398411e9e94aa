//! From blocks of one shape to blocks of another.

use std::ffi::c_void;

use spargo::Layout;

use super::blocks::{Grid, Reblocking};
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Input, Output, answer_empty};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::Raw;
use crate::export::routine;
use crate::objects::Descr;
use crate::status::Result;

routine! {
    /// Gives the buffer's size.
    struct Size {
        dir: Raw<Layout>, mb: i32, nb: i32, nnzb: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32,
        r_a: i32, c_a: i32, r_c: i32, c_c: i32, buffer_size: Out<usize>,
    }
    export [X "gebsr2gebsr_buffer_size"];
}

impl Size {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { dir, mb, nb, nnzb, r_a, c_a, r_c, c_c, .. } = self;
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        non_null!(self.descr_a);
        call.trace_with(&self, |record| record.without("dir"));
        call.bench();
        check(dir, [mb, nb, nnzb, r_a, c_a, r_c, c_c], [&self.descr_a; 2])?;
        non_null!(a.ptr, self.buffer_size);
        a.check(nnzb.size()?)?;
        self.descr_a.check_general()?;
        self.buffer_size.write(BUFFER_SIZE)
    }
}

routine! {
    /// Writes C's offsets and count.
    struct Count {
        dir: Raw<Layout>, mb: i32, nb: i32, nnzb: i32,
        descr_a: Object<Descr>, ptr_a: *const i32, col_a: *const i32, r_a: i32, c_a: i32,
        descr_c: Object<Descr>, ptr_c: *mut i32, r_c: i32, c_c: i32,
        nnzb_c: *mut i32, buffer: *mut c_void,
    }
    export rocsparse_gebsr2gebsr_nnz;
}

impl Count {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self {
            dir, mb, nb, nnzb, ptr_a, col_a, r_a, c_a, ptr_c, r_c, c_c, nnzb_c, buffer, ..
        } = self;
        non_null!(self.descr_a, self.descr_c);
        call.trace_with(&self, |record| record.without("dir"));
        let job = check(dir, [mb, nb, nnzb, r_a, c_a, r_c, c_c], [&self.descr_a, &self.descr_c])?;
        // SAFETY: the caller's promise.
        unsafe {
            if job.a.has_no_positions() || *nnzb == 0 {
                return answer_empty(call, *ptr_c, job.rows_c()?, job.base_c, *nnzb_c);
            }
            non_null!(ptr_a, col_a, ptr_c, nnzb_c, buffer);
            self.descr_a.check_general()?;
            self.descr_c.check_general()?;
            job.count(call, (*ptr_a, *col_a), *ptr_c, *nnzb_c)
        }
    }
}

routine! {
    /// Writes C's blocks.
    struct Fill {
        dir: Raw<Layout>, mb: i32, nb: i32, nnzb: i32,
        descr_a: Object<Descr>, val_a: *const c_void, ptr_a: *const i32, col_a: *const i32, r_a: i32, c_a: i32,
        descr_c: Object<Descr>, val_c: *mut c_void, ptr_c: *const i32, col_c: *mut i32, r_c: i32, c_c: i32,
        buffer: *mut c_void,
    }
    export [X "gebsr2gebsr"];
}

impl Fill {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let Self { dir, mb, nb, nnzb, r_a, c_a, r_c, c_c, buffer, .. } = self;
        let a = Input { val: self.val_a, ptr: self.ptr_a, col: self.col_a };
        let c = Output { val: self.val_c, ptr: self.ptr_c, col: self.col_c };
        non_null!(self.descr_a, self.descr_c);
        call.trace_with(&self, |record| record.without("dir"));
        call.bench();
        let job = check(dir, [mb, nb, nnzb, r_a, c_a, r_c, c_c], [&self.descr_a, &self.descr_c])?;
        if job.a.has_no_positions() {
            return Ok(());
        }
        non_null!(a.ptr, c.ptr, buffer);
        a.check(nnzb.size()?)?;
        let general = self.descr_a.check_general().and(self.descr_c.check_general());
        // SAFETY: the caller's promise.
        unsafe { job.fill(call, (*a.val, *a.ptr, *a.col), c, general) }
    }
}

fn check(
    dir: Arg<Raw<Layout>>,
    [mb, nb, nnzb, r_a, c_a, r_c, c_c]: [Arg<i32>; 7],
    [descr_a, descr_c]: [&Arg<Object<Descr>>; 2],
) -> Result<Reblocking> {
    let layout = dir.known()?;
    descr_a.check_sorted()?;
    descr_c.check_sorted()?;
    let (blocks, count) = ((mb.size()?, nb.size()?), Some(nnzb.size()?));
    let a = Grid {
        blocks,
        block: (r_a.positive()?, c_a.positive()?),
        layout,
        base: descr_a.base()?,
        count,
    };
    Ok(Reblocking { a, block_c: (r_c.positive()?, c_c.positive()?), base_c: descr_c.base()? })
}

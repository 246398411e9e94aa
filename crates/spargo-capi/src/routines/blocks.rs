//! What the block routines share: the sizes of a block matrix, and its pattern as the phases take it.

use std::ffi::c_void;

use spargo::{Base, Layout, Slice};
use spargo_dyn::phases::{Blocking, Blocks, reblock_count, reblock_fill};

use crate::ROCM_6;
use crate::argument::Arg;
use crate::arrays::{Output, count_output};
use crate::call::Call;
use crate::status::{Result, Status, require};

/// A side of a block. Some of ROCm 5's routines take blocks of no size for an empty matrix.
pub fn side(of_a_block: Arg<i32>) -> Result<usize> {
    if ROCM_6 { of_a_block.positive() } else { of_a_block.size() }
}

/// The sizes of an input in blocks. CSR is the case of 1×1.
#[derive(Clone, Copy)]
pub struct Grid {
    /// The numbers of block rows and of block columns.
    pub blocks: (usize, usize),
    pub block: (usize, usize),
    pub layout: Layout,
    pub base: Base,
    /// The number of stored blocks, which only some routines are told.
    pub count: Option<usize>,
}

impl Grid {
    pub fn has_no_positions(self) -> bool {
        self.blocks.0 == 0 || self.blocks.1 == 0
    }

    /// The numbers of rows and of columns.
    pub fn shape(self) -> Result<(usize, usize)> {
        let (rows, cols) = (self.blocks.0 * self.block.0, self.blocks.1 * self.block.1);
        let fits = i32::try_from(rows.max(cols)).is_ok();
        require!(fits, InvalidSize, "a {rows}×{cols} matrix is too large for 32-bit indices");
        Ok((rows, cols))
    }

    /// This matrix's shape, cut into blocks of the given one.
    pub fn blocking(self, block: (usize, usize)) -> Result<Blocking> {
        Blocking::new(self.shape()?, block, self.layout)
            .map_err(|error| Status::InvalidSize.because(error))
    }

    pub unsafe fn pattern<'a>(
        self,
        call: &Call<'a>,
        ptr: *const i32,
        col: *const i32,
    ) -> Result<Blocks<'a>> {
        let (blocking, Self { base, count, .. }) = (self.blocking(self.block)?, self);
        // SAFETY: the caller's promise.
        let offsets = unsafe { Slice::from_raw_parts(call.device(), ptr, self.blocks.0 + 1) };
        Ok(Blocks { blocking, base, offsets, columns: col, count })
    }
}

/// A conversion to blocks of another shape. The input's rows strictly ascend.
#[derive(Clone, Copy)]
pub struct Reblocking {
    pub a: Grid,
    pub block_c: (usize, usize),
    pub base_c: Base,
}

impl Reblocking {
    /// The output's block rows.
    pub fn rows_c(self) -> Result<usize> {
        Ok(self.a.blocking(self.block_c)?.grid().0)
    }

    pub unsafe fn count(
        self,
        call: &Call<'_>,
        (ptr_a, col_a): (*const i32, *const i32),
        ptr_c: *mut i32,
        nnzb_c: *mut i32,
    ) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            let a = self.a.pattern(call, ptr_a, col_a)?;
            let count = reblock_count(
                a,
                self.block_c,
                count_output(call, ptr_c, self.rows_c()?, self.base_c),
            )?;
            call.answer_count(count, nnzb_c)
        }
    }

    /// Fills C, once `last_check` has passed too.
    pub unsafe fn fill(
        self,
        call: &Call<'_>,
        (val_a, ptr_a, col_a): (*const c_void, *const i32, *const i32),
        c: Output,
        last_check: Result,
    ) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            let target = c.target(call, self.rows_c()?, self.base_c)?;
            last_check?;
            let Some(target) = target else { return Ok(()) };
            let a = self.a.pattern(call, ptr_a, col_a)?;
            Ok(reblock_fill(a, (call.dtype(), val_a), (self.block_c, self.a.layout), target)?)
        }
    }
}

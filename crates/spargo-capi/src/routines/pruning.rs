//! The three steps of pruning, by a threshold or by a percentage.

use std::ffi::c_void;

use spargo::Base;
use spargo_dyn::phases::{Keep, Share, percentile, prune_count, prune_fill};
use spargo_dyn::{Coefficient, MatrixView};

use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Extent, Input, Output, answer_empty, are_absent, count_output};
use crate::call::{BUFFER_SIZE, Call};
use crate::log::Traced;
use crate::objects::Descr;
use crate::status::{Result, extension};

/// Where the threshold comes from.
#[derive(Clone, Copy)]
pub enum Cut {
    At(Arg<*const c_void>),
    Percent(f64),
}

/// A call whose descriptors and sizes have been checked.
pub struct Pruning {
    a: Input,
    extent: Extent,
    base_c: Base,
}

impl Pruning {
    /// Logs a call, and makes the checks that each starts with.
    pub fn begin(
        call: &Call<'_>,
        arguments: &impl Traced,
        (m, n, nnz): (Arg<i32>, Arg<i32>, Arg<i32>),
        [descr_a, descr_c]: [&Arg<Object<Descr>>; 2],
        a: Input,
    ) -> Result<Self> {
        call.trace(arguments);
        call.bench();
        let (base_a, base_c) = (descr_a.base()?, descr_c.base()?);
        extension(|| descr_a.check_sorted().and(descr_c.check_sorted()), *a.ptr)?;
        Ok(Self { a, extent: Extent::check((m, n), nnz, base_a)?, base_c })
    }

    pub fn size(self, c: Input, buffer_size: Arg<Out<usize>>) -> Result {
        non_null!(self.a.ptr, c.ptr, buffer_size);
        self.a.check(self.extent.nnz)?;
        are_absent(c.val, c.col)?;
        buffer_size.write(BUFFER_SIZE)
    }

    pub unsafe fn count(
        self,
        call: &Call<'_>,
        cut: Cut,
        ptr_c: Arg<*mut i32>,
        nnz_c: Arg<*mut i32>,
        buffer: Arg<*mut c_void>,
    ) -> Result {
        let Self { a, extent, base_c } = self;
        // SAFETY: the caller's promise.
        unsafe {
            if extent.has_no_entries() {
                return answer_empty(call, *ptr_c, extent.shape.0, base_c, *nnz_c);
            }
            non_null!(a.ptr, ptr_c, nnz_c, buffer, a.val, a.col);
            cut.check()?;
            let (a, count_output) =
                (a.view(call, extent)?, count_output(call, *ptr_c, extent.shape.0, base_c));
            call.answer_count(
                cut.with_rule(call, a, |keep| prune_count(a, keep, count_output))?,
                *nnz_c,
            )
        }
    }

    pub unsafe fn fill(
        self,
        call: &Call<'_>,
        cut: Cut,
        c: Output,
        buffer: Arg<*mut c_void>,
    ) -> Result {
        let Self { a, extent, base_c } = self;
        if extent.has_no_positions() {
            return Ok(());
        }
        non_null!(a.ptr, c.ptr, buffer);
        cut.check()?;
        a.check(extent.nnz)?;
        // SAFETY: the caller's promise, which includes that the count saw these values and this cut.
        unsafe {
            let Some(c) = c.target(call, extent.shape.0, base_c)? else { return Ok(()) };
            let a = a.view(call, extent)?;
            cut.with_rule(call, a, |keep| prune_fill(a, keep, c))
        }
    }
}

impl Cut {
    fn check(self) -> Result {
        if let Self::At(threshold) = self {
            non_null!(threshold);
        }
        Ok(())
    }

    /// Runs a phase under the interface's [`rule`].
    unsafe fn with_rule<R>(
        self,
        call: &Call<'_>,
        a: MatrixView<'_>,
        phase: impl FnOnce(Keep<'_>) -> spargo::Result<R>,
    ) -> Result<R> {
        let selected;
        let threshold = match self {
            // SAFETY: the caller's promise.
            Self::At(threshold) => unsafe { call.scalar(*threshold) }?,
            // Each phase selects anew: between the two, the buffer may serve another matrix. Here 0%
            // selects the smallest magnitude, where spargo's own rule selects none.
            Self::Percent(percent) => {
                selected = percentile(a.values, Share::AtLeast(percent.max(f64::EPSILON)))?;
                Coefficient::Device(selected.as_slice())
            }
        };
        Ok(phase(rule(threshold))?)
    }
}

/// The interface drops NaN, and whatever is not above the smallest normal `float` even from doubles.
pub fn rule(threshold: Coefficient<'_>) -> Keep<'_> {
    Keep { threshold, floor: f32::MIN_POSITIVE.into(), nan_stays: false }
}

//! What the triangular solves and the factorisations share: their checks and analyses.

use std::ffi::c_void;
use std::sync::Arc;

use spargo::internal::Reading;
use spargo::{Op, Structure};
use spargo_dyn::{MatrixView, Substitution};

use super::expansion;
use crate::ROCM_6;
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Extent, Input};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, DiagType, FillMode};
use crate::frame::Frame;
use crate::objects::triangles::{Analysis, Family, Side, Task, Triangles};
use crate::objects::{Descr, Info};
use crate::status::{Result, Status};
use crate::stored::{Form, Stored};

/// A square matrix as one of these routines reads it, with its sizes checked and its arrays not.
pub struct Triangle {
    pub family: Family,
    op: Op,
    side: Side,
    is_unit: bool,
    pub stored: Stored,
    pub val: *const c_void,
    /// Unless they come from a generic descriptor.
    arrays: Option<Input>,
}

impl Triangle {
    pub fn new(
        call: &Call<'_>,
        op: Op,
        descr: &Descr,
        stored: Stored,
        val: *const c_void,
    ) -> Result<Self> {
        let family = Family::of(call);
        let is_solve = matches!(family.task, Task::Vector | Task::Matrix);
        let is_csrsv = family.task == Task::Vector && !matches!(stored.form, Form::Bsr(..));
        if !(ROCM_6 && is_csrsv && descr.structure == Structure::Triangular) {
            descr.check_general("the matrix")?;
        }
        descr.check_sorted("the matrix")?;
        let is_lower = !is_solve || descr.fill == FillMode::Lower;
        let side = Side { is_lower, is_transposed: op != Op::None };
        let is_unit = is_solve && descr.diagonal == DiagType::Unit;
        Ok(Self { family, op, side, is_unit, stored, val, arrays: None })
    }

    /// For a routine that takes the arrays one by one.
    pub fn check(
        call: &Call<'_>,
        (op, form): (Op, Form),
        [m, nnz]: [Arg<i32>; 2],
        descr: &Arg<Object<Descr>>,
        arrays: Input,
    ) -> Result<Self> {
        let stored = Stored::new(form, Extent::check((m, m), nnz, descr.base()?)?, arrays);
        Ok(Self { arrays: Some(arrays), ..Self::new(call, op, descr.get()?, stored, *arrays.val)? })
    }

    /// The number of unknowns.
    pub fn order(&self) -> usize {
        self.stored.shape().0
    }

    pub fn is_empty(&self) -> bool {
        self.order() == 0
    }

    pub fn check_arrays(&self) -> Result {
        let Some(arrays) = self.arrays else { return Ok(()) };
        non_null!(arrays.ptr);
        arrays.check(self.stored.extent.nnz)
    }

    pub fn answer_size(&self, size: Arg<Out<usize>>) -> Result {
        non_null!(size);
        if !self.is_empty() {
            self.check_arrays()?;
        }
        size.write(BUFFER_SIZE)
    }

    /// A whole `_analysis` routine, once its sizes have been checked.
    pub unsafe fn answer_analysis(
        &self,
        call: &Call<'_>,
        info: &Info,
        policy: AnalysisPolicy,
        buffer: Arg<*mut c_void>,
    ) -> Result {
        if self.is_empty() {
            return Ok(());
        }
        non_null!(buffer);
        self.check_arrays()?;
        // SAFETY: the caller's promise.
        unsafe { self.analyse(call, &mut info.triangles(), policy) }
    }

    pub unsafe fn analyse(
        &self,
        call: &Call<'_>,
        kept: &mut Triangles,
        policy: AnalysisPolicy,
    ) -> Result {
        let can_reuse =
            |known: &&Arc<Analysis>| policy == AnalysisPolicy::Reuse && known.source == self.stored;
        let reused = kept.of_side(self.side).find(can_reuse).cloned();
        let analysis = match reused {
            Some(analysis) => analysis,
            None => {
                kept.reset_pivot(call)?;
                // SAFETY: the caller's promise.
                unsafe { self.new_analysis(call) }?
            }
        };
        let absent = analysis.substitution.first_absent().filter(|_| !self.is_unit);
        self.keep(kept, analysis, absent);
        Ok(())
    }

    fn keep(&self, kept: &mut Triangles, analysis: Arc<Analysis>, absent: Option<usize>) {
        kept.note(absent, (self.stored.extent.base, self.stored.form.block().0));
        kept.keep(self.family, self.side, analysis);
    }

    /// It may outlive the caller's stream, so it is made on the library's own, once the arrays are ready.
    unsafe fn new_analysis(&self, call: &Call<'_>) -> Result<Arc<Analysis>> {
        let (home, Side { is_lower, is_transposed }) = (&call.at_home(), self.side);
        call.wait_for_arrays()?;
        // SAFETY: the caller's promise.
        unsafe {
            let entries = expansion::entries(home, self.stored)?;
            let substitution = Substitution::new(entries.pattern(home)?, is_lower, is_transposed)?;
            Ok(Arc::new(Analysis { substitution, entries, source: self.stored }))
        }
    }

    /// The analysis that the caller made. The interface lets it be of another copy of the arrays, which
    /// ours cannot serve, so it is then made anew.
    pub unsafe fn analysis(&self, call: &Call<'_>, kept: &mut Triangles) -> Result<Arc<Analysis>> {
        let missing =
            || Status::InvalidPointer.because("info has no analysis for this routine and triangle");
        let known = kept.get(self.family, self.side).ok_or_else(missing)?;
        let analysis = match known.source == self.stored {
            true => known.clone(),
            // SAFETY: the caller's promise.
            false => unsafe { self.new_analysis(call) }?,
        };
        self.keep(kept, analysis.clone(), None);
        Ok(analysis)
    }

    /// X ← α·op(A)⁻¹·B, or the same of B's conjugate. B may be X. The arrays have been checked.
    pub unsafe fn solve(
        &self,
        call: &Call<'_>,
        kept: &mut Triangles,
        alpha: *const c_void,
        (b, conjugates_b): (Frame, bool),
        x: Frame,
    ) -> Result {
        let conjugates_a = self.op == Op::ConjugateTranspose;
        let reading = Reading { is_unit: self.is_unit, conjugates_a, conjugates_b };
        // SAFETY: the caller's promise.
        unsafe {
            let analysis = self.analysis(call, kept)?;
            let Analysis { substitution, entries, .. } = &*analysis;
            let expanded = expansion::values(call, self.stored, self.val, entries)?;
            let values = expanded
                .as_ref()
                .map_or(call.values(self.val, entries.extent.nnz), |it| it.as_slice());
            let a = (MatrixView::new(entries.pattern(call)?, values), reading);
            if self.is_unit {
                kept.reset_pivot(call)?;
            }
            let (alpha, bad_row) = (call.scalar(alpha)?, kept.bad_row(call)?);
            if b.is(x) {
                return Ok(substitution.solve(a, alpha, None, x.view_mut(call), bad_row)?);
            }
            b.apart_from(call, x, false, |b| {
                Ok(substitution.solve(a, alpha, Some(b), x.view_mut(call), bad_row)?)
            })
        }
    }

    /// A whole `_solve` routine for one vector, once its sizes have been checked.
    pub unsafe fn answer_solve(
        &self,
        call: &Call<'_>,
        info: &Info,
        [alpha, x]: [Arg<*const c_void>; 2],
        [y, buffer]: [Arg<*mut c_void>; 2],
    ) -> Result {
        if self.is_empty() {
            return Ok(());
        }
        non_null!(alpha, x, y, buffer);
        self.check_arrays()?;
        let (x, y) = (Frame::column(self.order(), *x), Frame::column(self.order(), *y));
        // SAFETY: the caller's promise.
        unsafe { self.solve(call, &mut info.triangles(), *alpha, (x, false), y) }
    }
}

//! What the triangular solves and the factorisations share: their checks, analyses and pivots.

use spargo::internal::Reading;
use spargo::{Op, SliceMut};
use spargo_dyn::{Coefficient, DenseView, DenseViewMut, PatternView, Substitution};

use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::{Extent, Input};
use crate::call::{BUFFER_SIZE, Call};
use crate::enums::{AnalysisPolicy, DiagType, FillMode};
use crate::export::routine;
use crate::objects::triangles::{Family, Side, Triangles};
use crate::objects::{Descr, Info};
use crate::status::{Result, Status, require};

/// A square matrix as one of these routines reads it, with its sizes checked and its arrays not.
pub struct Triangle {
    family: Family,
    op: Op,
    side: Side,
    is_unit: bool,
    pub extent: Extent,
    arrays: Input,
}

impl Triangle {
    pub fn check(
        family: Family,
        op: Op,
        [m, nnz]: [Arg<i32>; 2],
        descr: &Arg<Object<Descr>>,
        arrays: Input,
    ) -> Result<Self> {
        descr.check_general()?;
        descr.check_sorted()?;
        let &Descr { base, fill, diagonal, .. } = descr.get()?;
        let is_solve = matches!(family, Family::Csrsv | Family::Csrsm);
        let side =
            Side { is_lower: !is_solve || fill == FillMode::Lower, is_transposed: op != Op::None };
        let is_unit = is_solve && diagonal == DiagType::Unit;
        Ok(Self { family, op, side, is_unit, extent: Extent::check((m, m), nnz, base)?, arrays })
    }

    pub fn is_empty(&self) -> bool {
        self.extent.has_no_positions()
    }

    pub fn check_arrays(&self) -> Result {
        non_null!(self.arrays.ptr);
        self.arrays.check(self.extent.nnz)
    }

    pub fn answer_size(&self, size: Arg<Out<usize>>) -> Result {
        non_null!(size);
        if !self.is_empty() {
            self.check_arrays()?;
        }
        size.write(BUFFER_SIZE)
    }

    pub unsafe fn pattern<'a>(&self, call: &Call<'a>) -> Result<PatternView<'a>> {
        // SAFETY: the caller's promise.
        unsafe { self.extent.pattern(call, *self.arrays.ptr, *self.arrays.col) }
    }

    pub unsafe fn analyse(&self, call: &Call<'_>, info: &Info, policy: AnalysisPolicy) -> Result {
        self.check_arrays()?;
        // SAFETY: the caller's promise.
        let (pattern, kept) = (unsafe { self.pattern(&call.at_home()) }?, &mut *info.triangles());
        let can_reuse =
            |known: &&Substitution| policy == AnalysisPolicy::Reuse && known.is_of(pattern);
        let reused = kept.of_side(self.side).find(can_reuse).cloned();
        let analysis = match reused {
            Some(analysis) => analysis,
            None => {
                kept.reset_pivot(call)?;
                self.analysis_of(call, pattern)?
            }
        };
        kept.note(analysis.first_absent().filter(|_| !self.is_unit), self.extent.base);
        kept.keep(self.family, self.side, analysis);
        Ok(())
    }

    /// It may outlive the caller's stream, so it is made on the library's own, once the arrays are ready.
    fn analysis_of(&self, call: &Call<'_>, at_home: PatternView<'_>) -> Result<Substitution> {
        if let Some(gpu) = call.device().as_gpu() {
            gpu.record()?.wait()?;
        }
        Ok(Substitution::new(at_home, self.side.is_lower, self.side.is_transposed)?)
    }

    /// The analysis that the caller made. The interface lets it be of another copy of the arrays, which
    /// ours cannot serve, so it is then made anew.
    pub unsafe fn analysis(&self, call: &Call<'_>, kept: &mut Triangles) -> Result<Substitution> {
        let missing =
            || Status::InvalidPointer.because("info has no analysis for this routine and triangle");
        let known = kept.get(self.family, self.side).ok_or_else(missing)?;
        // SAFETY: the caller's promise.
        let pattern = unsafe { self.pattern(&call.at_home()) }?;
        let analysis =
            if known.is_of(pattern) { known.clone() } else { self.analysis_of(call, pattern)? };
        kept.note(None, self.extent.base);
        kept.keep(self.family, self.side, analysis.clone());
        Ok(analysis)
    }

    /// X ← α·op(A)⁻¹·B, where X holds B unless that is given. The arrays have been checked.
    pub unsafe fn solve(
        &self,
        call: &Call<'_>,
        info: &Info,
        alpha: Coefficient<'_>,
        (b, conjugates_b): (Option<DenseView<'_>>, bool),
        x: DenseViewMut<'_>,
    ) -> Result {
        let kept = &mut *info.triangles();
        // SAFETY: the caller's promise.
        let (analysis, a) =
            unsafe { (self.analysis(call, kept)?, self.arrays.view(call, self.extent)?) };
        if self.is_unit {
            kept.reset_pivot(call)?;
        }
        let reading = Reading {
            is_unit: self.is_unit,
            conjugates_a: self.op == Op::ConjugateTranspose,
            conjugates_b,
        };
        Ok(analysis.solve((a, reading), alpha, b, x, kept.bad_row(call)?)?)
    }
}

/// Waits for the first bad pivot's position, or −1, and writes it where the pointer mode says.
pub unsafe fn answer_pivot(call: &Call<'_>, info: &Info, position: Arg<*mut i32>) -> Result {
    non_null!(position);
    let found = info.triangles().position(call)?;
    let answer = found.map_or(-1, |row| row as i32);
    // SAFETY: the caller's promise.
    unsafe {
        if call.handle.is_in_device_mode() {
            SliceMut::from_raw_parts(call.device(), *position, 1).copy_from(&[answer])?;
        } else {
            position.write(answer);
        }
    }
    call.device().synchronize()?;
    require!(found.is_none(), ZeroPivot, "the pivot at {answer} is zero or absent");
    Ok(())
}

routine! {
    /// All families share one position.
    struct ZeroPivot { info: Object<Info>, position: *mut i32 }
    export rocsparse_csrsm_zero_pivot;
    export rocsparse_csrilu0_zero_pivot;
    export rocsparse_csric0_zero_pivot;
}

impl ZeroPivot {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info.get()?;
        call.trace(&self);
        // SAFETY: the caller's promise.
        unsafe { answer_pivot(call, info, self.position) }
    }
}

routine! {
    /// Frees one family's analyses. Another that has borrowed one keeps it.
    struct Clear { info: Object<Info> }
    export rocsparse_csrsm_clear;
    export rocsparse_csrilu0_clear;
    export rocsparse_csric0_clear;
}

impl Clear {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info.get()?;
        call.trace(&self);
        info.triangles().clear(Family::of(call));
        Ok(())
    }
}

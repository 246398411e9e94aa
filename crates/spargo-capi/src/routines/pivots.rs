//! What the triangular solves and the factorisations leave in an info: asking for it, and freeing it.

use crate::argument::{Arg, Object, non_null};
use crate::call::Call;
use crate::export::routine;
use crate::objects::Info;
use crate::objects::triangles::Family;
use crate::status::{Result, require};

/// Waits for the first bad pivot's position, or −1, and writes it where the pointer mode says.
pub unsafe fn answer_pivot(call: &Call<'_>, info: &Info, position: Arg<*mut i32>) -> Result {
    non_null!(position);
    let found = info.triangles().position(call)?;
    let answer = found.map_or(-1, |row| row as i32);
    // SAFETY: the caller's promise.
    unsafe { call.answer_known(answer, *position) }?;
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
    export rocsparse_bsrsv_zero_pivot;
    export rocsparse_bsrsm_zero_pivot;
    export rocsparse_bsrilu0_zero_pivot;
    export rocsparse_bsric0_zero_pivot;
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
    export rocsparse_bsrsv_clear;
    export rocsparse_bsrsm_clear;
    export rocsparse_bsrilu0_clear;
    export rocsparse_bsric0_clear;
}

impl Clear {
    unsafe fn run(self, call: &Call<'_>) -> Result {
        let info = self.info.get()?;
        call.trace(&self);
        info.triangles().clear(Family::of(call));
        Ok(())
    }
}

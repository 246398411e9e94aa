//! CG's passes and updates. `passes.cu` has their twins. D is a diagonal preconditioner, or else I.

use spargo_gpu::Program;

use crate::algo::reduce::{Sums, inner, narrowed, quotient};
use crate::base::{Complex, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::solve::passes::{Args, Passes, add, monitored, passes_program, scaled_by};
use crate::solve::state::Halt;

pub static CG: Program<Args> = passes_program!("cg", "passes.cu");

/// p = D·z. Sums ‖r‖² and ⟨r, p⟩.
pub fn start<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 4],
    p: SliceMut<'_, T>,
) -> Result<()> {
    passes.run(
        (&CG, "start"),
        reads,
        [p],
        #[inline(always)]
        |state, [r, z, d, allowances], [p]| {
            p.copy_from_slice(scaled_by(d, z, &mut None));
            Sums::pair(monitored(state, r, allowances), inner(state.scale, r, p))
        },
    )
}

/// Sums ⟨p, v⟩.
pub fn curvature<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 2]) -> Result<()> {
    passes.run(
        (&CG, "curvature"),
        reads,
        [],
        #[inline(always)]
        |state, [p, v], []| Sums::pair(inner(state.scale, p, v), Complex::ZERO),
    )
}

/// α is left at zero by a halted iteration, so that x moves no further.
pub fn alpha(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&CG, "alpha"), |state, sums| {
        let (curvature, alpha) = (sums.first(), quotient(state.rho, sums.first()));
        state.halt_if(!curvature.is_finite(), Halt::NOT_FINITE);
        state.halt_if(curvature.re <= 0.0, Halt::INDEFINITE);
        state.halt_if(!alpha.is_finite(), Halt::BREAKDOWN);
        state.alpha = if state.is_halted() { Complex::ZERO } else { alpha };
    })
}

/// r −= α·v. Sums ‖r‖² and ⟨r, D·r⟩.
pub fn residual<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 3],
    r: SliceMut<'_, T>,
) -> Result<()> {
    passes.run(
        (&CG, "residual"),
        reads,
        [r],
        #[inline(always)]
        |state, [v, d, allowances], [r]| {
            if state.is_halted() {
                return Sums::default();
            }
            add(r, narrowed(-state.alpha), v);
            let (square, is_rho) =
                (monitored(state, r, allowances), d.is_empty() && allowances.is_empty());
            Sums::pair(
                square,
                if is_rho { square } else { inner(state.scale, r, scaled_by(d, r, &mut None)) },
            )
        },
    )
}

/// Sums ‖r‖² and ⟨r, z⟩.
pub fn rho<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 3]) -> Result<()> {
    passes.run(
        (&CG, "rho"),
        reads,
        [],
        #[inline(always)]
        |state, [r, z, allowances], []| {
            Sums::pair(monitored(state, r, allowances), inner(state.scale, r, z))
        },
    )
}

pub fn beta(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&CG, "beta"), |state, sums| {
        if state.is_halted() {
            return;
        }
        let (square, rho) = (sums.first(), sums.second());
        (state.beta, state.rho) = (quotient(rho, state.rho), rho);
        state.iterations += 1;
        state.halt_if(!(square + rho).is_finite(), Halt::NOT_FINITE);
        state.monitor(square.re);
        state.halt_if(rho.re <= 0.0, Halt::INDEFINITE);
        state.halt_if(!state.beta.is_finite(), Halt::BREAKDOWN);
    })
}

/// x += α·p, p = D·z + β·p. The last one comes after the halt, and still moves x.
pub fn direction<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&CG, "direction"),
        reads,
        writes,
        #[inline(always)]
        |state, [z, d], [x, p]| {
            if state.alpha != Complex::ZERO {
                let (alpha, beta): (T, T) = (narrowed(state.alpha), narrowed(state.beta));
                for ((x, p), &z) in x.iter_mut().zip(p).zip(scaled_by(d, z, &mut None)) {
                    (*x, *p) = (*x + alpha * *p, z + beta * *p);
                }
            }
            Sums::default()
        },
    )
}

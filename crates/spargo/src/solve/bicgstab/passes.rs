//! BiCGStab's passes and updates. `passes.cu` has their twins. D is a diagonal preconditioner, or else I.

use spargo_gpu::Program;

use crate::algo::reduce::{Sums, inner, narrowed, quotient};
use crate::base::{Complex, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::solve::passes::{Args, Passes, add, monitored, passes_program, scaled_by};
use crate::solve::state::Halt;

pub static BICGSTAB: Program<Args> = passes_program!("bicgstab", "passes.cu");

/// shadow = r, p = D·z. Sums ‖r‖² and ⟨shadow, r⟩.
pub fn start<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 4],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&BICGSTAB, "start"),
        reads,
        writes,
        #[inline(always)]
        |state, [r, z, d, allowances], [shadow, p]| {
            shadow.copy_from_slice(r);
            p.copy_from_slice(scaled_by(d, z, &mut None));
            Sums::pair(monitored(state, r, allowances), inner(state.scale, r, r))
        },
    )
}

/// Sums ⟨shadow, v⟩.
pub fn project<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 2]) -> Result<()> {
    passes.run(
        (&BICGSTAB, "project"),
        reads,
        [],
        #[inline(always)]
        |state, [shadow, v], []| Sums::pair(inner(state.scale, shadow, v), Complex::ZERO),
    )
}

pub fn alpha(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&BICGSTAB, "alpha"), |state, sums| {
        state.alpha = quotient(state.rho, sums.first());
        state.halt_if(!sums.first().is_finite(), Halt::NOT_FINITE);
        state.halt_if(!state.alpha.is_finite(), Halt::BREAKDOWN);
    })
}

/// r −= α·v, and if there is a D, z = D·r.
pub fn half_step<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&BICGSTAB, "half_step"),
        reads,
        writes,
        #[inline(always)]
        |state, [v, d], [r, z]| {
            if !state.is_halted() {
                add(r, narrowed(-state.alpha), v);
                for ((z, &d), &r) in z.iter_mut().zip(d).zip(&*r) {
                    *z = d * r;
                }
            }
            Sums::default()
        },
    )
}

/// Sums ⟨t, t⟩ and ⟨t, r⟩.
pub fn minimise<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 2]) -> Result<()> {
    passes.run(
        (&BICGSTAB, "minimise"),
        reads,
        [],
        #[inline(always)]
        |state, [t, r], []| Sums::pair(inner(state.scale, t, t), inner(state.scale, t, r)),
    )
}

pub fn omega(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&BICGSTAB, "omega"), |state, sums| {
        let (square, along) = (sums.first(), sums.second());
        state.halt_if(!(square + along).is_finite(), Halt::NOT_FINITE);
        state.omega = if square.re > 0.0 { along / square.re } else { Complex::ZERO };
    })
}

/// x += α·p + ω·z, r −= ω·t, where an empty z stands for r. Sums ‖r‖² and ⟨shadow, r⟩.
pub fn full_step<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 5],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&BICGSTAB, "full_step"),
        reads,
        writes,
        #[inline(always)]
        |state, [p, z, t, shadow, allowances], [x, r]| {
            if state.is_halted() {
                return Sums::default();
            }
            add(x, narrowed(state.alpha), p);
            add(x, narrowed(state.omega), if z.is_empty() { r } else { z });
            add(r, narrowed(-state.omega), t);
            Sums::pair(monitored(state, r, allowances), inner(state.scale, shadow, r))
        },
    )
}

pub fn beta(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&BICGSTAB, "beta"), |state, sums| {
        if state.is_halted() {
            return;
        }
        let (square, rho) = (sums.first(), sums.second());
        (state.beta, state.rho) =
            (quotient(rho, state.rho) * quotient(state.alpha, state.omega), rho);
        state.iterations += 1;
        state.halt_if(!(square + rho).is_finite(), Halt::NOT_FINITE);
        state.monitor(square.re);
        state.halt_if(rho == Complex::ZERO || !state.beta.is_finite(), Halt::BREAKDOWN);
    })
}

/// t = r − β·ω·v
pub fn unpreconditioned<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    t: SliceMut<'_, T>,
) -> Result<()> {
    passes.run(
        (&BICGSTAB, "unpreconditioned"),
        reads,
        [t],
        #[inline(always)]
        |state, [r, v], [t]| {
            t.copy_from_slice(r);
            if !state.is_halted() {
                add(t, narrowed(-(state.beta * state.omega)), v);
            }
            Sums::default()
        },
    )
}

/// p = D·(r − β·ω·v) + β·p, where an empty v stands for zeros.
pub fn direction<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 3],
    p: SliceMut<'_, T>,
) -> Result<()> {
    passes.run(
        (&BICGSTAB, "direction"),
        reads,
        [p],
        #[inline(always)]
        |state, [r, v, d], [p]| {
            if !state.is_halted() {
                let (beta, room): (T, _) = (narrowed(state.beta), &mut None);
                add(p, narrowed(-state.omega), scaled_by(d, v, room));
                for (p, &z) in p.iter_mut().zip(scaled_by(d, r, room)) {
                    *p = z + beta * *p;
                }
            }
            Sums::default()
        },
    )
}

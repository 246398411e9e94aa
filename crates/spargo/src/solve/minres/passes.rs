//! MINRES's passes and updates. `passes.cu` has their twins. D is a diagonal preconditioner, or else I.

use spargo_gpu::Program;

use crate::algo::reduce::{Sums, inner, narrowed, widened};
use crate::base::{Complex, Result, Scalar, precision};
use crate::device::{Slice, SliceMut};
use crate::solve::passes::{Args, Passes, monitored, passes_program, scaled_by};
use crate::solve::state::{Halt, Lanczos};

pub static MINRES: Program<Args> = passes_program!("minres", "passes.cu");

/// In double precision, since a factor may be beyond the range of a single one.
#[inline(always)]
fn times<T: Scalar>(factor: f64, item: T) -> Complex<f64> {
    widened(item) * factor
}

/// v = r at the state's scale, z = D·v.
pub fn start<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&MINRES, "start"),
        reads,
        writes,
        #[inline(always)]
        |state, [r, d], [v, z]| {
            v.iter_mut().zip(r).for_each(|(v, &r)| *v = narrowed(times(state.scale, r)));
            z.copy_from_slice(scaled_by(d, v, &mut None));
            Sums::default()
        },
    )
}

/// Sums ‖r‖², unless r is empty, and ⟨u, v⟩.
pub fn product<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 4]) -> Result<()> {
    passes.run(
        (&MINRES, "product"),
        reads,
        [],
        #[inline(always)]
        |state, [u, v, r, allowances], []| {
            Sums::pair(monitored(state, r, allowances), inner(1.0, u, v))
        },
    )
}

pub fn alpha(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&MINRES, "alpha"), |state, sums| {
        let [beta, _] = state.lanczos.beta;
        state.lanczos.alpha = sums.second().re / beta / beta;
        state.halt_if(!state.lanczos.alpha.is_finite(), Halt::NOT_FINITE);
    })
}

/// Overwrites the older Lanczos vector with the next, v', and t with D·v'. Sums ⟨v', D·v'⟩.
pub fn lanczos<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&MINRES, "lanczos"),
        reads,
        writes,
        #[inline(always)]
        |state, [v, d], [next, t]| {
            if state.is_halted() {
                return Sums::default();
            }
            let Lanczos { alpha, beta: [beta, before], .. } = state.lanczos;
            let factors = [1.0 / beta, alpha / beta, beta / before];
            for ((next, &t), &v) in next.iter_mut().zip(&*t).zip(v) {
                *next = narrowed(
                    times(factors[0], t) - times(factors[1], v) - times(factors[2], *next),
                );
            }
            t.copy_from_slice(scaled_by(d, next, &mut None));
            Sums::pair(Complex::ZERO, inner(1.0, next, t))
        },
    )
}

/// Takes the new column of the tridiagonal matrix into its QR factors.
pub fn rotate<T: Scalar>(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&MINRES, "rotate"), |state, sums| {
        let (old, square) = (state.lanczos, sums.second().re);
        state.halt_if(!square.is_finite(), Halt::NOT_FINITE);
        state.halt_if(square < 0.0, Halt::INDEFINITE_PRECONDITIONER);
        let beta = square.sqrt();
        let diagonal = old.sine * old.next[0] - old.cosine * old.alpha;
        let size = old.size.max(old.alpha.hypot(beta));
        // This is ‖A·r‖/‖r‖. Where it vanishes, A is singular and r is as small as it can be.
        let slope = diagonal.hypot(old.cosine * beta);
        state.halt_if(slope <= 4.0 * precision::<T>().0 * size, Halt::SMALL_RESIDUAL);
        if state.is_halted() {
            return;
        }
        let gamma = diagonal.hypot(beta);
        let (cosine, sine) = (diagonal / gamma, beta / gamma);
        state.lanczos = Lanczos {
            alpha: old.alpha,
            beta: [beta, old.beta[0]],
            cosine,
            sine,
            column: [gamma, old.cosine * old.next[0] + old.sine * old.alpha, old.next[1]],
            next: [-old.cosine * beta, old.sine * beta],
            step: cosine * old.remaining,
            remaining: sine * old.remaining,
            size,
        };
    })
}

/// Overwrites the older direction with the next, and moves x along it.
pub fn direction<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    passes.run(
        (&MINRES, "direction"),
        reads,
        writes,
        #[inline(always)]
        |state, [z, w], [next, x]| {
            if !state.is_halted() {
                let Lanczos { beta: [_, beta], column: [gamma, delta, epsilon], step, .. } =
                    state.lanczos;
                let (factors, step) =
                    ([1.0 / beta, delta, epsilon].map(|it| it / gamma), step / state.scale);
                for (((next, x), &z), &w) in next.iter_mut().zip(x).zip(z).zip(w) {
                    *next = narrowed(
                        times(factors[0], z) - times(factors[1], w) - times(factors[2], *next),
                    );
                    *x += narrowed(times(step, *next));
                }
            }
            Sums::default()
        },
    )
}

/// r = s²·r − (φ/γ)·v. Sums ‖r‖².
pub fn residual<T: Scalar>(
    passes: &mut Passes<'_>,
    reads: [Slice<'_, T>; 2],
    r: SliceMut<'_, T>,
) -> Result<()> {
    passes.run(
        (&MINRES, "residual"),
        reads,
        [r],
        #[inline(always)]
        |state, [v, allowances], [r]| {
            if state.is_halted() {
                return Sums::default();
            }
            let Lanczos { sine, column: [gamma, ..], step, .. } = state.lanczos;
            let factors = [sine * sine, step / gamma / state.scale];
            for (r, &v) in r.iter_mut().zip(v) {
                *r = narrowed(times(factors[0], *r) - times(factors[1], v));
            }
            Sums::pair(monitored(state, r, allowances), Complex::ZERO)
        },
    )
}

pub fn count(passes: &mut Passes<'_>) -> Result<()> {
    passes.update((&MINRES, "count"), |state, sums| {
        if state.is_halted() {
            return;
        }
        state.iterations += 1;
        state.halt_if(!sums.first().is_finite(), Halt::NOT_FINITE);
        state.monitor(sums.first().re);
        state.halt_if(state.lanczos.beta[0] == 0.0, Halt::INDEFINITE_PRECONDITIONER);
    })
}

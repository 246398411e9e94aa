//! Runs a method until the true residual passes, or it is clear that it will not.
//!
//! A solve is a series of cycles. In each the method iterates until its recurrence halts. Then the
//! [`Verdict`] looks at x itself, so a recurrence that has drifted or broken down is restarted, and
//! never believed. Most solves take one cycle. A later one solves for a correction, which is added to
//! x once, since steps smaller than x's last digit would each be lost.

use super::method::{Method, System};
use super::state::{Halt, State};
use super::verdict::{Survey, Tolerance, Verdict, probe};
use super::{Outcome, Progress, SolveReport};
use crate::base::{Result, Scalar, precision};
use crate::device::{Slice, SliceMut, Vector};
use crate::ops::dense::vector::{axpby, fill};

/// The fewest and the most iterations that a GPU runs before the host looks at the state.
const BATCH: (f64, f64) = (2.0, 64.0);
/// A later cycle aims this far below the tolerance, to leave room for the rounding of x.
const HEADROOM: f64 = 0.25;
/// A cycle that reaches its aim, and leaves more than this share of the true residual, has stagnated.
const STAGNATION: f64 = 0.9;
/// The iterations after which a residual that has stopped falling is first investigated.
const PATIENCE: usize = 200;
/// The [asymmetry](probe::asymmetry) that explains a failure, and that which ends a stalled solve.
const ASYMMETRY: (f64, f64) = (1e-4, 0.03);

pub struct Driver<'a, 'm, T: Scalar> {
    pub system: System<'a, T>,
    pub method: &'m mut dyn Method<T>,
    pub progress: Option<&'a mut Progress<'a>>,
    pub rtol: f64,
    pub atol: f64,
    pub maxiter: Option<usize>,
    /// Whether `progress` must see every iteration, with the caller's x up to date.
    pub is_stepwise: bool,
}

/// What a cycle aims for.
#[derive(Clone, Copy)]
struct Goal {
    /// The state to start from, with its scale, its target and the iterations so far.
    state: State,
    limit: usize,
    /// What turns the state's residual into a share of ‖b‖.
    to_relative: f64,
}

/// How a cycle ended.
#[derive(Clone, Copy, Default)]
struct End {
    halt: Halt,
    iterations: usize,
    has_moved: bool,
    is_unsymmetric: bool,
    /// ‖r‖/‖b‖ at its start.
    start: f64,
}

impl<T: Scalar> Driver<'_, '_, T> {
    pub fn run(mut self, mut x: SliceMut<'_, T>) -> Result<SolveReport> {
        let survey = Survey::of(&mut self.system, x.as_slice())?;
        let Survey { b_norm, has_zero_pivot, .. } = survey;
        if b_norm == 0.0 {
            return fill(x, T::ZERO).map(|()| SolveReport::EXACT);
        }
        let tolerance = Tolerance { rtol: self.rtol, atol: self.atol, b_norm };
        let limit = self.maxiter.unwrap_or(survey.unknowns.saturating_mul(10));

        let mut end = End::default();
        if !has_zero_pivot && b_norm.is_finite() {
            self.first_residual(&survey, &x)?;
            let goal = Goal::new(b_norm, tolerance.target(), b_norm, 0, limit);
            end = self.cycle(goal, x.reborrow(), &mut |_| Ok(()))?;
        }
        // The first cycle starts from a rounded residual at a guessed scale, so its refusal to move proves nothing.
        end.halt = if end.has_moved { end.halt } else { Halt::NONE };
        let (start, mut before) = (end.start, f64::INFINITY);
        loop {
            let verdict =
                Verdict::of(&mut self.system, tolerance, x.as_slice(), self.method.spare())?;
            let outcome = match end.halt {
                _ if !verdict.is_finite() => Outcome::NotFinite,
                _ if verdict.is_converged() => Outcome::Converged,
                _ if has_zero_pivot => Outcome::ZeroDiagonal,
                _ if end.is_unsymmetric => Outcome::NotSymmetric,
                Halt::NOT_FINITE => Outcome::NotFinite,
                Halt::INDEFINITE => Outcome::Indefinite,
                Halt::INDEFINITE_PRECONDITIONER => Outcome::IndefinitePreconditioner,
                Halt::LARGE_RESIDUAL => Outcome::Diverged,
                Halt::BREAKDOWN if !end.has_moved => Outcome::Breakdown,
                Halt::SMALL_RESIDUAL if verdict.distance() >= STAGNATION * before => {
                    Outcome::Stagnated
                }
                _ if end.iterations >= limit => Outcome::Maxiter,
                _ => {
                    before = verdict.distance();
                    end =
                        self.correct(&verdict, tolerance, (end.iterations, limit), x.reborrow())?;
                    continue;
                }
            };
            let relative_residual = verdict.residual / b_norm;
            return Ok(SolveReport {
                outcome: self.diagnose(outcome, verdict.residual, relative_residual / start)?,
                iterations: end.iterations,
                residual: verdict.residual,
                relative_residual,
                scaled_residual: verdict.scaled,
                ..SolveReport::EXACT
            });
        }
    }

    fn first_residual(&mut self, survey: &Survey, x: &SliceMut<'_, T>) -> Result<()> {
        let System { a, b, r, .. } = &mut self.system;
        if survey.is_guess_zero {
            return axpby(T::ONE, *b, T::ZERO, r);
        }
        a.apply(x.as_slice(), r.into())?;
        axpby(T::ONE, *b, -T::ONE, r)
    }

    /// Runs a later cycle, from the residual that the verdict left.
    fn correct(
        &mut self,
        verdict: &Verdict,
        tolerance: Tolerance,
        (iterations, limit): (usize, usize),
        mut x: SliceMut<'_, T>,
    ) -> Result<End> {
        let goal =
            |residual, target| Goal::new(residual, target, tolerance.b_norm, iterations, limit);
        let goal = if verdict.hides_rows() {
            let mut goal = goal(verdict.allot(&mut self.system, self.method.spare()[1])?, 0.0);
            (goal.state.target, goal.to_relative) = (HEADROOM, tolerance.rtol);
            goal
        } else {
            self.system.allowances = self.system.vector_if(false)?;
            goal(verdict.residual, HEADROOM * tolerance.target())
        };
        let mut correction = Vector::zeros(x.device(), x.len())?;
        let before =
            self.is_stepwise.then(|| Vector::from_slice(x.device(), x.as_slice())).transpose()?;
        let mut apply = |correction: Slice<'_, T>| {
            before.iter().try_for_each(|before| x.copy_from(before))?;
            axpby(T::ONE, correction, T::ONE, x.reborrow())
        };
        let end = self.cycle(goal, correction.as_mut_slice(), &mut apply)?;
        apply(correction.as_slice()).map(|()| end)
    }

    /// Iterates until the state halts, or up to the limit. If the solve is stepwise, `show` gets x after each step.
    fn cycle(
        &mut self,
        Goal { state, limit, to_relative }: Goal,
        mut x: SliceMut<'_, T>,
        show: &mut dyn FnMut(Slice<'_, T>) -> Result<()>,
    ) -> Result<End> {
        let start = self.start(state)?;
        let (mut now, mut is_unsymmetric) = (start, false);
        let (mut lowest, mut next_probe) = (start.residual, start.iterations + PATIENCE);
        while !now.is_halted() && !is_unsymmetric && now.iterations < limit {
            for _ in 0..self.batch(&start, &now).min(limit - now.iterations) {
                self.method.step(&mut self.system, x.reborrow())?;
            }
            if self.is_stepwise {
                show(x.as_slice())?;
            }
            now = self.method.state(&self.system.passes)?;
            if let Some(progress) = &mut self.progress {
                progress(now.iterations, now.residual * to_relative)?;
            }
            if !now.is_halted() {
                self.system
                    .a
                    .expect((forecast(&start, &now) as usize).min(limit - now.iterations))?;
            }
            let is_stalled = now.residual >= lowest && now.iterations >= next_probe;
            if is_stalled && !now.is_halted() && self.method.needs_symmetry() {
                is_unsymmetric = probe::asymmetry(&mut self.system, now.scale)? > ASYMMETRY.1;
            }
            if is_stalled || now.residual < lowest {
                (lowest, next_probe) =
                    (lowest.min(now.residual), next_probe.max(2 * now.iterations));
            }
        }
        self.method.finish(&mut self.system, x)?;
        let State { halt, iterations, .. } = now;
        let has_moved = iterations > start.iterations;
        Ok(End { halt, iterations, has_moved, is_unsymmetric, start: start.residual * to_relative })
    }

    fn start(&mut self, mut state: State) -> Result<State> {
        self.system.passes.set_state(state)?;
        let sums = self.method.start(&mut self.system)?;
        let (residual, epsilon) = (sums.first().re.sqrt(), precision::<T>().0);
        // Below the first of these the recurrence says nothing of the true residual. From the second
        // not even a restart comes back.
        (state.target, state.ceiling) =
            (state.target.max(epsilon * residual), residual / epsilon.powi(2));
        state.rho = sums.second();
        state.halt_if(!(sums.first() + state.rho).is_finite(), Halt::NOT_FINITE);
        state.monitor(sums.first().re);
        self.method.vet(&mut state);
        self.system.passes.set_state(state).map(|()| state)
    }

    /// How many iterations to queue before looking again. Those after a halt waste their products,
    /// so it is half of what the rate so far leaves, and no more than have been done.
    fn batch(&self, start: &State, now: &State) -> usize {
        if !self.system.passes.can_run_ahead() || self.method.waits() || self.is_stepwise {
            return 1;
        }
        let done = (now.iterations - start.iterations) as f64;
        (forecast(start, now) / 2.0).min(done).clamp(BATCH.0, BATCH.1) as usize
    }

    /// Names the deeper cause of a failure, if there is one. The residual has changed by the factor `growth`.
    fn diagnose(&mut self, outcome: Outcome, residual: f64, growth: f64) -> Result<Outcome> {
        use Outcome::{Diverged, Indefinite, Maxiter, NotSymmetric, Stagnated};
        // A residual may rise before it falls, so a limit that the caller chose may just have come early.
        let is_cut_short = outcome == Maxiter && self.maxiter.is_some();
        if !matches!(outcome, Maxiter | Stagnated | Indefinite | Diverged)
            || is_cut_short && growth < 1.0
        {
            return Ok(outcome);
        }
        if self.method.needs_symmetry()
            && probe::asymmetry(&mut self.system, scale_for(residual))? > ASYMMETRY.0
        {
            return Ok(NotSymmetric);
        }
        let is_diverged = growth > if is_cut_short { precision::<T>().0.recip() } else { 2.0 };
        Ok(if is_diverged && outcome != Indefinite { Diverged } else { outcome })
    }
}

impl Goal {
    /// For a cycle that takes ‖r‖ from about `residual` to `target`.
    fn new(residual: f64, target: f64, b_norm: f64, iterations: usize, limit: usize) -> Self {
        let scale = scale_for(residual);
        let state = State { scale, target: target * scale, iterations, ..State::default() };
        Self { state, limit, to_relative: (b_norm * scale).recip() }
    }
}

/// The iterations that the rate so far leaves. An early rate says little, so it is at most four times those done.
fn forecast(start: &State, now: &State) -> f64 {
    let (gained, wanted) = ((start.residual / now.residual).ln(), (now.residual / now.target).ln());
    (now.iterations - start.iterations) as f64
        * if gained > 0.0 { (wanted / gained).min(4.0) } else { 4.0 }
}

/// A power of two near 1/norm.
fn scale_for(norm: f64) -> f64 {
    2_f64.powi(-(norm.log2().clamp(-1000.0, 1000.0) as i32))
}

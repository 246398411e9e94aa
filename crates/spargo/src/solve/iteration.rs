//! Both methods, for any device and any number of processes.
//!
//! A solve is a series of cycles. Each starts from the true residual and iterates until the state
//! halts, so a recurrence that has drifted or broken down is restarted, and never believed.

use super::state::{Pass, State, halt};
use super::workspace::{Conclusion, Workspace};
use super::{Method, Operator, Outcome, Preconditioner, SolveReport, Solver, cpu, gpu};
use crate::ops::vector::{check_alike, fill};
use crate::primitives::sums::Sums;
use crate::{Result, Scalar, Slice, SliceMut, Vector, norm};

/// The fewest and the most iterations that a GPU runs before the host looks at the state.
const BATCH: (f64, f64) = (2.0, 64.0);

struct Iteration<'a, 's, T> {
    solver: &'a mut Solver<'s>,
    a: &'a mut dyn Operator<T>,
    own: Workspace<'a, T>,
    gpu: Option<gpu::Passes>,
}

pub fn solve<T: Scalar>(
    solver: &mut Solver<'_>,
    a: &mut dyn Operator<T>,
    b: Slice<'_, T>,
    mut x: SliceMut<'_, T>,
) -> Result<SolveReport> {
    let (device, is_jacobi) = (b.device(), solver.preconditioner == Preconditioner::Jacobi);
    let (is_cg, mut d) = (solver.method == Method::Cg, Vector::unwritten(device, 0)?);
    if is_jacobi {
        d = a.diagonal()?;
        check_alike(solver.name(), ("b", b), ("the matrix's diagonal", d.as_slice()))?;
    }
    let mut vector = |is_needed| {
        let len = if is_needed { b.len() } else { 0 };
        let vector = a.allocate(device, len)?;
        check_alike(
            solver.name(),
            ("b", b.slice(0..len)),
            ("the operator's vector", vector.as_slice()),
        )
        .map(|()| vector)
    };
    let own = Workspace {
        b,
        x: x.reborrow(),
        r: vector(true)?,
        p: vector(true)?,
        v: vector(true)?,
        d,
        shadow: vector(!is_cg)?,
        z: vector(!is_cg && is_jacobi)?,
        t: vector(!is_cg)?,
        sums: Vector::zeros(device, 4)?,
        state: Vector::zeros(device, 1)?,
    };
    let gpu = device.as_gpu().map(|gpu| gpu::Passes::new(gpu, &own)).transpose()?;
    Iteration { solver, a, own, gpu }.run()
}

impl<T: Scalar> Iteration<'_, '_, T> {
    fn run(mut self) -> Result<SolveReport> {
        let (unknowns, b_norm) = self.survey()?;
        if b_norm == 0.0 {
            fill(self.own.x.reborrow(), T::ZERO)?;
            return Ok(SolveReport {
                outcome: Outcome::Converged,
                iterations: 0,
                residual: 0.0,
                relative_residual: 0.0,
            });
        }
        let is_jacobi = self.solver.preconditioner == Preconditioner::Jacobi;
        let has_zeros = is_jacobi && self.measure(Pass::Invert)?.first().re > 0.0;
        let (is_cg, limit) = (
            self.solver.method == Method::Cg,
            self.solver.maxiter.unwrap_or(unknowns.saturating_mul(10)),
        );
        let scale = 2_f64.powi(-(b_norm.log2().clamp(-1000.0, 1000.0) as i32));
        let (b_norm, target) =
            (b_norm * scale, (self.solver.rtol * (b_norm * scale)).max(self.solver.atol * scale));
        let epsilon = if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };

        // How the last cycle started and ended.
        let mut start = State { scale, is_cg: is_cg.into(), ..State::default() };
        let mut end = start;
        loop {
            // A halted state would skip the restart.
            self.own.state.as_mut_slice().copy_from(&[start])?;
            self.a.apply(self.own.x.as_slice(), self.own.v.as_mut_slice())?;
            let sums = self.measure(Pass::Restart)?;
            let (residual, iterations) = (sums.first().re.sqrt(), end.iterations);
            let rho = if is_cg { sums.second() } else { sums.first() };
            let outcome = match end.halt {
                _ if !residual.is_finite() || !b_norm.is_finite() => Outcome::NotFinite,
                _ if residual <= target => Outcome::Converged,
                _ if has_zeros => Outcome::ZeroDiagonal,
                halt::NOT_FINITE => Outcome::NotFinite,
                halt::INDEFINITE => Outcome::Indefinite,
                _ if rho.re <= 0.0 => Outcome::Indefinite,
                halt::BREAKDOWN if iterations == start.iterations => Outcome::Breakdown,
                halt::SMALL_RESIDUAL if residual >= start.residual => Outcome::Stagnated,
                _ if iterations >= limit => Outcome::Maxiter,
                _ => {
                    // Below this floor the recurrence says nothing of the true residual.
                    start = State {
                        rho,
                        residual,
                        target: target.max(epsilon * residual),
                        iterations,
                        ..start
                    };
                    end = self.cycle(start, limit, b_norm)?;
                    continue;
                }
            };
            return Ok(SolveReport {
                outcome,
                iterations,
                residual: residual / scale,
                relative_residual: residual / b_norm,
            });
        }
    }

    /// The number of unknowns and ‖b‖, over all processes.
    fn survey(&mut self) -> Result<(usize, f64)> {
        let mut sums = Sums::square(norm(self.own.b)?.to_re_im().0);
        sums.0[3] = self.own.b.len() as f64;
        if let Some(global_sum) = &mut self.solver.global_sum {
            self.own.sums.as_mut_slice().copy_from(&sums.0)?;
            global_sum(self.own.sums.as_mut_slice())?;
            SliceMut::from(&mut sums.0).copy_from(&self.own.sums)?;
        }
        Ok((sums.0[3] as usize, sums.root()))
    }

    /// Iterates until the state halts, or up to the limit.
    fn cycle(&mut self, start: State, limit: usize, b_norm: f64) -> Result<State> {
        self.own.state.as_mut_slice().copy_from(&[start])?;
        if self.solver.method == Method::Bicgstab {
            self.own.shadow.as_mut_slice().copy_from(&self.own.r)?;
        }
        let mut now = [start];
        while now[0].halt == halt::NONE && now[0].iterations < limit {
            for _ in 0..self.batch(&start, &now[0]).min(limit - now[0].iterations) {
                self.iterate()?;
            }
            SliceMut::from(&mut now).copy_from(&self.own.state)?;
            if let Some(progress) = &mut self.solver.progress {
                progress(now[0].iterations, now[0].residual / b_norm)?;
            }
        }
        Ok(now[0])
    }

    /// How many iterations to queue before looking again. Those after a halt waste their products,
    /// so it is half of what the rate so far leaves, and no more than have been done. Processes
    /// must agree whatever their devices, so they look after each.
    fn batch(&self, start: &State, now: &State) -> usize {
        if self.gpu.is_none() || self.solver.global_sum.is_some() {
            return 1;
        }
        let done = (now.iterations - start.iterations) as f64;
        let (gained, wanted) =
            ((start.residual / now.residual).ln(), (now.residual / now.target).ln());
        let share = if gained > 0.0 { (wanted / gained / 2.0).min(1.0) } else { 1.0 };
        (done * share).clamp(BATCH.0, BATCH.1) as usize
    }

    fn iterate(&mut self) -> Result<()> {
        self.a.apply(self.own.p.as_slice(), self.own.v.as_mut_slice())?;
        self.advance(Pass::Project)?;
        if self.solver.method == Method::Cg {
            self.advance(Pass::CgDescend)?;
            return self.sweep(Pass::CgTurn);
        }
        self.sweep(Pass::BiHalve)?;
        let Workspace { r, z, t, .. } = &mut self.own;
        self.a.apply(if z.is_empty() { r } else { z }.as_slice(), t.as_mut_slice())?;
        self.advance(Pass::BiSmooth)?;
        self.advance(Pass::BiDescend)?;
        self.sweep(Pass::BiTurn)
    }

    /// Runs a pass whose sums the state absorbs.
    fn advance(&mut self, pass: Pass) -> Result<()> {
        let is_alone = self.solver.global_sum.is_none();
        self.total(pass, is_alone)?;
        if is_alone {
            Ok(())
        } else {
            self.conclude(pass, Conclusion { totals: false, absorbs: true })
        }
    }

    /// Runs a pass whose sums the host waits for.
    fn measure(&mut self, pass: Pass) -> Result<Sums> {
        self.total(pass, false)?;
        let mut sums = Sums::default();
        SliceMut::from(&mut sums.0).copy_from(&self.own.sums)?;
        Ok(sums)
    }

    fn total(&mut self, pass: Pass, absorbs: bool) -> Result<()> {
        self.sweep(pass)?;
        self.conclude(pass, Conclusion { totals: true, absorbs })?;
        self.solver.global_sum.as_mut().map_or(Ok(()), |sum| sum(self.own.sums.as_mut_slice()))
    }

    fn sweep(&mut self, pass: Pass) -> Result<()> {
        match &self.gpu {
            Some(passes) => passes.sweep(pass)?,
            None => cpu::sweep(pass, &mut self.own),
        }
        Ok(())
    }

    fn conclude(&mut self, pass: Pass, conclusion: Conclusion) -> Result<()> {
        match &self.gpu {
            Some(passes) => passes.conclude(pass, conclusion)?,
            None if conclusion.absorbs => cpu::absorb(pass, &mut self.own),
            None => {}
        }
        Ok(())
    }
}

//! Chooses a method and a preconditioner for a matrix, and moves on when a choice fails.
//!
//! No cheap test tells which matrices multigrid suits, but a few of its iterations do. So each choice runs
//! in stages, and stays only while a stage gains enough. The cheap choices come first, and are judged hardest.

use super::{Method, Outcome, Preconditioner, SolveReport, Solver};
use crate::algo::reduce::widened;
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::Csr;
use crate::operator::Operator;
use crate::ops::dense::vector::{axpby, norm};
use crate::partition::{Halo, Regrouping, operator};
use crate::precond::{Factorisation, GatheredFactors, MatrixRef, Multigrid};

/// Up to so many entries, and so many operations, factoring is quicker than setting anything else up.
const SMALL: (usize, f64) = (300_000, 5e8);
/// A GPU iterates so much sooner, and the host factors no sooner.
const GPU_SPEED_UP: usize = 8;
/// Factoring with this many operations for each entry takes as long as some thousand iterations.
const FAIR_FLOPS_PER_ENTRY: f64 = 5e4;
/// A matrix on several processes is brought to one, to be factored, only up to so many entries.
const MOST_GATHERED: usize = 20_000_000;

/// The first stage's iterations, the factor by which each stage is longer than the last, and that by which
/// each must lower the residual. A method starts afresh in each stage, so a slow one needs ever longer ones.
type Pace = (usize, usize, f64);
const REFINING: Pace = (5, 1, 10.0);
const BRISK: Pace = (30, 1, 30.0);
const PATIENT: Pace = (600, 2, 2.0);

/// One system, and the best that has been found for it.
struct Search<'s, 'a, T: Scalar, X: Indices> {
    solver: &'s mut Solver<'a>,
    a: &'s Csr<T, X>,
    halo: &'s Halo,
    /// The entries of all processes.
    nnz: usize,
    operator: Box<dyn Operator<T> + 's>,
    b: Slice<'s, T>,
    /// It holds the best guess, and `trial` what a stage makes of that.
    x: SliceMut<'s, T>,
    trial: Vector<T>,
    best: Option<SolveReport>,
    iterations: usize,
    limit: usize,
    has_factored: bool,
    is_singular: bool,
}

impl Solver<'_> {
    /// As [`solve`](Self::solve) with the settings of [`auto`](Self::auto) or [`direct`](Self::direct), and with no copy of A.
    #[doc(hidden)]
    pub fn choose<T: Scalar, X: Indices>(
        &mut self,
        a: MatrixRef<'_, T, X>,
        b: Slice<'_, T>,
        x: SliceMut<'_, T>,
    ) -> Result<SolveReport> {
        self.check(a.shape(), None, b, &x)?;
        self.search(a, &Halo::alone(b.len()), b, x)
    }

    /// The arguments have been checked.
    pub(super) fn search<T: Scalar, X: Indices>(
        &mut self,
        a: MatrixRef<'_, T, X>,
        halo: &Halo,
        b: Slice<'_, T>,
        mut x: SliceMut<'_, T>,
    ) -> Result<SolveReport> {
        let (settings, block) = ((self.method, self.preconditioner, self.maxiter), a.node_rows());
        let report = a.as_entries(&mut |a| {
            let mut search = Search {
                limit: self.maxiter.unwrap_or(usize::MAX),
                solver: self,
                a,
                halo,
                nnz: halo.processes().count(a.nnz())?,
                operator: operator(a, halo)?,
                b,
                trial: Vector::unwritten(b.device(), b.len())?,
                x: x.reborrow(),
                best: None,
                iterations: 0,
                has_factored: false,
                is_singular: false,
            };
            if settings.0 == Method::Direct {
                let factors = GatheredFactors::within(a, halo, f64::INFINITY)?;
                search.refine(&mut factors.expect("no work is more than infinite"))?;
            } else {
                search.run(block)?;
            }
            search.report()
        });
        (self.method, self.preconditioner, self.maxiter) = settings;
        report
    }

    /// Whether it chooses its own method, and so needs a matrix's entries.
    #[doc(hidden)]
    pub fn chooses(&self) -> bool {
        matches!(self.method, Method::Auto | Method::Direct)
    }
}

impl<T: Scalar, X: Indices> Search<'_, '_, T, X> {
    fn run(&mut self, block: usize) -> Result<()> {
        let (a, halo, processes) = (self.a, self.halo, self.halo.processes());
        let slower = if processes.any(a.device().is_gpu())? { GPU_SPEED_UP } else { 1 };
        if self.nnz <= SMALL.0 / slower && self.factor(SMALL.1 / slower as f64)? {
            return Ok(());
        }
        let is_hermitian = is_hermitian(a, halo)?;
        let mut multigrid = match Multigrid::set_up(a.into(), halo.clone(), block, None) {
            Err(Error::InvalidArgument { .. }) => None,
            // Any other failure is this process's alone, and the rest are still setting up.
            made if !processes.is_alone() => Some(made?),
            made => unless_unfit(made)?,
        };
        let mut method = if is_hermitian { Method::Cg } else { Method::Gmres };
        if let Some(m) = &mut multigrid {
            let mut is_over = self.iterate(method, Some(("amg", m)), BRISK)?;
            if !is_over
                && self.best.is_none_or(|best| best.outcome != Outcome::Maxiter)
                && method == Method::Cg
            {
                method = Method::Gmres;
                is_over = self.iterate(method, Some(("amg", m)), BRISK)?;
            }
            if is_over {
                return Ok(());
            }
        }
        if self.factor(FAIR_FLOPS_PER_ENTRY * self.nnz as f64)? {
            return Ok(());
        }
        if let Some(mut m) = multigrid
            && self.iterate(method, Some(("amg", &mut m)), PATIENT)?
        {
            return Ok(());
        }
        if let Some(mut m) = unless_unfit(Factorisation::ilu0().of_own_block(a, halo))?
            && (self.iterate(Method::Gmres, Some(("ilu0", &mut m)), PATIENT)?
                || self.iterate(Method::Bicgstab, Some(("ilu0", &mut m)), PATIENT)?)
        {
            return Ok(());
        }
        if is_hermitian && self.iterate(Method::Minres, None, PATIENT)? {
            return Ok(());
        }
        self.factor(f64::INFINITY).map(drop)
    }

    /// Tries a direct solve, if it takes at most so many operations. Tells whether the search is over.
    fn factor(&mut self, most_flops: f64) -> Result<bool> {
        if self.has_factored || self.nnz > MOST_GATHERED && !self.halo.processes().is_alone() {
            return Ok(false);
        }
        let factors = GatheredFactors::within(self.a, self.halo, most_flops);
        self.has_factored = !matches!(factors, Ok(None));
        self.is_singular = matches!(factors, Err(Error::BadPivot { .. }));
        unless_unfit(factors)?.flatten().map_or(Ok(false), |mut factors| self.refine(&mut factors))
    }

    /// The factors serve as a preconditioner, so that their solution is judged and refined as any other.
    fn refine(&mut self, factors: &mut GatheredFactors<T>) -> Result<bool> {
        let is_over = self.iterate(Method::Gmres, Some((factors.method, factors)), REFINING)?;
        if let Some(best) = self.best.as_mut().filter(|best| best.preconditioner == factors.method)
        {
            best.method = "direct";
        }
        Ok(is_over)
    }

    /// Runs stages for as long as they keep the pace, with Jacobi's preconditioner unless one is named. Tells
    /// whether the search is over.
    fn iterate(
        &mut self,
        method: Method,
        mut m: Option<(&'static str, &mut dyn Operator<T>)>,
        (mut stage, growth, gain): Pace,
    ) -> Result<bool> {
        let distance = |report: &SolveReport| report.relative_residual.max(report.scaled_residual);
        let solver = &mut *self.solver;
        (solver.method, solver.preconditioner) = (method, Preconditioner::Jacobi);
        loop {
            solver.maxiter = Some(stage.min(self.limit - self.iterations));
            self.trial.as_mut_slice().copy_from(self.x.as_slice())?;
            let operator = m.as_mut().map(|m| (m.0, &mut *m.1 as _));
            let report =
                solver.run(&mut *self.operator, operator, self.b, self.trial.as_mut_slice())?;
            self.iterations += report.iterations;

            let before = self.best.as_ref().map(distance);
            if report.converged() || distance(&report) < before.unwrap_or(1.0) {
                self.x.copy_from(&self.trial)?;
                self.best = Some(report);
            }
            if report.converged() || self.iterations >= self.limit {
                return Ok(true);
            }
            let keeps_pace = distance(&report) * gain <= before.unwrap_or(1.0);
            if report.outcome != Outcome::Maxiter || !keeps_pace {
                // Where rounding has the last word, no other choice would do better.
                return Ok(report.outcome == Outcome::Stagnated
                    && self.has_factored
                    && !self.is_singular);
            }
            stage *= growth;
        }
    }

    fn report(&mut self) -> Result<SolveReport> {
        let best = match self.best {
            Some(best) => best,
            None => {
                let solver = &mut *self.solver;
                (solver.method, solver.preconditioner, solver.maxiter) =
                    (Method::Gmres, Preconditioner::None, Some(0));
                solver.run(&mut *self.operator, None, self.b, self.x.reborrow())?
            }
        };
        let outcome = match best.outcome {
            Outcome::Converged | Outcome::NotFinite => best.outcome,
            _ if self.is_singular => Outcome::Singular,
            Outcome::Maxiter if self.iterations < self.limit => Outcome::Stagnated,
            outcome => outcome,
        };
        Ok(SolveReport { outcome, iterations: self.iterations, ..best })
    }
}

/// Nothing in place of a preconditioner that this matrix does not allow, or that has no room.
fn unless_unfit<M>(made: Result<M>) -> Result<Option<M>> {
    match made {
        Err(
            Error::BadPivot { .. }
            | Error::InvalidArgument { .. }
            | Error::IndexOverflow { .. }
            | Error::OutOfMemory { .. },
        ) => Ok(None),
        made => made.map(Some),
    }
}

/// Whether a canonical matrix is, but for the rounding of its assembly.
fn is_hermitian<T: Scalar, X: Indices>(a: &Csr<T, X>, halo: &Halo) -> Result<bool> {
    let (processes, parts) = (halo.processes(), a.conjugate_transpose()?);
    let columns = Halo::without_ghosts(processes, halo.partition().clone());
    let collect = Regrouping::collecting(halo, (parts.pattern(), &columns), halo.partition())?;
    let mut adjoint = collect.run(parts)?;
    let is_alike = collect.columns.ghosts() == halo.ghosts()
        && (adjoint.pattern().view().identity() == a.pattern().view().identity()
            || !processes.is_alone() && adjoint.pattern().equals(a.pattern())?);
    if processes.any(!is_alike)? {
        return Ok(false);
    }
    axpby(T::ONE, a.values(), -T::ONE, adjoint.values_mut())?;
    let size = |a: &Csr<T, X>| processes.norm(widened(norm(a.values())?).re);
    Ok(size(&adjoint)? <= 100.0 * T::DTYPE.epsilon() * size(a)?)
}

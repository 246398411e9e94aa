//! GMRES and MINRES, which minimise a residual.

use std::cell::RefCell;

use fastrand::Rng;

use super::verdicts::Opaque;
use super::{PRECONDITIONERS, chain, relative_residual, solve};
use crate::algo::reduce::widened;
use crate::testing::{Sample, cases, inexact_values, real, reals};
use crate::{
    Base, Device, I32, Operator, Outcome, Preconditioner, Result, Scalar, Slice, SliceMut, Solver,
    Vector, axpby,
};

/// The chain, with every third diagonal entry negative.
fn indefinite<T: Scalar>(n: usize) -> Sample<T> {
    let a = chain::<T>(n, 0.0);
    let signed = |(row, column, value): (_, _, T)| {
        (row, column, if row == column && row % 3 == 0 { -value } else { value })
    };
    Sample::from_entries(a.shape, a.entries().map(signed))
}

/// Multiplies by another number each time.
struct Fickle(usize, f64);

impl<T: Scalar> Operator<T> for Fickle {
    fn shape(&self) -> (usize, usize) {
        (self.0, self.0)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.1 = (self.1 + 2.3) % 5.0;
        axpby(real::<T>(self.1 - 2.45), x, T::ZERO, y)
    }
}

cases! {
    fn both_solve_an_indefinite_system_and_know_their_residual<T, X>(device: &Device) {
        let (a, b) = (indefinite::<T>(70), inexact_values::<T>(&mut Rng::with_seed(1), 70));
        for (method, preconditioner) in [Solver::gmres, Solver::minres].into_iter().zip(PRECONDITIONERS) {
            let mut x = vec![T::ZERO; 70];
            let report = solve::<T, X>(device, method().preconditioner(preconditioner).restart(20).rtol(1e-3), &a, &b, &mut x);
            assert!(report.converged() && relative_residual(&a, &b, &x) <= 1e-3, "{report}");
        }
        // With no restart and no preconditioner they find the same x, whose residual their recurrences give.
        let residuals = [Solver::gmres(), Solver::minres()].map(|solver| {
            let last = std::rc::Rc::new(RefCell::new(0.0));
            let seen = last.clone();
            let solver = solver.preconditioner(Preconditioner::None).maxiter(9).progress(move |_, residual| {
                seen.replace(residual);
                Ok(())
            });
            let report = solve::<T, X>(device, solver, &a, &b, &mut vec![T::ZERO; 70]);
            assert!((last.take() / report.relative_residual - 1.0).abs() < 1e-3, "{report}");
            report.relative_residual
        });
        assert!((residuals[0] / residuals[1] - 1.0).abs() < 1e-3, "{residuals:?}");
    }

    fn the_known_traps_are_avoided<T, X>(device: &Device) {
        let run = |solver: Solver<'_>, dense: &[f64], b: &[f64]| {
            let (a, mut x) = (Sample::<T>::from_dense(b.len(), &reals(dense)), vec![T::ZERO; b.len()]);
            let report = solve::<T, X>(device, solver, &a, &reals(b), &mut x);
            (report, x.into_iter().map(|x| widened(x).re).collect::<Vec<_>>())
        };
        for solver in [Solver::gmres(), Solver::minres()] {
            let (report, x) = run(solver, &[1.0, 0.0, 0.0, 0.0], &[1.0, 1.0]);
            assert!(report.outcome == Outcome::Stagnated && (report.residual - 1.0).abs() < 1e-6, "{report}");
            assert!(x.iter().all(|x| x.abs() < 10.0), "{x:?}");
        }

        let shift: Vec<_> = (0..16).map(|at| f64::from(at / 4 == (at + 1) % 4)).collect();
        let first = [1.0, 0.0, 0.0, 0.0];
        let (report, _) = run(Solver::gmres().restart(2).maxiter(3), &shift, &first);
        assert_eq!((report.outcome, report.iterations), (Outcome::Maxiter, 3));
        assert_eq!(run(Solver::gmres().restart(2), &shift, &first).0.outcome, Outcome::Stagnated);
        let (report, x) = run(Solver::gmres().restart(4), &shift, &first);
        assert_eq!((report.converged(), report.iterations, x), (true, 4, vec![0.0, 0.0, 0.0, 1.0]));

        // Single precision needs Jacobi for so wide a range.
        for preconditioner in PRECONDITIONERS.into_iter().skip(usize::from(T::DTYPE.is_single())) {
            let diagonal = [1e6, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 2.0];
            let (report, x) = run(Solver::minres().preconditioner(preconditioner), &diagonal, &[1.0; 3]);
            let is_right = x.iter().zip([1e-6, -1.0, 0.5]).all(|(x, right)| (x / right - 1.0).abs() < 1e-4);
            assert!(report.converged() && is_right, "{report}: {x:?}");
        }
        for solver in [Solver::gmres(), Solver::minres()] {
            assert_eq!(run(solver, &[1.0, f64::NAN, f64::NAN, 1.0], &[1.0, 1.0]).0.outcome, Outcome::NotFinite);
        }
    }

    fn gmres_takes_a_preconditioner_that_changes_and_minres_refuses_an_indefinite_one<T, X>(device: &Device) {
        let (a, b) = (chain::<T>(12, 0.0), Vector::filled(device, 12, T::ONE).unwrap());
        let run = |solver: Solver<'_>, m: &mut dyn Operator<T>| {
            let x = &mut Vector::zeros(device, 12).unwrap();
            solver.rtol(1e-3).solve_preconditioned(Opaque(a.on(device, Base::Zero)), m, &b, x).unwrap()
        };
        let steady = run(Solver::gmres(), &mut Opaque(crate::Csr::identity(device, 12).unwrap()));
        let fickle = run(Solver::gmres(), &mut Fickle(12, 0.0));
        assert!(fickle.converged() && fickle.iterations == steady.iterations, "{fickle}, not {steady}");
        let report = run(Solver::minres(), &mut Opaque(indefinite(12).on(device, Base::Zero)));
        assert_eq!(report.outcome, Outcome::IndefinitePreconditioner);
    }
}

#[test]
fn gmres_keeps_its_basis_orthogonal_on_an_ill_conditioned_matrix() {
    // Classical Gram-Schmidt stalls here, far above this tolerance.
    let (n, mut x) = (60, vec![0.0; 60]);
    let a = Sample::from_entries((n, n), (0..n).map(|at| (at, at, 10_f64.powf(at as f64 / 7.0))));
    let solver = Solver::gmres().preconditioner(Preconditioner::None).restart(n).maxiter(n);
    let report = solve::<f64, I32>(&Device::cpu(), solver.rtol(1e-7), &a, &[1.0; 60], &mut x);
    assert!(report.relative_residual < 1e-6, "{report}");
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let (a, b) = (indefinite::<f64>(90_000), inexact_values(&mut Rng::with_seed(2), 90_000));
    for method in [Solver::gmres, Solver::minres] {
        let [one, three] = [1, 3].map(|threads| {
            let (pool, mut x) = (
                rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
                vec![0.0; b.len()],
            );
            let _ = pool.install(|| {
                solve::<f64, I32>(&Device::cpu(), method().restart(5).maxiter(7), &a, &b, &mut x)
            });
            x
        });
        assert!(one == three);
    }
}

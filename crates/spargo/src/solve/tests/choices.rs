//! What a solver decides by itself: its method, and when to freeze.

use super::*;
use crate::operator::Product;

/// Five points on a square grid. `diagonal` is 4 for diffusion, and `drift` makes it unsymmetric.
fn stencil(side: usize, diagonal: f64, drift: f64) -> Sample<f64> {
    let entries = (0..side * side).flat_map(|i| {
        let links = [(i % side > 0).then(|| i - 1), i.checked_sub(side)].into_iter().flatten();
        links
            .flat_map(move |j| [(i, j, -1.0 - drift), (j, i, drift - 1.0)])
            .chain([(i, i, diagonal)])
    });
    Sample::from_entries((side * side, side * side), entries)
}

/// Solves on the CPU, and checks the report's residual.
fn chosen(solver: Solver<'_>, a: &Sample<f64>) -> SolveReport {
    let (b, mut x) = (inexact_values(&mut Rng::with_seed(1), a.shape.0), vec![0.0; a.shape.0]);
    let report = solve::<f64, I32>(&CPU, solver.rtol(1e-9), a, &b, &mut x);
    assert!((relative_residual(a, &b, &x) - report.relative_residual).abs() < 1e-10, "{report}");
    report
}

cases! {
    fn a_small_system_is_factored<T, X>(device: &Device) {
        let b = inexact_values::<T>(&mut Rng::with_seed(1), 100);
        for (solver, drift, factors) in [(Solver::auto(), 0.0, "cholesky"), (Solver::direct(), 0.7, "lu")] {
            let (a, mut x) = (chain::<T>(b.len(), drift), vec![T::ZERO; b.len()]);
            let report = solve::<T, X>(device, solver, &a, &b, &mut x);
            assert_eq!((report.outcome, report.method, report.preconditioner), (Outcome::Converged, "direct", factors));
            assert!(relative_residual(&a, &b, &x) < 1e-5);
        }
    }
}

#[test]
fn a_large_system_gets_multigrid_unless_that_fails() {
    for (diagonal, drift, expected) in [
        (4.0, 0.0, ("cg", "amg")),
        (4.0, 0.002, ("gmres", "amg")),
        (2.5, 0.0, ("direct", "lu")),
        (4.0, 50.0, ("direct", "lu")),
    ] {
        let report = chosen(Solver::auto(), &stencil(250, diagonal, drift));
        assert!(
            report.converged() && (report.method, report.preconditioner) == expected,
            "{report:?}"
        );
    }
    let report = chosen(Solver::auto().maxiter(3), &stencil(250, 4.0, 0.0));
    assert_eq!((report.outcome, report.iterations), (Outcome::Maxiter, 3));
}

#[test]
fn a_singular_system_is_solved_if_it_can_be() {
    let a = Sample::from_entries((2, 2), [(0, 0, 9.0), (0, 1, 6.0), (1, 0, 6.0), (1, 1, 4.0)]);
    let outcome =
        |b: [f64; 2]| solve::<f64, I32>(&CPU, Solver::auto(), &a, &b, &mut vec![0.0; 2]).outcome;
    assert_eq!([[3.0, 2.0], [1.0, 1.0]].map(outcome), [Outcome::Converged, Outcome::Singular]);
    let refusal =
        Solver::direct().solve(&a.on::<I32>(&CPU, Base::Zero), &[3.0, 2.0], &mut [0.0; 2]);
    assert!(matches!(refusal, Err(Error::BadPivot { .. })), "{refusal:?}");
}

/// A matrix that counts its products, before and after it is frozen.
struct Counted(Csr<f64>, std::rc::Rc<[Cell<usize>; 2]>);

impl Operator<f64> for Counted {
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn apply(&mut self, x: Slice<'_, f64>, y: SliceMut<'_, f64>) -> Result<()> {
        self.1[0].update(|count| count + 1);
        spmv(Op::None, 1.0, &self.0, x, 0.0, y)
    }

    fn frozen(&mut self) -> Result<Option<Product<f64>>> {
        let (frozen, counts) = (self.0.freeze()?, self.1.clone());
        Ok(Some(Box::new(move |x, y| {
            counts[1].update(|count| count + 1);
            frozen.spmv(Op::None, 1.0, x, 0.0, y)
        })))
    }
}

#[test]
fn only_a_long_solve_freezes_its_matrix() {
    let counts = |diagonal| {
        let (a, counts) = (stencil(100, diagonal, 0.0), std::rc::Rc::<[Cell<usize>; 2]>::default());
        let (b, mut x) = (inexact_values(&mut Rng::with_seed(1), 10_000), vec![0.0; 10_000]);
        let mut solver = Solver::cg().rtol(1e-9).preconditioner(Preconditioner::None);
        let report =
            solver.solve_with(Counted(a.on(&CPU, Base::Zero), counts.clone()), &b, &mut x).unwrap();
        assert!(report.converged() && relative_residual(&a, &b, &x) < 1e-9);
        counts.each_ref().map(Cell::get)
    };
    let ([plain, frozen], [_, needless]) = (counts(4.0), counts(4.5));
    assert!(frozen > 4 * plain && needless == 0, "{plain}, {frozen}, {needless}");
}

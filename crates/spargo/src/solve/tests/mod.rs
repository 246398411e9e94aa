mod choices;
mod minimal;
mod verdicts;

use std::cell::Cell;
use std::sync::{Barrier, Mutex};

use fastrand::Rng;

use self::verdicts::Opaque;
use crate::algo::reduce::widened;
use crate::device::CPU;
use crate::testing::{Sample, cases, inexact_values, real, reals};
use crate::{
    Base, Complex, Csr, Device, Error, I32, Indices, Layout, Op, Operator, Outcome, Preconditioner,
    Result, Scalar, Slice, SliceMut, SolveReport, Solver, SpmvPlan, Vector, spmv,
};

const PRECONDITIONERS: [Preconditioner; 2] = [Preconditioner::None, Preconditioner::Jacobi];

fn methods<'a>() -> [Solver<'a>; 4] {
    [Solver::cg(), Solver::bicgstab(), Solver::gmres().restart(4), Solver::minres()]
}

/// A tridiagonal matrix with an uneven diagonal, which is Hermitian and positive definite unless it has `drift`.
fn chain<T: Scalar>(n: usize, drift: f64) -> Sample<T> {
    let link = T::from_re_im(-0.9, 0.3);
    let entries = (0..n).flat_map(|i| {
        [
            (i, i, real(2.5 + (i % 7 * 3) as f64)),
            (i, i + 1, link + real(drift)),
            (i + 1, i, link.conj()),
        ]
    });
    Sample::from_entries((n, n), entries.filter(|&(row, column, _)| row.max(column) < n))
}

/// ‖b − A·x‖/‖b‖, by the plainest loop.
fn relative_residual<T: Scalar>(a: &Sample<T>, b: &[T], x: &[T]) -> f64 {
    let mut r: Vec<_> = b.iter().map(|&b| widened(b)).collect();
    let norm = |r: &[Complex<f64>]| r.iter().fold(0.0, |norm: f64, item| norm.hypot(item.norm()));
    let b_norm = norm(&r);
    a.entries().for_each(|(row, column, value)| r[row] -= widened(value) * widened(x[column]));
    norm(&r) / b_norm
}

/// Solves from the guess in `x`.
fn solve<T: Scalar, X: Indices>(
    device: &Device,
    mut solver: Solver<'_>,
    a: &Sample<T>,
    b: &[T],
    x: &mut Vec<T>,
) -> SolveReport {
    let [b, mut guess] = [b, x].map(|items| Vector::from_slice(device, items).unwrap());
    let report = solver.solve(&a.on::<X>(device, Base::Zero), &b, &mut guess).unwrap();
    *x = guess.into_vec().unwrap();
    report
}

cases! {
    fn both_methods_converge_and_a_warm_start_is_used<T, X>(device: &Device) {
        let rtol = if size_of::<T::Real>() == 4 { 1e-5 } else { 1e-9 };
        let b = inexact_values::<T>(&mut Rng::with_seed(1), 300);
        for (which, drift) in [0.0, 0.7].into_iter().enumerate() {
            let a = chain::<T>(b.len(), drift);
            let [plain, jacobi] = PRECONDITIONERS.map(|preconditioner| {
                let solver = || methods().into_iter().nth(which).unwrap().rtol(rtol).preconditioner(preconditioner);
                let mut x = vec![T::ZERO; b.len()];
                let report = solve::<T, X>(device, solver(), &a, &b, &mut x);
                let residual = relative_residual(&a, &b, &x);
                assert!(report.converged() && residual < 1.02 * rtol, "{report}, truly {residual}");
                assert!((report.relative_residual - residual).abs() < 0.02 * rtol, "{report}, truly {residual}");
                assert_eq!(solve::<T, X>(device, solver(), &a, &b, &mut x).iterations, 0);
                report.iterations
            });
            // The condition numbers are below 16 and 2.
            assert!(jacobi < plain && plain <= 42 && jacobi <= 14, "{plain} and {jacobi} iterations");
        }
    }

    fn each_failure_has_its_outcome<T, X>(device: &Device) {
        let [cg, bicgstab] = [Solver::cg, Solver::bicgstab];
        let plain = |solver: Solver<'static>| solver.preconditioner(Preconditioner::None);
        let (nan, ones) = (f64::NAN, [1.0, 1.0]);
        let cases = [
            (cg(), [1.0, 2.0, 2.0, 1.0], [1.0, -2.0], Outcome::Indefinite),
            (cg(), [1.0, 2.0, 2.0, 1.0], [1.0, 0.0], Outcome::Indefinite),
            (cg(), [-1.0, 0.0, 0.0, -2.0], ones, Outcome::Indefinite),
            (plain(cg()), [1.0, 0.0, 0.0, 0.0], ones, Outcome::Indefinite),
            (cg(), [0.0, 1.0, 1.0, 2.0], ones, Outcome::ZeroDiagonal),
            (bicgstab(), [0.0, 1.0, 1.0, 2.0], ones, Outcome::ZeroDiagonal),
            (plain(bicgstab()), [0.0, 1.0, 2.0, 3.0], [1.0, 2.0], Outcome::Converged),
            (plain(bicgstab()), [0.0, 1.0, 1.0, 2.0], ones, Outcome::Breakdown),
            (plain(bicgstab()), [0.0, 1.0, -1.0, 0.0], ones, Outcome::Breakdown),
            (plain(bicgstab()), [1.0, 0.0, 0.0, 0.0], ones, Outcome::Breakdown),
            (cg(), [1.0, nan, nan, 1.0], ones, Outcome::NotFinite),
            (bicgstab(), [1.0, 0.0, 0.0, 1.0], [1.0, nan], Outcome::NotFinite),
            (cg(), [1.0, 0.0, 0.0, 1.0], [f64::INFINITY, 1.0], Outcome::NotFinite),
            (cg(), [1.0, 0.0, 0.0, 1.0], [f64::MAX, f64::MAX], Outcome::NotFinite),
            (bicgstab(), [2.0, 0.0, 0.0, 4.0], ones, Outcome::Converged),
            (cg().maxiter(1), [2.0, 1.0, 1.0, 4.0], ones, Outcome::Maxiter),
            (bicgstab().maxiter(0), [2.0, 1.0, 1.0, 4.0], ones, Outcome::Maxiter),
            (cg().atol(2.0).maxiter(0), [2.0, 1.0, 1.0, 4.0], ones, Outcome::Converged),
        ];
        for (solver, dense, b, outcome) in cases {
            let (a, b, mut x) = (Sample::<T>::from_dense(2, &reals(&dense)), reals(&b), vec![T::ZERO; 2]);
            let report = solve::<T, X>(device, solver, &a, &b, &mut x);
            assert_eq!(report.outcome, outcome, "{dense:?} and {b:?}: {report}");
            let error = (report.relative_residual - relative_residual(&a, &b, &x)).abs();
            assert!(outcome == Outcome::NotFinite || error < 1e-6, "{dense:?}: {report}, x = {x:?}");
        }
    }

    fn any_operator_can_precondition<T, X>(device: &Device) {
        let (a, b) = (chain::<T>(60, 0.0), Vector::filled(device, 60, T::ONE).unwrap());
        let inverse = |row| a.row(row).filter(move |entry| entry.0 == row).map(|(at, value)| (at, real::<T>(1.0 / value.to_re_im().0)));
        let (a, m) = (a.on::<X>(device, Base::Zero), &mut Opaque(Sample::from_rows(60, (0..60).map(inverse)).on(device, Base::Zero)));
        for mut solver in methods() {
            let [mut x, mut fused] = [(); 2].map(|()| Vector::zeros(device, 60).unwrap());
            let report = solver.solve_preconditioned((&SpmvPlan::new(&a).unwrap(), &a), m, &b, &mut x).unwrap();
            assert!(report.converged(), "{report}");
            assert_eq!(report.iterations, solver.solve(&a, &b, &mut fused).unwrap().iterations);
        }
    }

    fn the_scale_of_b_does_not_matter<T, X>(device: &Device) {
        let (a, reach) = (chain::<T>(9, 0.0), if size_of::<T::Real>() == 4 { 1e30 } else { 1e250 });
        for (solver, size) in methods().into_iter().zip([reach, 1.0 / reach, 1.0 / reach, reach]) {
            let (b, mut x) = (vec![real(size); 9], vec![T::ZERO; 9]);
            let report = solve::<T, X>(device, solver, &a, &b, &mut x);
            assert!(report.converged() && relative_residual(&a, &b, &x) < 2e-5, "{report}");
        }
        for n in [0, 9] {
            let mut x = vec![T::ONE; n];
            assert!(solve::<T, X>(device, Solver::cg(), &chain(n, 0.0), &vec![T::ZERO; n], &mut x).converged());
            assert_eq!(x, vec![T::ZERO; n]);
        }
    }

    fn parts_that_share_a_global_sum_agree_with_the_whole<T, X>(device: &Device) {
        let (a, b) = (chain::<T>(40, 0.0), inexact_values::<T>(&mut Rng::with_seed(2), 40));
        for which in 0..4 {
            let solver = || methods().into_iter().nth(which).unwrap().rtol(1e-4);
            let whole = solve::<T, X>(device, solver(), &a, &b, &mut vec![T::ZERO; 40]);
            let (sums, items) = (&Exchange::new(3), &Exchange::new(3));
            // One part is on the CPU whatever the device, and one has no rows.
            let parts = [(0..13, device), (13..13, device), (13..40, &CPU)].into_iter().enumerate();
            let (a, b) = (&a, &b);
            let results: Vec<_> = std::thread::scope(|scope| {
                let start = |(rank, (rows, device)): (usize, (std::ops::Range<usize>, _))| scope.spawn(move || {
                    let own = Sample::from_rows(40, rows.clone().map(|row| a.row(row))).on::<X>(device, Base::Zero);
                    let diagonal = rows.clone().map(|row| a.row(row).find(|entry| entry.0 == row).unwrap().1).collect();
                    let (b, mut x) = (Vector::from_slice(device, &b[rows.clone()]).unwrap(), Vector::zeros(device, rows.len()).unwrap());
                    let mut solver = solver().global_sum(|mut own| {
                        let all = sums.gather(rank, own.as_slice().to_vec()?);
                        own.copy_from(&(0..own.len()).map(|at| all.iter().map(|part| part[at]).sum()).collect::<Vec<f64>>())
                    });
                    (solver.solve_with(Part { rank, own, diagonal, items }, &b, &mut x).unwrap(), x.to_vec().unwrap())
                });
                parts.map(start).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
            });
            let (reports, x): (Vec<_>, Vec<_>) = results.into_iter().unzip();
            assert_eq!(reports, [reports[0]; 3]);
            assert_eq!((reports[0].outcome, reports[0].iterations), (Outcome::Converged, whole.iterations));
            assert!(relative_residual(a, b, &x.concat()) < 1.01e-4);
        }
    }
}

/// Gives each of some threads what all of them brought.
struct Exchange<T>(Mutex<Vec<Vec<T>>>, Barrier);

impl<T: Clone> Exchange<T> {
    fn new(ranks: usize) -> Self {
        Self(Mutex::new(vec![Vec::new(); ranks]), Barrier::new(ranks))
    }

    fn gather(&self, rank: usize, own: Vec<T>) -> Vec<Vec<T>> {
        self.0.lock().unwrap()[rank] = own;
        self.1.wait();
        let all = self.0.lock().unwrap().clone();
        self.1.wait();
        all
    }
}

/// One thread's rows of a matrix.
struct Part<'a, T: Scalar, X: Indices> {
    rank: usize,
    own: Csr<T, X>,
    diagonal: Vec<T>,
    items: &'a Exchange<T>,
}

impl<T: Scalar, X: Indices> Operator<T> for Part<'_, T, X> {
    fn shape(&self) -> (usize, usize) {
        (self.diagonal.len(), self.diagonal.len())
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        let whole =
            Vector::from_slice(x.device(), &self.items.gather(self.rank, x.to_vec()?).concat())?;
        spmv(Op::None, T::ONE, &self.own, &whole, T::ZERO, y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        Vector::from_slice(self.own.device(), &self.diagonal)
    }
}

#[test]
fn a_tolerance_out_of_reach_stagnates_early() {
    let (a, b) = (chain::<f32>(70_000, 0.0), inexact_values(&mut Rng::with_seed(3), 70_000));
    for solver in methods() {
        let report =
            solve::<f32, I32>(&Device::cpu(), solver.rtol(0.0), &a, &b, &mut vec![0.0; b.len()]);
        assert_eq!(report.outcome, Outcome::Stagnated);
        assert!(report.iterations < 200 && report.relative_residual < 1e-7, "{report}");
    }
}

#[test]
fn the_host_looks_at_a_gpu_seldom_and_never_passes_the_limit() {
    let entries = (0..99).flat_map(|i| [(i, i, 2.0), (i, i + 1, -1.0), (i + 1, i, -1.0)]);
    let a = Sample::<f64>::from_entries((100, 100), entries.chain([(99, 99, 1.0)]));
    let emulator =
        crate::testing::emulator(spargo_emu::Emulator::new(32, spargo_emu::Order::Forward));
    for device in emulator.iter().chain(&crate::testing::real_card()) {
        let looks = Cell::new(0);
        let solver = Solver::cg().maxiter(50).progress(|_, _| {
            looks.set(looks.get() + 1);
            Ok(())
        });
        let report = solve::<f64, I32>(device, solver, &a, &[1.0; 100], &mut vec![0.0; 100]);
        assert_eq!((report.outcome, report.iterations, looks.get()), (Outcome::Maxiter, 50, 6));
    }
}

#[test]
fn blocks_are_an_operator() {
    let (a, b, mut x) = (chain::<f64>(20, 0.5), [1.0; 20], [0.0; 20]);
    let blocks =
        a.on::<I32>(&Device::cpu(), Base::Zero).to_bsr((3, 2), Layout::ColumnMajor).unwrap();
    assert!(Solver::bicgstab().solve_with(&blocks, &b, &mut x).unwrap().converged());
    assert!(relative_residual(&a, &b, &x) <= 1e-5);
}

#[test]
fn a_preconditioner_has_no_say_in_the_test() {
    let [a, m] = [1.0, 1e-12].map(|last| {
        Opaque(Sample::from_dense(2, &[1.0, 0.0, 0.0, last]).on(&Device::cpu(), Base::Zero))
    });
    let (mut m, mut x) = (m, [0.0_f64; 2]);
    let report =
        Solver::cg().rtol(1e-8).solve_preconditioned(a, &mut m, &[1.0; 2], &mut x).unwrap();
    assert!(report.converged() && (x[1] - 1.0).abs() < 2e-8, "{report}: {x:?}");

    let error = Solver::cg().solve_preconditioned(
        Opaque(Csr::identity(&CPU, 1).unwrap()),
        &mut m,
        &[1.0],
        &mut [0.0],
    );
    assert_eq!(
        error.unwrap_err().to_string(),
        "cg: the preconditioner is 2×2, but the matrix is 1×1"
    );
}

#[test]
fn bad_arguments_and_a_failed_callback_are_errors() {
    let on_cpu = |sample: Sample<f64>| sample.on::<I32>(&Device::cpu(), Base::Zero);
    let (square, wide) = (&on_cpu(chain(2, 0.0)), &on_cpu(Sample::from_dense(3, &[1.0; 6])));
    let stopping =
        Solver::cg().progress(|done, _| Err(Error::callback(format!("stopped at {done}"))));
    let cases = [
        (Solver::cg(), wide, 2, 3, "cg: a 2×3 matrix is not square"),
        (Solver::bicgstab(), square, 3, 3, "bicgstab: b has 3 items, but a 2×2 matrix needs 2"),
        (Solver::cg(), square, 2, 1, "cg: b has 2 items but x has 1"),
        (
            Solver::cg().rtol(f64::NAN),
            square,
            2,
            2,
            "cg: rtol is NaN, not a finite number from 0 up",
        ),
        (Solver::cg().atol(-1.0), square, 2, 2, "cg: atol is -1, not a finite number from 0 up"),
        (Solver::gmres().restart(0), square, 2, 2, "gmres: restart is 0, not 1 or more"),
        (stopping, square, 2, 2, "stopped at 1"),
    ];
    for (mut solver, a, b, x, message) in cases {
        assert_eq!(
            solver.solve(a, &vec![1.0; b], &mut vec![0.0; x]).unwrap_err().to_string(),
            message
        );
    }
}

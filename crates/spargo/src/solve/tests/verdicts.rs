//! "Converged" and the reported residual are true in exact arithmetic, and a failure names its cause.

use fastrand::Rng;
use num_rational::BigRational;

use super::{PRECONDITIONERS, chain, methods, solve};
use crate::testing::{
    Exact, Sample, cases, exact, exact_residual, fraction, real, reals, row_size,
};
use crate::{
    Base, Csr, Device, I32, Layout, Op, Operator, Outcome, Preconditioner, Result, Scalar, Slice,
    SliceMut, SolveReport, Solver, Structure, Vector, spmv,
};

/// The exact ‖r‖² and ‖b‖², with the rows as they are or scaled alike.
fn squares<T: Scalar>(is_scaled: bool, a: &Sample<T>, b: &[T], x: &[T]) -> [BigRational; 2] {
    let size = |row| Some(row_size(a, row)).filter(|&size| is_scaled && size > 0.0).unwrap_or(1.0);
    [exact_residual(a, b, x), b.iter().map(|&b| exact(b)).collect()].map(|vector: Vec<Exact>| {
        (0..b.len()).fold(fraction(0.0), |sum, row| {
            sum + vector[row].norm_sqr() / fraction(size(row)).pow(2)
        })
    })
}

/// Whether the exact ‖r‖ ≤ tolerance·‖b‖.
fn is_within<T: Scalar>(tolerance: f64, is_scaled: bool, a: &Sample<T>, b: &[T], x: &[T]) -> bool {
    let [r, b] = squares(is_scaled, a, b, x);
    r <= fraction(tolerance).pow(2) * b
}

fn passes<T: Scalar>(rtol: f64, a: &Sample<T>, b: &[T], x: &[T]) -> bool {
    let [[r, plain_b], [scaled_r, scaled_b]] =
        [false, true].map(|is_scaled| squares(is_scaled, a, b, x));
    let is_waived = scaled_r * plain_b <= fraction(rtol.recip().min(1e4)) * r * scaled_b;
    is_within(rtol, false, a, b, x) && (is_waived || is_within(rtol, true, a, b, x))
}

/// Checks a report against the exact residual.
#[track_caller]
fn assert_true<T: Scalar>(report: SolveReport, rtol: f64, a: &Sample<T>, b: &[T], x: &[T]) {
    if report.outcome == Outcome::NotFinite {
        return;
    }
    let (context, reported) =
        (format!("{report} for {a:?}, b = {b:?} and x = {x:?}"), report.relative_residual);
    assert_eq!(report.converged(), passes(rtol, a, b, x), "{context}");
    assert!(is_within(1.001 * reported, false, a, b, x), "{context}");
    assert!(reported == 0.0 || !is_within(0.999 * reported, false, a, b, x), "{context}");
}

/// Solves from zeros, and checks the report.
#[track_caller]
fn checked<T: Scalar>(
    device: &Device,
    solver: Solver<'_>,
    rtol: f64,
    a: &Sample<T>,
    b: &[T],
) -> (SolveReport, Vec<T>) {
    let mut x = vec![T::ZERO; b.len()];
    let report = solve::<T, I32>(device, solver.rtol(rtol), a, b, &mut x);
    assert_true(report, rtol, a, b, &x);
    (report, x)
}

/// A path's Laplacian, whose ends are held at 1 and at n by a penalty. The solution counts from 1 to n.
fn penalised<T: Scalar>(n: usize, penalty: f64) -> (Sample<T>, Vec<T>) {
    let is_end = |at| at == 0 || at == n - 1;
    let diagonal = (0..n).map(|at| (at, at, real(if is_end(at) { penalty } else { 2.0 })));
    let links = (1..n).flat_map(|at| [(at - 1, at, real(-1)), (at, at - 1, real(-1))]);
    let b = (0..n).map(|at| real(if is_end(at) { penalty * (at + 1) as f64 } else { 0.0 }));
    (Sample::from_entries((n, n), diagonal.chain(links)), b.collect())
}

/// A small system that is singular, badly scaled, penalised, or several of those.
fn awkward<T: Scalar>(rng: &mut Rng) -> (Sample<T>, Vec<T>) {
    let n = rng.usize(2..6);
    let (rank, is_symmetric) = (if rng.bool() { n } else { rng.usize(1..n) }, rng.bool());
    let mut whole = |len| (0..len).map(|_| f64::from(rng.i8(-3..=3))).collect::<Vec<_>>();
    let (left, right, mut b) = (whole(n * rank), whole(n * rank), whole(n));
    let right = if is_symmetric { &left } else { &right };
    let reach = [0, 0, 3, 8][rng.usize(0..4)];
    let scales: Vec<_> = (0..n).map(|_| 10_f64.powi(rng.i32(-reach..=reach))).collect();
    let item = |i: usize, j: usize| {
        scales[i]
            * scales[j]
            * (0..rank).map(|k| left[i * rank + k] * right[j * rank + k]).sum::<f64>()
    };
    let mut dense: Vec<_> = (0..n * n).map(|at| item(at / n, at % n)).collect();
    b[0] += 4.0;
    if rng.u8(0..3) == 0 {
        let penalty = 10_f64.powi(rng.i32(4..=30));
        (dense[0], b[0]) = (penalty, penalty * b[0]);
    }
    (Sample::from_dense(n, &reals(&dense)), reals(&b))
}

cases! {
    fn rounding_in_the_check_does_not_pass_for_a_solution<T, X>(device: &Device) {
        let singular: [(_, &[i8], &[i8]); 2] =
            [(Solver::bicgstab(), &[9, 6, 6, 4], &[1, 1]), (Solver::cg(), &[5, -2, -5, -2, 8, 8, -5, 8, 10], &[1, 1, 0])];
        for (solver, a, b) in singular {
            let (report, _) = checked(device, solver, 1e-5, &Sample::<T>::from_dense(b.len(), &reals(a)), &reals(b));
            assert!(!report.converged(), "{report}");
        }
        let a = Sample::<T>::from_dense(2, &reals(&[1e-5, -9.0, -9.0, 1e7]));
        let (report, _) = checked(device, Solver::cg(), 1e-5, &a, &reals(&[2, 1]));
        assert_eq!(report.converged(), size_of::<T::Real>() == 8, "{report}");
    }

    fn huge_rows_do_not_hide_the_others<T, X>(device: &Device) {
        let huge = if size_of::<T::Real>() == 4 { 1e20 } else { 1e200 };
        for (n, penalty, rtol) in [(3, 1e30, 1e-5), (3, 1e30, 0.02), (12, 1e10, 1e-5), (12, huge, 1e-5)] {
            let (a, b) = penalised::<T>(n, penalty);
            for solver in methods() {
                let (report, x) = checked(device, solver, rtol, &a, &b);
                let is_right = (0..n).all(|at| (x[at].to_re_im().0 - (at + 1) as f64).abs() < 300.0 * rtol.min(1e-5));
                assert!(report.converged() && is_right, "{report} for {penalty}: {x:?}");
            }
        }
    }

    fn the_verdict_is_that_of_exact_fractions<T, X>(device: &Device) {
        let (rng, mut converged) = (&mut Rng::with_seed(4), 0);
        let rounds = if device.is_gpu() { 24 } else { 800 };
        for round in 0..rounds {
            let (a, b) = awkward::<T>(rng);
            let solver = methods().into_iter().nth(round % 4).unwrap().preconditioner(PRECONDITIONERS[round / 4 % 2]);
            converged += usize::from(checked(device, solver, [1e-3, 1e-5, 1e-11][round % 3], &a, &b).0.converged());
        }
        assert!((1..rounds).contains(&converged), "{converged} of {rounds} converged");
    }

    fn one_triangle_and_blocks_are_judged_as_the_whole<T, X>(device: &Device) {
        let (whole, b) = (chain::<T>(30, 0.0), [T::ONE; 30]);
        // Each entry is stored as two halves.
        let halves = |row| whole.row(row).filter(move |entry| entry.0 >= row).flat_map(|(column, value)| [(column, value * real(0.5)); 2]);
        let upper = Sample::from_rows(30, (0..30).map(halves)).on::<X>(device, Base::One).with_structure(Structure::Hermitian).unwrap();
        let blocks = upper.to_bsr((4, 3), Layout::ColumnMajor).unwrap();
        for is_blocked in [false, true] {
            let (right, mut x) = (Vector::from_slice(device, &b).unwrap(), Vector::zeros(device, 30).unwrap());
            let report = if is_blocked { Solver::cg().solve_with(&blocks, &right, &mut x) } else { Solver::cg().solve(&upper, &right, &mut x) };
            assert!(report.as_ref().unwrap().converged());
            assert_true(report.unwrap(), 1e-5, &whole, &b, &x.into_vec().unwrap());
        }
    }

    fn an_operator_that_hides_its_entries_is_not_believed_either<T, X>(device: &Device) {
        let singular = (Sample::<T>::from_dense(2, &reals(&[9, 6, 6, 4])), vec![T::ONE; 2]);
        for ((a, b), has_solution) in [(singular, false), (penalised(3, 1e30), true), ((chain(20, 0.5), vec![T::ONE; 20]), true)] {
            let (right, mut x) = (Vector::from_slice(device, &b).unwrap(), Vector::zeros(device, b.len()).unwrap());
            let report = Solver::bicgstab().solve_with(Opaque(a.on(device, Base::Zero)), &right, &mut x).unwrap();
            assert_eq!(report.converged(), has_solution, "{report}");
            assert!(!has_solution || passes(1e-5, &a, &b, &x.into_vec().unwrap()));
        }
    }

    fn cg_names_a_matrix_that_is_not_symmetric<T, X>(device: &Device) {
        let a = Sample::<T>::from_dense(3, &reals(&[1, 2, 0, -2, 1, 2, 0, -2, 1]));
        assert_eq!(checked(device, Solver::cg(), 1e-5, &a, &reals(&[1, 2, 3])).0.outcome, Outcome::NotSymmetric);
    }
}

/// A matrix that shows only its products and its diagonal.
pub struct Opaque<T: Scalar>(pub Csr<T>);

impl<T: Scalar> Operator<T> for Opaque<T> {
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        spmv(Op::None, T::ONE, &self.0, x, T::ZERO, y)
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        self.0.diagonal()
    }
}

/// Convection and diffusion along a path.
fn drifting(n: usize, drift: f64) -> Sample<f64> {
    let links = (1..n).flat_map(|at| [(at - 1, at, drift - 1.0), (at, at - 1, -drift - 1.0)]);
    Sample::from_entries((n, n), (0..n).map(|at| (at, at, 2.0)).chain(links))
}

#[test]
fn a_stiff_part_beside_a_penalty_is_solved_too() {
    let b = [3e32, 0.0, 0.0];
    let bar =
        Sample::from_dense(3, &[1e30, -1.0, 0.0, -1.0, 2000.0, -1999.0, 0.0, -1999.0, 1999.0]);
    let adrift = Sample::from_dense(3, &[1e30, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0]);
    let [bar, adrift] = [bar, adrift].map(|a| a.on::<I32>(&Device::cpu(), Base::Zero));
    for method in [Solver::cg, Solver::bicgstab, Solver::gmres, Solver::minres] {
        let mut x = [0.0_f64; 3];
        assert!(method().solve(&bar, &b, &mut x).unwrap().converged());
        assert!(x.iter().all(|x| (x - 300.0).abs() < 0.01), "{x:?}");
        assert!(!method().solve(&adrift, &[3e32, 0.1, 0.1], &mut [0.0; 3]).unwrap().converged());
    }
}

#[test]
fn cg_gives_up_early_on_a_matrix_that_is_not_symmetric() {
    let mut x = vec![0.0; 5000];
    let report =
        solve::<f64, I32>(&Device::cpu(), Solver::cg(), &drifting(5000, 0.5), &[1.0; 5000], &mut x);
    assert!(report.outcome == Outcome::NotSymmetric && report.iterations <= 400, "{report}");
}

#[test]
fn cg_goes_on_where_only_solved_rows_are_unsymmetric() {
    // Boundary values by rows of the identity. The residual does not fall for 1,000 iterations.
    let (n, inside) = (2000, drifting(2000, 0.0));
    let is_end = |row| row == 0 || row == n - 1;
    let a = Sample::from_rows(
        n,
        (0..n).map(|row| if is_end(row) { vec![(row, 1.0)] } else { inside.row(row).collect() }),
    );
    let b: Vec<_> = (0..n).map(|row| f64::from(!is_end(row))).collect();
    let report = solve::<f64, I32>(&Device::cpu(), Solver::cg(), &a, &b, &mut vec![0.0; n]);
    assert!(report.converged() && report.iterations > 900, "{report}");
}

#[test]
fn a_residual_that_grows_is_not_blamed_on_the_limit_or_the_tolerance() {
    let solver = Solver::bicgstab().preconditioner(Preconditioner::None);
    let report = solve::<f64, I32>(
        &Device::cpu(),
        solver,
        &drifting(300, 30.0),
        &[1.0; 300],
        &mut vec![0.0; 300],
    );
    assert!(report.outcome == Outcome::Diverged && report.relative_residual > 2.0, "{report}");
}

#[test]
fn a_residual_that_underflows_is_not_taken_for_zero() {
    let (a, b) = (Sample::from_dense(1, &[0.3]), [1e-322]);
    assert!(
        !checked(&Device::cpu(), Solver::cg(), 0.0, &Sample::from_dense(1, &[3.0]), &[1e-200])
            .0
            .converged()
    );
    assert!(!solve::<f64, I32>(&Device::cpu(), Solver::cg(), &a, &b, &mut vec![0.0]).converged());
}

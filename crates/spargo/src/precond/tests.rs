use fastrand::Rng;

use crate::algo::reduce::{narrowed, widened};
use crate::ops::triangular::analysis::{Analysis, Colouring, Order};
use crate::ops::triangular::factor::tests::{assert_near, dominant, plain};
use crate::testing::{Columns, Sample, any_base, cases, real, reals, small_values};
use crate::{
    Base, BlockJacobi, Complex, Csr, Device, Error, Factorisation, I32, Index, Layout, Operator,
    Preconditioner, Scalar, Solver, Structure, Triangle, TriangularPlan, Vector,
};

fn applied<T: Scalar>(device: &Device, m: &mut dyn Operator<T>, b: &[T]) -> Vec<T> {
    let (b, mut x) =
        (Vector::from_slice(device, b).unwrap(), Vector::unwritten(device, b.len()).unwrap());
    m.apply(b.as_slice(), x.as_mut_slice()).unwrap();
    x.into_vec().unwrap()
}

/// L·U·x, for the plain factors.
fn times_factors<T: Scalar>(a: &Sample<T>, x: &[T]) -> Vec<T> {
    let (lu, mut y) = (plain(a, false), vec![Complex::ZERO; x.len()]);
    lu.iter()
        .filter(|(at, _)| at.1 >= at.0)
        .for_each(|(at, value)| y[at.0] += value * widened(x[at.1]));
    let mut b = y.clone();
    lu.iter().filter(|(at, _)| at.1 < at.0).for_each(|(at, value)| b[at.0] += value * y[at.1]);
    b.into_iter().map(narrowed).collect()
}

#[track_caller]
fn assert_inverts<T: Scalar>(device: &Device, m: &mut dyn Operator<T>, a: &Sample<T>) {
    let x = small_values::<T>(&mut Rng::with_seed(9), a.shape.0);
    assert_near(&applied(device, m, &times_factors(a, &x)), x.into_iter().map(widened), "x");
}

/// The five-point Laplacian of a square.
fn grid<T: Scalar>(side: usize) -> Sample<T> {
    let n = side * side;
    let links = (0..n)
        .flat_map(|at| [(at, at + 1), (at, at + side)])
        .filter(|&(at, to)| to < n && (to == at + side || to % side > 0));
    let links = links.flat_map(|(at, to)| [(at, to, real(-1)), (to, at, real(-1))]);
    Sample::from_entries((n, n), links.chain((0..n).map(|at| (at, at, real(4)))))
}

cases! {
    fn factors_invert_their_product_and_follow_an_update<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (factorisation, is_hermitian) in [(Factorisation::ilu0(), false), (Factorisation::ic0(), true)] {
            for n in [0, 90] {
                let lengths: Vec<_> = (0..n).map(|row| if row == 50 { 80 } else { row % 5 }).collect();
                let mut sample = dominant::<T>(rng, &lengths, Columns::Anywhere, is_hermitian);
                let mut a = sample.on::<X>(device, any_base(rng));
                let m = &mut factorisation.of(&a).unwrap();
                assert_inverts(device, m, &sample);
                sample.values = sample.entries().map(|(row, column, value)| if row == column { value + value } else { -value }).collect();
                a.values_mut().copy_from(&sample.values).unwrap();
                m.update(&a).unwrap();
                assert_inverts(device, m, &sample);
                assert_eq!(m.shift(), 0.0);
            }
        }
    }

    fn a_multicolor_factor_is_that_of_the_reordered_matrix<T, X>(device: &Device) {
        let (rng, n) = (&mut Rng::with_seed(2), 150);
        let lengths: Vec<_> = (0..n).map(|row| if row == 140 { 300 } else { 2 }).collect();
        let sample = dominant::<T>(rng, &lengths, Columns::Anywhere, true);
        let mut colours = vec![0; n];
        for row in 0..n {
            colours[row] = (0..).find(|&colour| sample.row(row).all(|(at, _)| at >= row || colours[at] != colour)).unwrap();
        }
        let mut rows: Vec<_> = (0..n).collect();
        rows.sort_by_key(|&row| colours[row]);
        let place = |row| rows.iter().position(|&it| it == row).unwrap();
        let reordered = Sample::from_entries((n, n), sample.entries().map(|(row, column, value)| (place(row), place(column), value)));
        let x = small_values::<T>(rng, n);
        let b = times_factors(&reordered, &x);
        for (factorisation, base) in [(Factorisation::ilu0(), Base::One), (Factorisation::ic0(), Base::Zero)] {
            let m = &mut factorisation.multicolor(true).of(&sample.on::<X>(device, base)).unwrap();
            let found = applied(device, m, &(0..n).map(|row| b[place(row)]).collect::<Vec<_>>());
            assert_near(&found, (0..n).map(|row| widened(x[place(row)])), base);
        }
    }

    fn a_bad_pivot_is_shifted_or_named<T, X>(device: &Device) {
        let on = |dense: &[i8]| Sample::<T>::from_dense(dense.len().isqrt(), &reals(dense)).on::<X>(device, Base::One);
        let unsymmetric = on(&[1, 2, 0, 2, 4, 1, 0, 1, 3]);
        let definite = on(&[5, -3, 0, 3, -3, 5, -3, 0, 0, -3, 5, -3, 3, 0, -3, 5]);
        for (factorisation, a, row) in [(Factorisation::ilu0(), &unsymmetric, 1), (Factorisation::ic0(), &definite, 3)] {
            let error = factorisation.shift(0.0).of(a).unwrap_err();
            assert!(matches!(error, Error::BadPivot { row: found, .. } if found == row), "{error}");
            assert!(factorisation.of(a).unwrap().shift() > 0.0);
        }
        let (b, mut x) = (Vector::from_slice(device, &reals::<T>(&[5, -1, -1, 5])).unwrap(), Vector::zeros(device, 4).unwrap());
        assert!(Solver::cg().preconditioner(Preconditioner::Ic0).solve(&definite, &b, &mut x).unwrap().converged());
        assert!(x.to_vec().unwrap().iter().all(|&x| (widened(x) - 1.0).norm() < 1e-4));

        // U's last pivot is fill, on a diagonal that A does not store.
        let m = &mut Factorisation::ilu0().shift(0.0).of(&on(&[2, 1, 1, 0])).unwrap();
        assert_eq!(applied(device, m, &reals(&[4, 1])), reals::<T>(&[1, 2]));
        let error = Factorisation::ic0().multicolor(true).of(&on(&[4, 1, 0, 1, -4, 1, 0, 1, 4])).unwrap_err();
        assert!(matches!(error, Error::BadPivot { row: 1, .. }), "{error}");
    }

    fn block_jacobi_inverts_the_blocks<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        for (n, size) in [(0, 2), (7, 1), (200, 3), (70, 64)] {
            // Reversing each block's rows leaves no pivot where it would do.
            let given = dominant::<T>(rng, &vec![6; n], Columns::Near(4), false);
            let opposite = |row: usize| (row / size * size + size).min(n) - 1 - row % size;
            let sample = Sample::from_rows(n, (0..n).map(|row| given.row(opposite(row))));
            let (x, mut b) = (small_values::<T>(rng, n), vec![T::ZERO; n]);
            sample.entries().filter(|entry| entry.0 / size == entry.1 / size).for_each(|(row, column, value)| b[row] += value * x[column]);
            let mut a = sample.on::<X>(device, any_base(rng));
            let m = &mut BlockJacobi::new(&a, size).unwrap();
            assert_near(&applied(device, m, &b), x.iter().map(|&x| widened(x)), size);
            a.values_mut().copy_from(&sample.values.iter().map(|&value| -value).collect::<Vec<_>>()).unwrap();
            m.update(&a).unwrap();
            assert_near(&applied(device, m, &b), x.iter().map(|&x| -widened(x)), size);
        }
        let singular = Sample::<T>::from_dense(4, &reals(&[1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1, 2, 5, 0, 2, 4])).on::<X>(device, Base::Zero);
        assert!(matches!(BlockJacobi::new(&singular, 2), Err(Error::BadPivot { row: 3, .. })));
    }
}

#[test]
fn blocks_and_one_triangle_are_factored_as_the_entries_that_they_stand_for() {
    let (cpu, whole) = (&Device::cpu(), grid::<f64>(5));
    let upper =
        Sample::from_entries(whole.shape, whole.entries().filter(|entry| entry.0 <= entry.1));
    let upper = upper.on::<I32>(cpu, Base::Zero).with_structure(Structure::Symmetric).unwrap();
    let m = &mut Factorisation::ic0().of(&upper).unwrap();
    m.update(&upper).unwrap();
    assert_inverts(cpu, m, &whole);

    let blocks = upper.to_bsr((3, 3), Layout::ColumnMajor).unwrap();
    let m = &mut Factorisation::ilu0().of(&blocks).unwrap();
    m.update(&blocks).unwrap();
    assert_inverts(cpu, m, &Sample::of(&blocks.to_csr().unwrap()));
}

#[test]
fn a_grid_has_two_colours_and_each_factor_speeds_each_method_up() {
    let a = grid::<f64>(30).on::<I32>(&Device::cpu(), Base::Zero);
    let rows = Colouring::new(a.pattern().view()).unwrap().rows.into_vec().unwrap();
    assert!(
        rows.iter()
            .enumerate()
            .all(|(place, row)| (row.to_usize() / 30 + row.to_usize()) % 2 == place / 450)
    );
    for method in [Solver::cg, Solver::bicgstab, Solver::gmres, Solver::minres] {
        let [plain, lu, cholesky] =
            [Preconditioner::None, Preconditioner::Ilu0, Preconditioner::Ic0].map(|m| {
                let report =
                    method().preconditioner(m).solve(&a, &[1.0; 900], &mut [0.0; 900]).unwrap();
                assert!(report.converged(), "{report}");
                report.iterations
            });
        assert!(lu == cholesky && 3 * lu < 2 * plain, "{plain}, {lu} and {cholesky} iterations");
    }
}

#[test]
fn threads_share_a_large_triangle_and_change_no_bit() {
    let (rng, side) = (&mut Rng::with_seed(4), 42);
    let n = side * side * side;
    let steps = |at: usize| {
        [1, side, side * side].into_iter().filter(move |step| !(at / step).is_multiple_of(side))
    };
    let links = (0..n).flat_map(|at| {
        steps(at).flat_map(move |step| [(at, at - step, -1.0), (at - step, at, -1.0)])
    });
    let cube = Sample::from_entries((n, n), links.chain((0..n).map(|at| (at, at, 6.5))));
    let scattered = dominant::<f64>(rng, &vec![2; n], Columns::Anywhere, true);
    for (sample, is_shared) in [(cube, true), (scattered, false)] {
        let (a, b) = (sample.on::<I32>(&Device::cpu(), Base::One), small_values::<f64>(rng, n));
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let Order::Natural(_, segments) =
                    Analysis::new(a.pattern().view(), false).unwrap().order
                else {
                    unreachable!()
                };
                assert!(!is_shared || segments.threads(9) == threads);
                let factorisations = [
                    Factorisation::ilu0(),
                    Factorisation::ic0(),
                    Factorisation::ilu0().multicolor(true),
                ];
                let mut results = factorisations
                    .map(|it| applied(a.device(), &mut it.of(&a).unwrap(), &b))
                    .to_vec();
                for triangle in [Triangle::Lower, Triangle::Upper] {
                    let mut x = vec![0.0; n];
                    TriangularPlan::new(&a, triangle).unwrap().solve(&a, &b, &mut x).unwrap();
                    results.push(x);
                }
                results
            })
        });
        assert!(one == three);
        assert_near(&one[0], one[1].iter().map(|&x| x.into()), "LU and Cholesky");
    }
}

#[test]
fn a_refusal_leaves_the_old_factors() {
    let (cpu, sample) = (&Device::cpu(), grid::<f64>(2));
    let mut a = sample.on::<I32>(cpu, Base::Zero);
    let m = &mut Factorisation::ilu0().of(&a).unwrap();
    a.values_mut().host()[4] = f64::NAN;
    let wide: Csr<f64> = Sample::from_dense(3, &[1.0; 6]).on(cpu, Base::Zero);
    let plan = crate::SpmvPlan::new(&a).unwrap();
    let by_name = Solver::gmres().preconditioner(Preconditioner::Ilu0).solve_with(
        (&plan, &a),
        &[1.0; 4],
        &mut [0.0; 4],
    );
    let cases = [
        (m.update(&a), "ilu0: the pivot of row 1 is zero, or the row is not finite"),
        (m.update(&sample.on(cpu, Base::Zero)), "ilu0: this matrix does not share the pattern"),
        (m.apply((&[1.0; 4]).into(), (&mut [0.0; 3]).into()), "ilu0: y has 3 items"),
        (Factorisation::ic0().of(&wide).map(drop), "ic0: a 2×3 matrix is not square"),
        (Factorisation::ic0().shift(-1.0).of(&a).map(drop), "ic0: shift is -1"),
        (BlockJacobi::new(&a, 65).map(drop), "block_jacobi: a block has from 1 to 64 rows"),
        (by_name.map(drop), "gmres: an operator has no entries to factor"),
    ];
    for (result, message) in cases {
        assert!(result.as_ref().unwrap_err().to_string().starts_with(message), "{result:?}");
    }
    assert_inverts(cpu, m, &sample);
}

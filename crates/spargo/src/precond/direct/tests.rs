use fastrand::Rng;
use spargo_direct::{Input, Limits};

use super::host::HostFactors;
use crate::testing::{Columns, Sample, any_base, cases, real, reals, small_values};
use crate::{
    Base, Csr, DenseView, DenseViewMut, Device, DirectFactors, Error, I32, Layout, Op, Operator,
    Scalar, Structure, Vector,
};

const OPS: [Op; 3] = [Op::None, Op::Transpose, Op::ConjugateTranspose];

/// op(A)·x, which is exact for small whole numbers.
fn product<T: Scalar>(a: &Sample<T>, op: Op, x: &[T]) -> Vec<T> {
    let mut b = vec![T::ZERO; x.len()];
    a.entries().for_each(|(row, column, value)| match op {
        Op::None => b[row] += value * x[column],
        Op::Transpose => b[column] += value * x[row],
        Op::ConjugateTranspose => b[column] += value.conj() * x[row],
    });
    b
}

fn solved<T: Scalar>(factors: &DirectFactors<T>, op: Op, b: &[T]) -> Vec<T> {
    let b = Vector::from_slice(&factors.device, b).unwrap();
    let mut x = Vector::zeros(b.device(), b.len()).unwrap();
    factors.solve(op, &b, &mut x).unwrap();
    x.to_vec().unwrap()
}

fn assert_near<T: Scalar>(found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (at, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (re, im) = (found - expected).to_re_im();
        assert!(re.hypot(im) <= tolerance, "item {at} is {found:?}, not {expected:?}");
    }
}

fn assert_solves<T: Scalar>(factors: &DirectFactors<T>, a: &Sample<T>, tolerance: f64) {
    let x = small_values::<T>(&mut Rng::with_seed(9), a.shape.0);
    for op in OPS {
        assert_near(&solved(factors, op, &product(a, op, &x)), &x, tolerance);
    }
}

/// Unsorted rows with duplicates, which a large entry `shift` columns past the diagonal dominates.
fn dominated<T: Scalar>(rng: &mut Rng, n: usize, length: usize, shift: usize) -> Sample<T> {
    let noise = Sample::<T>::random(rng, &vec![length; n], n, Columns::Anywhere);
    let large = (0..n).map(|row| (row, (row + shift) % n, real(500)));
    Sample::from_entries((n, n), noise.entries().chain(large))
}

/// The Laplacian of a square grid, which is singular, plus a multiple of the identity.
fn grid(side: usize, shift: f64) -> Sample<f64> {
    let n = side * side;
    let across = (0..n).filter(|at| at % side > 0).map(|at| (at, at - 1));
    let edges = across.chain((side..n).map(|at| (at, at - side)));
    let links = edges.flat_map(|(i, j)| [(i, i, 1.0), (j, j, 1.0), (i, j, -1.0), (j, i, -1.0)]);
    Sample::from_entries((n, n), links.chain((0..n).map(|at| (at, at, shift))))
}

fn on_cpu(a: &Sample<f64>) -> Csr<f64> {
    a.on::<I32>(&Device::cpu(), Base::Zero)
}

/// The row and the cause of the error that the matrix must give.
fn refusal(a: &Sample<f64>) -> (usize, String) {
    match DirectFactors::new(&on_cpu(a)) {
        Err(Error::BadPivot { row, cause, .. }) => (row, cause),
        other => panic!("{other:?}"),
    }
}

cases! {
    fn lu_solves_with_the_matrix_its_transpose_and_its_adjoint<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        // The last fills in enough to be factored in supernodes.
        for (n, length) in [(2, 1), (7, 2), (300, 1), (400, 8)] {
            let a = dominated::<T>(rng, n, length, 1);
            let mut factors = DirectFactors::new(&a.on::<X>(device, any_base(rng))).unwrap();
            assert_eq!(factors.method(), "lu");
            assert_solves(&factors, &a, 1e-11);

            let expected = small_values::<T>(rng, n);
            let b = Vector::from_slice(device, &product(&a, Op::None, &expected)[..]).unwrap();
            let mut x = Vector::zeros(device, n).unwrap();
            factors.apply(b.as_slice(), x.as_mut_slice()).unwrap();
            assert_near(&x.to_vec().unwrap(), &expected, 1e-11);
            assert_solves(&factors.refined(), &a, 1e-20);
        }
    }

    fn cholesky_takes_one_triangle_or_both<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (n, length) in [(1, 0), (30, 2), (500, 8)] {
            let noise = dominated::<T>(rng, n, 2 * length, 0);
            let below = || noise.entries().filter(|entry| entry.0 > entry.1);
            let half = Sample::from_entries((n, n), below().chain((0..n).map(|at| (at, at, real(500)))));
            let image = below().map(|(row, column, value)| (column, row, value.conj()));
            let whole = Sample::from_entries((n, n), half.entries().chain(image));
            let half = half.on::<X>(device, any_base(rng)).with_structure(Structure::Hermitian);
            for a in [half.unwrap(), whole.on::<X>(device, any_base(rng))] {
                let factors = DirectFactors::new(&a).unwrap();
                assert_eq!(factors.method(), "cholesky");
                assert_solves(&factors, &whole, 1e-11);
            }
        }
    }

    fn many_columns_come_and_go_in_any_layout<T, X>(device: &Device) {
        let (rng, n, count) = (&mut Rng::with_seed(3), 9, 19);
        let a = dominated::<T>(rng, n, 3, 2);
        let factors = DirectFactors::new(&a.on::<X>(device, Base::Zero)).unwrap();
        let columns = small_values::<T>(rng, n * count);
        let b: Vec<T> = columns.chunks(n).flat_map(|x| product(&a, Op::None, x)).collect();
        let b = Vector::from_slice(device, &b[..]).unwrap();
        let b = DenseView::new((n, count), Layout::ColumnMajor, &b).unwrap();
        for leading in [count, count + 2] {
            let mut expected = vec![real::<T>(77); n * leading];
            let mut x = Vector::from_slice(device, &expected[..]).unwrap();
            let view = DenseViewMut::strided((n, count), Layout::RowMajor, leading, &mut x);
            factors.solve_columns(Op::None, b, view.unwrap()).unwrap();
            (0..n * count).for_each(|at| expected[at % n * leading + at / n] = columns[at]);
            assert_near(&x.to_vec().unwrap(), &expected, 1e-11);
        }
    }

    fn bad_operands_are_refused<T, X>(device: &Device) {
        let factor = |columns, items: &[T]| DirectFactors::new(&Sample::from_dense(columns, items).on::<X>(device, Base::Zero));
        assert!(factor(2, &reals(&[1, 2])).unwrap_err().to_string().contains("1×2 matrix is not square"));
        let huge = if T::DTYPE.is_single() { 1e30 } else { 1e300 };
        let factors = factor(1, &[real(1.0 / huge)]).unwrap();
        let b = Vector::from_slice(device, &[real::<T>(huge)][..]).unwrap();
        let fault = |len| factors.solve(Op::None, &b, &mut Vector::zeros(device, len).unwrap()).unwrap_err().to_string();
        assert!(fault(2).contains("b is 1×1 and x is 2×1"));
        assert!(fault(1).contains("overflows"));
        assert_eq!(factors.solve(Op::None, &b, &mut [T::ZERO]).is_err_and(|error| matches!(error, Error::DeviceMismatch { .. })), device.is_gpu());
    }
}

#[test]
fn a_matrix_with_no_rows_is_solved() {
    let factors = DirectFactors::new(&on_cpu(&grid(0, 0.0))).unwrap().refined();
    assert_eq!(solved(&factors, Op::None, &[]), []);
}

#[test]
fn an_indefinite_matrix_with_a_positive_diagonal_goes_on_to_lu() {
    let a = grid(30, -1.25);
    let factors = DirectFactors::new(&on_cpu(&a)).unwrap();
    assert_eq!(factors.method(), "lu");
    assert_solves(&factors, &a, 1e-8);
}

#[test]
fn bad_scaling_is_not_taken_for_singularity() {
    let (rng, n) = (&mut Rng::with_seed(4), 200);
    let (a, x) = (dominated::<f64>(rng, n, 4, 3), small_values::<f64>(rng, n));
    let scales: Vec<f64> = (0..2 * n).map(|_| 2_f64.powi(rng.i32(-60..60))).collect();
    let (rows, columns) = scales.split_at(n);
    let scaled = a.entries().map(|(i, j, value)| (i, j, rows[i] * value * columns[j]));
    let factors = DirectFactors::new(&on_cpu(&Sample::from_entries(a.shape, scaled))).unwrap();
    let times =
        |x: Vec<f64>, by: &[f64]| x.iter().zip(by).map(|(x, by)| x * by).collect::<Vec<_>>();
    let found = solved(&factors.refined(), Op::None, &times(product(&a, Op::None, &x), rows));
    assert_near(&times(found, columns), &x, 1e-10);
}

#[test]
fn refinement_wins_back_what_conditioning_costs() {
    let a = grid(20, 2_f64.powi(-36));
    let factors = DirectFactors::new(&on_cpu(&a)).unwrap();
    let (ones, b) = ([1.0; 400], [2_f64.powi(-36); 400]);
    assert!((solved(&factors, Op::None, &b)[0] - 1.0).abs() > 1e-10);
    assert_near(&solved(&factors.refined(), Op::None, &b), &ones, 1e-14);
}

#[test]
fn a_singular_matrix_is_refused_with_a_row_to_blame() {
    let dense = |items: [f64; 9]| refusal(&Sample::from_dense(3, &items));
    let (row, cause) = dense([1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 3.0]);
    assert!(row == 1 && cause.contains("missing"), "{row} {cause}");
    let (row, cause) = dense([1.0, 0.0, 0.0, 0.0, 1.0, f64::NAN, 0.0, 0.0, 1.0]);
    assert!(row == 1 && cause.contains("column 2"), "{row} {cause}");
    let (row, cause) = dense([5.0, 1.0, 7.0, 0.0, 1.0, 2.0, 0.0, 2.0, 4.0]);
    assert!(row > 0 && cause.contains("working precision"), "{row} {cause}");

    for side in 2..40 {
        assert!(refusal(&grid(side, 0.0)).1.contains("working precision"));
    }
    let rng = &mut Rng::with_seed(5);
    for length in [2, 8] {
        let a = dominated::<f64>(rng, 400, length, 0);
        let twice =
            Sample::from_rows(400, (0..400).map(|row| a.row(if row == 70 { 300 } else { row })));
        assert!([70, 300].contains(&refusal(&twice).0));
    }
}

#[test]
fn a_pattern_is_singular_just_if_no_order_of_columns_fills_its_diagonal() {
    fn can_fill(rows: &[Vec<usize>], taken: u32) -> bool {
        let Some((row, rest)) = rows.split_first() else { return true };
        row.iter().any(|&at| taken >> at & 1 == 0 && can_fill(rest, taken | 1 << at))
    }
    let (rng, mut regular) = (&mut Rng::with_seed(6), 0);
    for _ in 0..1000 {
        let n = rng.usize(1..12);
        let rows: Vec<Vec<usize>> =
            (0..n).map(|_| (0..3).map(|_| rng.usize(..n)).collect()).collect();
        let mut values =
            |row: &Vec<usize>| row.iter().map(|&at| (at, 1.0 + rng.f64())).collect::<Vec<_>>();
        let a = Sample::from_rows(n, rows.iter().map(&mut values).collect::<Vec<_>>());
        if can_fill(&rows, 0) {
            DirectFactors::new(&on_cpu(&a)).unwrap();
            regular += 1;
        } else {
            assert!(refusal(&a).1.contains("missing"), "{rows:?}");
        }
    }
    assert!((300..900).contains(&regular), "{regular}");
}

#[test]
fn a_dense_border_costs_little() {
    let n = 10_000;
    let diagonal = Sample::from_rows(n, (0..n).map(|at| [(at, 2.0)]));
    // The first column of the border is full, and the others have gaps.
    for (inner, width) in [(grid(100, 0.0), 1), (grid(100, 1.0), 3), (diagonal, 2)] {
        let places = (0..width).flat_map(|k| (0..n).step_by(k + 1).map(move |at| (at, n + k)));
        let border = places.flat_map(|(at, last)| [(at, last, 1.0), (last, at, 3.0)]);
        let a = Sample::from_entries((n + width, n + width), inner.entries().chain(border));
        let factors = DirectFactors::within(&on_cpu(&a), 3e8).unwrap().unwrap();
        assert_solves(&factors, &a, 1e-7);
        assert_solves(&factors.refined(), &a, 1e-14);
    }
}

#[test]
fn limits_on_work_and_on_memory_hold_for_both_methods() {
    for shift in [1.0, -9.0] {
        let a = grid(60, shift).canonical();
        let within = |flops| DirectFactors::within(&on_cpu(&a), flops).unwrap().is_some();
        assert_eq!([within(1e6), within(1e8)], [false, true]);

        let mut offsets = vec![0];
        (0..a.shape.0).for_each(|row| offsets.push(offsets[row] + a.row(row).count()));
        let (columns, values): (Vec<_>, Vec<_>) = a.entries().map(|it| (it.1, it.2)).unzip();
        let a = Input { offsets: &offsets, columns: &columns, values: &values, is_complex: false };
        let fault = |bytes| HostFactors::limited(a, Limits { flops: f64::INFINITY, bytes }).err();
        assert!(matches!(fault(3e5), Some(Error::OutOfMemory { bytes: 300_001.., .. })));
        assert_eq!(fault(2e7), None);
    }
}

#[test]
fn threads_give_the_same_bits_every_time() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let rng = &mut Rng::with_seed(7);
    for a in [dominated::<f64>(rng, 1500, 8, 1), grid(220, 0.5)] {
        let (b, a) = (small_values::<f64>(rng, a.shape.0), on_cpu(&a));
        let run = || pool.install(|| solved(&DirectFactors::new(&a).unwrap(), Op::None, &b));
        let first = run();
        assert!((0..2).all(|_| run() == first));
    }
}

use std::thread;

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{Operands, Reading, Substitution};
use crate::testing::{
    Columns, Emulated, Placed, Sample, any_base, any_layout, assert_same, cases, emulator,
    inexact_values, on_devices, real, real_card, reals, small_values,
};
use crate::{
    Base, Csr, DenseView, DenseViewMut, Device, Error, I32, Indices, Layout, Op, Result, Scalar,
    Structure, Triangle, TriangularPlan, Vector,
};

const TRIANGLES: [Triangle; 4] =
    [Triangle::Lower, Triangle::Upper, Triangle::UnitLower, Triangle::UnitUpper];
const OPS: [Op; 3] = [Op::None, Op::Transpose, Op::ConjugateTranspose];

/// Whole numbers off the diagonal, in any order and with repeats, and on it powers of two, some imaginary.
/// So a solve whose answer is whole makes no rounding error.
fn exactly_solvable<T: Scalar>(rng: &mut Rng, lengths: &[usize], columns: Columns) -> Sample<T> {
    let others = Sample::<T>::random(rng, lengths, lengths.len(), columns);
    let imaginary = if T::DTYPE.is_complex() { T::from_re_im(0.0, 2.0) } else { real(4) };
    let pivots = [real(1), real(-2), imaginary];
    let row = |row: usize| {
        others.row(row).filter(move |entry| entry.0 != row).chain([(row, pivots[row % 3])])
    };
    Sample::from_rows(lengths.len(), (0..lengths.len()).map(row))
}

/// op(triangle)·X, for X by rows.
fn product<T: Scalar>(a: &Sample<T>, triangle: Triangle, op: Op, x: &[T]) -> Vec<T> {
    let is_unit = matches!(triangle, Triangle::UnitLower | Triangle::UnitUpper);
    let is_lower = matches!(triangle, Triangle::Lower | Triangle::UnitLower);
    let width = x.len() / a.shape.0.max(1);
    let mut b = if is_unit { x.to_vec() } else { vec![T::ZERO; x.len()] };
    for (row, column, value) in a.entries() {
        if if row == column { !is_unit } else { (column < row) == is_lower } {
            let (to, from) = if op == Op::None { (row, column) } else { (column, row) };
            let value = if op == Op::ConjugateTranspose { value.conj() } else { value };
            (0..width).for_each(|k| b[to * width + k] += value * x[from * width + k]);
        }
    }
    b
}

fn solved<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    triangle: Triangle,
    op: Op,
    b: &[T],
) -> Result<Vec<T>> {
    let (b, mut x) = (Vector::from_slice(a.device(), b)?, Vector::unwritten(a.device(), b.len())?);
    TriangularPlan::with_op(a, triangle, op)?.solve(a, &b, &mut x)?;
    x.into_vec()
}

/// Ones on the diagonal, and −1 below it.
fn chain<T: Scalar>(n: usize) -> Sample<T> {
    let row = |row: usize| {
        (row.saturating_sub(1)..=row).map(move |at| (at, real(if at == row { 1 } else { -1 })))
    };
    Sample::from_rows(n, (0..n).map(row))
}

cases! {
    fn a_solve_undoes_the_product<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let shapes = [
            ("nothing", vec![], Columns::Anywhere),
            ("a diagonal", vec![0; 300], Columns::Anywhere),
            ("a band", vec![3; 200], Columns::Near(2)),
            ("short rows", (0..500).map(|_| rng.usize(0..6)).collect(), Columns::Anywhere),
            ("every width of team", (0..150).collect(), Columns::Anywhere),
            ("hubs", (0..700).map(|row| if row % 233 == 0 { 2500 } else { 1 }).collect(), Columns::Anywhere),
            ("a great hub", (1..=4500).map(|row| if row == 4500 { 20_000 } else { 0 }).collect(), Columns::Anywhere),
        ];
        for (turn, (name, lengths, columns)) in shapes.into_iter().enumerate() {
            let given = exactly_solvable::<T>(rng, &lengths, columns);
            for (k, triangle) in TRIANGLES.into_iter().enumerate() {
                let sample = if k == turn % 4 { given.clone() } else { given.canonical() };
                let (op, x) = (OPS[(turn + k / 2) % 3], small_values::<T>(rng, lengths.len()));
                let found = solved(&sample.on::<X>(device, any_base(rng)), triangle, op, &product(&sample, triangle, op, &x));
                assert_same(&found.unwrap(), &x, (name, triangle, op));
            }
        }
    }

    fn columns_are_solved_in_any_layout_and_in_place<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let sample = exactly_solvable::<T>(rng, &[4; 40], Columns::Anywhere).canonical();
        let a = sample.unaligned::<X>(device, Base::One);
        for (turn, width) in [0, 1, 1, 3, 3, 3, 3, 17].into_iter().enumerate() {
            let (triangle, shape, x) = (TRIANGLES[turn % 2], (40, width), small_values::<T>(rng, 40 * width));
            let halved: Vec<_> = product(&sample, triangle, Op::None, &x).iter().map(|&b| (b * real(0.5)).conj()).collect();
            let layout = [Layout::RowMajor, Layout::ColumnMajor][turn / 2 % 2];
            let (b_layout, analysis) = (any_layout(rng), Substitution::new(a.view().pattern(), turn % 2 == 0, false).unwrap());
            let b = Placed::new(device, shape, b_layout, turn % 3, &halved);
            for b in [Some(b.view()), None] {
                let mut found = Placed::new(device, shape, layout, turn % 2, &if b.is_some() { vec![real(f64::NAN); x.len()] } else { halved.clone() });
                let (alpha, mut bad_row) = (Vector::filled(device, 1, real::<T>(2)).unwrap(), Vector::from_slice(device, &[u64::MAX]).unwrap());
                let reading = Reading { conjugates_b: true, ..Reading::default() };
                let operands = Operands { alpha: (&alpha).into(), b, x: found.view_mut(), reading, bad_row: bad_row.as_mut_slice() };
                analysis.run(a.view(), operands).unwrap();
                assert_same(&found.items(), &x, (turn, b.is_some()));
                assert_eq!(bad_row.to_vec().unwrap(), [u64::MAX]);
            }
        }
    }

    fn a_unit_diagonal_need_not_be_stored_and_any_other_must_be_sound<T, X>(device: &Device) {
        let on = |sample: Sample<T>| sample.on::<X>(device, Base::One);
        let strict = on(Sample::from_dense(3, &reals(&[0, 0, 0, 2, 0, 0, 0, 3, 0])));
        assert_eq!(solved(&strict, Triangle::UnitLower, Op::None, &reals(&[1, 4, 9])).unwrap(), reals::<T>(&[1, 2, 3]));

        let absent = Sample::from_dense(3, &reals(&[2, 0, 0, 1, 0, 0, 0, 1, 3]));
        let zeros = Sample::from_entries((3, 3), absent.entries().chain([(1, 1, T::ZERO), (2, 2, real(-3))]));
        for (a, fault) in [(on(absent), "is not stored"), (on(zeros), "is zero")] {
            for op in [Op::None, Op::Transpose] {
                let error = solved(&a, Triangle::Lower, op, &[T::ONE; 3]).unwrap_err();
                assert!(matches!(error, Error::BadPivot { row: 1, .. }) && error.to_string().contains(fault), "{error}");
            }
        }
    }

    fn a_chain_ends_whatever_its_input<T, X>(device: &Device) {
        let n = if device.is_gpu() && real_card().as_ref() != Some(device) { 400 } else { 1_000_000 };
        let (a, mut b) = (chain::<T>(n).on::<X>(device, Base::Zero), vec![T::ONE; n]);
        let counting: Vec<T> = (1..=n).map(|item| real(item as f64)).collect();
        assert_same(&solved(&a, Triangle::Lower, Op::None, &b).unwrap(), &counting, "ones");
        // This NaN has the bits of an unknown that is not there yet.
        bytemuck::bytes_of_mut(&mut b[0]).fill(u8::MAX);
        let x = solved(&a, Triangle::UnitLower, Op::None, &b).unwrap();
        assert!(x.iter().all(|x| x.to_re_im().0.is_nan()));
    }
}

#[test]
fn streams_share_a_plan_and_repeat_its_bits() {
    on_devices("f64", Emulated::At(32), |device| {
        let (rng, n) = (
            &mut Rng::with_seed(3),
            if real_card().as_ref() == Some(device) { 1 << 20 } else { 300 },
        );
        let mut sample = exactly_solvable::<f64>(rng, &vec![12; n], Columns::Near(500));
        sample.values.iter_mut().for_each(|value| *value *= 0.1 * rng.f64());
        let (a, b) = (sample.on::<I32>(device, Base::Zero), inexact_values::<f64>(rng, n));
        let expected = solved(&a, Triangle::UnitLower, Op::Transpose, &b).unwrap();
        let plan = TriangularPlan::with_op(&a, Triangle::UnitLower, Op::Transpose).unwrap();
        thread::scope(|scope| {
            for stream in [
                device.clone(),
                device.with_new_stream().unwrap(),
                device.with_new_stream().unwrap(),
            ] {
                let (a, b, plan, expected) = (&a, &b, &plan, &expected);
                scope.spawn(move || {
                    let (b, mut x) = (
                        Vector::from_slice(&stream, b).unwrap(),
                        Vector::zeros(&stream, n).unwrap(),
                    );
                    for _ in 0..3 {
                        plan.solve(a.view().on(&stream).unwrap(), &b, &mut x).unwrap();
                        assert_same(&x.to_vec().unwrap(), expected, "a stream");
                    }
                });
            }
        });
    });
}

#[test]
fn a_run_neither_waits_nor_allocates_and_sees_new_values() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let mut a = chain::<f64>(3).on::<I32>(&device, Base::Zero);
    let plan = TriangularPlan::new(&a, Triangle::Lower).unwrap();
    a.values_mut().copy_from(&[2.0, 1.0, 0.0, 1.0, 4.0]).unwrap();
    let (b, mut x) = (Vector::filled(&device, 3, 2.0).unwrap(), Vector::zeros(&device, 3).unwrap());
    let mut bad_row = Vector::from_slice(&device, &[u64::MAX]).unwrap();
    let before = (counters.allocations(), counters.waits());
    let b = DenseView::new((3, 1), Layout::RowMajor, &b).unwrap();
    plan.run(
        3.0,
        &a,
        b,
        DenseViewMut::new((3, 1), Layout::RowMajor, &mut x).unwrap(),
        &mut bad_row,
    )
    .unwrap();
    assert_eq!((counters.allocations(), counters.waits()), before);
    assert_eq!((x.to_vec().unwrap(), bad_row.to_vec().unwrap()), (vec![3.0, 3.0, 0.75], vec![1]));
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let on_cpu = |sample: Sample<f64>| sample.on::<I32>(&Device::cpu(), Base::Zero);
    let (a, wide) = (on_cpu(chain(2)), on_cpu(Sample::from_dense(3, &[1.0; 6])));
    let half = on_cpu(chain(2)).with_structure(Structure::Symmetric).unwrap();
    let plan = TriangularPlan::new(&a, Triangle::Lower).unwrap();
    let cases = [
        (TriangularPlan::new(&wide, Triangle::Lower).map(drop), "a 2×3 matrix is not square"),
        (TriangularPlan::new(&half, Triangle::Upper).map(drop), "call `into_general` first"),
        (plan.solve(&a, &[1.0; 3], &mut [0.0; 3]), "b has 3 rows, but a 2×2 matrix needs 2"),
        (plan.solve(&a, &[1.0; 2], &mut [0.0; 1]), "x is 1×1, but b is 2×1"),
        (plan.solve(&on_cpu(chain(2)), &[1.0; 2], &mut [0.0; 2]), "make a new plan"),
    ];
    for (result, message) in cases {
        assert!(result.as_ref().unwrap_err().to_string().ends_with(message), "{result:?}");
    }
}

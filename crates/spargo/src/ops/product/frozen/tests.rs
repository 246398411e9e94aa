use bytemuck::cast_slice;
use fastrand::Rng;

use super::Frozen;
use crate::testing::{
    Columns, Sample, any_base, assert_same, awkward_rows, cases, filling_size, inexact_values,
    real, small_values,
};
use crate::{Base, Dense, Device, Error, Indices, Layout, Op, Scalar, Structure, Vector};

fn oracle<T: Scalar>(op: Op, a: &Sample<T>, x: &[T]) -> Vec<T> {
    let mut y = vec![T::ZERO; if op == Op::None { a.shape.0 } else { a.shape.1 }];
    for (row, column, value) in a.entries() {
        match op {
            Op::None => y[row] += value * x[column],
            Op::Transpose => y[column] += value * x[row],
            Op::ConjugateTranspose => y[column] += value.conj() * x[row],
        }
    }
    y
}

fn product<T: Scalar, X: Indices>(
    a: &Frozen<T, X>,
    op: Op,
    [alpha, beta]: [T; 2],
    x: &[T],
    y: &[T],
) -> Vec<T> {
    let [x, mut y] = [x, y].map(|items| Vector::from_slice(a.device(), items).unwrap());
    a.spmv(op, alpha, &x, beta, &mut y).unwrap();
    y.into_vec().unwrap()
}

#[track_caller]
fn check<T: Scalar, X: Indices>(rng: &mut Rng, op: Op, sample: &Sample<T>, a: &Frozen<T, X>) {
    let x = small_values(rng, if op == Op::None { sample.shape.1 } else { sample.shape.0 });
    let (sums, alpha) = (oracle(op, sample, &x), T::from_re_im(-2.0, 1.0));
    let y = small_values::<T>(rng, sums.len());
    let (beta, given) =
        if rng.bool() { (T::ZERO, vec![real(f64::NAN); y.len()]) } else { (real(3), y.clone()) };
    let expected: Vec<_> = sums.iter().zip(y).map(|(&sum, y)| alpha * sum + beta * y).collect();
    assert_same(&product(a, op, [alpha, beta], &x, &given), &expected, (op, a));
}

/// Enough entries to be packed.
fn large(device: &Device) -> usize {
    filling_size(device).max(if device.is_gpu() { 100_000 } else { 300_000 })
}

fn is_packed<T: Scalar, X: Indices>(a: &Frozen<T, X>) -> bool {
    a.strategy().ends_with("coded values")
}

/// Stretches of rows for each kind of column code, with every awkward length.
fn varied<T: Scalar>(rng: &mut Rng, size: usize) -> Sample<T> {
    let mut lengths: Vec<_> = awkward_rows(rng).into_iter().flat_map(|case| case.1).collect();
    lengths.extend([40_000, 70_000, 1985, 1984]);
    lengths.extend((0..size / 20).map(|_| rng.usize(..40)));
    let mut rows: Vec<Vec<_>> = Vec::new();
    for (row, &len) in lengths.iter().enumerate() {
        let gap = [1, 1, 7, 300, 4000][row / 700 % 5].min(100_000 / len.max(1)).max(1);
        rows.push((0..len).map(|k| (row + k * gap + rng.usize(..gap), T::ZERO)).collect());
    }
    Sample::from_rows(lengths.len() + 100_000, rows)
}

/// Stretches of values for each kind of code: `draw` gives one of so many.
fn in_stretches<T>(values: &mut [T], mut draw: impl FnMut(usize) -> T) {
    for (stretch, distinct) in
        values.chunks_mut(45_000).zip([1, 100, 600, usize::MAX].into_iter().cycle())
    {
        stretch.fill_with(|| draw(distinct));
    }
}

/// A tridiagonal matrix with a far band, whose rows have the same values.
fn stencil<T: Scalar>(rows: usize) -> Sample<T> {
    let row = |row: usize| {
        [(0, 1), (70_000, -2), (70_001, 4), (70_002, 3)].map(|(at, value)| (row + at, real(value)))
    };
    Sample::from_rows(rows + 70_002, (0..rows).map(row))
}

cases! {
    fn products_of_a_packed_matrix<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let mut sample = varied::<T>(rng, large(device));
        // Whole numbers, whose sums stay exact in single precision.
        in_stretches(&mut sample.values, |distinct| real(rng.usize(..distinct.min(700)) as f64 - 300.0));
        let a = sample.on::<X>(device, any_base(rng)).freeze().unwrap();
        assert!(is_packed(&a), "{a:?}");
        [Op::None, Op::None, Op::ConjugateTranspose].into_iter().for_each(|op| check(rng, op, &sample, &a));
    }

    fn every_bit_of_every_value_is_kept<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let (mut sample, base) = (varied::<T>(rng, large(device)), any_base(rng));
        let mut pool = inexact_values::<T>(rng, 50_000);
        pool[1..6].copy_from_slice(&[0.0, -0.0, f64::NAN, f64::INFINITY, 1e-310].map(real));
        in_stretches(&mut sample.values, |distinct| pool[rng.usize(..distinct.min(pool.len()))]);
        sample.values[200_000..].iter_mut().take(60_000).for_each(|value| *value = real(rng.f32()));

        let thawed = sample.on::<X>(device, base).freeze().inspect(|a| assert!(is_packed(a))).unwrap().to_csr().unwrap();
        let found = Sample::of(&thawed);
        assert_eq!((thawed.pattern().base(), found.shape), (base, sample.shape));
        assert_same(&found.offsets, &sample.offsets, "offsets");
        assert_same(&found.columns, &sample.columns, "columns");
        assert_same(cast_slice::<_, u32>(&found.values), cast_slice(&sample.values), "values");
    }

    fn many_values_that_fit_single_precision<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let mut sample = Sample::<T>::random(rng, &vec![24; large(device) / 20], 3000, Columns::Near(900)).canonical();
        sample.values.fill_with(|| real(rng.i16(..)));
        let a = sample.on::<X>(device, Base::Zero).freeze().unwrap();
        assert!(T::DTYPE != crate::Dtype::F64 || a.bytes() < 7 * a.nnz(), "{a:?}");
        check(rng, Op::None, &sample, &a);
    }

    fn a_constant_stencil_takes_little_memory<T, X>(device: &Device) {
        let (rng, mut sample) = (&mut Rng::with_seed(4), stencil::<T>(large(device) / 4));
        // Runs whose last or only odd value must be noticed.
        sample.values[4 * 512 - 1] = T::ZERO;
        sample.values[40_001] = real(5);
        let a = sample.on::<X>(device, Base::One).freeze().unwrap();
        assert!(a.bytes() < 4 * a.nnz(), "{a:?}");
        check(rng, Op::None, &sample, &a);
        sample.assert_is(&a.to_csr().unwrap(), "stencil");
    }

    fn bands_with_gaps_and_with_few_or_many_values<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(8);
        for (diagonals, distinct, is_stencil) in [(11, 30, true), (11, 2000, false), (21, 2000, false)] {
            let (size, bits) = (large(device) / diagonals * 4 / 3, &mut rng.fork());
            let rows = (0..size).map(|row| {
                let columns = (0..diagonals).filter_map(|k| (row + k * k).checked_sub(30));
                let kept: Vec<_> = columns.filter(|&column| column < size && row % 977 > 0 && bits.u8(..8) > 0).collect();
                kept.into_iter().map(|column| (column, real::<T>(rng.u32(..distinct)))).collect::<Vec<_>>()
            });
            let sample = Sample::from_rows(size, rows);
            let a = sample.on::<X>(device, any_base(rng)).freeze().unwrap();
            assert!(!device.is_gpu() || a.strategy() == if is_stencil { "diagonals, coded values" } else { "tiles, coded values" }, "{a:?}");
            check(rng, Op::None, &sample, &a);
            sample.assert_is(&a.to_csr().unwrap(), &a);
        }
    }

    fn only_stored_entries_meet_x_and_alpha<T, X>(device: &Device) {
        let rows = large(device);
        let sample = Sample::<T>::from_rows(rows + 3, (0..rows).map(|row| (0..row % 3).map(move |k| (row + k + 1, T::ONE))));
        let (a, mut x, y) = (sample.on::<X>(device, Base::Zero).freeze().unwrap(), vec![T::ONE; rows + 3], vec![T::ONE; rows]);
        assert!(is_packed(&a), "{a:?}");
        // No row has these columns.
        x[..2].fill(real(f64::NAN));
        assert_same(&product(&a, Op::None, [T::ONE, T::ZERO], &x, &y), &oracle(Op::None, &sample, &x), "NaN in x");
        let infinite = product(&a, Op::None, [real(f64::INFINITY), T::ONE], &x, &y);
        assert!(infinite.iter().enumerate().all(|(row, &item)| (item == T::ONE) == (row % 3 == 0)));
        x.fill(real(f64::NAN));
        assert_same(&product(&a, Op::None, [T::ZERO, real(2)], &x, &y), &vec![real(2); rows], "α = 0");
    }

    fn small_and_empty_matrices<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        for (lengths, cols) in [(&[][..], 3), (&[0, 0], 0), (&[3, 0, 9], 4)] {
            let sample = Sample::<T>::random(rng, lengths, cols, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng)).freeze().unwrap();
            [Op::None, Op::Transpose, Op::ConjugateTranspose].into_iter().for_each(|op| check(rng, op, &sample, &a));
            sample.canonical().assert_is(&a.to_csr().unwrap(), lengths);
        }
    }

    fn the_source_may_change_and_may_store_one_triangle<T, X>(device: &Device) {
        let upper = Sample::from_dense(2, &[2, 3, 0, 7].map(real::<T>));
        let mut source = upper.on::<X>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        let mut general = upper.on::<X>(device, Base::Zero);
        let frozen = [source.freeze().unwrap(), general.freeze().unwrap()];
        for a in [&mut source, &mut general] {
            a.values_mut().copy_from(&[T::ZERO; 3]).unwrap();
        }
        let products = frozen.each_ref().map(|a| product(a, Op::None, [T::ONE, T::ZERO], &[T::ONE; 2], &[T::ZERO; 2]));
        assert_eq!(products, [[5, 10].map(real), [5, 7].map(real)]);
    }

    fn dense_operands_and_other_streams<T, X>(device: &Device) {
        let (rng, sample) = (&mut Rng::with_seed(6), stencil::<T>(large(device) / 4));
        let (a, other) = (sample.on::<X>(device, Base::Zero).freeze().unwrap(), device.with_new_stream().unwrap());
        let ((rows, cols), before) = (sample.shape, a.bytes());
        let items = small_values::<T>(rng, 2 * cols);
        let expected: Vec<_> = items.chunks(cols).flat_map(|x| oracle(Op::None, &sample, x)).collect();
        let x = Dense::new((cols, 2), Layout::ColumnMajor, items).unwrap().into_device(&other).unwrap();
        let mut y = Dense::zeros(&other, (rows, 2), Layout::ColumnMajor).unwrap();

        a.spmv(Op::None, T::ONE, x.values().slice(0..cols), T::ZERO, y.values_mut().slice(0..rows)).unwrap();
        assert_same(&y.values().to_vec().unwrap()[..rows], &expected[..rows], "a vector");
        assert_eq!(a.bytes(), before);
        a.spmm(Op::None, T::ONE, &x, T::ZERO, &mut y).unwrap();
        assert_same(&y.values().to_vec().unwrap(), &expected, "a matrix");
        assert!(a.bytes() > before);
    }
}

#[test]
fn hot_columns_and_twin_rows_come_back() {
    let rng = &mut Rng::with_seed(7);
    let mut skewed = Sample::<f64>::random(rng, &[30; 30_000], 150_000, Columns::Anywhere);
    skewed
        .columns
        .iter_mut()
        .filter(|_| rng.u8(..5) > 0)
        .for_each(|column| *column -= *column % 99);
    let twins = Sample::from_rows(
        9000,
        (0..9000).map(|row| (0..20).map(move |k| ((row / 3 * 7 + k * k) % 9000, 1.0))),
    );
    for sample in [skewed.canonical(), twins.canonical()] {
        let a = sample.on::<crate::I32>(&Device::cpu(), Base::One).freeze().unwrap();
        assert!(is_packed(&a), "{a:?}");
        check(rng, Op::None, &sample, &a);
        sample.assert_is(&a.to_csr().unwrap(), &a);
    }
}

#[test]
fn a_wrong_length_is_named_for_the_transpose() {
    let a = stencil::<f32>(2).on::<crate::I32>(&Device::cpu(), Base::Zero).freeze().unwrap();
    let error = a.spmv(Op::Transpose, 1.0, &[0.0; 3], 0.0, &mut [0.0; 2]).unwrap_err();
    assert!(matches!(error, Error::ShapeMismatch { .. }));
    assert!(error.to_string().contains("x has 3 items, but the transpose of a 2×70004"), "{error}");
}

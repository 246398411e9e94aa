use fastrand::Rng;

use crate::testing::{
    BLOCK_SHAPES, BlockSample, Columns, Placed, Sample, any_base, assert_same, awkward_rows, cases,
    inexact_values, real, small_values,
};
use crate::{
    Base, Coefficient, Dense, DenseView, DenseViewMut, Device, I32, Layout, Op, Result, Scalar,
    Structure, Vector, bsr_spmm, spmm,
};

const OPS: [Op; 3] = [Op::None, Op::Transpose, Op::ConjugateTranspose];
/// Teams of every size, whole slabs and parts of one, and rows that can and cannot be aligned.
const WIDTHS: [usize; 8] = [8, 3, 32, 2, 68, 12, 4, 37];

type Multiply<'a, T> = &'a dyn Fn(
    Coefficient<'_, T>,
    DenseView<'_, T>,
    Coefficient<'_, T>,
    DenseViewMut<'_, T>,
) -> Result<()>;

/// Compares a product with its definition, for random operands in random layouts.
#[track_caller]
fn check<T: Scalar>(
    rng: &mut Rng,
    device: &Device,
    (op, a, k): (Op, &Sample<T>, usize),
    multiply: Multiply<'_, T>,
    name: &str,
) {
    let (m, n) = if op == Op::None { a.shape } else { (a.shape.1, a.shape.0) };
    let alpha = rng.choice([T::ONE, T::from_re_im(-2.0, 1.0)]).unwrap();
    let beta = rng.choice([T::ZERO, T::ONE, T::from_re_im(3.0, -1.0)]).unwrap();
    let (x, y) = (small_values::<T>(rng, n * k), small_values::<T>(rng, m * k));
    let mut expected: Vec<_> = y.iter().map(|&y| beta * y).collect();
    for (row, column, value) in a.entries() {
        let (to, from) = if op == Op::None { (row, column) } else { (column, row) };
        let value = if op == Op::ConjugateTranspose { value.conj() } else { value };
        (0..k).for_each(|j| expected[to * k + j] += alpha * value * x[from * k + j]);
    }

    let y = if beta == T::ZERO { vec![real(f64::NAN); y.len()] } else { y };
    let (x, mut y) =
        (Placed::anyhow(rng, device, (n, k), &x), Placed::anyhow(rng, device, (m, k), &y));
    let on_device = Vector::filled(device, 1, beta).unwrap();
    multiply(alpha.into(), x.view(), (&on_device).into(), y.view_mut()).unwrap();
    assert_same(&y.items(), &expected, (name, op, k, x.view().frame, y.view().frame, alpha, beta));
}

cases! {
    fn a_plan_gives_what_the_plain_product_does<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(9);
        let sample = Sample::<T>::random(rng, &[6; 50], 50, Columns::Lower(9));
        for (structure, op, columns) in [(Structure::General, Op::ConjugateTranspose, 9), (Structure::General, Op::None, 3), (Structure::Hermitian, Op::None, 2)] {
            let a = sample.on::<X>(device, any_base(rng)).with_structure(structure).unwrap();
            let (items, plan) = (small_values::<T>(rng, 50 * columns), crate::SpmmPlan::with_op(&a, op, columns).unwrap());
            let [x, mut planned, mut plain] = [(); 3].map(|()| Placed::anyhow(rng, device, (50, columns), &items));
            plan.run(T::ONE, &a, x.view(), T::ONE, planned.view_mut()).unwrap();
            spmm(op, T::ONE, &a, x.view(), T::ONE, plain.view_mut()).unwrap();
            assert_same(&planned.items(), &plain.items(), (structure, op));
        }
    }

    fn an_infinite_alpha_spares_the_rows_that_have_no_entries<T, X>(device: &Device) {
        let sample = Sample::<T>::from_entries((6, 6), [(2, 2, T::ONE), (2, 3, T::ONE), (3, 3, T::ONE)]);
        let a = sample.on::<X>(device, Base::Zero);
        let (blocks, mirrored) = (a.to_bsr((2, 2), Layout::RowMajor).unwrap(), a.view().assume_structure(Structure::Symmetric).unwrap());
        for (width, op, form) in [1, 8].into_iter().flat_map(|width| [0, 1, 2].map(|form| OPS[..2].iter().map(move |&op| (width, op, form)))).flatten() {
            let [x, mut y] = [(); 2].map(|()| Dense::new((6, width), Layout::RowMajor, Vector::filled(device, 6 * width, T::ONE).unwrap()).unwrap());
            let (alpha, beta) = (real::<T>(f64::INFINITY), real::<T>(2));
            match form {
                0 => spmm(op, alpha, &a, &x, beta, &mut y),
                1 => spmm(op, alpha, mirrored, &x, beta, &mut y),
                _ => bsr_spmm(op, alpha, &blocks, &x, beta, &mut y),
            }.unwrap();
            let spared: Vec<_> = y.values().to_vec().unwrap().chunks(width).map(|row| row.iter().all(|&item| item == beta)).collect();
            assert_eq!(spared, [true, true, false, false, true, true], "{width} columns, {op:?}, form {form}");
        }
    }

    fn awkward_rows_match_the_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(size_of::<T>() as u64);
        let long = ("rows with many carries", vec![3, 70_000, 1, 40_000]);
        for (at, (name, lengths)) in awkward_rows(rng).into_iter().chain([long]).enumerate() {
            let sample = Sample::<T>::random(rng, &lengths, 50, Columns::Anywhere);
            let a = sample.unaligned::<X>(device, any_base(rng));
            let k = if name.ends_with("carries") { 17 } else { WIDTHS[(at + size_of::<T>() / 4) % WIDTHS.len()] };
            check(rng, device, (Op::None, &sample, k), &|alpha, x, beta, y| spmm(Op::None, alpha, a.view(), x, beta, y), name);
        }
    }

    fn long_rows_of_like_lengths_and_one_that_is_not<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(7);
        // Enough rows for the card to sweep them.
        let rows = device.as_gpu().map_or(40, |gpu| 17 * gpu.info().multiprocessors as usize + 3);
        let mut lengths: Vec<_> = (0..rows).map(|_| rng.usize(250..400)).collect();
        lengths[..3].copy_from_slice(&[0, 1, 1000]);
        for (k, last) in [(8, 256), (37, 257), (8, 3000)] {
            lengths[rows - 1] = last;
            let sample = Sample::<T>::random(rng, &lengths, 50, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            check(rng, device, (Op::None, &sample, k), &|alpha, x, beta, y| spmm(Op::None, alpha, &a, x, beta, y), "long rows");
        }
    }

    fn every_form_and_empty_shape_matches_the_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (rows, cols, k) in [(30, 20, 1), (30, 20, 3), (30, 20, 8), (3, 8, 2048 / size_of::<T>() + 4), (0, 4, 8), (4, 0, 8), (4, 0, 2), (4, 4, 0)] {
            let sample = Sample::<T>::random(rng, &vec![cols / 4; rows], cols, Columns::Anywhere);
            let a = &sample.on::<X>(device, any_base(rng));
            for op in OPS {
                check(rng, device, (op, &sample, k), &|alpha, x, beta, y| spmm(op, alpha, a, x, beta, y), "general");
            }
        }
        let lower = Sample::<T>::random(rng, &[3; 20], 20, Columns::Lower(6));
        let mirror = lower.entries().filter(|entry| entry.0 != entry.1).map(|(i, j, value)| (j, i, value.conj()));
        let whole = Sample::from_entries(lower.shape, lower.entries().chain(mirror));
        let a = &lower.on::<X>(device, Base::Zero).with_structure(Structure::Hermitian).unwrap();
        for (op, k) in OPS.into_iter().zip([8, 2, 3]) {
            check(rng, device, (op, &whole, k), &|alpha, x, beta, y| spmm(op, alpha, a, x, beta, y), "Hermitian");
        }
    }

    fn blocks_match_their_entries<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        for (at, block) in BLOCK_SHAPES.into_iter().chain([(4, 4), (5, 3)]).enumerate() {
            let lengths = match block {
                (5, 3) => vec![1, 4000, 0, 2],
                (height, width) => (0..400 / height.max(width) + 1).map(|_| rng.usize(..5)).collect(),
            };
            let sample = BlockSample::<T>::random(rng, &lengths, 5, block, false);
            let (a, entries) = (&sample.on::<X>(device, any_base(rng)), &sample.entries());
            let k = if block == (5, 3) { 17 } else { WIDTHS[at % WIDTHS.len()] };
            for (op, k) in [(Op::None, k), (OPS[1 + at % 2], 8)].into_iter().take(if block.0 < 5 { 2 } else { 1 }) {
                check(rng, device, (op, entries, k), &|alpha, x, beta, y| bsr_spmm(op, alpha, a, x, beta, y), &format!("{block:?}"));
            }
        }
    }

    fn the_bits_are_the_same_on_every_run<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(6);
        let mut sample = Sample::<T>::random(rng, &[3, 9000, 40, 700], 50, Columns::Anywhere);
        sample.values = inexact_values(rng, sample.values.len());
        let a = sample.on::<X>(device, Base::Zero);
        let x = Placed::new(device, (50, 8), Layout::RowMajor, 0, &inexact_values(rng, 400));
        let [first, second] = [(); 2].map(|()| {
            let mut y = Placed::new(device, (4, 8), Layout::RowMajor, 0, &[]);
            spmm(Op::None, T::ONE, &a, x.view(), T::ZERO, y.view_mut()).unwrap();
            y.items()
        });
        assert_same(&first, &second, "runs");
    }

    fn zero_alpha_hides_nan<T, X>(device: &Device) {
        let nan = real::<T>(f64::NAN);
        let a = Sample::from_rows(2, [vec![(0, nan); 3000], vec![]]).on::<X>(device, Base::Zero);
        let place = |value| Placed::new(device, (2, 8), Layout::RowMajor, 0, &[value; 16]);
        let mut y = place(real(3));
        spmm(Op::None, T::ZERO, &a, place(nan).view(), real::<T>(2), y.view_mut()).unwrap();
        assert_eq!(y.items(), [real(6); 16]);
    }
}

#[test]
fn one_column_or_few_transposed_ones_go_through_the_block_vector_product() {
    let (rng, device) = (&mut Rng::with_seed(4), &Device::cpu());
    let sample = BlockSample::<crate::Complex<f64>>::random(rng, &[2, 0, 3], 4, (2, 3), false);
    let a = &sample.on::<I32>(device, Base::One);
    for (op, k) in OPS.into_iter().zip([1, 2, 7]) {
        check(
            rng,
            device,
            (op, &sample.entries(), k),
            &|alpha, x, beta, y| bsr_spmm(op, alpha, a, x, beta, y),
            "blocks",
        );
    }
}

#[test]
fn the_bits_are_the_same_for_any_number_of_threads() {
    let rng = &mut Rng::with_seed(5);
    let mut sample =
        Sample::<f32>::random(rng, &[&[40_000][..], &[9; 5000]].concat(), 500, Columns::Anywhere);
    sample.values = inexact_values(rng, sample.values.len());
    let a = sample.on::<I32>(&Device::cpu(), Base::Zero);
    let x = Dense::new((500, 140), Layout::RowMajor, inexact_values::<f32>(rng, 70_000)).unwrap();
    let [one, three] = [1, 3].map(|count| {
        let mut y = Dense::zeros(&Device::cpu(), (5001, 140), Layout::RowMajor).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| spmm(Op::None, 1.0, &a, &x, 0.0, &mut y)).unwrap();
        y.into_values().into_vec().unwrap()
    });
    assert_same(&one, &three, "threads");
}

#[test]
fn a_wrong_shape_is_named() {
    let a = Sample::<f64>::from_dense(3, &[1.0; 6]).on::<I32>(&Device::cpu(), Base::Zero);
    let zeros = |shape| Dense::zeros(&Device::cpu(), shape, Layout::RowMajor).unwrap();
    let message =
        |op, x, y| spmm(op, 1.0, &a, &zeros(x), 0.0, &mut zeros(y)).unwrap_err().to_string();
    assert_eq!(message(Op::None, (3, 4), (2, 5)), "spmm: Y is 2×5, but a 2×3 matrix needs 2×4");
    assert_eq!(
        message(Op::Transpose, (3, 4), (3, 4)),
        "spmm: X is 3×4, but the transpose of a 2×3 matrix needs 2×4"
    );
}

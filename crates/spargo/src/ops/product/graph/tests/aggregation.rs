use fastrand::Rng;
use half::{bf16, f16};

use super::super::float::Real;
use super::super::{Aggregation, Float, Reduce, aggregate};
use super::{LENGTHS, assert_near, download, eighths, matrix, poisoned, upload, upload_sums};
use crate::testing::{Columns, Emulated, Sample, any_base, assert_same, awkward_rows, on_devices};
use crate::{Base, DenseView, DenseViewMut, Device, I32, I64, Indices, Layout, Scalar};

const ALL: [Reduce; 4] = [Reduce::Sum, Reduce::Mean, Reduce::Max, Reduce::Min];

fn rounded<S: Float>(value: f64) -> f64 {
    S::nearest(Real::of(value)).accumulated().to_re_im().0
}

fn plain<S: Float>(a: &Sample<f64>, reduce: Reduce, x: &[f64], width: usize) -> Vec<f64> {
    let item = |at: usize| {
        let terms =
            || a.row(at / width).map(|(column, value)| value * x[column * width + at % width]);
        match reduce {
            Reduce::Sum => terms().sum(),
            Reduce::Mean => terms().sum::<f64>() / terms().count().max(1) as f64,
            Reduce::Max => terms().reduce(f64::max).unwrap_or(0.0),
            Reduce::Min => terms().reduce(f64::min).unwrap_or(0.0),
        }
    };
    (0..a.shape.0 * width).map(|at| rounded::<S>(item(at))).collect()
}

fn aggregated<S: Float, X: Indices>(
    (a, base): (&Sample<f64>, Base),
    device: &Device,
    reduce: Reduce,
    x: &[f64],
) -> Vec<f64> {
    let ((rows, cols), width) = (a.shape, x.len() / a.shape.1);
    let (x, mut y) = (upload::<S>(device, x), poisoned::<S>(device, rows * width));
    let x = DenseView::new((cols, width), Layout::RowMajor, &x).unwrap();
    let to = DenseViewMut::new((rows, width), Layout::RowMajor, &mut y).unwrap();
    aggregate(reduce, &matrix::<_, X>(a, device, base), x, to).unwrap();
    download(&y)
}

fn check_forward<S: Float, X: Indices>(device: &Device, shapes: &[(&[usize], usize)]) {
    let rng = &mut Rng::with_seed(1);
    for &(lengths, width) in shapes {
        let a = Sample::<f64>::random(rng, lengths, 30, Columns::Anywhere);
        let x = eighths(rng, 30 * width);
        for reduce in ALL {
            let found = aggregated::<S, X>((&a, any_base(rng)), device, reduce, &x);
            assert_same(&found, &plain::<S>(&a, reduce, &x, width), (reduce, lengths.len(), width));
        }
    }
}

/// The gradients of the extremes, which tied terms share.
fn check_backward<S: Float, X: Indices>(device: &Device, width: usize, reduce: Reduce) {
    let rng = &mut Rng::with_seed(2);
    // With so few columns, the transpose has long rows too.
    let a = Sample::<f64>::random(rng, &LENGTHS, 12, Columns::Anywhere);
    let (x, len) = (eighths(rng, 12 * width), LENGTHS.len() * width);
    let (y, shares) = (plain::<S>(&a, reduce, &x, width), eighths(rng, len));
    let (mut ties, mut to_x, mut to_values) = (vec![0.0_f64; len], vec![0.0; x.len()], vec![]);
    for (row, column, value) in a.entries() {
        let mut sum = 0.0;
        for (own, other) in (row * width..).zip(column * width..).take(width) {
            if rounded::<S>(value * x[other]) == y[own] {
                ties[own] += 1.0;
                to_x[other] += value * shares[own];
                sum += x[other] * shares[own];
            }
        }
        to_values.push(sum);
    }
    ties.iter_mut().for_each(|count| *count = count.max(1.0));
    to_x.iter_mut().for_each(|sum| *sum = rounded::<S>(*sum));

    let transposed = super::transposed(&a);
    let [a, transposed] = [&a, &transposed].map(|it| matrix::<_, X>(it, device, any_base(rng)));
    let (x, shares) = (upload::<S>(device, &x), upload_sums(device, &shares));
    let [given, flipped] = [&a, &transposed].map(|it| Aggregation {
        a: it.pattern().view().into(),
        values: it.values(),
        x: x.as_slice(),
        width,
    });
    let (mut y, mut found) = (poisoned::<S>(device, len), upload_sums(device, &vec![0.0; len]));
    given.run(reduce, y.as_mut_slice(), Some(found.as_mut_slice())).unwrap();
    assert_same(&download(&found), &ties, "the ties");
    let mut found = poisoned::<S>(device, x.len());
    flipped.gradient_to_x(y.as_slice(), shares.as_slice(), found.as_mut_slice()).unwrap();
    assert_same(&download(&found), &to_x, "to X");
    let mut found = upload_sums(device, &vec![f64::NAN; a.nnz()]);
    given.gradient_to_values(y.as_slice(), shares.as_slice(), found.as_mut_slice()).unwrap();
    assert_near(&download(&found), &to_values, 0.0, "to the values");
}

#[test]
fn single_precision_matches_the_definition() {
    on_devices("f32 I32", Emulated::AndNvidia, |device| {
        let awkward = awkward_rows(&mut Rng::with_seed(3));
        let awkward: Vec<_> = awkward.iter().map(|(_, lengths)| (&lengths[..], 8)).collect();
        check_forward::<f32, I32>(device, &awkward);
        check_forward::<f32, I32>(device, &[(&[], 4), (&[2], 0), (&LENGTHS, 12), (&[3, 600], 140)]);
        check_backward::<f32, I32>(device, 12, Reduce::Max);
    });
}

#[test]
fn double_precision_and_odd_widths_do() {
    on_devices("f64 I64", Emulated::AndAmd, |device| {
        check_forward::<f64, I64>(device, &[(&LENGTHS, 1), (&[3, 600], 67)]);
        check_backward::<f64, I64>(device, 3, Reduce::Min);
    });
}

#[test]
fn half_precision_is_summed_in_single() {
    on_devices("bf16 I32", Emulated::AndNvidia, |device| {
        check_forward::<bf16, I32>(device, &[(&LENGTHS, 16), (&[3, 600], 136)]);
        check_backward::<bf16, I32>(device, 8, Reduce::Max);
    });
    on_devices("f16 I32", Emulated::AndOlderCards, |device| {
        check_forward::<f16, I32>(device, &[(&LENGTHS, 3)]);
        for (count, item, reduce, expected) in
            [(3000, 1.0, Reduce::Sum, 3e3), (2, 6e4, Reduce::Mean, 6e4)]
        {
            let a = (&Sample::from_dense(count, &vec![1.0; count]), Base::Zero);
            assert_eq!(aggregated::<f16, I32>(a, device, reduce, &vec![item; count]), [expected]);
        }
    });
}

#[test]
fn empty_rows_give_zero_and_nan_stays_in_its_rows() {
    on_devices("f64 I64", Emulated::AndAmd, |device| {
        let a = Sample::from_dense(3, &[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
        let run =
            |reduce, x: [f64; 3]| aggregated::<f64, I64>((&a, Base::Zero), device, reduce, &x);
        assert_eq!(run(Reduce::Mean, [-3.0, -5.0, -1.0]), [-4.0, 0.0, -2.0]);
        for reduce in ALL {
            let found = run(reduce, [f64::NAN, 1.0, f64::NEG_INFINITY]);
            assert!(found[0].is_nan() && found[1..] == [0.0, f64::NEG_INFINITY], "{reduce:?}");
        }
    });
}

#[test]
fn wrong_operands_are_named() {
    let a = Sample::<f32>::from_dense(2, &[1.0; 4]).on::<I32>(&Device::cpu(), Base::Zero);
    for (shape, layout, saying) in [
        ((4, 1), Layout::RowMajor, "X is 4×1, but a 2×2 matrix needs 2×1"),
        ((2, 2), Layout::ColumnMajor, "X must be by rows"),
    ] {
        let (x, mut y) = (DenseView::new(shape, layout, &[0.0_f32; 4]).unwrap(), [0.0; 4]);
        let y = DenseViewMut::new((2, 2), Layout::RowMajor, &mut y).unwrap();
        assert!(aggregate(Reduce::Max, &a, x, y).unwrap_err().to_string().contains(saying));
    }
}

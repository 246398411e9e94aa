use fastrand::Rng;
use half::{bf16, f16};

use super::sddmm;
use crate::testing::{
    Columns, Emulated, Placed, Sample, any_base, any_layout, assert_same, awkward_rows, cases,
    on_devices, real, reals, small_values,
};
use crate::{Base, DenseView, Device, Float, I32, Indices, Layout, Scalar, Vector};

/// α·U[i]·V[j] + β·cᵢⱼ for each entry.
fn plain<T: Scalar>(c: &Sample<T>, [alpha, beta]: [T; 2], [u, v]: [&[T]; 2], k: usize) -> Vec<T> {
    let dot =
        |i: usize, j: usize| (0..k).fold(T::ZERO, |sum, at| sum + u[i * k + at] * v[j * k + at]);
    c.entries().map(|(i, j, value)| alpha * dot(i, j) + beta * value).collect()
}

/// Checks a product with k columns, and `gap` items between the lines of U and V.
fn check<T: Scalar, X: Indices>(
    rng: &mut Rng,
    device: &Device,
    c: &Sample<T>,
    (k, gap): (usize, usize),
    name: &str,
) {
    let [u, v] = [c.shape.0, c.shape.1].map(|rows| small_values::<T>(rng, rows * k));
    let [placed_u, placed_v] = [(c.shape.0, &u), (c.shape.1, &v)]
        .map(|(rows, items)| Placed::new(device, (rows, k), any_layout(rng), gap, items));
    let [alpha, beta] = [real::<T>(2), real(rng.i32(-1..2))];
    let (pattern, mut values) = c.on::<X>(device, any_base(rng)).into_parts();
    sddmm(alpha, placed_u.view(), placed_v.view(), beta, &pattern, &mut values).unwrap();
    assert_same(&values.to_vec().unwrap(), &plain(c, [alpha, beta], [&u, &v], k), (name, k));
}

cases! {
    fn entries_match_their_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let more = [("no rows", vec![]), ("rows of nine", vec![9; 100])];
        for (name, lengths) in awkward_rows(rng).into_iter().chain(more) {
            let c = Sample::<T>::random(rng, &lengths, 50, Columns::Anywhere);
            let k = rng.choice([12, 32, 44]).unwrap();
            check::<T, X>(rng, device, &c, (k, 4), name);
        }
    }
}

#[test]
fn any_width_and_alignment() {
    on_devices("f32 I32", Emulated::AndNvidia, |device| {
        let rng = &mut Rng::with_seed(2);
        let c = Sample::<f32>::random(rng, &[3, 0, 70, 1, 1, 9], 20, Columns::Anywhere);
        for shape in [(1, 0), (2, 1), (3, 0), (19, 3), (8, 0), (260, 0)] {
            check::<f32, I32>(rng, device, &c, shape, "widths");
        }
    });
}

#[test]
fn long_rows_are_swept_unless_one_is_much_longer() {
    on_devices("f64 I32", Emulated::AndNvidia, |device| {
        let rng = &mut Rng::with_seed(3);
        let rows = device.as_gpu().map_or(9, |gpu| gpu.info().multiprocessors as usize * 16 + 5);
        let mut lengths: Vec<_> = (0..rows).map(|_| rng.usize(280..340)).collect();
        for last in [0, 3000] {
            lengths[rows - 1] = last;
            let c = Sample::<f64>::random(rng, &lengths, 90, Columns::Anywhere);
            check::<f64, I32>(rng, device, &c, (12, 4), "long rows");
        }
    });
}

#[test]
fn coefficients_of_zero_and_no_columns_hide_what_they_scale() {
    on_devices("f32 I32", Emulated::AndNvidia, |device| {
        let c = Sample::<f32>::from_dense(2, &reals(&[4, 0, 0, 6])).on::<I32>(device, Base::Zero);
        for (alpha, item, k, beta, old, expected) in [
            (f32::INFINITY, 1.0, 0, 0.5, [4.0, 6.0], [2.0, 3.0]),
            (1.0, 1.0, 1, 0.0, [f32::NAN; 2], [1.0; 2]),
            (0.0, f32::NAN, 1, 0.5, [4.0, 6.0], [2.0, 3.0]),
        ] {
            let u = Vector::filled(device, 2 * k, item).unwrap();
            let u = DenseView::new((2, k), Layout::RowMajor, &u).unwrap();
            let mut values = Vector::from_slice(device, &old).unwrap();
            sddmm(alpha, u, u, beta, c.pattern(), &mut values).unwrap();
            assert_eq!(values.to_vec().unwrap(), expected);
        }
    });
}

#[test]
fn half_precision_is_summed_in_single() {
    fn case<S: Float<Accumulator = f32>>(device: &Device) {
        let (rng, k) = (&mut Rng::with_seed(4), 3000);
        let c = Sample::<f32>::random(rng, &[2, 0, 5], 3, Columns::Anywhere);
        let u: Vec<_> = (0..3 * k).map(|_| rng.i32(1..4) as f32).collect();
        let halves: Vec<_> = u.iter().copied().map(S::nearest).collect();
        let halves = Vector::from_slice(device, &halves).unwrap();
        let view = DenseView::new((3, k), Layout::RowMajor, &halves).unwrap();
        let (pattern, mut values) = c.on::<I32>(device, Base::Zero).into_parts();
        sddmm(1.0, view, view, 0.0, &pattern, &mut values).unwrap();
        assert_eq!(values.to_vec().unwrap(), plain(&c, [1.0, 0.0], [&u, &u], k));
    }
    on_devices("f16", Emulated::AndAmd, case::<f16>);
    on_devices("bf16", Emulated::AndNvidia, case::<bf16>);
}

#[test]
fn wrong_operands_are_named() {
    let c = Sample::<f32>::from_dense(3, &[1.0; 6]).on::<I32>(&Device::cpu(), Base::Zero);
    let dense = |rows, k| DenseView::new((rows, k), Layout::RowMajor, &[0.0_f32; 9][..rows * k]);
    for (u, v, len, saying) in [
        (dense(3, 2), dense(3, 2), 6, "U is 3×2, but a 2×3 matrix needs 2×2"),
        (dense(2, 2), dense(3, 3), 6, "V is 3×3, but a 2×3 matrix needs 3×2"),
        (dense(2, 2), dense(3, 2), 5, "the value array has 5 items, not 6"),
    ] {
        let error = sddmm(1.0, u.unwrap(), v.unwrap(), 0.0, c.pattern(), &mut vec![0.0; len]);
        assert!(error.unwrap_err().to_string().contains(saying), "{saying}");
    }
}

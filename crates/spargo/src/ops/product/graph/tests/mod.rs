//! The layers beside their definitions, which are computed in `f64`.

mod aggregation;
mod attention;

use fastrand::Rng;

use super::float::Real;
use super::{Float, softmax};
use crate::testing::{Columns, Emulated, Sample, any_base, awkward_rows, on_devices};
use crate::{Base, Csr, Device, I32, I64, Indices, Scalar, Vector};

/// Rows on both sides of the length that is split, at and off the boundaries of pieces, and a hub.
const LENGTHS: [usize; 16] = [0, 256, 257, 255, 512, 3, 0, 0, 1, 300, 290, 7, 4700, 40, 2, 0];

fn upload<S: Float>(device: &Device, items: &[f64]) -> Vector<S> {
    let items: Vec<_> = items.iter().map(|&item| S::nearest(Real::of(item))).collect();
    Vector::from_slice(device, &items).unwrap()
}

fn upload_sums<T: Real>(device: &Device, items: &[f64]) -> Vector<T> {
    Vector::from_slice(device, &items.iter().copied().map(T::of).collect::<Vec<_>>()).unwrap()
}

/// An output that nothing has written.
fn poisoned<S: Float>(device: &Device, len: usize) -> Vector<S> {
    upload(device, &vec![f64::NAN; len])
}

fn download<S: crate::Element>(items: &Vector<S>) -> Vec<f64> {
    items.to_vec().unwrap().into_iter().map(|item| item.accumulated().to_re_im().0).collect()
}

/// Eighths up to 1, which every type holds.
fn eighths(rng: &mut Rng, len: usize) -> Vec<f64> {
    (0..len).map(|_| f64::from(rng.i32(-8..=8)) / 8.0).collect()
}

fn matrix<T: Real, X: Indices>(a: &Sample<f64>, device: &Device, base: Base) -> Csr<T, X> {
    let pattern = a.on::<X>(device, base).into_parts().0;
    Csr::from_pattern(pattern, upload_sums(device, &a.values)).unwrap()
}

/// The transpose, with repeated entries still apart.
fn transposed(a: &Sample<f64>) -> Sample<f64> {
    let mut columns = vec![Vec::new(); a.shape.1];
    a.entries().for_each(|(row, column, value)| columns[column].push((row, value)));
    Sample::from_rows(a.shape.0, columns)
}

/// Each item is within `tolerance` times the largest.
#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, context: impl std::fmt::Debug) {
    let bound = tolerance * expected.iter().fold(0.0, |most: f64, item| most.max(item.abs()));
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= bound,
            "item {at} is {found}, not {expected}, for {context:?}"
        );
    }
}

fn plain_softmax(scores: &[f64]) -> Vec<f64> {
    let largest = scores.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = scores.iter().map(|score| (score - largest).exp()).sum();
    scores.iter().map(|score| (score - largest).exp() / total).collect()
}

fn weights<T: Real, X: Indices>(a: &Sample<f64>, device: &Device, base: Base) -> Vec<f64> {
    let mut weights = upload_sums::<T>(device, &vec![7.0; a.values.len()]);
    softmax(&matrix::<T, X>(a, device, base), &mut weights).unwrap();
    download(&weights)
}

#[test]
fn softmax_matches_its_definition() {
    fn case<T: Real, X: Indices>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().chain([("no rows", vec![])]) {
            let mut a = Sample::<f64>::random(rng, &lengths, 9, Columns::Anywhere);
            // Their exponentials would overflow.
            a.values.iter_mut().for_each(|value| *value += 1000.0);
            let rows = a.offsets.windows(2).map(|ends| plain_softmax(&a.values[ends[0]..ends[1]]));
            let found = weights::<T, X>(&a, device, any_base(rng));
            let ratios: Vec<_> = found.iter().zip(rows.flatten()).map(|(a, b)| a / b).collect();
            assert_near(
                &ratios,
                &vec![1.0; found.len()],
                (50.0 * T::DTYPE.epsilon()).max(1e-12),
                name,
            );
        }
    }
    on_devices("f32 I32", Emulated::AndNvidia, case::<f32, I32>);
    on_devices("f64 I64", Emulated::AndAmd, case::<f64, I64>);
}

#[test]
fn softmax_masks_minus_infinity_and_keeps_nan_in_its_row() {
    on_devices("f32 I32", Emulated::AndNvidia, |device| {
        let (masked, lowest) = (f64::NEG_INFINITY, f32::MIN.into());
        let rows = [[masked, 3.0], [masked; 2], [lowest; 2], [f64::NAN, 1.0]];
        let a = Sample::from_rows(2, rows.map(|row| row.into_iter().enumerate()));
        let found = weights::<f32, I32>(&a, device, Base::Zero);
        assert_eq!(found[..6], [0.0, 1.0, 0.0, 0.0, 0.5, 0.5]);
        assert!(found[6..].iter().all(|weight| weight.is_nan()));
    });
}

use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, awkward_rows, cases, reals, small_values};
use crate::{Base, Device, I32, Structure, Vector};

cases! {
    fn scaling_matches_its_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().step_by(3).chain([("no rows", vec![])]) {
            let (rows, cols) = (lengths.len(), lengths.len().saturating_add_signed(rng.isize(-2..3)).max(1));
            let mut sample = Sample::<T>::random(rng, &lengths, cols, Columns::Near(3));
            let mut a = sample.on::<X>(device, any_base(rng));
            let (left, right) = (small_values::<T>(rng, rows), small_values::<T>(rng, cols));
            a.scale_rows(&Vector::from_slice(device, &left).unwrap()).unwrap();
            a.scale_columns(&Vector::from_slice(device, &right).unwrap()).unwrap();
            sample.values = sample.entries().map(|(row, column, value)| left[row] * value * right[column]).collect();
            sample.assert_is(&a, name);
        }
    }
}

#[test]
fn one_triangle_is_not_scaled() {
    let sample = Sample::<f64>::from_dense(2, &reals(&[1, 2, 0, 3]));
    let mut a = sample.on::<I32>(&Device::cpu(), Base::Zero);
    let message = a.scale_columns(&[1.0; 3]).unwrap_err().to_string();
    assert_eq!(message, "scale_columns: a 2×2 matrix needs 2 factors, not 3");
    let mut a = a.with_structure(Structure::Symmetric).unwrap();
    assert!(a.scale_rows(&[1.0; 2]).unwrap_err().to_string().contains("one triangle"));
}

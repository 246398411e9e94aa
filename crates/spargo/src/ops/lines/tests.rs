use fastrand::Rng;

use crate::testing::{
    BlockSample, Columns, Sample, any_base, any_block, assert_same, awkward_rows, cases, reals,
    small_values,
};
use crate::{Base, Csr, Device, I32, Scalar, Structure, Vector};

fn diagonal<T: Scalar>(a: &Sample<T>) -> Vec<T> {
    let mut items = vec![T::ZERO; a.shape.0.min(a.shape.1)];
    a.entries().filter(|entry| entry.0 == entry.1).for_each(|(at, _, value)| items[at] += value);
    items
}

cases! {
    fn scaling_and_the_diagonal_match_their_definitions<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().step_by(3).chain([("no rows", vec![])]) {
            let (rows, cols) = (lengths.len(), lengths.len().saturating_add_signed(rng.isize(-2..3)).max(1));
            let mut sample = Sample::<T>::random(rng, &lengths, cols, Columns::Near(3));
            let mut a = sample.on::<X>(device, any_base(rng));
            assert_same(&a.diagonal().unwrap().to_vec().unwrap(), &diagonal(&sample), name);

            let (left, right) = (small_values::<T>(rng, rows), small_values::<T>(rng, cols));
            a.scale_rows(&Vector::from_slice(device, &left).unwrap()).unwrap();
            a.scale_columns(&Vector::from_slice(device, &right).unwrap()).unwrap();
            sample.values = sample.entries().map(|(row, column, value)| left[row] * value * right[column]).collect();
            sample.assert_is(&a, name);
        }
    }

    fn the_diagonal_of_blocks_skips_their_padding<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..12 {
            let block = any_block(rng);
            let sample = BlockSample::<T>::random(rng, &[4, 0, 7, 5], 4, block, false);
            let found = sample.on::<X>(device, any_base(rng)).diagonal().unwrap();
            assert_same(&found.to_vec().unwrap(), &diagonal(&sample.entries()), (sample.shape, block));
        }
    }

    fn the_identity_has_ones_on_its_diagonal<T, X>(device: &Device) {
        for n in [0, 1, 700] {
            Sample::from_rows(n, (0..n).map(|row| [(row, T::ONE)])).assert_is(&Csr::<T, X>::identity(device, n).unwrap(), n);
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

#[test]
fn an_identity_too_large_for_its_indices_names_the_wider_ones() {
    let error = Csr::<f32>::identity(&Device::cpu(), 1 << 31).unwrap_err();
    assert!(error.to_string().ends_with("use I64"), "{error}");
}

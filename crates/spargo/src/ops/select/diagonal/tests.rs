use fastrand::Rng;

use crate::testing::{
    BlockSample, Columns, Sample, any_base, any_block, assert_same, awkward_rows, cases,
};
use crate::{Csr, Device, Scalar};

fn diagonal<T: Scalar>(a: &Sample<T>) -> Vec<T> {
    let mut items = vec![T::ZERO; a.shape.0.min(a.shape.1)];
    a.entries().filter(|entry| entry.0 == entry.1).for_each(|(at, _, value)| items[at] += value);
    items
}

cases! {
    fn the_diagonal_matches_its_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().step_by(3).chain([("no rows", vec![])]) {
            let cols = lengths.len().saturating_add_signed(rng.isize(-2..3)).max(1);
            let sample = Sample::<T>::random(rng, &lengths, cols, Columns::Near(3));
            let found = sample.on::<X>(device, any_base(rng)).diagonal().unwrap();
            assert_same(&found.to_vec().unwrap(), &diagonal(&sample), name);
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
fn an_identity_too_large_for_its_indices_names_the_wider_ones() {
    let error = Csr::<f32>::identity(&Device::cpu(), 1 << 31).unwrap_err();
    assert!(error.to_string().ends_with("use I64"), "{error}");
}

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, assert_same, cases, reals, small_values};
use crate::{Base, Csr, Device, I32, Scalar, Structure, Vector};

type Entries<T> = BTreeMap<(usize, usize), T>;

fn entries<T: Scalar>(a: &Sample<T>) -> Entries<T> {
    a.canonical().entries().map(|(row, column, value)| ((row, column), value)).collect()
}

fn sample_of<T: Scalar>(shape: (usize, usize), entries: &Entries<T>) -> Sample<T> {
    Sample::from_entries(shape, entries.iter().map(|(place, &value)| (place.0, place.1, value)))
}

fn list(device: &Device, indices: impl Iterator<Item = usize>) -> Vector<i64> {
    Vector::from_slice(device, &indices.map(|index| index as i64).collect::<Vec<_>>()).unwrap()
}

cases! {
    fn the_last_value_for_a_place_counts<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let sample = Sample::<T>::random(rng, &[4; 40], 30, Columns::Anywhere).canonical();
        let (mut a, mut expected) = (sample.on::<X>(device, any_base(rng)), entries(&sample));
        for (len, adds) in [(0, false), (1, false), (700, false), (1, true), (700, true)] {
            let stored: Vec<_> = expected.keys().copied().collect();
            let mut place = || if adds { (rng.usize(..40), rng.usize(..30)) } else { stored[rng.usize(..stored.len())] };
            let places: Vec<_> = (0..len).map(|_| place()).collect();
            let (rows, columns) = (list(device, places.iter().map(|it| it.0)), list(device, places.iter().map(|it| it.1)));
            let before: Vec<_> = places.iter().map(|place| *expected.get(place).unwrap_or(&T::ZERO)).collect();
            assert_same(&a.get(&rows, &columns).unwrap().to_vec().unwrap(), &before, len);

            let (values, pattern) = (small_values::<T>(rng, len), a.pattern().clone());
            a.set(&rows, &columns, &Vector::from_slice(device, &values).unwrap()).unwrap();
            expected.extend(places.into_iter().zip(values));
            sample_of(sample.shape, &expected).assert_is(&a, (len, adds));
            assert_eq!(pattern.view().identity() == a.pattern().view().identity(), expected.len() == stored.len());
        }
    }

    fn a_block_replaces_what_was_there<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let sample = Sample::<T>::random(rng, &[9; 20], 25, Columns::Anywhere);
        let (mut a, mut expected) = (sample.on::<X>(device, any_base(rng)), entries(&sample));
        for length in [0, 3] {
            let (rows, block) = ([17, 2, 5], Sample::<T>::random(rng, &[length; 3], 12, Columns::Anywhere));
            a.set_block(&list(device, rows.into_iter()), 4..16, &block.on(device, any_base(rng))).unwrap();
            let is_inside = |place: &(usize, usize)| rows.contains(&place.0) && (4..16).contains(&place.1);
            expected.iter_mut().filter(|entry| is_inside(entry.0)).for_each(|entry| *entry.1 = T::ZERO);
            expected.extend(entries(&block).into_iter().map(|((i, j), value)| ((rows[i], 4 + j), value)));
            sample_of(sample.shape, &expected).assert_is(&a, length);
        }
    }
}

#[test]
fn one_side_of_a_symmetric_matrix_is_set_alone() {
    let half =
        Sample::<f64>::from_dense(2, &reals(&[1, 2, 0, 3])).on::<I32>(&Device::cpu(), Base::Zero);
    let mut a = half.with_structure(Structure::Symmetric).unwrap();
    a.set(&[0], &[1], &[9.0]).unwrap();
    assert_eq!(
        (a.structure(), a.values().to_vec().unwrap()),
        (Structure::General, vec![1.0, 9.0, 2.0, 3.0])
    );
}

#[test]
fn what_does_not_fit_changes_nothing() {
    let mut a = Csr::<f64>::identity(&Device::cpu(), 2).unwrap();
    let block = Csr::identity(&Device::cpu(), 1).unwrap();
    let messages = [
        a.set(0..2, 0..1, &[5.0]),
        a.set(.., .., &[5.0]),
        a.set(&[0, 2], .., &[5.0; 2]),
        a.set_block(.., 0..1, &block),
    ];
    assert_eq!(
        messages.map(|result| result.unwrap_err().to_string()),
        [
            "set: 2 rows do not pair with 1 columns",
            "set: 2 places have 1 values",
            "index: row 2, at place 1, is outside the 2 rows",
            "set: a 1×1 block does not fit 2×1 places",
        ]
    );
    assert_eq!(a.values().to_vec().unwrap(), [1.0; 2]);
}

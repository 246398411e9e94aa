use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, awkward_rows, cases, inexact_values, reals};
use crate::{Csr, Device, I32, Index, Indices, Result, Scalar, Vector};

fn assemble<T: Scalar, X: Indices>(
    device: &Device,
    shape: (usize, usize),
    triplets: &[(usize, usize, T)],
) -> Result<Csr<T, X>> {
    let indices = |pick: fn(&(usize, usize, T)) -> usize| {
        Vector::from_slice(
            device,
            &triplets.iter().map(pick).map(X::Column::from_usize).collect::<Vec<_>>(),
        )
    };
    let values =
        Vector::from_slice(device, &triplets.iter().map(|triplet| triplet.2).collect::<Vec<_>>())?;
    Csr::from_triplets(
        shape,
        &indices(|triplet| triplet.0)?,
        &indices(|triplet| triplet.1)?,
        &values,
    )
}

cases! {
    fn duplicate_triplets_are_summed<T, X>(device: &Device) {
        let values = reals::<T>(&[1, 2, 4]);
        let a = assemble::<T, X>(device, (2, 2), &[(1, 0, values[0]), (0, 1, values[1]), (1, 0, values[2])]).unwrap();
        Sample { shape: (2, 2), offsets: vec![0, 1, 2], columns: vec![1, 0], values: reals(&[2, 5]) }.assert_is(&a, ());
    }

    fn triplets_are_summed_in_the_order_given<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (shape, len) in [((0, 0), 0), ((3, 0), 0), ((4, 4), 0), ((1, 1), 500), ((70_000, 3), 4000), ((300, 257), 70_000), ((150, 40), 9000), ((9, 70_000), 9000)] {
            let values = inexact_values::<T>(rng, len).into_iter();
            let triplets: Vec<_> = values.map(|value| (rng.usize(..shape.0), rng.usize(..shape.1), value)).collect();
            let a = assemble::<T, X>(device, shape, &triplets).unwrap();
            Sample::from_entries(shape, triplets).assert_is(&a, shape);
        }
    }

    fn the_first_stray_triplet_is_named<T, X>(device: &Device) {
        let mut triplets = vec![(1, 2, T::ONE); 900];
        (triplets[800].0, triplets[300].1) = (2, 3);
        let message = |triplets| assemble::<T, X>(device, (2, 3), triplets).unwrap_err().to_string();
        assert_eq!(message(&triplets), "invalid matrix at position 300: (1, 3) is outside the 2×3 matrix");
        assert_eq!(message(&triplets[301..]), "invalid matrix at position 499: (2, 2) is outside the 2×3 matrix");
    }

    fn rows_are_sorted_and_summed<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (name, lengths) in awkward_rows(rng) {
            let mut sample = Sample::<T>::random(rng, &lengths, 200, Columns::Anywhere);
            sample.values = inexact_values(rng, sample.values.len());
            sample.canonical().assert_is(&sample.on::<X>(device, any_base(rng)).into_canonical().unwrap(), name);
        }
    }
}

#[test]
fn triplets_must_be_whole_and_not_negative() {
    let message = |rows: &[i32]| {
        Csr::<f32>::from_triplets((2, 2), rows, &[0], &[1.0]).unwrap_err().to_string()
    };
    assert_eq!(
        message(&[0, 1]),
        "invalid matrix: the rows, columns and values have unequal lengths (2, 1, 1)"
    );
    assert_eq!(message(&[-1]), "invalid matrix at position 0: (-1, 0) is outside the 2×2 matrix");
}

#[test]
fn meshes_and_scattered_triplets_are_summed_in_their_order() {
    let (rng, side) = (&mut Rng::with_seed(3), 9000);
    // The rows of the first sweep the matrix once, and those of the second with every chunk.
    for reach in [40, side] {
        let values = inexact_values::<f32>(rng, 400_000).into_iter().enumerate();
        let triplets: Vec<_> = values
            .map(|(at, value)| {
                ((at / 45 + rng.usize(..reach)) % side, rng.usize(..30).pow(3), value)
            })
            .collect();
        let a = assemble::<f32, I32>(&Device::cpu(), (side, 27_000), &triplets).unwrap();
        Sample::from_entries((side, 27_000), triplets).assert_is(&a, reach);
    }
}

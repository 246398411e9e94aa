use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, assert_same, awkward_rows, cases, real};
use crate::{Base, Csr, I64, Indices, Scalar, Structure};

/// The sums of the rows and of the columns.
fn plain<T: Scalar>(
    shape: (usize, usize),
    entries: impl Iterator<Item = (usize, usize, T)>,
) -> [Vec<T>; 2] {
    let mut sums = [vec![T::ZERO; shape.0], vec![T::ZERO; shape.1]];
    for (row, column, value) in entries {
        sums[0][row] += value;
        sums[1][column] += value;
    }
    sums
}

fn assert_sums<T: Scalar, X: Indices>(a: &Csr<T, X>, expected: [Vec<T>; 2], name: &str) {
    for (found, expected) in [a.row_sums(), a.column_sums()].into_iter().zip(expected) {
        assert_same(&found.unwrap().to_vec().unwrap(), &expected, name);
    }
}

cases! {
    fn sums_match_their_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().skip(1).step_by(3).chain([("no rows", vec![])]) {
            let sample = Sample::<T>::random(rng, &lengths, lengths.len() + 2, Columns::Near(3));
            assert_sums(&sample.on::<X>(device, any_base(rng)), plain(sample.shape, sample.entries()), name);
        }
    }

    fn one_triangle_is_summed_as_both<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let sample = Sample::<T>::random(rng, &[5; 40], 40, Columns::Lower(6));
        for structure in [Structure::Symmetric, Structure::Hermitian] {
            let image = sample.entries().filter(|entry| entry.0 != entry.1).map(|(row, column, value)| {
                (column, row, if structure == Structure::Hermitian { value.conj() } else { value })
            });
            let a = sample.on::<X>(device, any_base(rng)).with_structure(structure).unwrap();
            assert_sums(&a, plain(sample.shape, sample.entries().chain(image)), "one triangle");
        }
    }

    fn small_terms_are_not_lost_beside_a_large_one<T, X>(device: &Device) {
        let line = || (0..=1000).map(|at| (at, real::<T>(if at == 0 { 1 << 24 } else { 1 })));
        let row = Sample::from_rows(1001, [line()]).on::<X>(device, Base::Zero);
        let column = Sample::from_rows(1, line().map(|(_, value)| [(0, value)])).on::<X>(device, Base::Zero);
        for sum in [row.row_sums(), column.column_sums()] {
            assert_eq!(sum.unwrap().to_vec().unwrap(), [real(16_778_216)]);
        }
    }
}

#[test]
fn the_sum_of_a_row_needs_no_room_for_its_columns() {
    let a = Csr::<f32, I64>::new((1, 1 << 40), vec![0, 1], vec![1 << 39], vec![3.0]).unwrap();
    assert_eq!(a.row_sums().unwrap().to_vec().unwrap(), [3.0]);
}

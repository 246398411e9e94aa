use crate::testing::{Columns, Emulated, Sample, any_base, cases, on_devices};
use crate::{Base, Csr, Device, Error, I32, I64I32, Index, Pattern, Structure, Vector};

fn put<I: Index>(device: &Device, indices: &[i32]) -> Vector<I> {
    let bytes = |index: &i32| i64::from(*index).to_le_bytes()[..size_of::<I>()].to_vec();
    Vector::from_slice(
        device,
        &indices
            .iter()
            .map(|index| bytemuck::pod_read_unaligned(&bytes(index)))
            .collect::<Vec<I>>(),
    )
    .unwrap()
}

cases! {
    fn the_facts_of_a_pattern_match_their_definitions<T, X>(device: &Device) {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut kinds = std::collections::BTreeSet::new();
        for round in 0..60 {
            let lengths: Vec<_> = (0..if round < 57 { rng.usize(0..4) } else { 700 }).map(|_| rng.usize(0..4)).collect();
            let columns = if rng.bool() { Columns::Lower(2) } else { Columns::Near(2) };
            let sample = Sample::<T>::random(rng, &lengths, lengths.len().max(1), columns);
            let sample = if rng.bool() { sample.canonical() } else { sample };
            let host = sample.on::<X>(&Device::cpu(), any_base(rng));
            let (offsets, columns) = (Vector::from_slice(device, host.pattern().offsets()), Vector::from_slice(device, host.pattern().columns()));
            let pattern = Pattern::<X>::new(sample.shape, host.pattern().base(), offsets.unwrap(), columns.unwrap()).unwrap();
            let rows = || 0..lengths.len();
            let expected = [
                rows().all(|row| sample.row(row).map(|entry| entry.0).is_sorted_by(|a, b| a < b)),
                sample.entries().all(|entry| entry.0 <= entry.1) || sample.entries().all(|entry| entry.0 >= entry.1),
                rows().all(|row| sample.row(row).any(|entry| entry.0 == row)),
            ];
            assert_eq!([pattern.is_canonical(), pattern.is_triangular().unwrap(), pattern.has_full_diagonal().unwrap()], expected, "{sample:?}");
            kinds.extend(expected.into_iter().enumerate());
        }
        assert_eq!(kinds.len(), 6, "each fact was both true and false");
    }

    fn a_bad_structure_is_refused_with_its_place<T, X>(device: &Device) {
        let refusal = |base, offsets: &[i32], columns: &[i32]| {
            Pattern::<X>::new((2, 3), base, put(device, offsets), put(device, columns)).unwrap_err().to_string()
        };
        for column in [3, -1, 2_000_000_000, i32::MIN] {
            let expected = format!("invalid matrix at row 1, position 2: column {column} is outside the 3 columns, which count from 0");
            assert_eq!(refusal(Base::Zero, &[0, 1, 3], &[0, 1, column]), expected);
        }
        for (base, offsets, columns, expected) in [
            (Base::One, &[1, 2, 3][..], &[0, 3][..], " at row 0, position 0: column 0 is outside the 3 columns, which count from 1"),
            (Base::Zero, &[0, 2, 1], &[0], " at row 1: the offsets fall from 2 to 1"),
            (Base::Zero, &[0, -1, 1], &[0], " at row 0: the offsets fall from 0 to -1"),
            (Base::Zero, &[1, 1, 2], &[0], " at row 0: the first offset is 1, not the index base 0"),
            (Base::Zero, &[0, 1, 3], &[0, 1], " at row 1: the last offset is 3, but 2 entries end at 2"),
            (Base::Zero, &[0, 1], &[0], ": 2 rows need 3 row offsets, not 2"),
            (Base::Zero, &[], &[], ": 2 rows need 3 row offsets, not 0"),
        ] {
            assert_eq!(refusal(base, offsets, columns), format!("invalid matrix{expected}"));
        }
    }
}

#[test]
fn the_first_fault_of_a_large_matrix_is_the_one_named() {
    let mut columns = vec![0; 200_000];
    (columns[70_001], columns[190_000]) = (1, 1);
    let error = Pattern::<I32>::new(
        (100_000, 1),
        Base::Zero,
        (0..=100_000).map(|row| 2 * row).collect::<Vec<_>>(),
        columns,
    );
    assert!(matches!(
        error,
        Err(Error::InvalidMatrix { row: Some(35_000), position: Some(70_001), .. })
    ));
}

#[test]
fn values_must_match_the_pattern() {
    let error = Csr::<f32>::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0]).unwrap_err();
    assert_eq!(error.to_string(), "invalid matrix: 2 entries have 1 values");
}

#[test]
fn a_shape_too_large_names_the_wider_indices() {
    let error = Pattern::<I64I32>::new((0, 1 << 31), Base::Zero, vec![0], vec![]).unwrap_err();
    assert_eq!(error.to_string(), "2147483648 columns are too many for i32 indices; use I64");
    assert!(matches!(
        Pattern::<crate::I64>::new((usize::MAX, 1), Base::Zero, vec![0], vec![]),
        Err(Error::IndexOverflow { wider: None, .. })
    ));
}

#[test]
fn a_declared_structure_must_hold() {
    on_devices("f64", Emulated::At(32), |device| {
        let refusal = |cols, structure| {
            let a = Csr::<f64>::new((2, cols), vec![0, 1, 2], vec![1, 0], vec![1.0; 2]).unwrap();
            a.into_device(device).unwrap().with_structure(structure).unwrap_err().to_string()
        };
        assert_eq!(
            refusal(2, Structure::Symmetric),
            "invalid matrix at row 1, position 1: a Symmetric matrix stores one triangle, but (1, 0) is below the diagonal and (0, 1) above"
        );
        assert!(refusal(3, Structure::Triangular).contains("stores one triangle"));
        assert_eq!(
            refusal(3, Structure::Hermitian),
            "invalid matrix: a 2×3 matrix is not square, so not Hermitian"
        );
    });
}

#[test]
fn vectors_move_between_devices() {
    on_devices("i32", Emulated::At(32), |device| {
        let mut vector = Vector::zeros(device, 5).unwrap();
        let source = Vector::from(vec![1, 2, 3]).into_device(device).unwrap();
        vector.as_mut_slice().slice(2..4).copy_from(source.as_slice().slice(1..3)).unwrap();
        assert!(matches!(
            vector.as_mut_slice().copy_from(&source),
            Err(Error::ShapeMismatch { .. })
        ));
        assert_eq!(vector.as_slice().as_host().is_none(), device.is_gpu());
        assert_eq!(
            vector.into_device(&Device::cpu()).unwrap().into_vec().unwrap(),
            [0, 0, 2, 3, 0]
        );
    });
}

#[test]
fn devices_parse_by_name() {
    assert_eq!("cpu".parse(), Ok(Device::cpu()));
    assert_eq!("auto".parse(), Ok(Device::best()));
    for name in ["", "gpu", "cpu:0", "cuda:", "cuda:-1", "hip:x"] {
        assert!(matches!(name.parse::<Device>(), Err(Error::InvalidArgument { .. })), "{name}");
    }
    for name in ["cuda:999", "hip:999"] {
        assert!(matches!(name.parse::<Device>(), Err(Error::Unavailable { .. })), "{name}");
    }
}

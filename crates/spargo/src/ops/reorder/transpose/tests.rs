use fastrand::Rng;

use super::{buckets, pattern_into};
use crate::format::phases::CountOutput;
use crate::testing::{Columns, Sample, any_base, awkward_rows, cases, filling_size};
use crate::{Base, Csr, Device, Indices, Pattern, Scalar, Structure, Vector};

fn oracle<T: Scalar>(a: &Sample<T>, change: fn(T) -> T) -> Sample<T> {
    Sample::from_entries(
        (a.shape.1, a.shape.0),
        a.entries().map(|(row, column, value)| (column, row, change(value))),
    )
}

/// Checks the result of the buckets, which small matrices otherwise skip, and tells whether there is one.
fn buckets_suit<T: Scalar, X: Indices>(sample: &Sample<T>, device: &Device, base: Base) -> bool {
    let Some(gpu) = device.as_gpu().filter(|_| !sample.columns.is_empty()) else { return false };
    let (a, shape) = (sample.on::<X>(device, base), (sample.shape.1, sample.shape.0));
    let rows = a.pattern().view().rows_of_entries(gpu, Base::Zero).unwrap();
    let mut offsets = Vector::zeros(device, shape.0 + 1).unwrap();
    let (mut columns, mut values) =
        (Vector::zeros(device, a.nnz()).unwrap(), Vector::zeros(device, a.nnz()).unwrap());
    let out = CountOutput { base: Base::Zero, offsets: offsets.as_mut_slice() };
    let (from, to) =
        ((rows.as_slice(), a.values()), (columns.as_mut_slice(), values.as_mut_slice()));
    let failed = buckets::attempt(gpu, a.pattern().view(), from, out, to).unwrap();
    if failed.read::<u64, 1>().unwrap() != [0] {
        return false;
    }
    let pattern = Pattern::<X>::new(shape, Base::Zero, offsets, columns).unwrap();
    let found = Csr::from_pattern(pattern, values).unwrap();
    // Summing the repeats also sorts, so the order is checked first.
    assert!(Sample::of(&found).entries().map(|entry| (entry.0, entry.1)).is_sorted(), "{shape:?}");
    oracle(sample, |value| value).assert_is(&found.into_canonical().unwrap(), shape);
    true
}

cases! {
    fn empty_shapes_get_whole_offsets<T, X>(device: &Device) {
        for (rows, cols) in [(3, 0), (0, 3), (0, 0), (2, 5)] {
            let a = Sample::<T>::from_entries((rows, cols), []).on::<X>(device, Base::One);
            Sample { shape: (cols, rows), offsets: vec![0; cols + 1], columns: vec![], values: vec![] }.assert_is(&a.transpose().unwrap(), ());
        }
    }

    fn any_rows_and_any_width<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        // One, two and three passes of the sort, on either side of their limits.
        let widths = [1, 2, 256, 257, 3000, 65_536, 70_000, 512, 513, 262_144, 262_145].into_iter().cycle();
        for (index, ((name, lengths), cols)) in awkward_rows(rng).into_iter().zip(widths).enumerate() {
            let mut sample = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere);
            if let Some(last) = sample.columns.last_mut() {
                *last = cols - 1;
            }
            buckets_suit::<T, X>(&sample, device, any_base(rng));
            if index % 2 == 0 {
                oracle(&sample, |value| value).assert_is(&sample.on::<X>(device, any_base(rng)).transpose().unwrap(), name);
            } else {
                let a = sample.canonical().on::<X>(device, any_base(rng));
                oracle(&sample, T::conj).assert_is(&a.conjugate_transpose().unwrap(), name);
            }
        }
    }

    fn enough_to_fill_the_device<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let lengths = vec![20; filling_size(device) / 20];
        for (cols, columns) in [(100_000, Columns::Anywhere), (lengths.len(), Columns::Near(500))] {
            let sample = Sample::<T>::random(rng, &lengths, cols, columns).canonical();
            oracle(&sample, |value| value).assert_is(&sample.on::<X>(device, Base::Zero).transpose().unwrap(), cols);
        }
    }

    fn columns_that_move_along_with_the_rows<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(6);
        let lengths: Vec<_> = (0..if device.is_gpu() { 500 } else { 50_000 }).map(|_| rng.usize(..20)).collect();
        let mut sample = Sample::<T>::random(rng, &lengths, 70_000, Columns::Near(300));
        sample.shape.1 += 9;
        assert_eq!(buckets_suit::<T, X>(&sample, device, any_base(rng)), device.is_gpu());
        oracle(&sample, |value| value).assert_is(&sample.on::<X>(device, any_base(rng)).transpose().unwrap(), ());
    }

    fn buckets_take_columns_that_stay_near<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(7);
        let near = Sample::<T>::random(rng, &[9; 600], 900, Columns::Near(40));
        let scattered = Sample::random(rng, &[9; 500], 400_000, Columns::Anywhere);
        // The first bucket is more than a tile, and most others are empty.
        let crowded = Sample { shape: (1000, 2048), ..Sample::random(rng, &[5; 1000], 270, Columns::Anywhere) };
        for (sample, suits) in [(near, true), (crowded, true), (scattered, false)] {
            let a = sample.on::<X>(device, any_base(rng));
            oracle(&sample, |value| value).assert_is(&a.transpose().unwrap(), sample.shape);
            assert_eq!(buckets_suit::<T, X>(&sample, device, any_base(rng)), suits && device.is_gpu(), "{:?}", sample.shape);
        }
    }

    fn a_bucket_with_too_many_runs_or_entries_is_given_up<T, X>(device: &Device) {
        if !device.is_gpu() {
            return;
        }
        let rng = &mut Rng::with_seed(8);
        let narrow = Sample::<T>::random(rng, &[140_000], 1, Columns::Anywhere);
        let mut hub = Sample::random(rng, &[100; 2700], 2700, Columns::Near(50));
        hub.columns.iter_mut().step_by(1000).for_each(|column| *column = 0);
        for sample in [narrow, hub] {
            assert!(!buckets_suit::<T, X>(&sample, device, Base::Zero), "{:?}", sample.shape);
        }
    }

    fn a_symmetric_pattern_is_shared<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        for (index, (name, lengths)) in awkward_rows(rng).into_iter().enumerate() {
            let size = lengths.len() + 300;
            let half = Sample::<T>::random(rng, &lengths, size - 1, [Columns::Near(4), Columns::Anywhere][index % 2]);
            let images = half.entries().map(|(row, column, value)| (column, row, value + T::ONE));
            let whole = Sample::from_entries((size, size), half.entries().chain(images));
            // One entry with no image, which is met last, or whose image's row is empty.
            let stray = [(size - 1, 0, T::ONE), (0, size - 1, T::ONE)][index / 2 % 2];
            let nearly = Sample::from_entries(whole.shape, whole.entries().chain([stray]));
            for (sample, is_shared) in [(whole, true), (nearly, false)] {
                let a = sample.on::<X>(device, any_base(rng));
                let transposed = a.transpose().unwrap();
                oracle(&sample, |value| value).assert_is(&transposed, name);
                assert_eq!(transposed.pattern().view().identity() == a.pattern().view().identity(), is_shared, "{name}");
            }
        }
    }

    fn a_pattern_alone_into_another_base<T, X>(device: &Device) {
        let sample = Sample::<T>::random(&mut Rng::with_seed(3), &[7; 60], 300, Columns::Anywhere).canonical();
        let (a, expected) = (sample.unaligned::<X>(device, Base::One), oracle(&sample, |value| value));
        let (mut offsets, mut columns) = (Vector::zeros(device, 301).unwrap(), Vector::zeros(device, sample.columns.len()).unwrap());
        pattern_into(a.view().pattern(), CountOutput { base: Base::Zero, offsets: offsets.as_mut_slice() }, columns.as_mut_slice()).unwrap();
        let pattern = Pattern::<X>::new((300, 60), Base::Zero, offsets, columns).unwrap();
        expected.assert_is(&Csr::from_pattern(pattern, Vector::from_slice(device, &expected.values).unwrap()).unwrap(), ());
    }

    fn one_stored_triangle_stands_for_the_whole<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(4);
        for (structure, mirror) in [(Structure::Symmetric, (|value| value) as fn(T) -> T), (Structure::Hermitian, T::conj)] {
            let sample = Sample::<T>::random(rng, &[4; 50], 50, Columns::Lower(9));
            let images = sample.entries().filter(|entry| entry.0 != entry.1).map(|(row, column, value)| (column, row, mirror(value)));
            let whole = Sample::from_entries(sample.shape, sample.entries().chain(images));
            let a = sample.on::<X>(device, any_base(rng)).with_structure(structure).unwrap();
            oracle(&whole, T::conj).assert_is(&a.conjugate_transpose().unwrap().into_general().unwrap(), structure);
            whole.assert_is(&a.into_general().unwrap(), structure);
        }
    }
}

use fastrand::Rng;

use super::Pick;
use crate::testing::{Columns, Sample, any_base, assert_same, awkward_rows, cases, reals};
use crate::{Base, Csr, Device, Error, I32, Index, Scalar, Structure, Vector};

fn plain<T: Scalar>(a: &Sample<T>, rows: &[usize], columns: &[usize]) -> Sample<T> {
    let mut places = vec![Vec::new(); a.shape.1];
    columns.iter().enumerate().for_each(|(place, &column)| places[column].push(place));
    let mut entries = Vec::new();
    for (i, &row) in rows.iter().enumerate() {
        a.row(row).for_each(|(column, value)| {
            entries.extend(places[column].iter().map(|&j| (i, j, value)))
        });
    }
    Sample::from_entries((rows.len(), columns.len()), entries)
}

/// One of each kind of list: ascending, shuffled, with repeats, and empty.
fn lists(rng: &mut Rng, count: usize) -> [Vec<usize>; 4] {
    let ascending: Vec<_> = (0..count).filter(|_| rng.u8(..4) > 0).collect();
    let mut shuffled = ascending.clone();
    rng.shuffle(&mut shuffled);
    [ascending, shuffled, (0..count + 2).map(|_| rng.usize(..count)).collect(), Vec::new()]
}

/// The list on a device, with some indices counted from the end.
fn listed(device: &Device, list: &[usize], count: usize) -> Vector<i64> {
    let signed = |&index: &usize| index as i64 - if index % 3 == 0 { count as i64 } else { 0 };
    Vector::from_slice(device, &list.iter().map(signed).collect::<Vec<_>>()).unwrap()
}

cases! {
    fn lists_of_rows_and_columns_match_their_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (turn, (name, lengths)) in awkward_rows(rng).into_iter().enumerate().step_by(2).chain([(1, ("a hub", vec![4, 50_000, 1]))]) {
            let (height, width) = (lengths.len(), 2 * lengths.iter().max().unwrap() + 40);
            if device.is_gpu() && width > 20_000 {
                continue; // Only the CPU treats such a row differently.
            }
            let sample = Sample::<T>::random(rng, &lengths, width, Columns::Anywhere);
            let (a, mut rows) = (sample.on::<X>(device, any_base(rng)), lists(rng, height));
            rows.rotate_left(turn / 2 % 3);
            for (rows, columns) in rows.iter().zip(lists(rng, width)) {
                let found = a.select(&listed(device, rows, height), &listed(device, &columns, width)).unwrap();
                plain(&sample.canonical(), rows, &columns).assert_is(&found, name);
            }
        }
    }

    fn ranges_and_steps_match_their_lists<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let lengths: Vec<_> = (0..70).map(|_| rng.usize(..40)).collect();
        let sample = Sample::<T>::random(rng, &lengths, 70, Columns::Anywhere).canonical();
        let a = sample.on::<X>(device, any_base(rng));
        let steps = [(0, 1, 70), (9, 1, 33), (69, -2, 30), (3, 5, 14), (70, 1, 0)];
        let pick = |(start, step, len)| Pick::Steps { start, step, len };
        let list = |(start, step, len): (usize, isize, usize)| (0..len as isize).map(|at| start.wrapping_add_signed(step * at)).collect::<Vec<_>>();
        for rows in steps {
            for columns in steps {
                plain(&sample, &list(rows), &list(columns)).assert_is(&a.select(pick(rows), pick(columns)).unwrap(), (rows, columns));
            }
        }
        let found: Vec<_> = a.pattern().row_lengths().unwrap().to_vec().unwrap().into_iter().map(Index::to_usize).collect();
        assert_same(&found, &(0..70).map(|row| sample.row(row).count()).collect::<Vec<_>>(), "lengths");
    }

    fn a_list_of_rows_is_not_paired_with_a_slice<T, X>(device: &Device) {
        let a = Sample::<T>::from_dense(3, &reals(&[1, 0, 2, 0, 3, 0, 4, 0, 5])).on::<X>(device, Base::Zero);
        let found = a.select(&listed(device, &[2, 0], 3), Pick::Steps { start: 0, step: 2, len: 2 }).unwrap();
        Sample::from_dense(2, &reals(&[4, 5, 1, 2])).assert_is(&found, ());
    }

    fn bands_hold_their_diagonals<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let sample = Sample::<T>::random(rng, &[9; 50], 31, Columns::Anywhere);
        let a = sample.on::<X>(device, any_base(rng));
        let band = |from: i64, to: i64| {
            let inside = |entry: &(usize, usize, T)| (from..=to).contains(&(entry.1 as i64 - entry.0 as i64));
            Sample::from_entries(sample.shape, sample.entries().filter(inside))
        };
        band(i64::MIN, 0).assert_is(&a.band(..=0).unwrap(), "lower");
        band(1, i64::MAX).assert_is(&a.band(1..).unwrap(), "upper");
        band(-20, 2).assert_is(&a.band(-20..3).unwrap(), "band");
        for (from, to) in [(5, -5), (i64::MIN, i64::MAX), (31, 99), (-99, -49)] {
            band(from, to).assert_is(&a.band(from..=to).unwrap(), (from, to));
        }
    }

    fn the_first_stray_index_is_named<T, X>(device: &Device) {
        let a = Csr::<T, X>::identity(device, 3).unwrap();
        for stray in [3, -4, i64::MAX, i64::MIN, 1 << 32] {
            let mut list = vec![-3; 900];
            (list[300], list[800]) = (stray, 7);
            let message = a.select(.., &Vector::from_slice(device, &list).unwrap()).unwrap_err().to_string();
            assert_eq!(message, format!("index: column {stray}, at place 300, is outside the 3 columns"));
        }
        assert_eq!(a.select(1..4, ..).unwrap_err().to_string(), "index: row 3, at place 2, is outside the 3 rows");
    }
}

#[test]
fn a_submatrix_sees_both_triangles() {
    let half =
        Sample::<f64>::from_dense(2, &reals(&[1, 2, 0, 3])).on::<I32>(&Device::cpu(), Base::One);
    let found = half.with_structure(Structure::Symmetric).unwrap().select(1..2, ..).unwrap();
    assert_eq!(found.values().to_vec().unwrap(), [2.0, 3.0]);
}

#[test]
fn repeated_rows_that_outgrow_the_offsets_are_an_error() {
    let row =
        Sample::<f32>::from_dense(50_000, &vec![1.0; 50_000]).on::<I32>(&Device::cpu(), Base::Zero);
    assert!(matches!(row.select(&vec![0; 50_000], ..), Err(Error::IndexOverflow { .. })));
}

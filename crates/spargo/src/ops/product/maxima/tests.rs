use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, assert_same, awkward_rows, cases, real};
use crate::{Among, Csr, Extreme, Index, Indices, Scalar, Structure};

/// The largest of each line's stored items and, unless those fill it, of zero.
fn plain<T: Scalar>(lines: usize, len: usize, entries: impl Iterator<Item = (usize, T)>) -> Vec<T> {
    let mut items = vec![Vec::new(); lines];
    entries.for_each(|(line, value)| items[line].push(value));
    let largest = |mut items: Vec<T>| {
        items.extend((items.len() < len).then_some(T::ZERO));
        items.into_iter().max_by(|a, b| a.to_re_im().partial_cmp(&b.to_re_im()).unwrap()).unwrap()
    };
    items.into_iter().map(largest).collect()
}

fn assert_maxima<T: Scalar, X: Indices>(a: &Csr<T, X>, whole: &Sample<T>, name: &str) {
    let (whole, (rows, columns)) = (whole.canonical(), whole.shape);
    let of_rows = plain(rows, columns, whole.entries().map(|(row, _, value)| (row, value)));
    let of_columns =
        plain(columns, rows, whole.entries().map(|(_, column, value)| (column, value)));
    assert_same(&a.row_maxima().unwrap().to_vec().unwrap(), &of_rows, name);
    assert_same(&a.column_maxima().unwrap().to_vec().unwrap(), &of_columns, name);
}

cases! {
    fn maxima_match_their_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().skip(1).step_by(3) {
            let sample = Sample::<T>::random(rng, &lengths, 3000, Columns::Anywhere);
            assert_maxima(&sample.on::<X>(device, any_base(rng)), &sample, name);
        }
    }

    fn only_a_full_line_has_a_negative_maximum<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for width in [1, 5, 9000] {
            let row = |len: usize| (0..len).map(|at| (at, real::<T>(at as f64 % 7.0 - 9.0)));
            let sample = Sample::from_rows(width, [width, width - 1, width].map(row));
            assert_maxima(&sample.on::<X>(device, any_base(rng)), &sample, "negative rows");
        }
    }

    fn an_extreme_is_found_in_its_first_column<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        for (width, rows) in [(1, 20), (4, 200), (700, 12)] {
            let lengths: Vec<_> = (0..rows).map(|_| rng.usize(..=9 * width) >> rng.u32(..5)).collect();
            let mut sample = Sample::<T>::random(rng, &lengths, width, Columns::Anywhere).canonical();
            sample.values.iter_mut().for_each(|value| *value = real(rng.i8(-1..=0)));
            let a = sample.on::<X>(device, any_base(rng));
            for (extreme, sign) in [(Extreme::Max, -1.0), (Extreme::Min, 1.0)] {
                for among in [Among::All, Among::Stored] {
                    let best = |row| {
                        let mut items = vec![(among == Among::All).then_some(T::ZERO); width];
                        sample.row(row).for_each(|(column, value)| items[column] = Some(value));
                        let items = items.into_iter().enumerate().filter_map(|(column, item)| Some((item?, column)));
                        items.min_by_key(|item| (sign * item.0.to_re_im().0) as i8).unwrap_or((T::ZERO, 0))
                    };
                    let found = a.row_extremes(extreme, among).unwrap();
                    let columns = found.columns.to_vec().unwrap().into_iter().map(Index::to_usize);
                    let found: Vec<_> = found.values.to_vec().unwrap().into_iter().zip(columns).collect();
                    assert_same(&found, &(0..rows).map(best).collect::<Vec<_>>(), (width, extreme, among));
                }
            }
        }
    }

    fn one_triangle_stands_for_both<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let half = Sample::<T>::random(rng, &[5; 40], 40, Columns::Lower(6));
        let image = half.entries().filter(|entry| entry.0 != entry.1).map(|(row, column, value)| (column, row, value.conj()));
        let a = half.on::<X>(device, any_base(rng)).with_structure(Structure::Hermitian).unwrap();
        assert_maxima(&a, &Sample::from_entries(half.shape, half.entries().chain(image)), "one triangle");
    }

    fn nan_wins_wherever_it_stands<T, X>(device: &Device) {
        let row = |nan: usize| (0..70).map(move |at| (at, real::<T>(if at == nan { f64::NAN } else { f64::INFINITY })));
        let a = Sample::from_rows(99, (0..70).map(row)).on::<X>(device, any_base(&mut Rng::with_seed(4)));
        assert!(a.row_maxima().unwrap().to_vec().unwrap().iter().all(|maximum| maximum.to_re_im().0.is_nan()));
    }
}

#[test]
fn a_maximum_of_nothing_is_refused() {
    let a = Csr::<f32>::new((2, 0), vec![0, 0, 0], vec![], vec![]).unwrap();
    assert!(a.row_maxima().unwrap_err().to_string().contains("it has no columns"));
    assert!(a.column_maxima().unwrap().is_empty());
}

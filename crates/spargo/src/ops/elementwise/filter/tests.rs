use std::collections::HashMap;

use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, awkward_rows, cases, filling_size, real, reals};
use crate::{Base, Csr, Scalar};

fn product<T: Scalar>(a: &Sample<T>, b: &Sample<T>) -> Sample<T> {
    let b = b.canonical();
    let others: HashMap<_, _> =
        b.entries().map(|(row, column, value)| ((row, column), value)).collect();
    let a = a.canonical();
    let products = a.entries().filter_map(|(row, column, value)| {
        Some((row, column, value * *others.get(&(row % b.shape.0, column % b.shape.1))?))
    });
    Sample::from_entries(a.shape, products)
}

cases! {
    fn products_are_where_both_have_entries<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let one_long_row = ("one long row", vec![3, filling_size(device).min(90_000), 0, 70]);
        for (name, mut lengths) in awkward_rows(rng).into_iter().step_by(3).chain([one_long_row, ("no rows", vec![])]) {
            let width = 2 * lengths.iter().max().unwrap_or(&0) + 3;
            let first = Sample::<T>::random(rng, &lengths, width, Columns::Anywhere);
            let a = first.on::<X>(device, any_base(rng));
            let column: Vec<_> = lengths.iter().map(|_| rng.usize(..2)).collect();
            rng.shuffle(&mut lengths);
            for (lengths, width) in [(&lengths[..], width), (&[width], width), (&column, 1), (&[1], 1)] {
                let second = Sample::<T>::random(rng, lengths, width, Columns::Anywhere);
                let found = a.multiply_entries(&second.on::<X>(device, any_base(rng))).unwrap();
                product(&first, &second).assert_is(&found, (name, second.shape));
            }
        }
    }

    fn nan_times_an_absent_entry_is_absent_in_both_orders<T, X>(device: &Device) {
        let matrix = |items: &[f64]| Sample::<T>::from_dense(2, &reals(items)).on::<X>(device, Base::Zero);
        let (a, b) = (matrix(&[2.0, 0.0, f64::NAN, 3.0]), matrix(&[5.0, f64::NAN, 0.0, f64::INFINITY]));
        let values = vec![real(10), real::<T>(3) * real(f64::INFINITY)];
        let expected = Sample { shape: (2, 2), offsets: vec![0, 1, 2], columns: vec![0, 1], values };
        expected.assert_is(&a.multiply_entries(&b).unwrap(), "A first");
        expected.assert_is(&b.multiply_entries(&a).unwrap(), "B first");
    }
}

#[test]
fn shapes_that_do_not_broadcast_are_refused() {
    let empty = |width| Csr::<f32>::new((1, width), vec![0, 0], vec![], vec![]).unwrap();
    let message = empty(3).multiply_entries(&empty(2)).unwrap_err().to_string();
    assert_eq!(message, "multiply: inconsistent shapes: A is 1×3 but B is 1×2");
}

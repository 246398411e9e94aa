use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, assert_same, awkward_rows, cases};
use crate::{Csr, Index, Vector};

fn plain<I: Index>(indices: Vector<I>) -> Vec<usize> {
    indices.to_vec().unwrap().into_iter().map(Index::to_usize).collect()
}

cases! {
    fn coordinates_and_other_shapes_keep_the_order_of_the_items<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().skip(1).step_by(4) {
            let sample = Sample::<T>::random(rng, &lengths, 60, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            let (rows, columns) = a.pattern().coordinates().unwrap();
            assert_same(&plain(rows), &sample.entries().map(|entry| entry.0).collect::<Vec<_>>(), name);
            assert_same(&plain(columns), &sample.columns, name);

            let shape = (lengths.len() * 5, 12);
            let moved = sample.entries().map(|(row, column, value)| (row * 5 + column / 12, column % 12, value));
            Sample::from_entries(shape, moved).assert_is(&a.reshape(shape).unwrap(), name);
        }
    }
}

#[test]
fn another_number_of_items_is_refused() {
    let a = Csr::<f32>::new((1, 6), vec![0, 0], vec![], vec![]).unwrap();
    assert_eq!(a.reshape((4, 2)).unwrap_err().to_string(), "reshape: 1×6 items do not make 4×2");
}

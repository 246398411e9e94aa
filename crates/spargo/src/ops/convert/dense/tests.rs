use fastrand::Rng;

use crate::testing::{
    Columns, DENSE_SHAPES, Placed, Sample, any_base, assert_same, by_rows, cases, complexes, real,
    small_values,
};
use crate::{Base, Csr, DenseView, Layout, Structure};

cases! {
    fn a_dense_matrix_loses_only_its_zeros<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for shape @ (rows, cols) in DENSE_SHAPES {
            let mut items = small_values::<T>(rng, rows * cols);
            items.iter_mut().filter(|_| rng.u8(..) < 200).for_each(|item| *item = -T::ZERO);
            items.iter_mut().take(1).for_each(|item| *item = real(f64::NAN));
            let entries = |row: usize| (0..cols).zip(items[row * cols..].iter().copied()).filter(|entry| entry.1 != T::ZERO);
            let dense = Placed::anyhow(rng, device, shape, &items);
            Sample::from_rows(cols, (0..rows).map(entries)).assert_is(&Csr::<T, X>::from_dense(dense.view()).unwrap(), shape);
        }
    }

    fn a_sparse_matrix_spreads_out_with_its_repeats_summed<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for ((rows, cols), layout) in DENSE_SHAPES.into_iter().zip([Layout::ColumnMajor, Layout::RowMajor].into_iter().cycle()) {
            let lengths: Vec<_> = (0..rows).map(|_| rng.usize(..=cols.min(9))).collect();
            let sample = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere);
            let mut expected = vec![T::ZERO; rows * cols];
            sample.entries().for_each(|(row, column, value)| expected[row * cols + column] += value);
            let dense = sample.on::<X>(device, any_base(rng)).to_dense(layout).unwrap();
            assert_eq!(dense.layout(), layout);
            assert_same(&by_rows(&dense), &expected, (rows, cols));
        }
        let upper = Sample::<T>::from_dense(2, &complexes(&[(1, 0), (2, 3), (0, 0), (4, 0)]));
        let a = upper.on::<X>(device, Base::Zero).with_structure(Structure::Hermitian).unwrap();
        assert_eq!(by_rows(&a.to_dense(Layout::RowMajor).unwrap()), complexes(&[(1, 0), (2, 3), (2, -3), (4, 0)]));
    }
}

#[test]
fn an_array_that_does_not_hold_the_matrix_is_refused() {
    let items = &[0.0; 7];
    let results = [
        (DenseView::new((2, 3), Layout::RowMajor, items), "needs 6 items, not 7"),
        (DenseView::strided((2, 3), Layout::RowMajor, 5, items), "needs 8 items, not 7"),
        (DenseView::strided((2, 3), Layout::ColumnMajor, 1, items), "at least 2, not 1"),
        (DenseView::new((usize::MAX, 3), Layout::RowMajor, items), "items, not 7"),
    ];
    for (result, ending) in results {
        let message = result.unwrap_err().to_string();
        assert!(message.ends_with(ending), "{message}");
    }
}

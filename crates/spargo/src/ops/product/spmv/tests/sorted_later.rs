//! Foreign rows that are sorted in place after the analysis, as rocALUTION and MFEM sort them.
#![allow(unsafe_code)]

use fastrand::Rng;

use super::{cpu_plans, oracle};
use crate::testing::{Columns, Sample, assert_same, cases, filling_size, small_values};
use crate::{
    Base, CsrView, Device, Index, Indices, Op, PatternView, Scalar, SpmvPlan, Structure, Vector,
};

fn sorted<T: Scalar>(sample: &Sample<T>) -> Sample<T> {
    let mut entries: Vec<_> = sample.entries().collect();
    entries.sort_by_key(|&(row, column, _)| (row, column));
    let (columns, values) = entries.into_iter().map(|(_, column, value)| (column, value)).unzip();
    Sample { shape: sample.shape, offsets: sample.offsets.clone(), columns, values }
}

/// Analyses `before`, sorts its rows where they lie, and checks a product. Gives the plan's strategy.
fn check<T: Scalar, X: Indices>(
    device: &Device,
    before: &Sample<T>,
    (structure, op): (Structure, Op),
) -> &'static str {
    fn indices<I: Index>(device: &Device, items: &[usize]) -> Vector<I> {
        let items: Vec<_> = items.iter().map(|&item| I::from_usize(item)).collect();
        Vector::from_slice(device, &items).unwrap()
    }
    let (after, (rows, cols)) = (sorted(before), before.shape);
    let offsets = indices::<X::Offset>(device, &before.offsets);
    let mut columns = indices::<X::Column>(device, &before.columns);
    let values = Vector::from_slice(device, &after.values).unwrap();
    let with_view = |columns: &Vector<_>, work: &mut dyn FnMut(CsrView<'_, T, X>)| {
        let (offsets, columns) = (offsets.as_slice(), columns.as_slice());
        // SAFETY: samples are valid matrices, and sorting is all that changes.
        let pattern =
            unsafe { PatternView::new_unchecked(after.shape, Base::Zero, offsets, columns) };
        work(CsrView::new(pattern.unwrap(), &values).unwrap().assume_structure(structure).unwrap())
    };

    let mut plan = None;
    with_view(&columns, &mut |a| plan = SpmvPlan::with_op(a, op).ok());
    let plan = plan.unwrap();
    columns.as_mut_slice().copy_from(indices(device, &after.columns).as_slice()).unwrap();

    let (x_len, y_len) = if op == Op::None { (cols, rows) } else { (rows, cols) };
    let x = small_values::<T>(&mut Rng::with_seed(1), x_len);
    let expected = oracle(op, structure, T::ONE, &after, &x, T::ZERO, &vec![T::ZERO; y_len]);
    let (x, mut y) =
        (Vector::from_slice(device, &x).unwrap(), Vector::zeros(device, y_len).unwrap());
    with_view(&columns, &mut |a| plan.run(T::ONE, a, &x, T::ZERO, &mut y).unwrap());
    assert_same(&y.into_vec().unwrap(), &expected, (plan.strategy(), structure, op));
    plan.strategy()
}

const PLAIN: (Structure, Op) = (Structure::General, Op::None);

cases! {
    fn no_coding_is_spoilt_by_sorting<T, X>(device: &Device) {
        let (rng, size) = (&mut Rng::with_seed(20), filling_size(device).max(100_000));
        let lengths: Vec<_> = (0..size / 40).map(|_| rng.usize(..90)).collect();
        let banded = Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Lower(60));
        let local = Sample::random(rng, &lengths, 100_000, Columns::Near(20_000));
        let mut skewed = Sample::random(rng, &lengths, size, Columns::Anywhere);
        skewed.columns.iter_mut().step_by(3).for_each(|column| *column -= *column % (size / 500));
        let transposed = (Structure::General, Op::Transpose);
        let symmetric = (Structure::Symmetric, Op::None);
        for (sample, form) in [(&banded, PLAIN), (&banded, transposed), (&banded, symmetric), (&local, PLAIN), (&skewed, transposed)] {
            check::<T, X>(device, sample, form);
        }

        // Sorted rows keep their codes, repeats and all, but one pair out of order is noticed.
        let mut nearly = sorted(&banded);
        let coded = check::<T, X>(device, &nearly, PLAIN);
        assert_eq!(coded, SpmvPlan::new(&nearly.on::<X>(device, Base::Zero)).unwrap().strategy());
        let at = (1..nearly.columns.len()).rfind(|&at| nearly.columns[at - 1] < nearly.columns[at] && !nearly.offsets.contains(&at)).unwrap();
        nearly.columns.swap(at - 1, at);
        assert_ne!(check::<T, X>(device, &nearly, PLAIN), coded);
    }
}

#[test]
fn no_strategy_of_the_cpu_is_spoilt_by_sorting() {
    for (_, sample) in cpu_plans::samples::<f64>(&mut Rng::with_seed(21)) {
        check::<f64, crate::I32>(&Device::cpu(), &sample, PLAIN);
    }
}

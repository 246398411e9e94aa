use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Rules, factor_in_place};
use crate::algo::reduce::widened;
use crate::ops::triangular::analysis::first_reported;
use crate::ops::triangular::substitute::Substitution;
use crate::testing::{Columns, Sample, any_base, cases, real, reals};
use crate::{Base, Complex, Device, I32, Indices, Scalar};

pub type Entries = BTreeMap<(usize, usize), Complex<f64>>;

/// A canonical matrix with a dominant diagonal.
pub fn dominant<T: Scalar>(
    rng: &mut Rng,
    lengths: &[usize],
    columns: Columns,
    is_hermitian: bool,
) -> Sample<T> {
    let n = lengths.len();
    let mut entries: Vec<_> = Sample::<T>::random(rng, lengths, n, columns)
        .entries()
        .filter(|entry| entry.0 != entry.1)
        .collect();
    if is_hermitian {
        entries.extend(
            entries.clone().into_iter().map(|(row, column, value)| (column, row, value.conj())),
        );
    }
    let mut diagonal = vec![1.0; n];
    entries.iter().for_each(|&(row, _, value)| diagonal[row] += widened(value).l1_norm());
    entries.extend((0..n).map(|row| (row, row, real(diagonal[row]))));
    Sample::from_entries((n, n), entries)
}

/// The definition: eliminate column by column, and drop what falls outside the pattern. With `is_cholesky`,
/// the lower triangle is then rescaled to Cholesky's, and the upper one is A's.
pub fn plain<T: Scalar>(a: &Sample<T>, is_cholesky: bool) -> Entries {
    let given: Entries =
        a.entries().map(|(row, column, value)| ((row, column), widened(value))).collect();
    let (mut lu, n) = (given.clone(), a.shape.0);
    for k in 0..n {
        let upper: Vec<_> =
            lu.range((k, k + 1)..(k, n)).map(|(at, &value)| (at.1, value)).collect();
        for row in (k + 1..n).filter(|&row| given.contains_key(&(row, k))) {
            let factor = lu[&(row, k)] / lu[&(k, k)];
            lu.insert((row, k), factor);
            for &(column, value) in &upper {
                lu.entry((row, column)).and_modify(|entry| *entry -= factor * value);
            }
        }
    }
    let cholesky = |(&(row, column), &value): (&(usize, usize), &Complex<f64>)| {
        let below = if row == column { Complex::ONE } else { lu[&(row, column)] };
        ((row, column), if column > row { value } else { below * lu[&(column, column)].sqrt() })
    };
    if is_cholesky { given.iter().map(cholesky).collect() } else { lu }
}

#[track_caller]
pub fn assert_near<T: Scalar>(
    found: &[T],
    expected: impl IntoIterator<Item = Complex<f64>>,
    context: impl std::fmt::Debug,
) {
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "{context:?}");
    for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let is_near = (widened(found) - expected).norm()
            <= 200.0 * T::DTYPE.epsilon() * expected.norm().max(1.0);
        assert!(is_near, "item {at} is {found:?}, not {expected}, for {context:?}");
    }
}

/// The values that the factorisation leaves, and its first bad row.
fn factored<T: Scalar, X: Indices>(
    device: &Device,
    a: &Sample<T>,
    base: Base,
    rules: Rules,
) -> (Vec<T>, Option<usize>) {
    let (pattern, mut values) = a.on::<X>(device, base).into_parts();
    let lower = Substitution::new(pattern.view(), true, false).unwrap();
    let bad_row = first_reported(device, &mut |bad_row| {
        factor_in_place(&lower, (pattern.view(), values.as_mut_slice()), rules, bad_row)
    });
    (values.into_vec().unwrap(), bad_row.unwrap())
}

cases! {
    fn factors_match_their_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let shapes = [
            ("nothing", vec![], Columns::Anywhere),
            ("a band", vec![4; 150], Columns::Near(3)),
            ("short rows", (0..300).map(|_| rng.usize(0..5)).collect(), Columns::Anywhere),
            ("nearly dense", vec![30; 40], Columns::Anywhere),
            ("hubs", (0..700).map(|row| if row % 698 == 1 { 2500 } else { 1 }).collect(), Columns::Near(700)),
        ];
        for (name, lengths, columns) in shapes {
            for is_cholesky in [false, true] {
                let a = dominant::<T>(rng, &lengths, columns, is_cholesky || name == "hubs");
                let rules = Rules { is_cholesky, is_strict: true, ..Rules::default() };
                let (values, bad_row) = factored::<T, X>(device, &a, any_base(rng), rules);
                assert_near(&values, plain(&a, is_cholesky).into_values(), (name, is_cholesky));
                assert_eq!(bad_row, None);
            }
        }
    }

    fn each_rule_treats_a_bad_pivot_its_own_way<T, X>(device: &Device) {
        let lu = Rules::default();
        let (cholesky, boost) = (Rules { is_cholesky: true, ..lu }, Some((0.5, 2.0.into())));
        let cases: [(_, &[i8], &[f64], _); 9] = [
            (lu, &[1, 2, 0, 2, 4, 1, 0, 1, 3], &[1.0, 2.0, 2.0, 0.0, 1.0, 1.0, 2.0], Some(1)),
            (Rules { boost, ..lu }, &[1, 2, 0, 2, 4, 1, 0, 1, 3], &[1.0, 2.0, 2.0, 2.0, 1.0, 0.5, 2.5], None),
            (lu, &[0, 2, 3, 4], &[2.0, 3.0, -2.0], Some(0)),
            (Rules { shift: 0.5, ..lu }, &[-2, 4, 2, 2], &[-4.0, 4.0, -0.5, 5.0], None),
            (cholesky, &[4, 9, 6, 5], &[2.0, 9.0, 3.0, 2.0], None),
            (Rules { is_strict: true, ..cholesky }, &[4, 9, 6, 5], &[2.0, 9.0, 3.0, 2.0], Some(1)),
            (cholesky, &[4, 0, 6, 9], &[2.0, 3.0, 0.0], Some(1)),
            (cholesky, &[0, 7, 3, 13], &[7.0, 3.0, 2.0], Some(0)),
            (Rules { shift: 3.0, ..cholesky }, &[1, 9, 8, 5], &[2.0, 9.0, 4.0, 2.0], None),
        ];
        for (rules, dense, values, bad_row) in cases {
            let a = Sample::<T>::from_dense(dense.len().isqrt(), &reals(dense));
            assert_eq!(factored::<T, X>(device, &a, Base::One, rules), (reals(values), bad_row), "{rules:?} for {dense:?}");
        }
    }

    fn a_nan_ends_and_is_reported<T, X>(device: &Device) {
        let mut a = dominant::<T>(&mut Rng::with_seed(2), &[4; 60], Columns::Near(2), true);
        bytemuck::bytes_of_mut(&mut a.values[a.offsets[7]]).fill(u8::MAX);
        for is_cholesky in [false, true] {
            let rules = Rules { is_cholesky, is_strict: true, ..Rules::default() };
            assert_eq!(factored::<T, X>(device, &a, Base::Zero, rules).1, Some(7));
        }
    }
}

#[test]
fn a_hub_does_not_make_the_work_quadratic() {
    let n = 400_000;
    for (hub, is_cholesky) in [(0, false), (n / 2, false), (n / 2, true)] {
        let spokes =
            (0..n).flat_map(|at| [(at, hub, 1.0), (hub, at, 1.0), (at, at, 2.0 * n as f64)]);
        let (a, rules) =
            (Sample::from_entries((n, n), spokes), Rules { is_cholesky, ..Rules::default() });
        assert_eq!(factored::<f64, I32>(&Device::cpu(), &a, Base::Zero, rules).1, None);
    }
}

#[test]
fn rows_that_are_not_sorted_are_refused() {
    let a = Sample::from_rows(2, [vec![(1, 1.0), (0, 1.0)], vec![(1, 1.0)]]);
    let (pattern, mut values) = a.on::<I32>(&Device::cpu(), Base::Zero).into_parts();
    let lower = Substitution::new(pattern.view(), true, false).unwrap();
    let refusal = factor_in_place(
        &lower,
        (pattern.view(), values.as_mut_slice()),
        Rules::default(),
        (&mut [0]).into(),
    );
    assert_eq!(refusal.unwrap_err().to_string(), "ilu0: the rows are not sorted");
}

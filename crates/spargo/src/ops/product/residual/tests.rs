use fastrand::Rng;

use super::{Residual, Term, residual};
use crate::algo::reduce::widened;
use crate::base::precision;
use crate::testing::{
    BlockSample, Columns, Sample, any_base, any_block, assert_same, awkward_rows, cases, exact,
    exact_residual, fraction, inexact_values, real, row_size, small_values,
};
use crate::{BsrView, Indices, Scalar, Slice, Vector};

/// The residual, its errors and the rows' sizes.
fn computed<T: Scalar, X: Indices>(
    b: Slice<'_, T>,
    terms: (Term<'_, T, X>, Option<Term<'_, T, X>>),
) -> [Vec<T>; 3] {
    let mut vectors = [(); 3].map(|()| Vector::unwritten(b.device(), b.len()).unwrap());
    let [values, errors, row_sizes] = vectors.each_mut().map(Vector::as_mut_slice);
    residual(b, terms, Residual { values, errors, row_sizes }).unwrap();
    vectors.map(|vector| vector.into_vec().unwrap())
}

fn plain<T: Scalar>(a: &Sample<T>, b: &[T], x: &[T]) -> Vec<T> {
    let mut r = b.to_vec();
    a.entries().for_each(|(row, column, value)| r[row] += -(value * x[column]));
    r
}

cases! {
    fn whole_numbers_are_exact_in_one_term_or_two<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (index, (name, lengths)) in awkward_rows(rng).into_iter().skip(1).step_by(3).enumerate() {
            let samples = [50, 7].map(|cols| Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere));
            let (b, xs) = (small_values::<T>(rng, lengths.len()), [50, 7].map(|len| small_values::<T>(rng, len)));
            let matrices = samples.each_ref().map(|sample| sample.on::<X>(device, any_base(rng)));
            let vectors = [&xs[0], &xs[1], &b].map(|items| Vector::from_slice(device, items).unwrap());
            let [first, second] = [0, 1].map(|at| (BsrView::of_entries(matrices[at].view()), vectors[at].as_slice()));
            let terms = 0..1 + index % 2;

            let [values, errors, sizes] = computed(vectors[2].as_slice(), (first, (terms.len() == 2).then_some(second)));
            assert_same(&values, &terms.clone().fold(b, |r, at| plain(&samples[at], &r, &xs[at])), name);
            for row in 0..lengths.len() {
                assert!(widened(errors[row]).re <= 1e-15 * widened(values[row]).l1_norm(), "{name}");
                assert_eq!(sizes[row], real(terms.clone().map(|at| row_size(&samples[at], row)).fold(0.0, f64::max)), "{name}");
            }
        }
    }

    fn blocks_skip_their_padding<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..8 {
            let block = any_block(rng);
            let sample = BlockSample::<T>::random(rng, &[4, 0, 7, 5], 4, block, false);
            let [b, x] = [sample.shape.0, sample.shape.1].map(|len| small_values::<T>(rng, len));
            let (a, vectors) = (sample.on::<X>(device, any_base(rng)), [&b, &x].map(|items| Vector::from_slice(device, items).unwrap()));
            let [values, ..] = computed(vectors[0].as_slice(), ((a.view(), vectors[1].as_slice()), None));
            assert_same(&values, &plain(&sample.entries(), &b, &x), block);
        }
    }

    fn what_cancels_is_within_a_tight_bound_of_the_exact_residual<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let mut sample = Sample::<T>::random(rng, &[1, 2, 3, 9, 40, 0, 5, 300], 20, Columns::Anywhere);
        sample.values = inexact_values::<T>(rng, sample.values.len()).iter().map(|&value| value * real(2_f64.powi(rng.i32(-20..20)))).collect();
        let x = inexact_values::<T>(rng, 20);
        // b is A·x as the plain loop rounds it, so that the residual is nothing but those roundings.
        let b: Vec<_> = plain(&sample, &[T::ZERO; 8], &x).iter().map(|&item| -item).collect();
        let (a, vectors) = (sample.on::<X>(device, any_base(rng)), [&b, &x].map(|items| Vector::from_slice(device, items).unwrap()));
        let [values, errors, _] = computed(vectors[0].as_slice(), ((BsrView::of_entries(a.view()), vectors[1].as_slice()), None));
        for (row, truth) in exact_residual(&sample, &b, &x).into_iter().enumerate() {
            let error = widened(errors[row]).re;
            assert!((truth - exact(values[row])).l1_norm() <= fraction(error), "row {row}");
            assert!(error <= 4.0 * precision::<T>().0 * widened(values[row]).l1_norm() + 1e-26 * row_size(&sample, row), "row {row}");
        }
    }
}

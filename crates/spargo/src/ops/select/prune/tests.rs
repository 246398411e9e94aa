use fastrand::Rng;

use super::{Keep, count, fill};
use crate::algo::percentile::{Share, percentile};
use crate::format::phases::{Arrays, CountOutput};
use crate::testing::{
    Columns, Sample, any_base, awkward_rows, cases, filling_size, inexact_values, real, reals,
};
use crate::{Base, Csr, Index, Pattern, Scalar, Structure, Vector};

fn size<T: Scalar>(value: T) -> f64 {
    let (re, im) = value.to_re_im();
    re.hypot(im)
}

fn keeping<T: Scalar>(a: &Sample<T>, stays: impl Fn(f64) -> bool + Copy) -> Sample<T> {
    Sample::from_rows(
        a.shape.1,
        (0..a.shape.0).map(|row| a.row(row).filter(move |entry| stays(size(entry.1)))),
    )
}

fn one_row<T: Scalar>(values: &[T]) -> Sample<T> {
    Sample::from_rows(values.len().max(1), [values.iter().copied().enumerate()])
}

cases! {
    fn any_rows_and_any_threshold<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let mut shapes = awkward_rows(rng);
        shapes.extend([("no rows", vec![]), ("filling", vec![25; filling_size(device) / 25])]);
        for (name, lengths) in shapes {
            let sample = Sample::<T>::random(rng, &lengths, 20_000, Columns::Anywhere).canonical();
            let a = sample.on::<X>(device, any_base(rng));
            for threshold in [-1.0, 0.0, 2.0, f64::INFINITY] {
                let on_device = Vector::from_slice(device, &[real(threshold)]).unwrap();
                let pruned = if rng.bool() { a.prune(&on_device) } else { a.prune(real::<T::Real>(threshold)) };
                keeping(&sample, |size| size > threshold).assert_is(&pruned.unwrap(), (name, threshold));
            }
            sample.assert_is(&a, "the input");
        }
    }

    fn magnitudes_count_not_signs<T, X>(device: &Device) {
        let a = Sample::<T>::from_entries((2, 2), [(0, 0, real(-3)), (0, 1, T::ZERO), (1, 0, real(0.5)), (1, 1, real(-0.25))]);
        let pruned = a.on::<X>(device, Base::Zero).prune(real::<T::Real>(0.5)).unwrap();
        Sample::from_entries((2, 2), [(0, 0, real(-3))]).assert_is(&pruned, ());
    }

    fn duplicates_are_judged_by_their_sum<T, X>(device: &Device) {
        let a = Sample::<T>::from_rows(1, [[(0, real(0.4)); 2]]).on::<X>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        let pruned = a.prune(real::<T::Real>(0.5)).unwrap();
        one_row::<T>(&[real(0.8)]).assert_is(&pruned, ());
        assert_eq!(pruned.structure(), Structure::Symmetric);
    }

    fn extreme_values_are_measured_rightly<T, X>(device: &Device) {
        let single = size_of::<T::Real>() == 4;
        let (tiny, huge) = if single { (f32::from_bits(1).into(), f64::from(f32::MAX) / 2.0) } else { (f64::from_bits(1), f64::MAX / 2.0) };
        let values: Vec<T> = [f64::NAN, -f64::INFINITY, -0.0, tiny, huge].iter().map(|&part| T::from_re_im(part, part)).collect();
        let a = one_row(&values).on::<X>(device, Base::Zero);
        for (threshold, kept) in [(0.0, &[0, 1, 3, 4][..]), (tiny * 2.0, &[0, 1, 4]), (huge * 1.5, &[0, 1]), (f64::INFINITY, &[0])] {
            let expected = Sample::from_rows(5, [kept.iter().map(|&at| (at, values[at]))]);
            expected.assert_is(&a.prune(real::<T::Real>(threshold)).unwrap(), threshold);
        }
    }

    fn nan_does_not_spoil_a_percentage<T, X>(device: &Device) {
        let a = one_row::<T>(&reals(&[1.0, f64::NAN, 2.0, 3.0, 4.0]));
        for (percent, bar) in [(0.0, 0.0), (24.0, 0.0), (25.0, 1.0), (50.0, 2.0), (100.0, 4.0)] {
            let pruned = a.on::<X>(device, Base::Zero).prune_percent(percent).unwrap();
            keeping(&a, |size| size.is_nan() || size > bar).assert_is(&pruned, percent);
        }
    }

    fn a_percentage_counts_the_whole_matrix_exactly<T, X>(device: &Device) {
        let a = one_row::<T>(&(1..=1000).map(real).collect::<Vec<_>>()).on::<X>(device, Base::Zero);
        assert_eq!([16.1, 16.09, 28.7, 99.99, 100.0].map(|percent| a.prune_percent(percent).unwrap().nnz()), [839, 840, 713, 1, 0]);
        let upper = Sample::<T>::from_dense(2, &reals(&[3, 1, 0, 2])).on::<X>(device, Base::Zero);
        let pruned = upper.with_structure(Structure::Symmetric).unwrap().prune_percent(50.0).unwrap();
        Sample::from_dense(2, &reals::<T>(&[3, 0, 0, 2])).assert_is(&pruned, ());
    }

    fn ties_never_take_more_than_the_share<T, X>(device: &Device) {
        let a = one_row::<T>(&reals(&[0, 0, 1, -1, 1, 1, 1, 2, 3, 3])).on::<X>(device, Base::Zero);
        let left = [1.0, 19.0, 20.0, 69.0, 70.0, 99.0, 100.0].map(|percent| a.prune_percent(percent).unwrap().nnz());
        assert_eq!(left, [10, 10, 8, 8, 3, 2, 0]);
    }

    fn the_percentile_is_that_of_a_sort<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for len in [0, 1, 70_000] {
            let mut values = inexact_values::<T>(rng, len);
            values[..len / 10].fill(real(-0.0));
            let mut sizes: Vec<_> = values.iter().map(|&value| crate::base::magnitude(value).to_re_im().0).collect();
            sizes.sort_by(f64::total_cmp);
            let values = Vector::from_slice(device, &values).unwrap();
            for percent in [5, 37, 100] {
                let expected = (len * percent).div_ceil(100).checked_sub(1).map_or(-1.0, |rank| sizes[rank]);
                assert_eq!(percentile(values.as_slice(), Share::AtLeast(percent as f64)).unwrap().to_vec().unwrap(), [real(expected)]);
            }
        }
    }

    fn phases_take_another_rule_and_base<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let mut sample = Sample::<T>::random(rng, &[30; 200], 40, Columns::Anywhere);
        sample.values[77] = real(f64::NAN);
        let a = sample.unaligned::<X>(device, Base::One);
        for (threshold, bar) in [(-1.0, 1.0), (2.0, 2.0), (f64::NAN, f64::INFINITY)] {
            let keep = Keep { threshold: real::<T::Real>(threshold).into(), floor: real(1), nan_stays: false };
            let expected = keeping(&sample, |size| size > bar);
            // SAFETY: the arrays are sized by the count.
            let arrays = Arrays::build(device, (200, Base::Zero, 1), &|out| count(a.view(), keep, out), &|target| unsafe { fill(a.view(), keep, target) });
            let Arrays { mut offsets, columns, values } = arrays.unwrap();

            let mut total = Vector::zeros(device, 1).unwrap();
            count(a.view(), keep, CountOutput { base: Base::Zero, offsets: offsets.as_mut_slice() }).unwrap().store(total.as_mut_slice()).unwrap();
            assert_eq!(total.to_vec().unwrap()[0].to_usize(), expected.values.len());
            expected.assert_is(&Csr::from_pattern(Pattern::<X>::new((200, 40), Base::Zero, offsets, columns).unwrap(), values).unwrap(), threshold);
        }
    }
}

#[test]
fn a_meaningless_threshold_is_refused() {
    let a: Csr<f64> = one_row(&[1.0]).on(&crate::Device::cpu(), Base::Zero);
    assert_eq!(a.prune(f64::NAN).unwrap_err().to_string(), "prune: the threshold is NaN");
    for percent in [-1.0, 100.5, f64::NAN] {
        assert_eq!(
            a.prune_percent(percent).unwrap_err().to_string(),
            format!("prune: the percentage is {percent}, not between 0 and 100")
        );
    }
}

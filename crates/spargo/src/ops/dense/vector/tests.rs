use fastrand::Rng;

use crate::testing::{assert_same, cases, filling_size, inexact_values, real, small_values};
use crate::{Scalar, Vector, axpby, dot, dot_into, norm, norm_into};

cases! {
    fn each_operation_matches_its_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for len in [0, 1, 15, 255, 257, 1000, filling_size(device).min(600_000) + 3] {
            let (x, y) = (small_values::<T>(rng, len), small_values::<T>(rng, len));
            let [on_x, mut on_y] = [&x, &y].map(|items| Vector::from_slice(device, items).unwrap());
            let inner = |x: &[T], y: &[T]| x.iter().zip(y).fold(T::ZERO, |sum, (x, &y)| sum + x.conj() * y);
            assert_eq!(dot(&on_x, &on_y).unwrap(), inner(&x, &y), "{len}");
            let (found, expected) = (norm(&on_x).unwrap().to_re_im().0, inner(&x, &x).to_re_im().0.sqrt());
            assert!((found - expected).abs() <= 1e-7 * expected, "{found} is not {expected}");

            let (alpha, beta) = (T::from_re_im(2.0, -1.0), T::from_re_im(-3.0, 1.0));
            axpby(alpha, &on_x, &Vector::filled(device, 1, beta).unwrap(), &mut on_y).unwrap();
            let expected: Vec<_> = x.iter().zip(&y).map(|(&x, &y)| alpha * x + beta * y).collect();
            assert_same(&on_y.to_vec().unwrap(), &expected, len);
        }
    }

    fn a_zero_coefficient_hides_nan<T, X>(device: &Device) {
        let filled = |value: f64| Vector::filled(device, 3, real::<T>(value)).unwrap();
        let mut y = filled(f64::NAN);
        axpby(real::<T>(2), &filled(3.0), T::ZERO, &mut y).unwrap();
        axpby(T::ZERO, &filled(f64::NAN), real::<T>(2), &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), [real(12); 3]);
    }

    fn a_norm_survives_any_scale_and_keeps_nan<T, X>(device: &Device) {
        let reach = if size_of::<T::Real>() == 4 { 120 } else { 1000 };
        let of = |items: [f64; 2]| norm(&Vector::from_slice(device, &items.map(real::<T>)).unwrap()).unwrap();
        for unit in [-reach, 0, reach].map(|power| 2_f64.powi(power)) {
            assert_eq!(of([3.0 * unit, -4.0 * unit]), real(5.0 * unit));
        }
        assert!(of([1.0, f64::NAN]).to_re_im().0.is_nan());
    }
}

#[test]
fn sums_have_the_same_bits_for_any_number_of_threads() {
    let x = inexact_values::<f64>(&mut Rng::with_seed(2), 300_001);
    let [one, three] = [1, 3].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| (dot(&x[1..], &x[..300_000]).unwrap(), norm(&x).unwrap()))
    });
    assert_eq!(one, three);
}

#[test]
fn unequal_lengths_are_named() {
    let results = [
        (axpby(1.0, &[1.0; 2], 1.0, &mut [1.0; 3]), "axpby: x has 2 items but y has 3"),
        (dot(&[1.0; 2], &[1.0; 3]).map(drop), "dot: x has 2 items but y has 3"),
        (dot_into(&[1.0], &[1.0], &mut [0.0; 2]), "dot: out has 2 items, not 1"),
        (norm_into::<f64>(&[1.0], &mut []), "norm: out has 0 items, not 1"),
    ];
    for (result, message) in results {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

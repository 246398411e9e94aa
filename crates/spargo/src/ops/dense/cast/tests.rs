use half::f16;

use super::{Cast, Strided};
use crate::testing::{Emulated, assert_same, on_devices};
use crate::{Base, Complex, Csr, Device, Dtype, Element, Error, I32, I64, Pattern, Vector};

fn doubles<S: Element>(device: &Device, items: &[S]) -> Vec<f64> {
    Vector::from_slice(device, items).unwrap().cast().unwrap().into_vec().unwrap()
}

#[test]
fn every_half_and_the_ends_of_the_integers_are_read_exactly() {
    on_devices("f64", Emulated::At(32), |device| {
        let halves: Vec<_> =
            (0..=u16::MAX).map(f16::from_bits).filter(|half| !half.is_nan()).collect();
        assert_same(
            &doubles(device, &halves),
            &halves.iter().map(|half| half.to_f64()).collect::<Vec<_>>(),
            "f16",
        );
        assert!(doubles(device, &[f16::NAN])[0].is_nan());
        assert_eq!(doubles(device, &[i8::MIN, i8::MAX]), [-128.0, 127.0]);
        assert_eq!(doubles(device, &[u64::MAX]), [2_f64.powi(64)]);
    });
}

#[test]
fn an_index_that_does_not_fit_stays_wrong() {
    on_devices("f64", Emulated::At(32), |device| {
        let wide = Vector::from_slice(device, &[i32::MAX.into(), 1 << 32, i64::MIN, -7]).unwrap();
        let narrow: Vector<i32> = super::converted(wide.as_slice()).unwrap();
        assert_eq!(narrow.into_vec().unwrap(), [i32::MAX, -1, -1, -7]);
    });
}

#[test]
fn a_strided_array_is_scaled_and_conjugated() {
    on_devices("c64", Emulated::AndOlderCards, |device| {
        let items: Vec<_> = (0..2 * 3 * 700).map(|at| Complex::new(at as f32, 1.0)).collect();
        let (source, mut target) = (
            Vector::from_slice(device, &items).unwrap(),
            Vector::<Complex<f64>>::zeros(device, items.len()).unwrap(),
        );
        let from = Strided {
            address: source.as_slice().as_ptr().addr() + 8,
            dtype: Dtype::C64,
            strides: [-8, 16, 48],
        };
        let to = Strided {
            address: target.as_mut_slice().as_mut_ptr().addr(),
            dtype: Dtype::C128,
            strides: [33600, 11200, 16],
        };
        // SAFETY: the strides stay inside the two vectors.
        unsafe {
            Cast { shape: [2, 3, 700], from, to, factor: Complex::I, conjugate: true }.run(device)
        }
        .unwrap();
        let expected =
            |at: usize| Complex::new(1.0, (1 - at / 2100 + at / 700 % 3 * 2 + at % 700 * 6) as f64);
        assert_same(
            &target.into_vec().unwrap(),
            &(0..4200).map(expected).collect::<Vec<_>>(),
            "strided",
        );
    });
}

#[test]
fn a_matrix_keeps_its_entries_in_other_types() {
    on_devices("f64", Emulated::At(64), |device| {
        let huge = (1 << 62) + 1;
        let wide = Pattern::<I64>::new((1, huge + 1), Base::Zero, vec![0, 1], vec![huge as i64])
            .unwrap()
            .to_device(device)
            .unwrap();
        assert_eq!(wide.cast::<I64>().unwrap().columns().to_vec().unwrap(), [huge as i64]);
        assert!(matches!(wide.cast::<I32>(), Err(Error::IndexOverflow { .. })));

        let a = Csr::<f64>::new((1, 9), vec![0, 2], vec![8, 3], vec![0.1, 2.0])
            .unwrap()
            .into_device(device)
            .unwrap();
        let (pattern, single) = (a.pattern().cast::<I64>().unwrap(), a.cast::<f32>().unwrap());
        assert_eq!(
            (pattern.columns().to_vec().unwrap(), pattern.is_canonical()),
            (vec![8, 3], false)
        );
        assert_eq!(single.values().to_vec().unwrap(), [0.1, 2.0]);
    });
    let refusal = Vector::from(vec![Complex::<f64>::I]).cast::<f64>().unwrap_err();
    assert_eq!(refusal.to_string(), "cast: f64 cannot hold the values of c128");
}

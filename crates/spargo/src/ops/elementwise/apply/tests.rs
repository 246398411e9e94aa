use fastrand::Rng;

use super::{Binary, Unary};
use crate::testing::{Columns, Sample, any_base, cases, real, reals, small_values};
use crate::{Base, Complex, Csr, Dense, Device, I32, Indices, Layout, Scalar, Structure};

type Number = Complex<f64>;

fn number<T: Scalar>(value: T) -> Number {
    let (re, im) = value.to_re_im();
    Number::new(re, im)
}

fn row<T: Scalar, X: Indices>(device: &Device, items: &[T]) -> Csr<T, X> {
    Sample::from_rows(items.len(), [items.iter().copied().enumerate()]).on(device, Base::Zero)
}

#[track_caller]
fn assert_near<T: Scalar, X: Indices>(
    found: Csr<T, X>,
    expected: &[Number],
    name: impl std::fmt::Debug,
) {
    assert_eq!(found.nnz(), expected.len());
    for (found, expected) in found.values().to_vec().unwrap().into_iter().map(number).zip(expected)
    {
        let is_near = (found - expected).norm() <= 32.0 * T::DTYPE.epsilon() * expected.norm();
        assert!(
            is_near || found == *expected || found.is_nan() && expected.is_nan(),
            "{name:?} gives {found}, not {expected}"
        );
    }
}

cases! {
    fn functions_of_one_number_match_those_of_complex_numbers<T, X>(device: &Device) {
        let items = [(0.0, 0.0), (0.75, -2.5), (0.25, 0.0), (0.5, 1.5)].map(|(re, im)| T::from_re_im(re, im));
        let items = [items, items.map(|item| -item)].concat();
        let a = row::<T, X>(device, &items);
        let check = |function, oracle: fn(Number) -> Number| {
            let nan = Number::new(f64::NAN, 0.0);
            let expected = items.iter().map(|&item| oracle(number(item)));
            let as_real = |z: Number| if z.im.abs() > 1e-9 && !T::DTYPE.is_complex() { nan } else { z };
            assert_near(a.map(function).unwrap(), &expected.map(as_real).collect::<Vec<_>>(), function);
        };
        check(Unary::Abs, |z| z.norm().into());
        check(Unary::Sign, |z| if z == Number::ZERO { z } else { z / z.norm() });
        check(Unary::Imag, |z| z.im.into());
        check(Unary::Sqrt, Number::sqrt);
        check(Unary::Rint, |z| Number::new(z.re.round_ties_even(), z.im.round_ties_even()));
        assert_near(a.real().unwrap(), &items.iter().map(|&item| number(item).re.into()).collect::<Vec<_>>(), "real");
        if T::DTYPE.is_complex() {
            return assert!(a.map(Unary::Floor).unwrap_err().to_string().contains("Floor takes real values"));
        }
        check(Unary::Floor, |z| z.re.floor().into());
        check(Unary::Ceil, |z| z.re.ceil().into());
        check(Unary::Trunc, |z| z.re.trunc().into());
        check(Unary::Expm1, |z| z.exp() - 1.0);
        check(Unary::Log1p, |z| (z + 1.0).ln());
        check(Unary::Sin, Number::sin);
        check(Unary::Tan, Number::tan);
        check(Unary::Arcsin, Number::asin);
        check(Unary::Arctan, Number::atan);
        check(Unary::Sinh, Number::sinh);
        check(Unary::Tanh, Number::tanh);
        check(Unary::Arcsinh, Number::asinh);
        check(Unary::Arctanh, Number::atanh);
    }

    fn arithmetic_matches_that_of_complex_numbers<T, X>(device: &Device) {
        let items = [(2.0, -1.0), (0.5, 3.0), (4.0, 0.0)].map(|(re, im)| T::from_re_im(re, im));
        let a = row::<T, X>(device, &items);
        for other in [(2.0, 0.0), (-3.0, 0.0), (0.5, 0.0), (0.25, -2.0), (-3.0, 1.0)].map(|(re, im)| T::from_re_im(re, im)) {
            let check = |function, oracle: fn(Number, Number) -> Number| {
                let expected = items.map(|item| oracle(number(item), number(other)));
                assert_near(a.map_with(function, other).unwrap(), &expected, (function, other));
            };
            check(Binary::Multiply, |a, b| a * b);
            check(Binary::Divide, |a, b| a / b);
            check(Binary::Power, Number::powc);
        }
    }

    fn nan_is_unordered_and_wins_unless_it_is_passed_over<T, X>(device: &Device) {
        let nan = f64::NAN;
        let (a, b) = (row::<T, X>(device, &reals(&[1.0, 2.0, 3.0, nan, 4.0])), row(device, &reals(&[2.0, 2.0, 2.0, 2.0, nan])));
        for (function, expected) in [
            (Binary::Maximum, [2.0, 2.0, 3.0, nan, nan]),
            (Binary::Minimum, [1.0, 2.0, 2.0, nan, nan]),
            (Binary::Fmax, [2.0, 2.0, 3.0, 2.0, 4.0]),
            (Binary::Fmin, [1.0, 2.0, 2.0, 2.0, 4.0]),
            (Binary::Equal, [0.0, 1.0, 0.0, 0.0, 0.0]),
            (Binary::NotEqual, [1.0, 0.0, 1.0, 1.0, 1.0]),
            (Binary::Less, [1.0, 0.0, 0.0, 0.0, 0.0]),
            (Binary::LessEqual, [1.0, 1.0, 0.0, 0.0, 0.0]),
            (Binary::Greater, [0.0, 0.0, 1.0, 0.0, 0.0]),
            (Binary::GreaterEqual, [0.0, 1.0, 1.0, 0.0, 0.0]),
        ] {
            assert_near(a.combine(function, &b).unwrap(), &expected.map(Number::from), function);
        }
    }

    fn two_matrices_meet_wherever_either_has_an_entry<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let [first, second] = [3, 9].map(|most| {
            let lengths: Vec<_> = (0..300).map(|_| rng.usize(..most)).collect();
            Sample::<T>::random(rng, &lengths, 12, Columns::Anywhere).canonical()
        });
        let at = |sample: &Sample<T>, row, column| sample.row(row).find(|entry| entry.0 == column).map_or(T::ZERO, |entry| entry.1);
        let mut expected = Sample::from_entries(first.shape, first.entries().chain(second.entries()));
        let is_less = |(row, column, _)| at(&first, row, column).to_re_im() < at(&second, row, column).to_re_im();
        expected.values = expected.entries().map(|entry| real(u8::from(is_less(entry)))).collect();
        let (a, b) = (first.on::<X>(device, any_base(rng)), second.on(device, any_base(rng)));
        expected.assert_is(&a.combine(Binary::Less, &b).unwrap(), ());
    }

    fn a_dense_operand_broadcasts<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let sample = Sample::<T>::random(rng, &[7; 90], 11, Columns::Anywhere);
        let a = sample.on::<X>(device, any_base(rng));
        for shape in [(90, 11), (1, 11), (90, 1), (1, 1)] {
            let items = small_values::<T>(rng, shape.0 * shape.1);
            for (layout, strides) in [(Layout::RowMajor, (shape.1, 1)), (Layout::ColumnMajor, (1, shape.0))] {
                let dense = Dense::new(shape, layout, items.clone()).unwrap().into_device(device).unwrap();
                let mut expected = sample.canonical();
                let item = |row, column| items[row % shape.0 * strides.0 + column % shape.1 * strides.1];
                expected.values = expected.entries().map(|(row, column, value)| value * item(row, column)).collect();
                expected.assert_is(&a.map_with_dense(Binary::Multiply, &dense).unwrap(), (shape, layout));
            }
        }
    }
}

#[test]
fn a_function_meets_both_triangles() {
    let half = [Complex::ONE, Complex::new(0.0, 2.0), Complex::ZERO, Complex::ZERO];
    let a = Sample::<Number>::from_dense(2, &half).on::<I32>(&Device::cpu(), Base::Zero);
    let parts = a.with_structure(Structure::Hermitian).unwrap().map(Unary::Imag).unwrap();
    assert_eq!(parts.real().unwrap().values().to_vec().unwrap(), [0.0, 2.0, -2.0]);
}

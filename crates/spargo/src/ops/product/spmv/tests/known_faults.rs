//! Faults that users have met in other libraries, each with its right answer.

use super::{OPS, both_paths};
use crate::testing::{Sample, cases, complexes, real, reals};
use crate::{Base, Op, SpmvPlan, Structure, Vector};

cases! {
    fn an_empty_matrix_still_scales_y<T, X>(device: &Device) {
        let a = Sample::<T>::from_dense(3, &[T::ZERO; 6]).on::<X>(device, Base::Zero);
        let found = both_paths(Op::None, T::ONE, a.view(), &[T::ONE; 3], real(3), &reals(&[4, 5]));
        assert_eq!(found, [reals::<T>(&[12, 15]), reals(&[12, 15])]);
    }

    fn beta_zero_never_reads_y<T, X>(device: &Device) {
        for structure in [Structure::General, Structure::Symmetric] {
            let a = Sample::<T>::from_dense(2, &reals(&[2, 0, 0, 0])).on::<X>(device, Base::Zero);
            let a = a.with_structure(structure).unwrap();
            for op in OPS {
                let found = both_paths(op, T::ONE, a.view(), &reals(&[3, 1]), T::ZERO, &[real(f64::NAN); 2]);
                assert_eq!(found, [reals::<T>(&[6, 0]), reals(&[6, 0])]);
            }
        }
    }

    fn beta_one_keeps_an_infinite_y<T, X>(device: &Device) {
        let (a, infinite) = (Sample::from_dense(1, &[T::ONE]).on::<X>(device, Base::Zero), real::<T>(f64::INFINITY));
        for op in OPS {
            assert_eq!(both_paths(op, T::ONE, a.view(), &[T::ONE], T::ONE, &[infinite]), [[infinite]; 2]);
        }
    }

    fn alpha_zero_never_reads_a_or_x<T, X>(device: &Device) {
        let a = Sample::<T>::from_dense(200, &[real(f64::NAN); 400]).on::<X>(device, Base::Zero);
        let found = both_paths(Op::None, T::ZERO, a.view(), &[real(f64::NAN); 200], real(2), &reals(&[4, 5]));
        assert_eq!(found, [reals::<T>(&[8, 10]), reals(&[8, 10])]);
        let found = both_paths(Op::Transpose, T::ZERO, a.view(), &[real(f64::NAN); 2], T::ONE, &[real(7); 200]);
        assert_eq!(found, [vec![real::<T>(7); 200], vec![real(7); 200]]);
    }

    fn a_nan_stays_in_its_row<T, X>(device: &Device) {
        let rows = (0..200).map(|row| (0..3).map(move |k| (k, if row % 7 == 0 { real(f64::NAN) } else { T::ONE })));
        let a = Sample::<T>::from_rows(3, rows).on::<X>(device, Base::Zero);
        for found in both_paths(Op::None, T::ONE, a.view(), &reals(&[1, 2, 3]), T::ZERO, &[T::ZERO; 200]) {
            for (row, y) in found.into_iter().enumerate() {
                assert!(if row % 7 == 0 { y.to_re_im().0.is_nan() } else { y == real(6) }, "row {row} is {y:?}");
            }
        }
    }

    fn the_adjoint_conjugates<T, X>(device: &Device) {
        if !T::DTYPE.is_complex() {
            return;
        }
        let dense = complexes(&[(1, 2), (0, 0), (0, 3), (0, 0), (4, 0), (5, -1)]);
        let a = Sample::<T>::from_dense(3, &dense).on::<X>(device, Base::Zero);
        for (op, expected) in [(Op::ConjugateTranspose, [(1, -2), (0, 4), (-1, 2)]), (Op::Transpose, [(1, 2), (0, 4), (1, 8)])] {
            let found = both_paths(op, T::ONE, a.view(), &complexes(&[(1, 0), (0, 1)]), T::ZERO, &[T::ZERO; 3]);
            assert_eq!(found, [complexes::<T>(&expected), complexes(&expected)]);
        }
    }

    fn symmetry_is_honoured<T, X>(device: &Device) {
        let a = Sample::<T>::from_dense(3, &reals(&[2, 3, 0, 0, 0, 5, 0, 0, 7])).on::<X>(device, Base::Zero);
        let a = a.with_structure(Structure::Symmetric).unwrap();
        let found = both_paths(Op::None, T::ONE, a.view(), &reals(&[1, 2, 3]), T::ZERO, &[T::ZERO; 3]);
        assert_eq!(found, [reals::<T>(&[8, 18, 31]), reals(&[8, 18, 31])]);
    }

    fn values_edited_after_analysis_are_seen<T, X>(device: &Device) {
        let mut a = Sample::<T>::from_dense(2, &reals(&[9, 9, 9, 9])).on::<X>(device, Base::Zero);
        let (x, mut y) = (Vector::from_slice(device, &reals(&[5, 6])).unwrap(), Vector::zeros(device, 2).unwrap());
        let plan = SpmvPlan::new(&a).unwrap();
        plan.run(T::ONE, &a, &x, T::ZERO, &mut y).unwrap();
        a.values_mut().copy_from(&reals(&[1, 2, 3, 4])).unwrap();
        plan.run(T::ONE, &a, &x, T::ZERO, &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), reals(&[17, 39]));
    }
}

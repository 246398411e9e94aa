//! Faults that other libraries have had, and misuse.

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{MatmulPlan, check, matmul_add, oracle};
use crate::testing::{Sample, cases, emulator, real, reals};
use crate::{Base, Csr, Device, Error, I64I32, Indices, Scalar, Structure};

fn dense<T: Scalar>(cols: usize, values: &[impl Into<f64> + Copy]) -> Sample<T> {
    Sample::from_dense(cols, &reals(values))
}

fn product<T: Scalar, X: Indices>(device: &Device, a: &Sample<T>, b: &Sample<T>) -> Csr<T, X> {
    a.on::<X>(device, Base::Zero).matmul(&b.on(device, Base::Zero)).unwrap()
}

fn ones<X: Indices>(device: &Device, (rows, cols): (usize, usize)) -> Csr<f64, X> {
    Sample::from_dense(cols, &vec![1.0; rows * cols]).on(device, Base::Zero)
}

cases! {
    fn columns_ascend_and_cancelled_entries_stay<T, X>(device: &Device) {
        dense::<T>(3, &[8, 10, 3]).assert_is(&product::<T, X>(device, &dense(2, &[1, 2]), &dense(3, &[0, 0, 3, 4, 5, 0])), ());
        let cancelled = Sample::<T>::from_rows(2, [[(0, T::ZERO), (1, real(2))]]);
        cancelled.assert_is(&product::<T, X>(device, &dense(2, &[1, 1]), &dense(2, &[1, 2, -1, 0])), ());
    }

    fn empty_shapes_and_rows<T, X>(device: &Device) {
        let (rng, empty) = (&mut Rng::with_seed(1), |shape| Sample::<T>::from_entries(shape, []));
        let pairs = [
            (empty((2, 0)), empty((0, 3))),
            (empty((0, 2)), dense(1, &[1, 2])),
            (dense(1, &[1, 2]), empty((1, 0))),
            (dense(2, &[0, 2, 0, 0, 0, 0]), dense(2, &[3, 4, 0, 0])),
            (dense(300, &[1; 300]), empty((300, 4))),
        ];
        for (a, b) in &pairs {
            [false, true].into_iter().for_each(|is_added| check::<T, X>(rng, device, (a, b), is_added, "empty"));
        }
    }

    fn nan_meets_only_stored_entries<T, X>(device: &Device) {
        let (a, b) = (dense::<T>(2, &[f64::NAN, 2.0, 0.0, 3.0]), dense(2, &[0, 5, 7, 0]));
        let c = product::<T, X>(device, &a, &b);
        oracle(&a, &b).assert_is(&c, ());
        assert_eq!(c.values().to_vec().unwrap().iter().map(|value| value.to_re_im().0.to_string()).collect::<Vec<_>>(), ["14", "NaN", "21"]);
    }

    fn a_stored_triangle_multiplies_as_the_whole<T, X>(device: &Device) {
        let a = dense::<T>(2, &[1, 2, 0, 3]).on::<X>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        dense::<T>(2, &[5, 8, 8, 13]).assert_is(&a.matmul(&a).unwrap(), ());
        dense::<T>(2, &[4, 6, 6, 10]).assert_is(&matmul_add(T::ONE, &a, &a, -T::ONE, &a).unwrap(), ());
        let refusal = MatmulPlan::new(a.pattern(), a.pattern()).unwrap().run(&a, &a).unwrap_err();
        assert_eq!(refusal.to_string(), "matmul: A is Symmetric and stores one triangle; plan with its `into_general`");
    }
}

#[test]
fn a_count_past_the_indices_or_the_memory_is_refused() {
    let cpu = &Device::cpu();
    for n in [46_341, 65_536] {
        let refusal = ones::<crate::I32>(cpu, (n, 1)).matmul(&ones(cpu, (1, n))).unwrap_err();
        let expected = format!("{} entries are too many for i32 indices; use I64I32", n * n);
        assert_eq!(refusal.to_string(), expected);
    }
    let n = 1 << 20;
    let refusal = ones::<I64I32>(cpu, (n, 1)).matmul(&ones(cpu, (1, n))).unwrap_err();
    assert!(matches!(refusal, Error::OutOfMemory { .. }), "{refusal}");
}

#[test]
fn a_mask_spares_the_terms_of_a_product_too_large_to_form() {
    let (cpu, n) = (&Device::cpu(), 1 << 18);
    let corners = Sample::from_rows(n, (0..n).map(|_| [(0, 1.0), (n - 1, 1.0)]));
    let mask: Csr<f64> = corners.on(cpu, Base::Zero);
    corners.assert_is(
        &ones(cpu, (n, 1)).matmul_masked(&ones(cpu, (1, n)), mask.pattern()).unwrap(),
        (),
    );
}

#[test]
fn scratch_does_not_grow_with_the_terms() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let a: Csr<f64> = ones(&device, (48, 48));
    let (operand, waits) = (counters.live_bytes(), counters.waits());
    let c = a.matmul(&a).unwrap();
    assert_eq!(counters.waits(), waits + 1);
    assert!(counters.peak_bytes() - counters.live_bytes() < operand);
    assert_eq!(c.values().to_vec().unwrap(), [48.0; 48 * 48]);
}

#[test]
fn misuse_is_named() {
    let [a, b] = [(2, 3), (3, 4)].map(|shape| ones::<crate::I32>(&Device::cpu(), shape));
    let plan = MatmulPlan::new(a.pattern(), b.pattern()).unwrap();
    let mut c = plan.run(&a, &b).unwrap();
    let refusals = [
        (b.matmul(&a).err(), "A is 3×4, so B needs 4 rows, but is 2×3"),
        (matmul_add(1.0, &a, &b, 1.0, &a).err(), "the product is 2×4 but D is 2×3"),
        (a.matmul_masked(&b, b.pattern()).err(), "the product is 2×4 but the mask is 3×4"),
        (plan.run(&a, &a).err(), "the plan analysed another pattern than B's; make a new plan"),
        (
            plan.run_add_into(1.0, &a, &b, 1.0, &a, &mut c).err(),
            "the plan is for AB alone; make a new plan",
        ),
        (
            plan.run_into(&a, &b, &mut a.matmul(&b).unwrap()).err(),
            "C is not a general matrix with the plan's pattern; get one from `run`",
        ),
    ];
    for (refusal, expected) in refusals {
        assert_eq!(refusal.unwrap().to_string(), format!("matmul: {expected}"));
    }
}

//! The plan of R·A·P, and what plans cost. `tests/plans.rs` holds both to the rules of all plans.

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::super::GalerkinPlan;
use super::{MatmulPlan, oracle, with_new_values};
use crate::testing::{Columns, Sample, any_base, cases, emulator};
use crate::{Base, Csr};

cases! {
    fn a_galerkin_plan_sees_new_values<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let samples = [([20; 9].to_vec(), 70), (vec![6; 70], 70), (vec![2; 70], 9)]
            .map(|(lengths, cols)| Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere).canonical());
        let mut on = samples.each_ref().map(|it| it.on::<X>(device, any_base(rng)));
        let plan = GalerkinPlan::new(on[0].pattern(), on[1].pattern(), on[2].pattern()).unwrap();
        let mut c = plan.run(&on[0], &on[1], &on[2]).unwrap();
        oracle(&oracle(&samples[0], &samples[1]), &samples[2]).assert_is(&c, "first");

        let new = samples.map(|it| with_new_values(rng, &it));
        on.iter_mut().zip(&new).for_each(|(on, new)| on.values_mut().copy_from(&new.values).unwrap());
        plan.run_into(&on[0], &on[1], &on[2], &mut c).unwrap();
        oracle(&oracle(&new[0], &new[1]), &new[2]).assert_is(&c, "second");

        let refusal = GalerkinPlan::<T, X>::new(on[2].pattern(), on[1].pattern(), on[2].pattern()).unwrap_err();
        assert_eq!(refusal.to_string(), "matmul: R is 70×9, so A needs 9 rows, but is 70×70");
        let refusal = plan.run(&on[0], &on[1], &on[1]).unwrap_err();
        assert_eq!(refusal.to_string(), "matmul: the plan analysed another pattern than P's; make a new plan");
    }
}

#[test]
fn a_plan_is_cheap_to_make_and_to_keep() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let sample =
        Sample::random(&mut Rng::with_seed(2), &[13; 60], 60, Columns::Anywhere).canonical();
    let terms: usize = sample.columns.iter().map(|&row| sample.row(row).count()).sum();
    let a: Csr<f64> = sample.on(&device, Base::Zero);
    let (bytes, waits) = (counters.live_bytes(), counters.waits());
    let plan = MatmulPlan::<f64>::new(a.pattern(), a.pattern()).unwrap();
    assert!(counters.launches() <= 11 && counters.waits() - waits <= 4);
    assert_eq!(counters.live_bytes() - bytes, plan.bytes() + 4 * (61 + plan.pattern().nnz()));
    assert!(plan.bytes() < terms * 5 / 2);
}

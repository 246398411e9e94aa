//! What a plan chooses, and what it promises.

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{OPS, both_paths, check};
use crate::testing::{Columns, Sample, cases, emulator, filling_size, inexact_values};
use crate::{Base, Csr, Device, Op, Scalar, SpmvPlan, Vector};

/// Rows of all lengths, whose sums round differently in each order.
fn rounding_sample<T: Scalar>(rng: &mut Rng, hub: usize) -> (Sample<T>, Vec<T>) {
    let lengths: Vec<_> =
        (0..2000).map(|row| if row == 700 { hub } else { rng.usize(1..20) }).collect();
    let mut sample = Sample::random(rng, &lengths, 3000, Columns::Anywhere);
    sample.values = inexact_values(rng, sample.values.len());
    (sample, inexact_values(rng, 3000))
}

fn with_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

cases! {
    fn each_gpu_strategy_is_chosen_where_it_suits<T, X>(device: &Device) {
        if !device.is_gpu() {
            return;
        }
        let rng = &mut Rng::with_seed(10);
        for (strategy, shortest, columns) in [
            ("tiles", 1, Columns::Anywhere),
            ("merge path", 0, Columns::Anywhere),
            ("tiles, packed columns", 1, Columns::Near(20_000)),
            ("merge path, packed columns", 0, Columns::Near(20_000)),
        ] {
            let lengths: Vec<_> = (0..filling_size(device) / 14).map(|_| rng.usize(shortest..31)).collect();
            let mut sample = Sample::<T>::random(rng, &lengths, 100_000, columns);
            // A stretch that no windows cover, among tiles that may be packed.
            sample.columns[5000..9000].fill_with(|| rng.usize(..100_000));
            let a = sample.on::<X>(device, Base::One);
            let plan = SpmvPlan::new(&a).unwrap();
            assert_eq!(plan.strategy(), strategy);
            assert!(plan.bytes() <= 3 * a.nnz(), "{plan:?} for {} entries", a.nnz());
            check(rng, Op::None, &sample, a.view(), strategy);
        }
    }

    fn the_plain_product_repeats_bit_for_bit<T, X>(device: &Device) {
        let (sample, x) = rounding_sample::<T>(&mut Rng::with_seed(11), 9000);
        let a = sample.on::<X>(device, Base::Zero);
        let run = || both_paths(Op::None, T::ONE, a.view(), &x, T::ZERO, &[T::ZERO; 2000]);
        assert!(run() == run());
    }
}

#[test]
fn the_cpu_gives_the_same_bits_for_any_number_of_threads() {
    let (sample, x) = rounding_sample::<f32>(&mut Rng::with_seed(12), 300_000);
    let a: Csr<f32> = sample.on(&Device::cpu(), Base::Zero);
    let [one, two, seven] = [1, 2, 7].map(|count| {
        with_threads(count, || both_paths(Op::None, 1.0, a.view(), &x, 0.0, &[0.0; 2000]))
    });
    assert!(one == two && one == seven && one[0] == one[1]);
}

#[test]
fn each_cpu_strategy_is_chosen_where_it_suits() {
    let rng = &mut Rng::with_seed(13);
    for (strategy, op, cols) in [
        ("rows", Op::None, 10_000),
        ("scatter, private sums", Op::Transpose, 100_000),
        ("scatter", Op::Transpose, 1_000_000),
    ] {
        let sample = Sample::<f64>::random(rng, &[20; 20_000], cols, Columns::Anywhere);
        let a: Csr<f64> = sample.on(&Device::cpu(), Base::Zero);
        with_threads(5, || {
            assert_eq!(SpmvPlan::with_op(&a, op).unwrap().strategy(), strategy);
            check(rng, op, &sample, a.view(), strategy);
        });
    }
}

#[test]
fn a_run_neither_allocates_nor_waits() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let a: Csr<f64> = Sample::random(&mut Rng::with_seed(14), &[9; 100], 100, Columns::Anywhere)
        .on(&device, Base::Zero);
    let [x, mut y, alpha] = [100, 100, 1].map(|len| Vector::zeros(&device, len).unwrap());
    for op in OPS {
        let mut plan = SpmvPlan::with_op(&a, op).unwrap();
        let before = (counters.allocations(), counters.waits(), counters.launches());
        plan.run(&alpha, &a, &x, 0.0, &mut y).unwrap();
        assert_eq!((counters.allocations(), counters.waits()), (before.0, before.1));
        assert!(counters.launches() > before.2);

        crate::spmv(op, &alpha, &a, &x, 0.0, &mut y).unwrap();
        assert_eq!(counters.waits(), before.1, "nor does a product without a plan wait");
    }
}

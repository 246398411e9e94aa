//! What a plan chooses on a GPU, and what it promises.

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{OPS, both_paths, check};
use crate::testing::{Columns, Sample, any_base, cases, emulator, filling_size, inexact_values};
use crate::{Base, Csr, Op, Scalar, SpmvPlan, Structure, Vector};

/// Rows of all lengths, whose sums round differently in each order.
fn rounding_sample<T: Scalar>(rng: &mut Rng, hub: usize) -> (Sample<T>, Vec<T>) {
    let lengths: Vec<_> =
        (0..2000).map(|row| if row == 700 { hub } else { rng.usize(1..20) }).collect();
    let mut sample = Sample::random(rng, &lengths, 3000, Columns::Anywhere);
    sample.values = inexact_values(rng, sample.values.len());
    (sample, inexact_values(rng, 3000))
}

cases! {
    fn each_coding_is_chosen_where_it_suits<T, X>(device: &Device) {
        if !device.is_gpu() {
            return;
        }
        let rng = &mut Rng::with_seed(10);
        for (walk, shortest) in [("tiles", 1), ("merge path", 0)] {
            let lengths: Vec<_> = (0..filling_size(device).max(100_000) / 14).map(|_| rng.usize(shortest..31)).collect();
            let plain = Sample::<T>::random(rng, &lengths, 1 << 24, Columns::Anywhere);
            let banded = Sample::random(rng, &lengths, lengths.len(), Columns::Near(127));
            let thin = Sample::random(rng, &lengths, lengths.len(), Columns::Near(400));
            let mut local = Sample::random(rng, &lengths, 100_000, Columns::Near(20_000));
            // A stretch that no windows cover, among tiles that they do.
            local.columns[5000..9000].fill_with(|| rng.usize(..100_000));
            let mut skewed = Sample::random(rng, &lengths, 100_000, Columns::Anywhere);
            skewed.columns.iter_mut().step_by(2).for_each(|column| *column -= *column % 199);

            for (coding, sample) in [("", plain), (", diagonal codes", banded), (", window codes", thin), (", shared windows", local), (", hot columns", skewed)] {
                let (a, strategy) = (sample.on::<X>(device, any_base(rng)), format!("{walk}{coding}"));
                let plan = SpmvPlan::new(&a).unwrap();
                assert_eq!(plan.strategy(), strategy);
                assert!(plan.bytes() <= 3 * a.nnz(), "{plan:?} for {} entries", a.nnz());
                check(rng, Op::None, &sample, a.view(), &strategy);
            }
        }
    }

    fn scattered_terms_are_summed_in_shared_memory_where_they_meet<T, X>(device: &Device) {
        if !device.is_gpu() {
            return;
        }
        let (rng, size) = (&mut Rng::with_seed(17), filling_size(device).max(100_000));
        for (walk, shortest) in [("tiles", 1), ("merge path", 0)] {
            let lengths: Vec<_> = (0..size / 40).map(|_| rng.usize(shortest..90)).collect();
            let mut local = Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Lower(60));
            // Stray entries, more of them than a table lists.
            local.columns.iter_mut().step_by(9).take(3000).for_each(|column| *column = rng.usize(..=*column));
            let mut skewed = Sample::random(rng, &lengths, size, Columns::Anywhere);
            skewed.columns.iter_mut().step_by(3).for_each(|column| *column -= *column % (size / 500));
            let mut mixed = Sample::random(rng, &lengths, 1 << 20, Columns::Near(0));
            mixed.columns.iter_mut().for_each(|column| *column /= 400);
            // A group that reaches too many segments to count them.
            mixed.columns[5000..11_000].fill_with(|| rng.usize(..1 << 20));

            let mut bordered = Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Near(5));
            bordered.columns.iter_mut().step_by(8).for_each(|column| *column = 77);

            let cases = [
                ("shared-memory scatter", &bordered, Structure::General, Op::Transpose),
                ("shared-memory scatter", &local, Structure::Hermitian, Op::None),
                ("shared-memory scatter", &mixed, Structure::General, Op::ConjugateTranspose),
                ("hot columns", &skewed, Structure::General, Op::Transpose),
            ];
            for (coding, sample, structure, op) in cases {
                let (a, strategy) = (sample.on::<X>(device, any_base(rng)), format!("{walk}, {coding}"));
                let a = a.view().assume_structure(structure).unwrap();
                let plan = SpmvPlan::with_op(a, op).unwrap();
                assert_eq!(plan.strategy(), strategy);
                assert!(plan.bytes() <= 3 * a.nnz(), "{plan:?} for {} entries", a.nnz());
                check(rng, op, sample, a, &strategy);
            }
        }
    }

    fn a_small_product_takes_one_launch_unless_a_row_is_long<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(18);
        for (longest, shortest, strategy) in [(4096, 0, "whole rows"), (4097, 1, "tiles"), (4097, 0, "merge path")] {
            let sample = Sample::<T>::random(rng, &[5, longest, 130, shortest, 127, 700], 900, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            assert!(!device.is_gpu() || SpmvPlan::new(&a).unwrap().strategy() == strategy);
            check(rng, Op::None, &sample, a.view(), strategy);
        }
    }

    fn one_diagonal_too_many_is_noticed<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(15);
        let rows = filling_size(device) / 20;
        let mut sample = Sample::<T>::random(rng, &vec![20; rows], rows, Columns::Lower(255));
        for strategy in ["tiles, diagonal codes", "tiles, window codes"] {
            let a = sample.on::<X>(device, Base::One);
            assert!(!device.is_gpu() || SpmvPlan::new(&a).unwrap().strategy() == strategy);
            check(rng, Op::None, &sample, a.view(), strategy);
            sample.columns[20 * rows - 1] = 0;
        }
    }

    fn sixteen_diagonals_take_half_a_byte_an_entry<T, X>(device: &Device) {
        if !device.is_gpu() {
            return;
        }
        let rng = &mut Rng::with_seed(19);
        // An odd number of entries, and with or without an empty row.
        let mut lengths = vec![21; (filling_size(device) / 21) | 1];
        for (reach, first_two, is_halved) in [(15, [21, 21], true), (15, [42, 0], true), (16, [21, 21], false)] {
            lengths[..2].copy_from_slice(&first_two);
            let sample = Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Lower(reach));
            let a = sample.on::<X>(device, any_base(rng));
            let plan = SpmvPlan::new(&a).unwrap();
            assert_eq!(plan.bytes() < a.nnz(), is_halved, "{plan:?} for {} entries", a.nnz());
            check(rng, Op::None, &sample, a.view(), plan.strategy());
        }
    }

    fn long_sorted_rows_take_slabs<T, X>(device: &Device) {
        let Some(info) = device.as_gpu().map(|gpu| gpu.info()) else { return };
        // With little shared memory, the widest values' pieces are too short.
        let (cols, gap) = (200_000, 2700 / info.warp_width as usize);
        let fits = info.shared_bytes as usize / size_of::<T>() > 80 * gap;
        let rng = &mut Rng::with_seed(16);
        let rows = filling_size(device).max(cols) * 11 / 10 / (cols / gap);
        let lengths: Vec<_> = (0..rows).map(|row| if row % 40 == 7 { 0 } else { cols / gap }).collect();
        let unsorted = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere);
        let sorted = unsorted.canonical();
        let unaligned = sorted.unaligned::<X>(device, Base::Zero);
        let (a, shuffled) = (sorted.on::<X>(device, Base::One), unsorted.on::<X>(device, Base::Zero));
        for (sample, a, takes_slabs) in [(&sorted, a.view(), fits), (&sorted, unaligned.view(), fits), (&unsorted, shuffled.view(), false)] {
            assert_eq!(SpmvPlan::new(a).unwrap().strategy() == "slabs", takes_slabs);
            check(rng, Op::None, sample, a, "slabs");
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
fn a_product_without_a_plan_does_not_wait() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let a: Csr<f64> = Sample::random(&mut Rng::with_seed(14), &[9; 100], 100, Columns::Anywhere)
        .on(&device, Base::Zero);
    let [x, mut y, alpha] = [100, 100, 1].map(|len| Vector::zeros(&device, len).unwrap());
    let before = counters.waits();
    for op in OPS {
        crate::spmv(op, &alpha, &a, &x, 0.0, &mut y).unwrap();
    }
    assert_eq!(counters.waits(), before);
}

use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{AddPlan, add, count, fill};
use crate::format::phases::Arrays;
use crate::testing::{
    Columns, Sample, any_base, awkward_rows, cases, emulator, filling_size, real, real_card, reals,
    small_values,
};
use crate::{Base, Csr, Device, Error, Indices, Pattern, Scalar, Structure, Vector};

fn oracle<T: Scalar>(alpha: T, a: &Sample<T>, beta: T, b: &Sample<T>) -> Sample<T> {
    let scaled = |factor: T| move |(row, column, value)| (row, column, factor * value);
    Sample::from_entries(
        a.shape,
        a.entries().map(scaled(alpha)).chain(b.entries().map(scaled(beta))),
    )
}

/// Checks the one-shot sum and a plan, whose second run has new values.
#[track_caller]
fn check<T: Scalar, X: Indices>(
    rng: &mut Rng,
    device: &Device,
    a: &Sample<T>,
    b: &Sample<T>,
    name: &str,
) {
    let (alpha, beta) = (T::from_re_im(2.0, 1.0), real(-3));
    let (on_a, mut on_b) = (a.on::<X>(device, any_base(rng)), b.on::<X>(device, any_base(rng)));
    let beta_on_device = Vector::from_slice(device, &[beta]).unwrap();
    oracle(alpha, a, beta, b).assert_is(&add(alpha, &on_a, &beta_on_device, &on_b).unwrap(), name);

    let plan = AddPlan::new(on_a.pattern(), on_b.pattern()).unwrap();
    let mut c = plan.run(T::ONE, &on_a, T::ONE, &on_b).unwrap();
    let b = Sample { values: small_values(rng, b.values.len()), ..b.clone() };
    on_b.values_mut().copy_from(&b.values).unwrap();
    plan.run_into(&beta_on_device, &on_a, alpha, &on_b, &mut c).unwrap();
    oracle(beta, a, alpha, &b).assert_is(&c, (name, "plan"));
    a.assert_is(&on_a, "the input");
}

cases! {
    fn any_rows_against_any_others<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, mut lengths) in awkward_rows(rng) {
            let cols = 3 * lengths.iter().max().unwrap() + 1;
            let a = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere).canonical();
            lengths.rotate_left(1);
            let b = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere).canonical();
            check::<T, X>(rng, device, &a, &b, name);
        }
    }

    fn patterns_related_in_every_way<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let mut row = |columns: std::ops::Range<usize>, step| {
            Sample::<T>::from_rows(20_000, [columns.step_by(step).zip(small_values(rng, 20_000))])
        };
        let pairs = [
            ("identical", row(0..9000, 1), row(0..9000, 1)),
            ("identical but for the first", row(0..9000, 1), row(1..9000, 1)),
            ("interleaved", row(0..9000, 2), row(1..9000, 2)),
            ("one after the other", row(5000..9000, 1), row(0..5000, 1)),
            ("huge and tiny", row(0..20_000, 1), row(12_345..12_346, 1)),
            ("nothing and something", row(0..0, 1), row(0..100, 3)),
        ];
        pairs.iter().for_each(|(name, a, b)| check::<T, X>(rng, device, a, b, name));
        for shape in [(0, 0), (0, 4), (4, 0)] {
            check::<T, X>(rng, device, &Sample::from_entries(shape, []), &Sample::from_entries(shape, []), "empty");
        }
    }

    fn enough_to_fill_the_device<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let lengths: Vec<_> = (0..filling_size(device) / 20).map(|_| rng.usize(..20)).collect();
        let [a, b] = [(); 2].map(|()| Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Near(20)).canonical());
        check::<T, X>(rng, device, &a, &b, "filling");
    }

    fn a_row_too_long_for_one_pass<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(7);
        let lengths = [[3, 90_000, 0, 20_000], [30_000, 1, 2, 0]];
        let [a, b] = lengths.map(|lengths| Sample::<T>::random(rng, &lengths, 200_000, Columns::Anywhere).canonical());
        check::<T, X>(rng, device, &a, &b, "long");
    }

    fn unsorted_rows_and_duplicates<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(4);
        let [a, b] = [(); 2].map(|()| Sample::<T>::random(rng, &[12; 90], 30, Columns::Anywhere));
        check::<T, X>(rng, device, &a, &b, "unsorted");
    }

    fn zeros_and_cancelled_entries_stay<T, X>(device: &Device) {
        let a = Sample::<T>::from_entries((2, 2), [(0, 0, T::ZERO), (0, 1, real(2))]).on::<X>(device, Base::Zero);
        let b = Sample::<T>::from_entries((2, 2), [(0, 1, real(-2)), (1, 0, real(3))]).on::<X>(device, Base::Zero);
        Sample { shape: (2, 2), offsets: vec![0, 2, 3], columns: vec![0, 1, 0], values: reals(&[0, 0, 3]) }.assert_is(&a.add(&b).unwrap(), ());
    }

    fn a_matrix_plus_itself_with_extreme_values<T, X>(device: &Device) {
        let tiny = if size_of::<T::Real>() == 4 { f32::from_bits(1).into() } else { f64::from_bits(1) };
        let row = |values: [f64; 3]| Sample::<T>::from_rows(3, [reals(&values).into_iter().enumerate()]);
        let a = row([f64::NAN, f64::INFINITY, tiny]).on::<X>(device, Base::Zero);
        row([f64::NAN, f64::INFINITY, 2.0 * tiny]).assert_is(&a.add(&a).unwrap(), ());
    }

    fn a_coefficient_touches_only_its_own_entries<T, X>(device: &Device) {
        let [a, b] = [0, 1].map(|column| Sample::<T>::from_rows(2, [[(column, T::ONE)]]).on::<X>(device, Base::Zero));
        let one_shot = add(real::<T>(2), &a, real::<T>(f64::NAN), &b).unwrap();
        let planned = AddPlan::new(a.pattern(), b.pattern()).unwrap().run(real::<T>(2), &a, real::<T>(f64::NAN), &b).unwrap();
        assert_eq!([one_shot, planned].map(|c| c.values().to_vec().unwrap()[0]), [real(2); 2]);
    }

    fn a_stored_triangle_adds_as_the_whole<T, X>(device: &Device) {
        let dense = |values: [i32; 4]| Sample::<T>::from_dense(2, &reals(&values));
        let a = dense([1, 2, 0, 3]).on::<X>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        let b = dense([0, 5, 0, 0]).on::<X>(device, Base::Zero);
        dense([1, 7, 2, 3]).assert_is(&a.add(&b).unwrap(), ());
        let refusal = AddPlan::new(a.pattern(), b.pattern()).unwrap().run(T::ONE, &a, T::ONE, &b).unwrap_err();
        assert_eq!(refusal.to_string(), "add: A is Symmetric and stores one triangle; plan with its `into_general`");
    }

    fn phases_take_three_bases_and_unaligned_arrays<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        let [a, b] = [(); 2].map(|()| Sample::<T>::random(rng, &[9; 400], 30, Columns::Anywhere).canonical());
        let (on_a, on_b) = (a.unaligned::<X>(device, Base::Zero), b.unaligned::<X>(device, Base::Zero));
        // SAFETY: both are canonical, and the arrays are sized by the count.
        let Arrays { offsets, columns, values } = Arrays::build(
            device,
            (400, Base::One, 1),
            &|out| unsafe { count(on_a.view().pattern(), on_b.view().pattern(), out) },
            &|target| unsafe { fill((T::ONE.into(), on_a.view()), ((-T::ONE).into(), on_b.view()), target) },
        )
        .unwrap();
        let c = Csr::from_pattern(Pattern::<X>::new(a.shape, Base::One, offsets, columns).unwrap(), values).unwrap();
        oracle(T::ONE, &a, -T::ONE, &b).assert_is(&c, ());
    }
}

#[test]
fn misuse_is_named() {
    let ones = |cols| -> Csr<f64> {
        Sample::from_dense(cols, &vec![1.0; cols]).on(&Device::cpu(), Base::Zero)
    };
    let (a, b) = (ones(2), ones(2));
    assert_eq!(a.add(&ones(3)).unwrap_err().to_string(), "add: A is 1×2 but B is 1×3");
    let plan = AddPlan::new(a.pattern(), b.pattern()).unwrap();
    assert_eq!(
        plan.run(1.0, &a, 1.0, &a).unwrap_err().to_string(),
        "add: the plan analysed another pattern than B's; make a new plan"
    );
    assert!(matches!(
        plan.run_into(1.0, &a, 1.0, &b, &mut ones(2)),
        Err(Error::InvalidArgument { .. })
    ));
}

#[test]
fn a_run_neither_allocates_nor_waits_and_scratch_is_small() {
    let description = Emulator::new(32, Order::Forward);
    let counters = description.counters();
    let Some(device) = emulator(description) else { return };
    let rng = &mut Rng::with_seed(6);
    let [a, b]: [Csr<f32>; 2] = [(); 2].map(|()| {
        Sample::random(rng, &[5; 2000], 1 << 30, Columns::Anywhere)
            .canonical()
            .on(&device, Base::Zero)
    });
    let inputs = counters.live_bytes();
    let c = a.add(&b).unwrap();
    assert!(counters.peak_bytes() - counters.live_bytes() < inputs / 40);
    let _pruned = c.prune(0.0).unwrap();
    assert!(counters.peak_bytes() - counters.live_bytes() < inputs / 20);

    let unsorted: Csr<f32> =
        Sample::random(rng, &[5; 2000], 1 << 30, Columns::Anywhere).on(&device, Base::Zero);
    let plan = AddPlan::new(a.pattern(), unsorted.pattern()).unwrap();
    let mut c = plan.run(1.0, &a, 1.0, &unsorted).unwrap();
    let before = (counters.allocations(), counters.waits());
    plan.run_into(2.0, &a, 1.0, &unsorted, &mut c).unwrap();
    assert_eq!((counters.allocations(), counters.waits()), before);
}

#[test]
#[ignore = "needs 18 GB on the host, and as much on a card"]
fn a_sum_past_i32_names_the_wider_indices() {
    let (rows, length) = (1 << 16, 16_400);
    let half = |parity| -> Csr<f32> {
        let offsets: Vec<_> = (0..=rows).map(|row| row * length).collect();
        let columns =
            (0..length).map(|at| 2 * at + parity).collect::<Vec<_>>().repeat(rows as usize);
        Csr::new(
            (rows as usize, 2 * length as usize),
            offsets,
            columns,
            vec![0.0; (rows * length) as usize],
        )
        .unwrap()
    };
    let (a, b) = (half(0), half(1));
    let expected = "2149580800 entries are too many for i32 indices; use I64I32";
    assert_eq!(a.add(&b).unwrap_err().to_string(), expected);
    if let Some(device) = real_card() {
        assert_eq!(
            a.into_device(&device)
                .unwrap()
                .add(&b.into_device(&device).unwrap())
                .unwrap_err()
                .to_string(),
            expected
        );
    }
}

//! Rows of every kind that takes a path of its own.

use fastrand::Rng;

use super::super::{Factors, Product, count, fill, fill_columns, fill_values};
use super::{check, oracle, with_new_values};
use crate::format::phases::Arrays;
use crate::testing::{Columns, Emulated, Sample, cases, inexact_values, on_devices};
use crate::{Base, Csr, Device, Pattern, Scalar, Vector};

fn random<T: Scalar>(rng: &mut Rng, lengths: &[usize], cols: usize) -> Sample<T> {
    Sample::random(rng, lengths, cols, Columns::Anywhere).canonical()
}

/// Couples each of `unknowns` at a node of a grid to those at the nodes within `reach` along both axes.
fn grid<T: Scalar>(
    rng: &mut Rng,
    (width, height): (usize, usize),
    reach: usize,
    unknowns: usize,
) -> Sample<T> {
    let near = |at: usize, side: usize| at.saturating_sub(reach)..side.min(at + reach + 1);
    let rows = (0..width * height * unknowns).map(|row| {
        let (x, y) = (row / unknowns % width, row / unknowns / width);
        let nodes = near(y, height).flat_map(move |y| near(x, width).map(move |x| y * width + x));
        nodes.flat_map(move |node| (0..unknowns).map(move |at| (node * unknowns + at, T::ONE)))
    });
    with_new_values(rng, &Sample::from_rows(width * height * unknowns, rows))
}

cases! {
    fn tiny_and_middling_rows<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, rows, most_lists, longest, cols) in [
            ("tiny", 300, 4, 5, 40),
            ("around the limits of tiny", 70, 12, 24, 3000),
            ("many short lists", 12, 150, 3, 60),
            ("few long lists", 12, 6, 200, 100_000),
        ] {
            let lengths: Vec<_> = (0..rows).map(|_| rng.usize(..most_lists)).collect();
            let a = random::<T>(rng, &lengths, 200);
            let lengths: Vec<_> = (0..200).map(|_| rng.usize(..longest)).collect();
            let b = random(rng, &lengths, cols);
            [false, true].into_iter().for_each(|is_added| check::<T, X>(rng, device, (&a, &b), is_added, name));
        }
    }

    fn long_rows_and_hubs<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (is_added, name, lists, lengths, cols) in [
            (false, "a bitmap in shared memory", vec![3, 0, 1], vec![900, 1500, 2048], 6000),
            (true, "a bitmap of all the columns", vec![9, 1], vec![2400, 2500, 2600], 160_000),
            (true, "windows", vec![9, 2], vec![1500, 1400, 0, 1300], 1 << 30),
            (true, "slices of one piece", vec![1500, 2], vec![2; 2000], 30),
            (false, "slices of several pieces", vec![1, 1100], vec![2; 1500], 200_000),
        ] {
            let (a, b) = (random::<T>(rng, &lists, lengths.len()), random(rng, &lengths, cols));
            check::<T, X>(rng, device, (&a, &b), is_added, name);
        }
    }

    fn rows_that_repeat_the_one_before<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let height = if device.is_gpu() { 3 } else { 30 };
        for (name, reach, unknowns) in [("shifted", 2, 1), ("twins", 1, 2)] {
            let a = grid::<T>(rng, (14, height), reach, unknowns);
            check::<T, X>(rng, device, (&a, &a), false, name);
            let b = Sample::from_entries(a.shape, a.entries().filter(|_| rng.usize(..100) > 0));
            check::<T, X>(rng, device, (&a, &b), false, (name.to_owned() + ", with gaps in B").as_str());
        }
    }

    fn unsorted_rows_and_duplicates<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(4);
        let [a, b, mask] = [(); 3].map(|()| Sample::<T>::random(rng, &[12; 20], 20, Columns::Anywhere));
        check::<T, X>(rng, device, (&a, &b), true, "unsorted");
        let [on_a, on_mask] = [&a, &mask].map(|it| it.on::<X>(device, Base::One));
        super::masked(&oracle(&a, &a), &mask).assert_is(&on_a.matmul_masked(&on_a, on_mask.pattern()).unwrap(), ());
    }

    fn phases_take_any_bases_and_unaligned_arrays<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        let (a, b) = (random::<T>(rng, &[2, 30, 0, 300, 5], 300), random::<T>(rng, &[6; 300], 900));
        let (on_a, on_b) = (a.unaligned::<X>(device, Base::Zero), b.unaligned::<X>(device, Base::One));
        let product = Product::plain(on_a.view(), on_b.view());
        let factors = Factors { a: on_a.view().pattern(), b: on_b.view().pattern(), d: None };
        // SAFETY: the patterns are canonical, and the arrays are sized by the count.
        unsafe {
            let Arrays { offsets, columns, values } =
                Arrays::build(device, (5, Base::One, 1), &|out| count(factors, out), &|target| fill(product, target)).unwrap();
            let pattern = Pattern::<X>::new((5, 900), Base::One, offsets, columns).unwrap();
            oracle(&a, &b).assert_is(&Csr::from_pattern(pattern, values).unwrap(), "together");

            let Arrays { offsets, columns, .. } =
                Arrays::build(device, (5, Base::Zero, 0), &|out| count(factors, out), &|target| fill_columns(factors, target)).unwrap();
            let pattern = Pattern::<X>::new((5, 900), Base::Zero, offsets, columns).unwrap();
            let mut values = Vector::unwritten(device, pattern.nnz()).unwrap();
            fill_values(product, pattern.view(), values.as_mut_slice()).unwrap();
            oracle(&a, &b).assert_is(&Csr::from_pattern(pattern, values).unwrap(), "apart");
        }
    }

    fn the_bits_repeat<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(6);
        let [a, b] = [random::<T>(rng, &[3, 40, 1500, 8], 1500), random(rng, &[3; 1500], 50)]
            .map(|it| Sample { values: inexact_values::<T>(rng, it.values.len()), ..it }.on::<X>(device, Base::Zero));
        let first = Sample::of(&a.matmul(&b).unwrap());
        first.assert_is(&a.matmul(&b).unwrap(), "again");
        first.assert_is(&super::MatmulPlan::new(a.pattern(), b.pattern()).unwrap().run(&a, &b).unwrap(), "plan");
    }
}

#[test]
fn threads_share_the_rows_and_leave_the_bits_alone() {
    let rng = &mut Rng::with_seed(7);
    let lengths: Vec<_> = (0..4000).map(|_| (1.0 / rng.f64().max(0.002)) as usize + 3).collect();
    let a = random::<f64>(rng, &lengths, 4000);
    for is_added in [false, true] {
        check::<f64, crate::I32>(rng, &Device::cpu(), (&a, &a), is_added, "a power law");
    }
    let a = Sample { values: inexact_values(rng, a.values.len()), ..a };
    let on_cpu: Csr<f64> = a.on(&Device::cpu(), Base::Zero);
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        oracle(&a, &a).assert_is(&pool.install(|| on_cpu.matmul(&on_cpu)).unwrap(), threads);
    }
}

#[test]
fn warps_and_blocks_take_one_row_after_another() {
    on_devices("f64", Emulated::At(32), |device| {
        let rng = &mut Rng::with_seed(8);
        let rows = 300 * device.as_gpu().map_or(1, |gpu| gpu.info().multiprocessors as usize);
        // Each eighth row also takes one of B's two long ones, which need a bitmap and a table.
        let lists = (0..rows).map(|row| {
            let long = (row % 8 == 0).then(|| rng.usize(..2));
            long.into_iter().chain(2 + row % 50..12 + row % 50).map(|column| (column, 1.0))
        });
        let a = Sample::from_rows(62, lists);
        let spaced =
            |len: usize, step: usize| (0..len).map(move |at| (at * step, 1.0)).collect::<Vec<_>>();
        let short = (2..62).map(|row| vec![(row * 1000 % 7000, 1.0)]);
        let b = Sample::from_rows(
            1 << 18,
            [spaced(330, 40), spaced(330, 700)].into_iter().chain(short),
        );
        let (a, b) = (with_new_values(rng, &a), with_new_values(rng, &b));
        check::<f64, crate::I32>(rng, device, (&a, &b), false, "many rows");
    });
}

//! What a plan chooses on the CPU, and what it promises.

use fastrand::Rng;

use super::{both_paths, check};
use crate::testing::{Columns, Sample, any_base, cases, inexact_values, real, small_values};
use crate::{Base, Csr, Device, Op, Scalar, SpmvPlan};

fn with_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

/// Runs of up to `longest` rows, in which each has the columns of the last plus `shift`.
fn runs<T: Scalar>(rng: &mut Rng, shift: usize, longest: usize, cols: usize) -> Sample<T> {
    let (mut offsets, mut columns) = (vec![0], Vec::new());
    while columns.len() < 150_000 {
        let (rows, len) = (
            rng.usize(1..=longest),
            [rng.usize(..40), rng.usize(509..516)][usize::from(rng.u8(..) < 5)],
        );
        let first: Vec<_> = (0..len).map(|_| rng.usize(..=cols - 1 - shift * (rows - 1))).collect();
        for row in 0..rows {
            columns.extend(first.iter().map(|column| column + shift * row));
            offsets.push(columns.len());
        }
    }
    Sample {
        shape: (offsets.len() - 1, cols),
        values: small_values(rng, columns.len()),
        offsets,
        columns,
    }
}

/// A matrix for each strategy of the plain product.
pub fn samples<T: Scalar>(rng: &mut Rng) -> Vec<(&'static str, Sample<T>)> {
    let lengths =
        |rng: &mut Rng, rows, most| (0..rows).map(|_| rng.usize(..most)).collect::<Vec<_>>();
    let mut mixed = lengths(rng, 9000, 12);
    mixed.extend(lengths(rng, 300, 150).into_iter().chain([4097, 0, 65_536, 3, 200_000]));
    let far = (1 << 20) / size_of::<T>() * 5 / 4;
    let mut long = vec![700; 400];
    long[7] = 0;
    let unsorted = Sample::random(rng, &long, far, Columns::Anywhere);
    let short = lengths(rng, far / 2, 20);
    let mut skewed = Sample::random(rng, &short, far, Columns::Anywhere);
    skewed
        .columns
        .iter_mut()
        .filter(|column| **column % 5 > 0)
        .for_each(|column| *column -= *column % 97);
    vec![
        // Either side of the widest tile that takes narrow codes.
        ("tiles", Sample::random(rng, &mixed, 65_536, Columns::Anywhere)),
        ("tiles", Sample::random(rng, &mixed, 65_600, Columns::Anywhere)),
        ("tiles, shifted rows", runs(rng, 1, 60, 900)),
        ("tiles, shifted rows", runs(rng, 1, 700, 100_000)),
        ("tiles, twin rows", runs(rng, 0, 9, 900)),
        ("tiles, hot columns", skewed),
        ("slabs", unsorted.canonical()),
        ("tiles", unsorted),
    ]
}

cases! {
    fn each_strategy_is_chosen_where_it_suits<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(19);
        for (strategy, sample) in if device.is_gpu() { vec![] } else { samples::<T>(rng) } {
            let a = sample.on::<X>(device, any_base(rng));
            assert_eq!(SpmvPlan::new(&a).unwrap().strategy(), strategy);
            check(rng, Op::None, &sample, a.view(), strategy);
        }
    }
}

#[test]
fn the_bits_are_the_same_for_any_number_of_threads() {
    let rng = &mut Rng::with_seed(12);
    for (strategy, mut sample) in samples::<f64>(rng) {
        sample.values = inexact_values(rng, sample.values.len());
        let (x, y) = (inexact_values(rng, sample.shape.1), inexact_values(rng, sample.shape.0));
        let a: Csr<f64> = sample.on(&Device::cpu(), Base::Zero);
        let run = || both_paths(Op::None, 0.3, a.view(), &x, 0.7, &y);
        let [one, two, seven] = [1, 2, 7].map(|count| with_threads(count, run));
        assert!(one == two && one == seven, "{strategy}");
    }
}

#[test]
fn an_empty_row_ignores_an_infinite_alpha() {
    let a: Csr<f64> = Csr::new((2, 1), vec![0, 0, 1], vec![0], vec![1.0]).unwrap();
    let found = both_paths(Op::None, real(f64::INFINITY), a.view(), &[1.0], 2.0, &[3.0, 3.0]);
    assert_eq!(found, [[6.0, f64::INFINITY]; 2]);
}

#[test]
fn threads_scatter_to_sums_of_their_own_if_those_are_small() {
    let rng = &mut Rng::with_seed(13);
    for (strategy, cols) in [("scatter, private sums", 100_000), ("scatter", 1_000_000)] {
        let sample = Sample::<f64>::random(rng, &[20; 20_000], cols, Columns::Anywhere);
        let a: Csr<f64> = sample.on(&Device::cpu(), Base::Zero);
        with_threads(5, || {
            assert_eq!(SpmvPlan::with_op(&a, Op::Transpose).unwrap().strategy(), strategy);
            check(rng, Op::Transpose, &sample, a.view(), strategy);
        });
    }
}

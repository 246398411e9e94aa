//! Seeded properties: a file reads as a naive oracle says, and what is written reads back exactly.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use spargo::{Base, Complex, Csr, I32, I64, I64I32, Indices, Pattern, Scalar, Structure};
use spargo_io::{Reader, read, read_vector, write, write_vector};

use crate::support::*;

#[test]
fn entries_in_any_order_are_mirrored_and_summed_in_that_order() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let (size, len) = if seed < 4 {
            (random.usize(500..9000), 200_000)
        } else {
            (random.usize(1..30), random.usize(..200))
        };
        let symmetry = ["general", "hermitian"][seed as usize % 2];
        // A third of the entries crowd one row.
        let mut place = || {
            (
                if random.u8(..3) == 0 { size / 2 } else { random.usize(..size) },
                random.usize(..size),
            )
        };
        let mut places: Vec<_> = (0..len).map(|_| place()).collect();
        if symmetry == "hermitian" {
            // Each pair keeps to one side of the diagonal, though not all to the same.
            places
                .iter_mut()
                .filter(|(i, j)| (i < j) == ((i + j) % 3 == 0))
                .for_each(|place| *place = (place.1, place.0));
        }
        if seed % 4 >= 2 {
            places.sort_by_key(|place| place.0);
        }

        let mut text =
            format!("%%MatrixMarket matrix coordinate complex {symmetry}\n{size} {size} {len}\n");
        let mut oracle = BTreeMap::<_, Complex<f64>>::new();
        for (row, column) in places {
            let value = Complex::new(random.f64(), random.f64());
            writeln!(text, "{} {} {} {}", row + 1, column + 1, value.re, value.im).unwrap();
            *oracle.entry((row, column)).or_default() += value;
            if symmetry == "hermitian" && row != column {
                *oracle.entry((column, row)).or_default() += value.conj();
            }
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(random.usize(1..6)).build().unwrap();
        let a: Csr<Complex<f64>> =
            pool.install(|| Reader::new().load_from(text.as_bytes())?.into_csr()).unwrap();
        let expected: Vec<_> =
            oracle.into_iter().map(|((row, column), value)| (row, column, value)).collect();
        assert!(identical(&entries(&a), &expected), "seed {seed}");
    }
}

/// Any bits at all, and often the values that printers get wrong.
fn any_value<T: Scalar>(random: &mut Rng) -> T {
    // The last is the one `f32` whose shortest text changes on its way through `f64`.
    const HARD: [f64; 9] = [
        0.0,
        -0.0,
        1.0,
        1e16,
        5e-324,
        f64::MAX,
        f64::NEG_INFINITY,
        f64::NAN,
        7.038531e-26_f32 as f64,
    ];
    if random.u8(..8) == 0 {
        return T::from_re_im(HARD[random.usize(..HARD.len())], HARD[random.usize(..HARD.len())]);
    }
    bytemuck::pod_read_unaligned(&random.u128(..).to_le_bytes()[..size_of::<T>()])
}

fn check_round_trips<T: Scalar, X: Indices>() {
    let (folder, mut random) =
        (tempfile::tempdir().unwrap(), Rng::with_seed(size_of::<T>() as u64));
    for (shape, len) in [
        ((0, 0), 0),
        ((3, 0), 0),
        ((5, 7), 0),
        ((9, 4), 20),
        ((90_000, 50), 40_000),
        ((2, 90_000), 40_000),
    ] {
        let places: BTreeMap<_, T> = (0..len)
            .map(|_| ((random.usize(..shape.0), random.usize(..shape.1)), any_value(&mut random)))
            .collect();
        let (rows, columns): (Vec<_>, Vec<_>) =
            places.keys().map(|&(row, column)| (index::<X>(row), index::<X>(column))).unzip();
        let values: Vec<_> = places.into_values().collect();
        let a = Csr::<T, X>::from_triplets(shape, &rows, &columns, &values).unwrap();
        for name in ["a.mtx", "a.mtx.gz", "a.npz"] {
            let path = folder.path().join(name);
            write(&path, &a).unwrap();
            let b: Csr<T, X> = read(&path).unwrap();
            assert!(
                b.shape() == shape && identical(&entries(&a), &entries(&b)),
                "{name}, {shape:?}"
            );
        }

        let listed = |values: &[T]| {
            values
                .iter()
                .map(|value| (0, 0, Complex::new(value.to_re_im().0, value.to_re_im().1)))
                .collect::<Vec<_>>()
        };
        let plain = !T::DTYPE.is_complex() && len > 0;
        for name in ["x.mtx", "x.mtx.gz", "x.npy"].into_iter().chain(plain.then_some("x.txt")) {
            let path = folder.path().join(name);
            write_vector(&path, &values).unwrap();
            assert!(
                identical(&listed(&values), &listed(&read_vector(&path).unwrap())),
                "{name}, {len}"
            );
        }
    }
}

fn index<X: Indices>(index: usize) -> X::Column {
    spargo::Index::from_usize(index)
}

#[test]
fn every_value_survives_every_format() {
    check_round_trips::<f32, I32>();
    check_round_trips::<f64, I64I32>();
    check_round_trips::<Complex<f32>, I64>();
    check_round_trips::<Complex<f64>, I32>();
}

#[test]
fn a_matrix_is_written_as_the_one_that_it_stands_for() {
    let folder = tempfile::tempdir().unwrap();
    let values = [Complex::new(5.0, 0.0), Complex::new(1.0, 2.0)];
    for (offsets, columns, structure, expected) in [
        ([1, 3, 3], [1, 2], Structure::General, "[5 1+2i; _ _]"),
        ([1, 3, 3], [1, 2], Structure::Triangular, "[5 1+2i; _ _]"),
        ([1, 3, 3], [1, 2], Structure::Symmetric, "[5 1+2i; 1+2i _]"),
        ([1, 3, 3], [1, 2], Structure::Hermitian, "[5 1+2i; 1-2i _]"),
        ([1, 1, 3], [2, 1], Structure::Hermitian, "[_ 1-2i; 1+2i 5]"),
    ] {
        let pattern: Pattern =
            Pattern::new((2, 2), Base::One, offsets.to_vec(), columns.to_vec()).unwrap();
        let a =
            Csr::from_pattern(pattern, values.to_vec()).unwrap().with_structure(structure).unwrap();
        for path in ["a.mtx", "a.npz"].map(|name| folder.path().join(name)) {
            write(&path, &a).unwrap();
            assert_eq!(shown(std::fs::read(&path).unwrap()), expected, "{path:?}");
        }
    }
}

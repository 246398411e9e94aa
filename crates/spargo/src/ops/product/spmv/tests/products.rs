//! Seeded products against the oracle.

use fastrand::Rng;

use super::{OPS, both_paths, check, oracle};
use crate::testing::{
    Columns, Sample, any_base, assert_same, awkward_rows, cases, filling_size, real, real_card,
    small_values,
};
use crate::{Base, Csr, I64I32, Op, Scalar, Slice, SliceMut, SpmvPlan, Structure, Vector};

/// Every awkward shape in one matrix, which is large enough for the largest tiles.
fn filling_rows(rng: &mut Rng, size: usize, shortest: usize) -> Vec<usize> {
    let mut lengths: Vec<_> = awkward_rows(rng)
        .into_iter()
        .flat_map(|case| case.1)
        .filter(|&len| len >= shortest)
        .collect();
    let missing = size.saturating_sub(lengths.iter().sum());
    lengths.extend((0..missing / 20 + 1).map(|_| rng.usize(20..30)));
    lengths
}

cases! {
    fn empty_shapes<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (rows, cols) in [(0, 0), (0, 5), (5, 0), (4, 4)] {
            let sample = Sample::<T>::random(rng, &vec![0; rows], cols, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            OPS.into_iter().for_each(|op| check(rng, op, &sample, a.view(), "empty"));
        }
    }

    fn general_matrices<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (name, lengths) in awkward_rows(rng) {
            let cols = rng.usize(1..3000);
            let sample = Sample::<T>::random(rng, &lengths, cols, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            OPS.into_iter().for_each(|op| check(rng, op, &sample, a.view(), name));
        }
    }

    fn small_matrices_too_wide_and_long_for_whole_rows<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(9);
        for (name, lengths) in awkward_rows(rng) {
            let sample = Sample::<T>::random(rng, &[&lengths[..], &[4097]].concat(), 70_000, Columns::Anywhere);
            let a = sample.on::<X>(device, any_base(rng));
            check(rng, Op::None, &sample, a.view(), name);
        }
    }

    fn one_triangle_stored<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let structures = [Structure::Symmetric, Structure::Hermitian, Structure::Triangular];
        for (index, (name, lengths)) in awkward_rows(rng).into_iter().enumerate() {
            let side = if index % 2 == 0 { Columns::Lower(40) } else { Columns::Upper(40) };
            let sample = Sample::<T>::random(rng, &lengths, lengths.len(), side);
            let a = sample.on::<X>(device, any_base(rng)).with_structure(structures[index % 3]).unwrap();
            OPS.into_iter().for_each(|op| check(rng, op, &sample, a.view(), name));
        }
    }

    fn unaligned_arrays<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(4);
        for (index, (name, lengths)) in awkward_rows(rng).into_iter().enumerate() {
            let sample = Sample::<T>::random(rng, &lengths, 500, Columns::Anywhere);
            let a = sample.unaligned::<X>(device, any_base(rng));
            check(rng, OPS[index % 2], &sample, a.view(), name);
        }
    }

    fn subnormal_sums_survive_across_tiles<T, X>(device: &Device) {
        let tiny = real::<T>(if size_of::<T::Real>() == 4 { f32::from_bits(1).into() } else { f64::from_bits(1) });
        let a = Sample::from_rows(1, [vec![(0, tiny); 5000]]).on::<X>(device, Base::Zero);
        assert_eq!(both_paths(Op::None, T::ONE, a.view(), &[T::ONE], T::ZERO, &[T::ZERO]), [[real::<T>(5000) * tiny]; 2]);
    }

    #[allow(unsafe_code)]
    fn vectors_aligned_as_their_parts_alone<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(8);
        let sample = Sample::<T>::random(rng, &[&[9; 299][..], &[5000]].concat(), 300, Columns::Anywhere);
        let (a, x) = (sample.on::<X>(device, Base::Zero), small_values::<T>(rng, 300));
        let expected = oracle(Op::None, Structure::General, T::ONE, &sample, &x, T::ZERO, &x);
        for (x_skip, y_skip) in [(1, 0), (0, 1)] {
            let shifted = |skip| Vector::from_slice(device, &[&[T::Real::ZERO][..skip], bytemuck::cast_slice(&x)].concat()).unwrap();
            let (x, mut y) = (shifted(x_skip), shifted(y_skip));
            // SAFETY: each vector holds 300 values after what is skipped.
            unsafe {
                let x = Slice::from_raw_parts(device, x.as_slice().as_ptr().wrapping_add(x_skip).cast(), 300);
                let y = SliceMut::from_raw_parts(device, y.as_mut_slice().as_mut_ptr().wrapping_add(y_skip).cast(), 300);
                SpmvPlan::new(&a).unwrap().run(T::ONE, &a, x, T::ZERO, y).unwrap();
            }
            assert_same(bytemuck::cast_slice(&y.to_vec().unwrap()[y_skip..]), &expected, (x_skip, y_skip));
        }
    }

    fn the_largest_tiles<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        for shortest in [0, 1] {
            let lengths = filling_rows(rng, filling_size(device), shortest);
            let sample = Sample::<T>::random(rng, &lengths, lengths.len(), Columns::Lower(9000));
            let a = sample.on::<X>(device, any_base(rng));
            check(rng, Op::None, &sample, a.view(), "filling");
            check(rng, Op::ConjugateTranspose, &sample, a.view(), "filling");
            check(rng, Op::None, &sample, a.with_structure(Structure::Hermitian).unwrap().view(), "filling");
            check(rng, Op::None, &sample, sample.unaligned::<X>(device, Base::One).view(), "filling, unaligned");
        }
    }

    fn tiles_of_middle_size<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(6);
        for (eighths, shortest) in [(2, 0), (3, 1), (7, 0)] {
            let mut lengths: Vec<_> = (0..filling_size(device) * eighths / 90).map(|_| rng.usize(shortest..21)).collect();
            lengths.push(4097);
            let sample = Sample::<T>::random(rng, &lengths, 70_000, Columns::Anywhere);
            check(rng, Op::None, &sample, sample.on::<X>(device, Base::Zero).view(), "middle");
        }
    }

    fn a_row_of_a_million_entries<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(7);
        let sample = Sample::<T>::random(rng, &[3, 1_000_000, 2], 50_000, Columns::Anywhere);
        check(rng, Op::None, &sample, sample.on::<X>(device, Base::Zero).view(), "million");
    }
}

#[test]
#[ignore = "needs a card with 24 GB, and as much on the host"]
fn more_than_two_billion_entries() {
    let Some(device) = real_card() else { return };
    let (rows, length, cols) = (2_200_000, 1001, 4001);
    let column = |position: usize| position % cols;
    let mut offsets: Vec<i64> = (0..=rows).map(|row| (row * length) as i64).collect();
    let columns = Vector::from_slice(
        &device,
        &(0..rows * length).map(|at| column(at) as i32).collect::<Vec<_>>(),
    )
    .unwrap();
    let x: Vec<f32> = (0..cols).map(|column| (column % 7) as f32).collect();
    let row_sums: Vec<f32> = (0..cols)
        .map(|row| (row * length..(row + 1) * length).map(|at| x[column(at)]).sum())
        .collect();
    let mut expected: Vec<f32> = (0..rows).map(|row| row_sums[row % cols]).collect();
    assert!(columns.len() > 1 << 31);

    let values = Vector::from_slice(&device, &vec![1.0_f32; columns.len()]).unwrap();
    let a = Csr::<f32, I64I32>::new(
        (rows, cols),
        Vector::from_slice(&device, &offsets).unwrap(),
        columns,
        values,
    )
    .unwrap();
    for found in super::both_paths(Op::None, 1.0, a.view(), &x, 0.0, &vec![f32::NAN; rows]) {
        crate::testing::assert_same(&found, &expected, "no empty row");
    }

    // An empty row sends the plan along the merge path.
    offsets.push(offsets[rows]);
    expected.push(0.0);
    let offsets = Vector::from_slice(&device, &offsets).unwrap();
    #[allow(unsafe_code)]
    // SAFETY: these are the valid arrays, with one more row.
    let pattern = unsafe {
        crate::PatternView::<I64I32>::new_unchecked(
            (rows + 1, cols),
            Base::Zero,
            offsets.as_slice(),
            a.pattern().columns(),
        )
    };
    let longer = crate::CsrView::new(pattern.unwrap(), a.values()).unwrap();
    for found in super::both_paths(Op::None, 1.0, longer, &x, 0.0, &vec![f32::NAN; rows + 1]) {
        crate::testing::assert_same(&found, &expected, "an empty row");
    }
}

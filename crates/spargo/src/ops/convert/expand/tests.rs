use fastrand::Rng;

use super::{count, fill};
use crate::format::Blocks;
use crate::format::phases::Arrays;
use crate::testing::{
    BLOCK_SHAPES, BlockSample, Sample, any_base, any_block, awkward_rows, cases, real, reals,
};
use crate::{Base, Bsr, Csr, Device, Error, I32, Indices, Layout, Pattern, Scalar};

fn check<T: Scalar, X: Indices>(
    device: &Device,
    rng: &mut Rng,
    sample: &BlockSample<T>,
    name: &str,
) {
    let (a, expected) = (sample.on::<X>(device, any_base(rng)), sample.entries());
    let (context, found) = ((name, sample.block, sample.layout), a.to_csr().unwrap());
    expected.assert_is(&found, context);
    let alone = Csr::from_pattern(a.to_csr_pattern().unwrap(), found.into_parts().1);
    expected.assert_is(&alone.unwrap(), context);
}

cases! {
    fn any_rows<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().chain([("no rows", vec![])]) {
            let block = (rng.usize(1..3), rng.usize(1..3));
            let sample = BlockSample::<T>::random(rng, &lengths, 900, block, true);
            check::<T, X>(device, rng, &sample, name);
        }
    }

    fn any_blocks_in_any_order<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (index, block) in BLOCK_SHAPES.into_iter().chain([(); 10].map(|()| any_block(rng))).enumerate() {
            let sample = BlockSample::<T>::random(rng, &[2, 0, 3], 3, block, index % 3 > 0);
            check::<T, X>(device, rng, &sample, "three block rows");
        }
    }

    fn zeros_stay_until_they_are_pruned<T, X>(device: &Device) {
        let dense = reals::<T>(&[1, 0, 2, 0, 3, 0]);
        let sample = BlockSample { shape: (2, 3), block: (2, 3), layout: Layout::RowMajor, blocks: vec![(0, 0, dense.clone())] };
        let a = sample.on::<X>(device, Base::Zero).to_csr().unwrap();
        assert_eq!(a.values().to_vec().unwrap(), dense);
        Sample::from_dense(3, &dense).assert_is(&a.prune(real::<T::Real>(0)).unwrap(), ());
    }

    fn phases_keep_the_stored_order_and_need_no_count<T, X>(device: &Device) {
        let blocks = vec![(0, 1, reals::<T>(&[1, 2, 3, 4])), (0, 0, reals(&[5, 6, 7, 8]))];
        let a = BlockSample { shape: (2, 4), block: (2, 2), layout: Layout::ColumnMajor, blocks }.on::<X>(device, Base::One);
        let blocks = Blocks { count: None, ..a.view().into() };
        // SAFETY: the matrix is valid, and the arrays are sized by the count.
        let arrays = unsafe { Arrays::build(device, (2, Base::Zero, 1), &|out| count(blocks, out), &|target| fill(blocks, a.values().as_ptr(), target)) };
        let Arrays { offsets, columns, values } = arrays.unwrap();
        let expected = Sample { shape: (2, 4), offsets: vec![0, 4, 8], columns: [2, 3, 0, 1].repeat(2), values: reals(&[1, 3, 5, 7, 2, 4, 6, 8]) };
        expected.assert_is(&Csr::from_pattern(Pattern::<X>::new((2, 4), Base::Zero, offsets, columns).unwrap(), values).unwrap(), ());
    }
}

#[test]
fn too_many_entries_name_the_wider_type() {
    crate::testing::on_devices("I32", crate::testing::Emulated::At(32), |device| {
        let pattern = Pattern::<I32>::new((1, 3), Base::Zero, vec![0, 3], vec![0, 1, 2]).unwrap();
        let pattern = pattern.to_device(device).unwrap();
        let blocking =
            crate::format::Blocking::new((1000, 3_000_000), (1000, 1_000_000), Layout::RowMajor);
        // SAFETY: the pattern is valid and canonical.
        let result = unsafe {
            super::expand::<f32, I32>(Blocks::new(blocking.unwrap(), pattern.view()), None, true)
        };
        assert_eq!(
            result.unwrap_err().to_string(),
            "3000000000 entries are too many for i32 indices; use I64I32"
        );
    });
}

#[test]
fn arrays_that_are_no_block_matrix_are_refused() {
    let new = |shape, block, columns: &[i32], values: usize| -> Error {
        Bsr::<f32>::new(
            shape,
            block,
            Layout::RowMajor,
            vec![0, 1],
            columns.to_vec(),
            vec![0.0; values],
        )
        .unwrap_err()
    };
    let pattern = Pattern::<I32>::new((1, 2), Base::Zero, vec![0, 0], vec![]).unwrap();
    let misfit =
        Bsr::<f32>::from_pattern((2, 7), (2, 3), Layout::RowMajor, pattern, vec![]).unwrap_err();
    for (error, words) in [
        (new((2, 6), (0, 3), &[1], 0), "a 0×3 block is empty"),
        (new((2, 6), (1 << 16, 1 << 16), &[0], 0), "needs 4294967296 values"),
        (new((2, 6), (2, 3), &[2], 6), "at row 0, position 0: column 2 is outside the 2 columns"),
        (new((2, 6), (2, 3), &[1], 5), "1 blocks of 2×3 need 6 values, not 5"),
        (new((3, 6), (2, 3), &[1], 6), "2 rows need 3 row offsets, not 2"),
        (
            new((2, 1 << 31), (2, 3), &[1], 6),
            "2147483648 columns are too many for i32 indices; use I64",
        ),
        (misfit, "a 2×7 matrix of 2×3 blocks needs a 1×3 pattern, not 1×2"),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
}

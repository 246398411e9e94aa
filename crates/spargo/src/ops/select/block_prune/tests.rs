use std::collections::BTreeSet;

use fastrand::Rng;

use crate::testing::{
    BLOCK_SHAPES, BlockSample, Columns, Sample, any_base, any_block, cases, real,
};
use crate::{Base, Device, I32, Layout, Scalar};

/// Squared norms, which small whole numbers keep exact.
fn squares<T: Scalar>(a: &BlockSample<T>) -> Vec<f64> {
    let square = |value: &T| value.to_re_im().0.powi(2) + value.to_re_im().1.powi(2);
    a.blocks.iter().map(|block| block.2.iter().map(square).sum()).collect()
}

/// The entries of `a` in the blocks whose squared norms are above this percentile, and that bar.
fn above_percent<T: Scalar>(
    a: &Sample<T>,
    block: (usize, usize),
    percent: usize,
) -> (Sample<T>, f64) {
    let blocks = BlockSample::of(a, block, Layout::RowMajor);
    let mut sorted = squares(&blocks);
    sorted.sort_by(f64::total_cmp);
    let first_kept = sorted.get(sorted.len() * percent / 100).copied().unwrap_or(f64::INFINITY);
    let bar = sorted.iter().copied().rfind(|&square| square < first_kept).unwrap_or(-0.5);
    let kept = blocks.blocks.iter().zip(squares(&blocks)).filter(|(_, square)| *square > bar);
    let kept: BTreeSet<_> = kept.map(|(block, _)| (block.0, block.1)).collect();
    let entries =
        a.entries().filter(|(row, column, _)| kept.contains(&(row / block.0, column / block.1)));
    (Sample::from_entries(a.shape, entries), bar)
}

cases! {
    fn entries_go_with_their_block<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let lengths: Vec<_> = (0..150).map(|_| rng.usize(0..12)).collect();
        let sample = Sample::<T>::random(rng, &lengths, 170, Columns::Near(40));
        let a = sample.on::<X>(device, any_base(rng));
        for block in BLOCK_SHAPES {
            let (expected, bar) = above_percent(&sample.canonical(), block, 40);
            expected.assert_is(&a.prune_blocks(block, real::<T::Real>((bar + 0.5).sqrt())).unwrap(), block);
        }
        for percent in [0, 70, 100] {
            let block = any_block(rng);
            let found = a.prune_blocks_percent(block, percent as f64).unwrap();
            above_percent(&sample.canonical(), block, percent).0.assert_is(&found, (block, percent));
        }
    }

    fn tall_blocks_cost_their_entries_and_not_their_rows<T, X>(device: &Device) {
        // Looking at each row for each block would take 10¹⁰ steps on the CPU.
        let n = if device.is_gpu() { 900 } else { 100_000 };
        let sample = Sample::<T>::from_rows(n, (0..n).map(|row| [(0, T::ONE), (1 + row * 7 % (n - 1), real((row % 2) as f64))]));
        let a = sample.on::<X>(device, Base::One);
        assert_eq!(a.count_blocks((n, 1)).unwrap(), n);
        let first_column = Sample::from_rows(n, (0..n).map(|_| [(0, T::ONE)]));
        first_column.assert_is(&a.prune_blocks((n, 1), real::<T::Real>(2)).unwrap(), ());
    }

    fn blocks_go_whole_and_padding_has_no_say<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for (index, block) in BLOCK_SHAPES.into_iter().enumerate() {
            let sample = BlockSample::<T>::random(rng, &[3, 0, 4], 3, block, index % 3 > 0);
            let (a, (expected, bar)) = (sample.on::<X>(device, any_base(rng)), above_percent(&sample.entries(), block, 50));
            let found = if index % 2 == 0 { a.prune(real::<T::Real>((bar + 0.5).sqrt())) } else { a.prune_percent(50.0) };
            expected.assert_is(&found.unwrap().to_csr().unwrap(), block);
        }
    }

    fn extreme_norms_are_measured_rightly<T, X>(device: &Device) {
        let (tiny, huge) = if size_of::<T::Real>() == 4 { (2_f64.powi(-140), 2_f64.powi(120)) } else { (f64::from_bits(16), 2_f64.powi(1000)) };
        let pairs = [[f64::NAN, 0.0], [1.0, -f64::INFINITY], [0.0, -0.0], [3.0 * tiny, 4.0 * tiny], [3.0 * huge, 4.0 * huge]];
        let keeping = |kept: &[usize]| Sample::<T>::from_rows(10, [kept.iter().flat_map(|&at| [0, 1].map(|j| (2 * at + j, real(pairs[at][j]))))]);
        let a = keeping(&[0, 1, 2, 3, 4]).on::<X>(device, Base::Zero);
        for (threshold, kept) in [(4.5 * tiny, &[0, 1, 3, 4][..]), (5.0 * tiny, &[0, 1, 4]), (4.5 * huge, &[0, 1, 4]), (5.0 * huge, &[0, 1]), (f64::INFINITY, &[0])] {
            keeping(kept).assert_is(&a.prune_blocks((1, 2), real::<T::Real>(threshold)).unwrap(), threshold);
        }
    }
}

#[test]
fn threads_share_a_large_matrix() {
    let sample =
        Sample::<f64>::random(&mut Rng::with_seed(3), &[25; 6001], 6001, Columns::Near(30))
            .canonical();
    let found =
        sample.on::<I32>(&Device::cpu(), Base::One).prune_blocks_percent((4, 3), 60.0).unwrap();
    above_percent(&sample, (4, 3), 60).0.assert_is(&found, ());
}

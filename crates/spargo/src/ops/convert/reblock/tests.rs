use fastrand::Rng;
use spargo_emu::{Emulator, Order};

use super::{count, fill, reblock};
use crate::format::phases::{CountOutput, Target};
use crate::format::{Blocking, Blocks};
use crate::testing::{
    BLOCK_SHAPES, BlockSample, Columns, Sample, any_base, any_block, any_layout, awkward_rows,
    cases, emulator, real, real_card, reals,
};
use crate::{Base, Bsr, Csr, Error, I32, Index, Layout, Op, Pattern, Structure, Vector, bsr_spmv};

cases! {
    fn any_rows_become_blocks<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().chain([("no rows", vec![])]) {
            let sample = Sample::<T>::random(rng, &lengths, 5000, Columns::Near(1500)).canonical();
            let (a, block, layout) = (sample.on::<X>(device, any_base(rng)), (rng.usize(1..5), rng.usize(1..5)), any_layout(rng));
            BlockSample::of(&sample, block, layout).assert_is(&a.to_bsr(block, layout).unwrap(), name);
        }
    }

    fn any_blocks_become_any_others<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        for from in BLOCK_SHAPES {
            let lengths: Vec<_> = (0..140_usize.div_ceil(from.0)).map(|_| rng.usize(0..3)).collect();
            let sample = BlockSample::<T>::random(rng, &lengths, 80_usize.div_ceil(from.1), from, true);
            let (a, entries) = (sample.on::<X>(device, any_base(rng)), sample.entries());
            let listed = rng.choose_multiple(BLOCK_SHAPES, if device.to_string().starts_with("emu") { 2 } else { 10 });
            for to in listed.into_iter().chain([any_block(rng)]) {
                let layout = any_layout(rng);
                BlockSample::of(&entries, to, layout).assert_is(&a.to_bsr(to, layout).unwrap(), from);
            }
        }
    }

    fn long_block_rows_are_shared<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let hubs = |rows: usize, length| (0..rows).map(|row| if row % 67 == 1 { length } else { row % 3 }).collect::<Vec<_>>();
        for (from, to, lengths, cols) in [((3, 3), (4, 2), hubs(5, 700), 900), ((1, 1), (70, 3), hubs(75, 9000), 12_000), ((2, 40), (1, 2), hubs(3, 30), 40)] {
            let sample = BlockSample::<T>::random(rng, &lengths, cols, from, true);
            let found = sample.on::<X>(device, any_base(rng)).to_bsr(to, sample.layout).unwrap();
            BlockSample::of(&sample.entries(), to, sample.layout).assert_is(&found, from);
        }
    }

    fn dense_rows_are_shared_and_staged_in_parts<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(7);
        // Lengths that give each number of sharers, and long rows that are dense or scattered.
        for (length, reach) in [(3, 40), (15, 12), (30, 200), (90, 60), (400, 160), (300, 3000)] {
            let lengths: Vec<_> = (0..35).map(|_| rng.usize(length / 2..length * 2)).collect();
            let sample = Sample::<T>::random(rng, &lengths, 2 * reach + 3, Columns::Near(reach)).canonical();
            let a = sample.on::<X>(device, any_base(rng));
            for block in [(1, 8), (3, 3), (8, 8), (32, 1), (16, 16), (5, 11)] {
                let layout = any_layout(rng);
                BlockSample::of(&sample, block, layout).assert_is(&a.to_bsr(block, layout).unwrap(), (length, block));
            }
        }
    }

    fn a_full_matrix_fills_whole_windows<T, X>(device: &Device) {
        let sample = Sample::<T>::from_rows(390, (0..6).map(|row| (0..390).map(|column| (column, real((row + column % 9 + 1) as i32))).collect::<Vec<_>>()));
        let mut a = sample.on::<X>(device, Base::Zero).to_bsr((3, 3), Layout::RowMajor).unwrap();
        BlockSample::of(&sample, (3, 3), Layout::RowMajor).assert_is(&a, ());
        // An old block spans several windows, and then a window holds several.
        for block in [(2, 195), (3, 1), (1, 2)] {
            a = a.to_bsr(block, Layout::ColumnMajor).unwrap();
            BlockSample::of(&sample, block, Layout::ColumnMajor).assert_is(&a, block);
        }
    }

    fn repeats_are_summed<T, X>(device: &Device) {
        let a = Sample::<T>::from_rows(2, [vec![(0, real(1)), (0, real(2))], vec![]]).on::<X>(device, Base::Zero);
        assert_eq!(a.to_bsr((2, 2), Layout::RowMajor).unwrap().values().to_vec().unwrap(), reals(&[3, 0, 0, 0]));

        let sample = BlockSample::<T>::random(&mut Rng::with_seed(4), &[6, 0, 9], 4, (3, 2), false);
        let found = sample.on::<X>(device, Base::One).to_bsr((2, 5), sample.layout).unwrap();
        BlockSample::of(&sample.entries(), (2, 5), sample.layout).assert_is(&found, ());
    }

    fn a_stored_triangle_gives_both<T, X>(device: &Device) {
        let upper = Sample::<T>::from_dense(3, &reals(&[2, 0, 3, 0, 0, 0, 0, 0, 7]));
        let a = upper.on::<X>(device, Base::Zero).with_structure(Structure::Symmetric).unwrap();
        let whole = Sample::from_dense(3, &reals(&[2, 0, 3, 0, 0, 0, 3, 0, 7]));
        BlockSample::of(&whole, (2, 2), Layout::RowMajor).assert_is(&a.to_bsr((2, 2), Layout::RowMajor).unwrap(), ());
        assert_eq!(a.count_blocks((2, 2)).unwrap(), 4);
    }

    fn a_matrix_without_columns_has_no_blocks<T, X>(device: &Device) {
        let sample = Sample::<T>::from_rows(0, vec![vec![]; 5]);
        let found = sample.on::<X>(device, Base::One).to_bsr((2, 3), Layout::RowMajor).unwrap().to_bsr((3, 2), Layout::RowMajor).unwrap();
        BlockSample::of(&sample, (3, 2), Layout::RowMajor).assert_is(&found, ());
        sample.assert_is(&found.to_csr().unwrap(), ());
    }

    fn phases_take_another_base_and_dirty_arrays_and_need_no_count<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(5);
        let sample = Sample::<T>::random(rng, &[4; 50], 41, Columns::Near(6)).canonical();
        for (from_base, base, block) in [(Base::One, Base::Zero, (3, 4)), (Base::Zero, Base::One, (2, 2)), (Base::One, Base::Zero, (1, 1))] {
            let (a, layout) = (sample.unaligned::<X>(device, from_base), Layout::ColumnMajor);
            let blocks = Blocks { count: None, ..Blocks::new(Blocking::entries(sample.shape), a.view().pattern()) };
            let grid = Blocking::new(sample.shape, block, layout).unwrap().grid();
            let mut offsets = Vector::from_slice(device, &vec![X::Offset::from_usize(77); grid.0 + 1]).unwrap();
            // SAFETY: the matrix is valid and canonical.
            let len = unsafe { count(blocks, block, CountOutput { base, offsets: offsets.as_mut_slice() }) }.unwrap().wait().unwrap();
            let mut columns = Vector::zeros(device, len).unwrap();
            let mut values = Vector::from_slice(device, &vec![real::<T>(f64::NAN); len * block.0 * block.1]).unwrap();
            let target = Target { base, offsets: offsets.as_slice(), columns: columns.as_mut_slice().as_mut_ptr(), values: values.as_mut_slice().as_mut_ptr() };
            // SAFETY: the arrays are sized by the count.
            unsafe { fill(blocks, a.view().values().as_ptr(), block, layout, target) }.unwrap();
            let found = Bsr::from_pattern(sample.shape, block, layout, Pattern::<X>::new(grid, base, offsets, columns).unwrap(), values);
            BlockSample::of(&sample, block, layout).assert_is(&found.unwrap(), ());
        }
    }
}

#[test]
fn threads_share_a_large_matrix() {
    let rng = &mut Rng::with_seed(6);
    let sample = Sample::<f64>::random(rng, &[25; 6001], 6001, Columns::Near(30)).canonical();
    let a = sample
        .on::<I32>(&crate::Device::cpu(), Base::One)
        .to_bsr((7, 3), Layout::ColumnMajor)
        .unwrap();
    let expected = BlockSample::of(&sample, (7, 3), Layout::ColumnMajor);
    expected.assert_is(&a, ());
    expected.entries().assert_is(&a.to_csr().unwrap(), ());
    BlockSample::of(&expected.entries(), (4, 2), Layout::ColumnMajor)
        .assert_is(&a.to_bsr((4, 2), Layout::ColumnMajor).unwrap(), ());
}

#[test]
fn teams_stride_over_more_rows_than_the_grid_holds() {
    let Some(device) = emulator(Emulator::new(32, Order::Forward)) else { return };
    let rng = &mut Rng::with_seed(8);
    let sample = Sample::<f32>::random(rng, &[30; 4500], 4500, Columns::Near(60)).canonical();
    let a = sample.on::<I32>(&device, Base::Zero).to_bsr((8, 4), Layout::RowMajor).unwrap();
    BlockSample::of(&sample, (8, 4), Layout::RowMajor).assert_is(&a, ());
}

#[test]
fn unsorted_rows_from_c_stay_inside_the_arrays() {
    // The emulator fails a launch that strays.
    let Some(device) = emulator(Emulator::new(32, Order::Forward)) else { return };
    let rng = &mut Rng::with_seed(9);
    for (length, cols) in [(20, 3000), (50, 300), (100, 900), (400, 900)] {
        let mut sample =
            Sample::<f32>::random(rng, &[length; 20], cols, Columns::Anywhere).canonical();
        for ends in sample.offsets.windows(2) {
            rng.shuffle(&mut sample.columns[ends[0]..ends[1]]);
        }
        let a = sample.on::<I32>(&device, Base::Zero);
        for (from, to) in [((1, 1), (2, 2)), ((1, 1), (8, 8)), ((1, 1), (33, 1)), ((1, 3), (4, 2))]
        {
            let blocking =
                |block| Blocking::new((20, cols * from.1), block, Layout::RowMajor).unwrap();
            let values = Vector::<f32>::zeros(&device, a.nnz() * from.1).unwrap();
            let blocks = Blocks::new(blocking(from), a.view().pattern());
            // SAFETY: the order of the columns is all that is wrong, and the result is not used.
            unsafe { reblock(blocks, Some(values.as_slice().as_ptr()), blocking(to)) }.unwrap();
            device.synchronize().unwrap();
        }
    }
}

#[test]
fn a_result_that_cannot_fit_gives_its_size() {
    let Some(device) = emulator(Emulator::new(32, Order::Forward).with_memory(1 << 20)) else {
        return;
    };
    let a: Csr<f32> = Sample::from_dense(1, &[1.0]).on(&device, Base::Zero);
    let error = a.to_bsr((1000, 1000), Layout::RowMajor).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { bytes: 4_000_000, .. }), "{error}");
    let error = a.to_bsr((2, 0), Layout::RowMajor).unwrap_err();
    assert_eq!(error.to_string(), "blocks: a 2×0 block is empty; both sides must be at least 1");
}

#[test]
fn value_offsets_pass_32_bits_on_a_card() {
    let has_room =
        |card: &crate::Device| card.as_gpu().is_some_and(|gpu| gpu.info().memory_bytes > 60 << 30);
    let Some(card) = real_card().filter(has_room) else { return };
    // The diagonal's 64×64 blocks hold more than 2³² values.
    let n = (1 << 26) + 1001;
    let diagonal: Vec<f32> = (0..n).map(|row| (row % 251 + 1) as f32).collect();
    let (offsets, columns): (Vec<i64>, Vec<i32>) =
        ((0..=n as i64).collect(), (0..n as i32).collect());
    let a = Csr::<f32, crate::I64I32>::new((n, n), offsets, columns, diagonal.clone()).unwrap();
    let a = a.into_device(&card).unwrap().to_bsr((64, 64), Layout::RowMajor).unwrap();
    let a = a.to_bsr((32, 64), Layout::ColumnMajor).inspect(|_| drop(a)).unwrap();
    assert!(a.values().len() > 1 << 32);

    let ones = Vector::from_slice(&card, &vec![1.0; n]).unwrap();
    for op in [Op::None, Op::Transpose] {
        let mut y = Vector::zeros(&card, n).unwrap();
        bsr_spmv(op, 1.0, &a, &ones, 0.0, &mut y).unwrap();
        assert!(y.to_vec().unwrap() == diagonal, "{op:?}");
    }
    let back = a.to_csr().inspect(|_| drop(a)).unwrap().prune(0.0).unwrap();
    assert!(back.values().to_vec().unwrap() == diagonal);
    assert!(back.pattern().columns().to_vec().unwrap().into_iter().eq(0..n as i32));
}

use fastrand::Rng;

use crate::testing::{Columns, Sample, any_base, cases, filling_size, small_values};
use crate::{Csr, Device, Error, Scalar, Vector};

fn block<T: Scalar>(rng: &mut Rng, height: usize, width: usize) -> Sample<T> {
    let most = if width == 0 { 0 } else { rng.usize(..9) };
    let lengths: Vec<_> = (0..height).map(|_| rng.usize(..=most)).collect();
    Sample::random(rng, &lengths, width, Columns::Anywhere)
}

fn moved<T: Scalar>(block: &Sample<T>, top: usize, left: usize) -> Vec<(usize, usize, T)> {
    block.entries().map(|(row, column, value)| (top + row, left + column, value)).collect()
}

cases! {
    fn a_grid_matches_its_definition<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        let tall = if device.is_gpu() { 700 } else { filling_size(device) / 4 };
        for (heights, widths) in [(&[tall, 0, 3][..], &[40, 1, 0, 9][..]), (&[5, 300, 1], &[7]), (&[300], &[2, 7, 30]), (&[0], &[0])] {
            let (mut grid, mut entries) = (Vec::new(), Vec::new());
            for (i, &height) in heights.iter().enumerate() {
                let mut row = Vec::new();
                for (j, &width) in widths.iter().enumerate() {
                    let block = (i == 0 || j == 0 || rng.bool()).then(|| block::<T>(rng, height, width));
                    entries.extend(block.iter().flat_map(|it| moved(it, heights[..i].iter().sum(), widths[..j].iter().sum())));
                    row.push(block.map(|block| block.on::<X>(device, any_base(rng))));
                }
                grid.push(row);
            }
            let grid: Vec<Vec<_>> = grid.iter().map(|row| row.iter().map(Option::as_ref).collect()).collect();
            let (all, shape) = (grid.concat().into_iter().flatten().collect::<Vec<_>>(), (heights.iter().sum(), widths.iter().sum()));
            let found = match (heights, widths) {
                ([_], _) => Csr::hstack(&all),
                (_, [_]) => Csr::vstack(&all),
                _ => Csr::from_blocks(&grid),
            };
            Sample::from_entries(shape, entries).assert_is(&found.unwrap(), shape);
        }
    }

    fn blocks_follow_each_other_along_the_diagonal<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let (mut corner, mut entries, mut blocks) = ((0, 0), Vec::new(), Vec::new());
        for (height, width) in [(0, 2), (30, 4), (3, 0), (1, 50), (9, 9)] {
            let block = block::<T>(rng, height, width);
            entries.extend(moved(&block, corner.0, corner.1));
            blocks.push(block.on::<X>(device, any_base(rng)));
            corner = (corner.0 + height, corner.1 + width);
        }
        Sample::from_entries(corner, entries).assert_is(&Csr::block_diagonal(&blocks.iter().collect::<Vec<_>>()).unwrap(), ());
    }

    fn diagonals_are_placed_by_their_numbers<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(3);
        let (mut entries, mut diagonals) = (Vec::new(), Vec::new());
        for (number, len) in [(2, 5), (-3, 2), (0, 5), (6, 1), (-9, 0)] {
            let (items, top, left) = (small_values::<T>(rng, len), (-number).max(0) as usize, number.max(0) as usize);
            entries.extend(items.iter().enumerate().map(|(at, &item)| (top + at, left + at, item)));
            diagonals.push((number, Vector::from_slice(device, &items).unwrap()));
        }
        let diagonals: Vec<_> = diagonals.iter().map(|(number, items)| (*number, items.as_slice())).collect();
        Sample::from_entries((5, 7), entries).assert_is(&Csr::<T, X>::from_diagonals((5, 7), &diagonals).unwrap(), ());
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let [two, three] = [2, 3].map(|side| Csr::<f32>::identity(&Device::cpu(), side).unwrap());
    let message = |result: crate::Result<Csr<f32>>| result.unwrap_err().to_string();
    assert_eq!(
        message(Csr::hstack(&[&two, &three])),
        "stack: block (0, 1) is 3×3, but those before it make it 2×3"
    );
    assert_eq!(
        message(Csr::from_blocks(&[&[Some(&two)][..], &[]])),
        "stack: row 1 has 0 blocks, but row 0 has 1"
    );
    assert_eq!(message(Csr::vstack(&[])), "stack: there is no block to give the device");
    assert_eq!(
        message(Csr::from_diagonals((2, 2), &[(1, two.values())])),
        "stack: diagonal 1 of a 2×2 matrix has 1 items, not 2"
    );
    let wide = Csr::<f32>::new((0, 1 << 30), vec![0], vec![], vec![]).unwrap();
    assert!(matches!(Csr::hstack(&[&wide; 2]), Err(Error::IndexOverflow { .. })));
}

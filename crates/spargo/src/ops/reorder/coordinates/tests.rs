use fastrand::Rng;

use super::{lengths_into, offsets_into, rebase, rows_into, sort_entries, sort_rows};
use crate::testing::{any_base, assert_same, awkward_rows, cases};
use crate::{Device, Index, Vector};

fn array<I: Index>(device: &Device, items: impl IntoIterator<Item = usize>) -> Vector<I> {
    Vector::from_slice(device, &items.into_iter().map(I::from_usize).collect::<Vec<_>>()).unwrap()
}

fn numbers<I: Index>(array: &Vector<I>) -> Vec<usize> {
    array.to_vec().unwrap().into_iter().map(I::to_usize).collect()
}

/// The offsets of rows of these lengths, and the row of each entry.
fn oracle(lengths: &[usize], base: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut offsets, mut rows) = (vec![base], vec![]);
    for (row, &length) in (base..).zip(lengths) {
        rows.resize(rows.len() + length, row);
        offsets.push(base + rows.len());
    }
    (offsets, rows)
}

cases! {
    fn offsets_rows_and_lengths_agree<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(1);
        for (name, lengths) in awkward_rows(rng).into_iter().chain([("no rows", vec![])]) {
            let base = any_base(rng);
            let (offsets, rows) = oracle(&lengths, base as usize);
            let mut given = array::<X::Column>(device, oracle(&lengths, 0).0);
            rebase(given.as_mut_slice(), base).unwrap();
            let [mut found_rows, mut found_offsets, mut found_lengths] =
                [&rows, &offsets, &lengths].map(|like| array(device, vec![77; like.len()]));
            // SAFETY: the offsets are valid, and so the rows are.
            unsafe {
                rows_into(given.as_slice(), base, found_rows.as_mut_slice()).unwrap();
                offsets_into(found_rows.as_slice(), base, found_offsets.as_mut_slice()).unwrap();
            }
            lengths_into(given.as_slice(), found_lengths.as_mut_slice()).unwrap();
            assert_same(&numbers(&found_rows), &rows, name);
            assert_same(&numbers(&found_offsets), &offsets, name);
            assert_same(&numbers(&found_lengths), &lengths, name);
        }
    }

    fn sorts_are_stable_and_carry_their_loads<T, X>(device: &Device) {
        let rng = &mut Rng::with_seed(2);
        let cases = awkward_rows(rng).into_iter().step_by(4).chain([("no rows", vec![])]);
        for ((name, lengths), is_compressed) in cases.flat_map(|it| [(it.clone(), true), (it, false)]) {
            // An index may equal its bound, which here needs one more bit than those below it.
            let (base, bound) = (any_base(rng), [4, 256][rng.usize(..2)]);
            let (offsets, mut rows) = oracle(&lengths, base as usize);
            if !is_compressed {
                rng.shuffle(&mut rows);
            }
            let entry = |(at, &row): (usize, &usize)| [row, rng.usize(..=bound), at];
            let mut entries: Vec<_> = rows.iter().enumerate().map(entry).collect();
            let mut arrays = [0, 1, 2].map(|part| array::<X::Column>(device, entries.iter().map(|it| it[part])));
            let [rows, columns, loads] = arrays.each_mut().map(Vector::as_mut_slice);
            let offsets = array(device, offsets);
            // SAFETY: the offsets are valid, and the indices within their bounds.
            unsafe {
                match is_compressed {
                    true => sort_rows((offsets.as_slice(), base), bound, [columns, loads]),
                    false => sort_entries((lengths.len(), bound), [rows, columns, loads]),
                }
            }
            .unwrap();
            entries.sort_unstable();
            for (part, found) in arrays.iter().enumerate() {
                let expected: Vec<_> = entries.iter().map(|it| it[part]).collect();
                assert_same(&numbers(found), &expected, (name, is_compressed, part));
            }
        }
    }
}

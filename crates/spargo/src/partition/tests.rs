use fastrand::Rng;

use crate::testing::{Columns, Emulated, Sample, any_base, awkward_rows, on_devices};
use crate::{Base, Csr, Device, I32, I64, Partition, Split, Structure};

#[test]
fn balanced_parts_cover_the_rows_and_exceed_the_mean_by_a_row_at_most() {
    for (name, lengths) in awkward_rows(&mut Rng::with_seed(1)) {
        let before = |row: usize| lengths[..row].iter().sum::<usize>();
        let (len, longest) = (lengths.len(), lengths.iter().max().unwrap());
        for parts in [1, 2, 3, 16] {
            let rows = Partition::balanced(len, parts, before).unwrap();
            assert_eq!(
                (rows.parts(), rows.range(parts - 1).end, rows.owner(len)),
                (parts, len, None)
            );
            for (part, own) in (0..parts).map(|part| (part, rows.range(part))) {
                let entries = before(own.end) - before(own.start);
                assert!(entries <= before(len).div_ceil(parts) + longest, "{name}, {rows:?}");
                assert!(own.into_iter().all(|row| rows.owner(row) == Some(part)), "{name}");
            }
        }
    }
    assert_eq!(Partition::balanced(6, 3, |_| 0).unwrap().bounds(), [0, 2, 4, 6]);
}

#[test]
fn a_split_holds_each_entry_once_and_lists_only_what_is_needed() {
    on_devices("f64 I64", Emulated::No, |device: &Device| {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..100 {
            let lengths: Vec<_> = (0..rng.usize(0..30)).map(|_| rng.usize(0..5)).collect();
            let mut rows = Sample::<f64>::random(rng, &lengths, 40, Columns::Near(6));
            rows = if rng.bool() { rows.canonical() } else { rows };
            let mut bounds = [0, 40, rng.usize(..=40), rng.usize(..=40), rng.usize(..=40)];
            bounds.sort_unstable();
            let (columns, part) = (Partition::new(bounds).unwrap(), rng.usize(..4));
            let split: Split<f64> =
                Split::new(&rows.on::<I64>(device, any_base(rng)), &columns, part).unwrap();

            let own = columns.range(part);
            let (inner, outer): (Vec<_>, Vec<_>) =
                rows.entries().partition(|entry| own.contains(&entry.1));
            let (found, border, ghosts) = (Sample::of(&split.inner), &split.border, &split.ghosts);
            assert_eq!((found.shape, split.outer.device()), ((lengths.len(), own.len()), device));
            assert!(found.entries().map(|(i, j, value)| (i, own.start + j, value)).eq(inner));
            let found = Sample::of(&split.outer);
            let placed = found.entries().map(|(i, j, value)| (border[i], ghosts[j], value));
            assert!(placed.eq(outer.iter().copied()));

            assert!([border, ghosts].iter().all(|list| list.is_sorted_by(|a, b| a < b)));
            assert!(border.iter().all(|&row| outer.iter().any(|entry| entry.0 == row)));
            assert!(ghosts.iter().all(|&ghost| outer.iter().any(|entry| entry.1 == ghost)));
            let owners =
                split.sources.iter().flat_map(|(part, at)| at.clone().map(|_| Some(*part)));
            assert!(owners.eq(ghosts.iter().map(|&ghost| columns.owner(ghost))));
        }
    });
}

#[test]
fn a_part_of_a_wide_matrix_has_narrow_indices_if_they_fit() {
    let rows = Sample::from_rows(1 << 40, [[(5, 1.0), ((1 << 40) - 1, 2.0)]]);
    let rows: Csr<f64, I64> = rows.on(&Device::cpu(), Base::Zero);
    let columns = Partition::new([0, 10, 1 << 40]).unwrap();
    assert_eq!(Split::<f64, I32>::new(&rows, &columns, 0).unwrap().ghosts, [(1 << 40) - 1]);
    let error = Split::<f64, I32>::new(&rows, &columns, 1).unwrap_err();
    assert!(error.to_string().ends_with("use I64"), "{error}");
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    let bounds = |bounds: &[usize]| Partition::new(bounds).unwrap_err().to_string();
    assert_eq!(bounds(&[0]), "partition: there must be at least one part");
    assert_eq!(bounds(&[1, 2]), "partition: the first part starts at 1, not 0");
    assert_eq!(bounds(&[0, 3, 2]), "partition: part 1 starts at 3 but ends at 2");
    assert!(Partition::balanced(3, 0, |row| row).is_err());

    let a = Csr::<f64>::identity(&Device::cpu(), 2).unwrap();
    let split = |a: &Csr<f64>, len, part| {
        Split::<f64>::new(a, &Partition::new([0, len]).unwrap(), part).unwrap_err().to_string()
    };
    assert_eq!(split(&a, 2, 1), "partition: there is no part 1 among 1");
    assert_eq!(split(&a, 3, 0), "partition: the rows are 2×2, but the partition has 3 columns");
    assert!(split(&a.with_structure(Structure::Symmetric).unwrap(), 2, 0).contains("one triangle"));
}

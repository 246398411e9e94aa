//! Files that several processes each keep a share of. They are longer than any batch.

use std::fmt::Write;

use spargo::Csr;
use spargo_io::{Reader, Recipe};

use crate::support::{GENERAL, assert_says, entries};

const PARTS: usize = 3;

#[test]
fn the_shares_are_of_one_size_and_make_up_the_matrix() {
    let folder = tempfile::tempdir().unwrap();
    let a: Csr<f64> = spargo_io::generate(Recipe::Stencil7, Some(60_000)).unwrap();
    for name in ["a.mtx", "a.npz"] {
        let path = folder.path().join(name);
        spargo_io::write(&path, &a).unwrap();
        let (mut rows, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for part in 0..PARTS {
            let contents = Reader::new().share(part, PARTS).load(&path).unwrap();
            let share = contents.into_entries::<f64, i32>().unwrap();
            assert!(share.0.len().abs_diff(a.nnz() / PARTS) < a.nnz() / 50, "{name}");
            rows.extend(share.0);
            columns.extend(share.1);
            values.extend(share.2);
        }
        let joined: Csr<f64> = Csr::from_triplets(a.shape(), &rows, &columns, &values).unwrap();
        assert!(entries(&joined) == entries(&a), "{name}");
    }
}

#[test]
fn one_share_finds_a_pair_that_is_listed_twice_and_names_its_lines() {
    let mut text =
        "%%MatrixMarket matrix coordinate pattern symmetric\n30001 30001 30001\n".to_owned();
    (1..=30_000).for_each(|row| writeln!(text, "{} {row}", row + 1).unwrap());
    text += "% The last entry is the fault.\n20000 20001\n";
    let read = |part| Reader::new().share(part, PARTS).load_from(text.as_bytes());
    let errors: Vec<_> = (0..PARTS).filter_map(|part| read(part).err()).collect();
    assert_eq!(errors.len(), 1);
    assert_says(&errors[0], "line 30004: (20000, 20001) mirrors (20001, 20000) on line 20002");
}

#[test]
fn many_processes_may_read_a_matrix_too_wide_for_one() {
    let text = format!("{GENERAL}3000000000 3000000000 1\n3000000000 1 5\n");
    let read = |part| Reader::new().share(part, 16).load_from(text.as_bytes()).unwrap();
    let rows = (0..16).flat_map(|part| read(part).into_entries::<f64, i64>().unwrap().0);
    assert_eq!(rows.collect::<Vec<_>>(), [2_999_999_999]);
    assert_says(&read(0).into_entries::<f64, i32>().unwrap_err(), "too many for 32-bit indices");
}

#[test]
fn what_several_processes_cannot_read_is_refused() {
    let reader = Reader::new().share(0, PARTS);
    let dense = "%%MatrixMarket matrix array real general\n1 1\n5\n";
    assert_says(
        &reader.load_from(dense.as_bytes()).unwrap_err(),
        "a dense array cannot be read in parts",
    );
    assert_says(&reader.load(tempfile::tempdir().unwrap()).unwrap_err(), "not a regular file");
}

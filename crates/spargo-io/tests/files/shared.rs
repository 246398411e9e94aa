//! Public files, which live outside the repository.

use std::path::{Path, PathBuf};

use spargo::{Complex, Csr};
use spargo_io::{Result, read};

use crate::support::{entries, shown};

/// The shared folder of this name, if it holds `file`.
fn folder(name: &str, file: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let folder = std::env::var_os("SPARGO_SHARED").map_or_else(beside, PathBuf::from).join(name);
    if !folder.join(file).exists() {
        spargo_emu::skip("shared", &format!("there is no {}", folder.join(file).display()));
        return None;
    }
    Some(folder)
}

/// The shared folder of this name, and the rows of a table in it.
fn table(name: &str, index: &str) -> Option<(PathBuf, Vec<Vec<String>>)> {
    let folder = folder(name, index)?;
    let text = std::fs::read_to_string(folder.join(index)).unwrap();
    Some((
        folder,
        text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect(),
    ))
}

#[test]
fn the_format_s_test_files_are_read_or_refused_as_expected() {
    let Some((folder, rows)) = table("matrix-market", "EXPECT.tsv") else { return };
    for row in rows {
        let (name, path) = (&row[0], folder.join(&row[0]));
        let outcome: Result<Csr<Complex<f64>>> = read(&path);
        match (outcome, row[1].as_str()) {
            (Err(error), "refuse" | "either") => {
                assert!(error.path() == Some(&path) && error.line().is_some(), "{error}")
            }
            (Ok(_), "read" | "either") if row[2].is_empty() => {}
            (Ok(a), "read" | "either") => {
                assert_eq!(a.shape(), (row[2].parse().unwrap(), row[3].parse().unwrap()), "{name}");
                let (sum, expected): (f64, f64) =
                    (entries(&a).iter().map(|entry| entry.2.norm()).sum(), row[4].parse().unwrap());
                let near = sum == expected || (sum - expected).abs() <= 1e-12 * expected;
                assert!(
                    near || (sum.is_nan() && expected.is_nan()),
                    "{name}: {sum} for {expected}"
                );
            }
            (outcome, action) => {
                panic!("{name}: expected {action}, but got {:?}", outcome.map(|a| a.shape()))
            }
        }
    }
}

#[test]
fn real_matrices_have_their_listed_sizes() {
    let Some((folder, rows)) = table("matrices", "INDEX.tsv") else { return };
    for row in rows {
        let a: Csr<Complex<f64>> = read(folder.join(format!("{}.mtx.gz", row[0]))).unwrap();
        let offsets = a.pattern().offsets().to_vec().unwrap();
        let longest = offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap() as usize;
        let listed = [1, 2, 3, 6].map(|column| row[column].parse::<usize>().unwrap());
        assert_eq!([a.shape().0, a.shape().1, a.nnz(), longest], listed, "{}", row[0]);
    }
}

#[test]
fn what_the_first_release_wrote_opens_whole() {
    let Some(folder) = folder("stored", "6c50cb2-csr.npz") else { return };
    let stored = |name| shown(std::fs::read(folder.join(format!("6c50cb2-{name}"))).unwrap());
    let matrix = "[4 1 _ _ _; 1 5 _ 2 _; _ _ 6 _ _; _ 2 _ 7 3; _ _ _ 3 8]";
    assert_eq!(stored("csr.npz"), matrix);
    assert_eq!(stored("symmetric.mtx"), matrix);
    // This file has only the shape that its 2×3 blocks pad the matrix to.
    let blocks = "[4 1 0 0 0 0; 1 5 0 2 0 0; 0 0 6 0 0 0; 0 2 0 7 3 0; _ _ _ 3 8 0; _ _ _ 0 0 0]";
    assert_eq!(stored("blocks.npz"), blocks);
}

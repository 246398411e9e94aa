//! An output appears whole or not at all.

use std::path::Path;
use std::sync::Mutex;
use std::{fs, io};

use spargo::Csr;
use spargo_io::{ErrorKind, Recipe, Writer, generate, write, write_vector};

use crate::support::*;

fn sample() -> Csr<f64> {
    generate(Recipe::Road, Some(300_000)).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn an_earlier_file_stands_until_the_new_one_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.mtx", "a.npz"] {
        let path = folder.path().join(name);
        fs::write(&path, "earlier").unwrap();
        drop(Writer::create(&path).unwrap());
        let shares = Mutex::new(Vec::new());
        let watch = |share| {
            assert_eq!(fs::read(&path).unwrap(), b"earlier");
            shares.lock().unwrap().push(share);
        };
        Writer::create(&path).unwrap().progress(watch).write(&sample()).unwrap();
        let shares = shares.into_inner().unwrap();
        assert!(shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
        assert_eq!(names(folder.path()), [name]);
        assert!(fs::metadata(&path).unwrap().len() > 1_000_000);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_path_that_will_not_do_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (name, cause) in [
        ("a.xlsx", "use .mtx"),
        ("a.tar.gz", "use .mtx"),
        ("a.npy", "for vectors"),
        ("no/a.mtx", "folder does not exist"),
    ] {
        let error = write(folder.path().join(name), &sample()).unwrap_err();
        assert_says(&error, cause);
        assert_eq!(error.path(), Some(&*folder.path().join(name)));
    }
    assert_says(&write_vector(folder.path().join("x.npz"), &[1.0]).unwrap_err(), "for matrices");
    assert_eq!(names(folder.path()), [""; 0]);
}

#[test]
fn a_stream_that_fills_up_is_an_error() {
    let error = Writer::new(&mut [0; 1 << 16][..]).write(&sample()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::WriteZero));
}

#[test]
#[cfg(unix)]
fn links_and_permissions_outlive_a_rewrite() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.txt"), folder.path().join("link.txt"));
    fs::write(&real, "earlier").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.txt", &link).unwrap();
    write_vector(&link, &[2.5]).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "2.5\n");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

//! An output appears whole or not at all.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use spargo::Csr;
use spargo_io::{ErrorKind, Reader, Recipe, Writer, generate, write, write_vector};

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
fn a_write_that_is_stopped_at_any_report_leaves_the_earlier_file() {
    let (folder, a) = (tempfile::tempdir().unwrap(), sample());
    for name in ["a.mtx", "a.npz"] {
        let (path, caller) = (folder.path().join(name), std::thread::current().id());
        fs::write(&path, "earlier").unwrap();
        let stopped = (0..).map_while(|allowed| {
            let reports = AtomicUsize::new(0);
            let goes_on = |_| {
                assert_eq!(std::thread::current().id(), caller);
                reports.fetch_add(1, Ordering::Relaxed) < allowed
            };
            let error = Writer::create(&path).unwrap().proceed_while(goes_on).write(&a).err()?;
            assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::Interrupted));
            assert_eq!(fs::read(&path).unwrap(), b"earlier");
            assert_eq!(names(folder.path()), [name]);
            Some(())
        });
        assert!(stopped.count() > 2);
        let error = Reader::new().proceed_while(|taken| taken < 9999).load(&path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::Interrupted), "{error}");
        fs::remove_file(path).unwrap();
    }
}

#[test]
#[cfg(unix)]
fn a_rename_that_fails_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let writer = Writer::create(folder.path().join("x.txt")).unwrap();
    fs::create_dir(folder.path().join("x.txt")).unwrap();
    let error = writer.write_vector(&[1.0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::IsADirectory));
    assert_eq!(names(folder.path()), ["x.txt"]);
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

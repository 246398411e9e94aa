//! Both directions against scipy itself, in the interpreter that `SPARGO_PYTHON` names.

use std::fs;
use std::path::Path;
use std::process::Command;

use spargo::{Complex, Csr, Dtype, I32, I64, I64I32, Indices, Scalar};
use spargo_io::{Contents, Reader, write, write_vector};

fn python() -> Command {
    Command::new(std::env::var_os("SPARGO_PYTHON").unwrap_or("python3".into()))
}

fn peer(step: &str, folder: &Path) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/scipy_peer.py");
    let output = python().args([script, step]).arg(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Writes a file's contents in every format that takes them.
fn copy<T: Scalar, X: Indices>(contents: Contents, vector: bool, stem: &Path) {
    let named = |extension| format!("{}.{extension}", stem.display());
    if vector {
        let x = contents.into_vector::<T>().unwrap();
        ["npy", "mtx"]
            .into_iter()
            .for_each(|extension| write_vector(named(extension), &x).unwrap());
    } else {
        let a: Csr<T, X> = contents.into_csr().unwrap();
        ["npz", "mtx", "mtx.gz"]
            .into_iter()
            .for_each(|extension| write(named(extension), &a).unwrap());
    }
}

#[test]
fn scipy_s_files_come_back_to_it_unchanged() {
    if !python().args(["-c", "import scipy"]).output().is_ok_and(|output| output.status.success()) {
        return spargo_emu::skip("scipy", "neither SPARGO_PYTHON nor python3 has scipy");
    }
    let folder = tempfile::tempdir().unwrap();
    peer("save", folder.path());
    for entry in fs::read_dir(folder.path().join("saved")).unwrap().map(Result::unwrap) {
        let name = entry.file_name();
        let vector = name.to_string_lossy().starts_with("vector");
        let reader = if vector { Reader::new().expect_vector() } else { Reader::new() };
        let contents = reader.load(entry.path()).unwrap();
        let copy = match contents.dtype() {
            Dtype::F32 => copy::<f32, I64>,
            Dtype::F64 => copy::<f64, I32>,
            Dtype::C64 => copy::<Complex<f32>, I64I32>,
            _ => copy::<Complex<f64>, I32>,
        };
        copy(contents, vector, &folder.path().join("copied").join(name));
    }
    peer("check", folder.path());
}

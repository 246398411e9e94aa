//! Making files in memory, and looking at what they read as.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use spargo::{Complex, Csr, Index, Indices, Scalar};
use spargo_io::{Error, Reader};

pub const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";

pub type Entry = (usize, usize, Complex<f64>);

/// The stored entries of a matrix that counts from 0, in order.
pub fn entries<T: Scalar, X: Indices>(a: &Csr<T, X>) -> Vec<Entry> {
    let (offsets, columns) =
        (a.pattern().offsets().to_vec().unwrap(), a.pattern().columns().to_vec().unwrap());
    let rows = offsets.windows(2).enumerate();
    let rows = rows
        .flat_map(|(row, ends)| std::iter::repeat_n(row, ends[1].to_usize() - ends[0].to_usize()));
    let values = a.values().to_vec().unwrap().into_iter().map(T::to_re_im);
    rows.zip(columns)
        .zip(values)
        .map(|((row, column), (re, im))| (row, column.to_usize(), Complex::new(re, im)))
        .collect()
}

/// Whether the entries have the same bits, with all NaNs alike.
pub fn identical(a: &[Entry], b: &[Entry]) -> bool {
    let bits = |part: f64| if part.is_nan() { u64::MAX } else { part.to_bits() };
    let key = |&(row, column, value): &Entry| (row, column, bits(value.re), bits(value.im));
    a.iter().map(key).eq(b.iter().map(key))
}

/// A file's matrix as `[a b; c d]`, with `_` where nothing is stored.
#[track_caller]
pub fn shown(file: impl AsRef<[u8]>) -> String {
    shown_by(&Reader::new(), file)
}

#[track_caller]
pub fn shown_by(reader: &Reader, file: impl AsRef<[u8]>) -> String {
    let a: Csr<Complex<f64>> = reader.load_from(file.as_ref()).unwrap().into_csr().unwrap();
    assert!(a.pattern().is_canonical());
    let mut cells = vec![vec!["_".to_owned(); a.shape().1]; a.shape().0];
    for (row, column, value) in entries(&a) {
        cells[row][column] = if value.im == 0.0 { value.re.to_string() } else { value.to_string() };
    }
    format!("[{}]", cells.iter().map(|row| row.join(" ")).collect::<Vec<_>>().join("; "))
}

#[track_caller]
pub fn refusal(file: impl AsRef<[u8]>) -> Error {
    Reader::new().load_from(file.as_ref()).unwrap_err()
}

#[track_caller]
pub fn assert_says(error: &Error, words: &str) {
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.as_ref().len() as u64);
        archive.append_data(&mut header, name, bytes.as_ref()).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn zip(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        archive.start_file(name, stored).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A `.npy` file in C order. `shape` is what goes between the parentheses.
pub fn npy<T: bytemuck::Pod>(descr: &str, shape: &str, items: &[T]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    let len = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &len[..], header.as_bytes(), bytemuck::cast_slice(items)].concat()
}

pub fn integers(items: &[i32]) -> Vec<u8> {
    npy("=i4", &format!("{},", items.len()), items)
}

pub type Members = Vec<(&'static str, Vec<u8>)>;

/// The members of a `.npz` file of this format, for the matrix `[1 _ _ 2; _ 3 _ _]`.
pub fn npz_members(format: &str) -> Members {
    let data = |shape, values: &[f64]| ("data.npy", npy("=f8", shape, values));
    let compressed =
        |offsets, indices| [("indptr.npy", integers(offsets)), ("indices.npy", integers(indices))];
    let mut members =
        vec![("format.npy", npy("|S3", "", format.as_bytes())), ("shape.npy", integers(&[2, 4]))];
    match format {
        "csr" => members.extend(
            [data("3,", &[2.0, 1.0, 3.0])].into_iter().chain(compressed(&[0, 2, 3], &[3, 0, 1])),
        ),
        "csc" => members.extend(
            [data("3,", &[1.0, 3.0, 2.0])]
                .into_iter()
                .chain(compressed(&[0, 1, 2, 2, 3], &[0, 1, 0])),
        ),
        "bsr" => members.extend(
            [data("3, 1, 1", &[1.0, 2.0, 3.0])]
                .into_iter()
                .chain(compressed(&[0, 2, 3], &[0, 3, 1])),
        ),
        "coo" => members.extend([
            data("4,", &[3.0, 0.5, 2.0, 0.5]),
            ("row.npy", integers(&[1, 0, 0, 0])),
            ("col.npy", integers(&[1, 0, 3, 0])),
        ]),
        _ => members.extend([
            data("2, 4", &[1.0, 3.0, 9.0, 9.0, 9.0, 9.0, 9.0, 2.0]),
            ("offsets.npy", integers(&[0, 3])),
        ]),
    }
    members
}

pub const NPZ_FORMATS: [&str; 5] = ["csr", "csc", "coo", "bsr", "dia"];

/// The same text as editors and shells save it.
pub fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{windows}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        text.to_owned(),
        text.trim_end().to_owned(),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', " \t\n\n"),
        format!("\u{feff}{windows}"),
        format!("\n \n{text}\n\n"),
        format!("{windows}\x1a"),
    ];
    let wide = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    texts.into_iter().map(String::into_bytes).chain(wide).collect()
}

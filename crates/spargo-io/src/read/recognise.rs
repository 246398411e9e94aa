//! Knowing a format by its first bytes, and peeling off the layers around it.

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::archive::{self, Seekable};
use super::members;
use crate::error::{quoted, refuse};
use crate::input::{Contents, Job, fill};
use crate::text::Text;
use crate::{Result, market, memory, numpy, table};

/// Enough for a tar header.
const HEAD: usize = 512;
/// A gzipped member of a tar.gz bundle that a browser gzipped again has four.
const MOST_LAYERS: usize = 4;

/// Files that people mistake for ones that we read: how each starts, and what to tell them.
const OTHERS: &[(&[u8], &str)] = &[
    (b"version https://git-lfs", "a Git LFS pointer, not the data; fetch that with `git lfs pull`"),
    (b"/annex/objects/", "a git-annex pointer, not the data; fetch that with `git annex get`"),
    (b"<!doctype html", "a web page, not the data; download the raw file"),
    (b"<html", "a web page, not the data; download the raw file"),
    (b"\xfd7zXZ\0", "compressed with xz; unpack it, or pipe it through `xz -dc`"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or pipe it through `zstd -dc`"),
    (b"7z\xbc\xaf", "a 7-Zip archive; unpack it first"),
    (b"MATLAB ", "a MATLAB file; save the matrix as Matrix Market or .npz"),
    (b"\x89HDF", "an HDF5 file; save the matrix as Matrix Market or .npz"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet's own format; save it as CSV"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"\x80", "a Python pickle, which is never read; use scipy.sparse.save_npz"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
];

/// As [`load`], but reads a zip archive in place.
pub fn load_seekable(job: &Job, name: &str, input: &mut dyn Seekable) -> Result<Contents> {
    let mut head = Vec::new();
    fill(input, &mut head, HEAD)?;
    if is_zip(&head) {
        archive::load_zip(job, input, &|name, member| load(job, name, member, 1))
    } else {
        load(job, name, &mut head.chain(input), 0)
    }
}

/// Reads a stream that has `layers` of packing around it already.
pub fn load(job: &Job, name: &str, input: &mut dyn Read, layers: usize) -> Result<Contents> {
    if layers > MOST_LAYERS {
        refuse!("the data is packed past the limit of {MOST_LAYERS} layers; unpack it first");
    }
    let mut head = Vec::new();
    fill(input, &mut head, HEAD)?;
    let input = &mut head.chain(input);
    let inner = &|name: &str, input: &mut dyn Read| load(job, name, input, layers + 1);
    let unpack = |decoder: &mut dyn Read, layer| {
        Ok(inner(name, &mut job.bounded(decoder, &mut 0))?.packed_in(layer))
    };
    match head[..] {
        [0x1f, 0x8b, ..] => unpack(&mut members::gzip(input), "gzip"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => unpack(&mut members::bzip2(input), "bzip2"),
        _ if is_zip(&head) => archive::load_zip(job, &mut Cursor::new(read_all(input)?), inner),
        _ if is_tar(&head) => archive::load_tar(job, input, inner),
        _ if head.starts_with(numpy::MAGIC) => numpy::read_dense(job, input),
        _ => load_text(job, name, &head, input),
    }
}

fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar") && head.contains(&0)
}

/// A zip archive's index is at its end, so one from a stream must be held whole.
fn read_all(input: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while fill(input, &mut bytes, 1 << 16)? > 0 {
        memory::check(bytes.len() as f64, || "this archive".into())?;
    }
    Ok(bytes)
}

/// `input` starts with `head`.
fn load_text(job: &Job, name: &str, head: &[u8], input: &mut dyn Read) -> Result<Contents> {
    let start = head.trim_ascii_start();
    let starts_with =
        |magic: &[u8]| start.get(..magic.len()).is_some_and(|it| it.eq_ignore_ascii_case(magic));
    if let Some((_, what)) = OTHERS.iter().find(|(magic, _)| starts_with(magic)) {
        refuse!("this is {what}");
    }
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    parse_text(job, name, &mut decoder)
}

/// Matrix Market if a banner is among the opening comments, and else a table.
fn parse_text(job: &Job, name: &str, input: &mut dyn Read) -> Result<Contents> {
    let (mut text, mut comments) =
        (Text::new(input, job.options.limits), table::Preamble::default());
    while let Some(line) = text.peek()? {
        if market::is_banner(line) {
            return market::read(job, text);
        }
        if line.contains(&0) {
            refuse!(
                "this is binary data of no known format; it starts {}. If it is UTF-16 with no \
                 byte-order mark, save it as UTF-8",
                quoted(line)
            );
        }
        if !table::is_filler(line) {
            // Its size line would pass for an entry.
            if archive::market_stem(name).is_some() {
                return Err(market::missing_banner().on_line(1));
            }
            return table::read(job, text, comments);
        }
        comments.push_comment(line);
        text.skip()?;
    }
    refuse!("the file is empty, or holds only comments")
}

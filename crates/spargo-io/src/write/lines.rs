//! Text that is formatted, and perhaps compressed, on all threads and written in order.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use spargo::Scalar;
use spargo::internal::install;

use super::{Report, Sink};
use crate::Result;

const PIECE_LINES: usize = 1 << 14;
const PIECES_PER_THREAD: usize = 4;

/// Appends the lines of a range.
type Format<'a> = dyn Fn(Range<usize>, &mut Vec<u8>) + Sync + 'a;

pub struct Lines<'a> {
    pub out: &'a mut Sink<'a>,
    pub gzip: bool,
    pub report: &'a Report<'a>,
}

impl Lines<'_> {
    /// Writes the header and then `len` lines.
    pub fn write(self, header: &str, len: usize, format: &Format) -> Result<()> {
        let Self { out, gzip, report } = self;
        let render = |piece: usize, slot: &mut Vec<u8>| {
            // A local, since neighbouring slots share a cache line.
            let mut text = std::mem::take(slot);
            text.clear();
            text.extend_from_slice(if piece == 0 { header.as_bytes() } else { b"" });
            format(piece * PIECE_LINES..len.min((piece + 1) * PIECE_LINES), &mut text);
            *slot = if gzip { gzip_member(&text)? } else { text };
            io::Result::Ok(())
        };
        let pieces = len.div_ceil(PIECE_LINES).max(1);
        let batch = PIECES_PER_THREAD * spargo::num_threads();
        let (mut ready, mut next): (Vec<Vec<u8>>, Vec<Vec<u8>>) = Default::default();
        // One batch is written while the next is made. Reports come from the caller's thread.
        for first in (0..pieces + batch).step_by(batch) {
            next.resize_with(pieces.saturating_sub(first).min(batch), Vec::new);
            let write = || ready.iter().try_for_each(|text| out.write_all(text));
            let make = || {
                let slots = next.par_iter_mut().enumerate().with_max_len(1);
                slots.try_for_each(|(at, slot)| render(first + at, slot))
            };
            let (written, made) = install(|| rayon::join(write, make));
            written.and(made)?;
            report(first.min(pieces) as f64 / pieces as f64)?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    /// Writes the header and then one value a line.
    pub fn write_values<T: Scalar>(self, header: &str, values: &[T]) -> Result<()> {
        self.write(header, values.len(), &|range, text| {
            values[range].iter().for_each(|&value| push_value(text, value))
        })
    }
}

/// A gzip file is a series of members, so each piece can be compressed on its own.
fn gzip_member(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(text.len() / 2), Compression::new(3));
    encoder.write_all(text)?;
    encoder.finish()
}

/// Appends an index and a space.
#[inline]
pub fn push_index(text: &mut Vec<u8>, index: usize) {
    text.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
    text.push(b' ');
}

/// Appends the shortest text that reads back as the value, and ends the line.
#[inline]
pub fn push_value<T: Scalar>(text: &mut Vec<u8>, value: T) {
    let (re, im) = value.to_re_im();
    push_part(text, re, T::DTYPE.is_single());
    if T::DTYPE.is_complex() {
        text.push(b' ');
        push_part(text, im, T::DTYPE.is_single());
    }
    text.push(b'\n');
}

fn push_part(text: &mut Vec<u8>, part: f64, single: bool) {
    let mut buffer = zmij::Buffer::new();
    let digits = if single { buffer.format(part as f32) } else { buffer.format(part) };
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

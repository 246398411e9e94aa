//! Adapters for `Read`.

use std::io::{self, Read, Seek, SeekFrom};

use crate::{Error, Result, memory};

/// Appends `len` bytes to `buffer`, or all that are left, and gives their number.
pub fn fill(input: &mut dyn Read, buffer: &mut Vec<u8>, len: usize) -> Result<usize> {
    let start = buffer.len();
    memory::reserve(buffer, len)?;
    buffer.resize(start + len, 0);
    let mut got = 0;
    while got < len {
        match input.read(&mut buffer[start + got..]) {
            Ok(0) => break,
            Ok(count) => got += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    buffer.truncate(start + got);
    Ok(got)
}

/// A stream that tells `watch` the length of each read, and fails when it does.
pub struct Watched<R, F> {
    input: R,
    watch: F,
}

impl<R, F> Watched<R, F> {
    pub fn new(input: R, watch: F) -> Self {
        Self { input, watch }
    }
}

impl<R: Read, F: FnMut(u64) -> Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer).map_err(blame_data)?;
        (self.watch)(count as u64).map(|()| count).map_err(io::Error::other)
    }
}

impl<R: Seek, F> Seek for Watched<R, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}

/// Tells a decoder's complaint from a failure of the system.
fn blame_data(error: io::Error) -> io::Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match (error.raw_os_error(), error.kind()) {
        (None, InvalidData | InvalidInput | UnexpectedEof) => io::Error::other(damaged(error)),
        _ => error,
    }
}

pub fn damaged(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    let cause = cause.escape_debug();
    Error::invalid(format!(
        "the packed data is damaged or cut short ({cause}); fetch the file again"
    ))
}

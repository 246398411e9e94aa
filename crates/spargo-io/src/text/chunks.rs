//! Cutting a stream into chunks of whole lines, which end in LF, CRLF or CR.

use std::io::Read;

use memchr::{memchr2, memrchr2};

use crate::Result;
use crate::input::{Limits, fill};

const CHUNK_BYTES: usize = 1 << 17;

pub struct Chunks<'a> {
    /// `None` after its end, or a failure.
    input: Option<&'a mut dyn Read>,
    /// The start of the line that the last chunk stopped before.
    carried: Vec<u8>,
    limits: Limits,
}

impl<'a> Chunks<'a> {
    pub fn new(input: &'a mut dyn Read, limits: Limits) -> Self {
        let limits = Limits { line: limits.line.max(CHUNK_BYTES), ..limits };
        Self { input: Some(input), carried: Vec::new(), limits }
    }

    /// Replaces `chunk` with the next one. It is left empty at the end, and on failure.
    pub fn next(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        chunk.clear();
        let Some(input) = self.input.take() else { return Ok(()) };
        chunk.append(&mut self.carried);
        let more = self.read_lines(input, chunk).inspect_err(|_| chunk.clear())?;
        self.input = more.then_some(input);
        Ok(())
    }

    /// Reads until `chunk` holds a whole line, and tells whether more may follow.
    fn read_lines(&mut self, input: &mut dyn Read, chunk: &mut Vec<u8>) -> Result<bool> {
        loop {
            let searched = chunk.len().saturating_sub(1);
            let more = fill(input, chunk, CHUNK_BYTES)? == CHUNK_BYTES;
            // Only the first line can be longer than what was just read.
            let first_end = memchr2(b'\n', b'\r', &chunk[searched..]).map(|at| searched + at);
            if first_end.unwrap_or(chunk.len()) > self.limits.line {
                return Err(self.limits.line_error());
            }
            if !more {
                return Ok(false);
            }
            // A CR at the very end may be half of a CRLF.
            let settled = chunk.strip_suffix(b"\r").unwrap_or(chunk);
            if let Some(at) = memrchr2(b'\n', b'\r', &settled[searched..]) {
                self.carried.extend(chunk.drain(searched + at + 1..));
                return Ok(true);
            }
        }
    }
}

//! Text of one record a line: its opening lines one by one, and then the rest in parallel.

mod chunks;
mod cursor;
mod line_map;
pub mod number;

use std::io::Read;

use self::chunks::Chunks;
pub use self::cursor::Cursor;
pub use self::line_map::LineMap;
use crate::input::{Limits, Share};
use crate::matrix::Triplets;
use crate::{Error, ErrorKind, Result};

/// Enough that threads seldom wait for a batch's last chunk, and few enough to stay in cache.
const CHUNKS_PER_THREAD: usize = 8;

/// The grammar of one line.
pub trait Dialect: Sync {
    /// What a thread keeps from line to line.
    type Scratch;

    fn scratch(&self) -> Self::Scratch;

    /// Reads a line up to its end. Gives false if it is blank or a comment, and holds no record.
    fn parse(
        &self,
        scratch: &mut Self::Scratch,
        line: &mut Cursor,
        into: &mut Records,
    ) -> Result<bool>;
}

/// One chunk's records. An array that the dialect has no use for stays empty.
#[derive(Default)]
pub struct Records {
    pub rows: Vec<i64>,
    pub columns: Vec<i64>,
    /// One number for each real value, or two for each complex one.
    pub parts: Vec<f64>,
}

impl Records {
    /// Drops the entries that are not in the share, and tells where each that stays was.
    pub fn sift(&mut self, share: Share, mut tell: impl FnMut(usize)) {
        if share.is_whole() || self.rows.is_empty() {
            return;
        }
        let (width, mut kept) = (self.parts.len() / self.rows.len(), 0);
        for at in 0..self.rows.len() {
            if share.holds(self.rows[at], self.columns[at]) {
                (self.rows[kept], self.columns[kept]) = (self.rows[at], self.columns[at]);
                self.parts.copy_within(at * width..(at + 1) * width, kept * width);
                tell(at);
                kept += 1;
            }
        }
        self.rows.truncate(kept);
        self.columns.truncate(kept);
        self.parts.truncate(kept * width);
    }
}

pub struct Text<'a> {
    chunks: Chunks<'a>,
    chunk: Vec<u8>,
    /// Where the next line starts in `chunk`.
    start: usize,
    lines: LineMap,
}

impl<'a> Text<'a> {
    pub fn new(input: &'a mut dyn Read, limits: Limits) -> Self {
        Self {
            chunks: Chunks::new(input, limits),
            chunk: Vec::new(),
            start: 0,
            lines: LineMap::default(),
        }
    }

    /// The number of the next line.
    pub fn line(&self) -> u64 {
        self.lines.len() + 1
    }

    /// The next line, without the space around it.
    pub fn peek(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.peek_whole()?.map(|line| Cursor::new(line).rest_of_line()))
    }

    /// The next line, with the space around it.
    pub fn peek_whole(&mut self) -> Result<Option<&[u8]>> {
        if self.start == self.chunk.len() {
            self.start = 0;
            self.chunks
                .next(&mut self.chunk)
                .map_err(|error| placed(error, self.lines.len() + 1))?;
        }
        let rest = &self.chunk[self.start..];
        Ok((!rest.is_empty()).then(|| Cursor::new(rest).whole_line()))
    }

    /// Passes the line that [`Self::peek`] gave.
    pub fn skip(&mut self) -> Result<()> {
        let mut cursor = Cursor::new(&self.chunk[self.start..]);
        cursor.next_line();
        self.start = self.chunk.len() - cursor.remaining();
        self.lines.append(1, &[0])
    }

    /// Appends all the records that are left to `into`. `check` sees the lines so far before each
    /// chunk is stored, so that it can stop a file that has too many. `sift` then sees the
    /// chunk's records and how many came before them, and may drop some.
    pub fn read_records(
        mut self,
        dialect: &impl Dialect,
        into: &mut Triplets,
        check: impl Fn(&LineMap) -> Result<()>,
        mut sift: impl FnMut(&mut Records, u64) -> Result<()>,
    ) -> Result<LineMap> {
        self.chunk.drain(..self.start);
        let batch_len = CHUNKS_PER_THREAD * rayon::current_num_threads();
        let mut parsing = vec![Piece { text: self.chunk, ..Piece::default() }];
        let mut parsed: Vec<Piece> = Vec::new();
        // While the pool parses one batch, this thread stores the one before and refills it.
        while !(parsing.is_empty() && parsed.is_empty()) {
            rayon::in_place_scope(|scope| {
                parsing.iter_mut().for_each(|piece| scope.spawn(|_| piece.parse(dialect)));
                for piece in &mut parsed {
                    let before = self.lines.records();
                    self.lines.append(piece.lines, &piece.skipped)?;
                    check(&self.lines)?;
                    if let Some(fault) = piece.fault.take() {
                        let unread = u64::from(piece.text.is_empty());
                        return Err(placed(fault, self.lines.len() + unread));
                    }
                    sift(&mut piece.records, before)?;
                    piece.store(into)?;
                }
                parsed.resize_with(batch_len, Piece::default);
                parsed.retain_mut(|piece| piece.refill(&mut self.chunks));
                Ok(())
            })?;
            std::mem::swap(&mut parsing, &mut parsed);
        }
        Ok(self.lines)
    }
}

/// A chunk on its way from text to records. Its arrays are used again and again.
#[derive(Default)]
struct Piece {
    text: Vec<u8>,
    records: Records,
    /// How many lines were read. A faulty one counts, as it may be one record too many.
    lines: u32,
    /// Those of them that held no record.
    skipped: Vec<u32>,
    /// What is wrong with the last of them, or with the input if there is no text.
    fault: Option<Error>,
}

impl Piece {
    /// Gives false at the end of the input. A failure waits its turn, to learn its line.
    fn refill(&mut self, chunks: &mut Chunks) -> bool {
        self.fault = chunks.next(&mut self.text).err();
        self.fault.is_some() || !self.text.is_empty()
    }

    fn parse(&mut self, dialect: &impl Dialect) {
        // Locals, since pieces that share a cache line are parsed by different threads.
        let (mut records, mut lines) = (std::mem::take(&mut self.records), 0);
        records.rows.clear();
        records.columns.clear();
        records.parts.clear();
        self.skipped.clear();
        let (mut cursor, mut scratch) = (Cursor::new(&self.text), dialect.scratch());
        while cursor.remaining() > 0 {
            lines += 1;
            match dialect.parse(&mut scratch, &mut cursor, &mut records) {
                Ok(true) => {}
                Ok(false) => self.skipped.push(lines - 1),
                Err(fault) => {
                    self.fault = Some(fault);
                    break;
                }
            }
            cursor.next_line();
        }
        (self.records, self.lines) = (records, lines);
    }

    fn store(&self, into: &mut Triplets) -> Result<()> {
        into.rows.extend(self.records.rows.iter().copied())?;
        into.columns.extend(self.records.columns.iter().copied())?;
        into.values.extend(&self.records.parts)
    }
}

/// Names the line, unless the fault is the system's.
fn placed(error: Error, line: u64) -> Error {
    if matches!(error.kind(), ErrorKind::Io(_)) { error } else { error.on_line(line) }
}

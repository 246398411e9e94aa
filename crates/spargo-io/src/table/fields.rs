//! Splitting a table's lines into fields.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use crate::Result;
use crate::error::{quoted, refuse};

/// The separator that stands for any run of spaces and tabs.
pub const SPACE: u8 = b' ';
/// What a spreadsheet saves for a failed formula. These are not comments.
const FORMULA_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];

/// The separator of a line. A comma comes last, since it may also be a decimal mark.
pub fn separator_of(line: &[u8]) -> u8 {
    let unquoted = line.trim_ascii().split(|&byte| byte == b'"').step_by(2).flatten();
    *b";|\t,".iter().find(|&mark| unquoted.clone().any(|byte| byte == mark)).unwrap_or(&SPACE)
}

/// A CSV parser with its buffers, which serves many lines.
pub struct Splitter {
    separator: u8,
    csv: Reader,
    line: Vec<u8>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let csv = ReaderBuilder::new().delimiter(separator).build();
        Self { separator, csv, line: Vec::new(), text: Vec::new(), ends: Vec::new() }
    }

    /// The fields of a line, without the space and the quotes around them.
    pub fn split(&mut self, line: &[u8]) -> Result<Vec<&[u8]>> {
        self.line.clear();
        if self.separator == SPACE {
            self.line.extend(line.trim_ascii().iter().map(|&c| if c == b'\t' { SPACE } else { c }));
            self.line.dedup_by(|a, b| [*a, *b] == [SPACE; 2]);
        } else {
            self.line.extend(line);
        }
        self.line.push(b'\n');
        self.text.resize(self.line.len(), 0);
        self.ends.resize(self.line.len(), 0);
        let (ReadRecordResult::Record, _, _, count) =
            self.csv.read_record(&self.line, &mut self.text, &mut self.ends)
        else {
            refuse!("{} leaves a quote open; keep each row on one line", quoted(line));
        };
        let mut start = 0;
        let field =
            |&end: &usize| match self.text[std::mem::replace(&mut start, end)..end].trim_ascii() {
                // CSV keeps the quotes of a field that starts with a space.
                [b'"', inner @ .., b'"'] => inner,
                bare => bare,
            };
        Ok(self.ends[..count].iter().map(field).collect())
    }
}

/// The fields of an opening line, without the empty ones that spreadsheets leave at the end.
pub fn texts(separator: u8, line: &[u8]) -> Vec<String> {
    let mut splitter = Splitter::new(separator);
    let fields = splitter.split(line).unwrap_or_else(|_| vec![line]);
    let len = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
    fields[..len].iter().map(|field| String::from_utf8_lossy(field).into()).collect()
}

/// Parts a line from the Python dictionary that networkx ends it with, and gives what is in that.
pub fn cut_attributes(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.trim_ascii_end().strip_suffix(b"}")?;
    memchr::memchr(b'{', line).map(|at| (&line[..at], &line[at + 1..]))
}

/// Whether a line is a comment, or blank but for separators and quotes.
#[inline]
pub fn is_filler(line: &[u8]) -> bool {
    match line.trim_ascii() {
        line @ [b'#', ..] => !FORMULA_ERRORS.iter().any(|error| line.starts_with(error.as_bytes())),
        [b'%', ..] | [b'/', b'/', ..] | [b'"', b'#' | b'%', b' ', ..] => true,
        // How a missing value is saved in a table of one column.
        b"\"\"" => false,
        line => line.iter().all(|byte| b",;|\t \"".contains(byte)),
    }
}

/// Whether a field is meant as a number, though it may be a bad or a missing one.
pub fn is_numeric(field: &str) -> bool {
    const WORDS: [&str; 7] = ["nan", "inf", "infinity", "na", "n/a", "null", "none"];
    let bare = field.trim_start().trim_start_matches(['+', '-', '−', '(', '$', '\'']);
    bare.starts_with('#')
        || bare.trim_start_matches(['.', ',']).starts_with(char::is_numeric)
        || WORDS.iter().any(|word| bare.eq_ignore_ascii_case(word))
}

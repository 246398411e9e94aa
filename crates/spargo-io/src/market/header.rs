//! The banner and the size line.

use std::fmt;

use spargo::Dtype;

use crate::error::{quoted, refuse};
use crate::input::Job;
use crate::matrix::Symmetry;
use crate::text::{Cursor, Text, number};
use crate::{Error, Result};

const EXAMPLE: &str = "`%%MatrixMarket matrix coordinate real general`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Matrix,
    Vector,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Coordinate,
    Array,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Real,
    /// Read as reals are, so that a stray `2.7` keeps its value.
    Integer,
    Complex,
    Pattern,
}

// The words that each place in the banner takes. The first for each meaning is the standard one.
const OBJECTS: &[(&str, Object)] = &[("matrix", Object::Matrix), ("vector", Object::Vector)];
const LAYOUTS: &[(&str, Layout)] = &[("coordinate", Layout::Coordinate), ("array", Layout::Array)];
const FIELDS: &[(&str, Field)] = &[
    ("real", Field::Real),
    ("double", Field::Real),
    ("integer", Field::Integer),
    ("unsigned-integer", Field::Integer),
    ("complex", Field::Complex),
    ("pattern", Field::Pattern),
];
const SYMMETRIES: &[(&str, Symmetry)] = &[
    ("general", Symmetry::General),
    ("unsymmetric", Symmetry::General),
    ("symmetric", Symmetry::Symmetric),
    ("skew-symmetric", Symmetry::Skew),
    ("hermitian", Symmetry::Hermitian),
];

#[derive(Clone, Copy)]
pub struct Banner {
    pub object: Object,
    pub layout: Layout,
    pub field: Field,
    pub symmetry: Symmetry,
}

pub struct Header {
    pub banner: Banner,
    pub shape: (usize, usize),
    pub dtype: Dtype,
    /// How many lines of entries follow.
    pub entries: usize,
}

/// What follows the word `MatrixMarket`, if the line is a banner.
fn banner_words(line: &[u8]) -> Option<Cursor<'_>> {
    const WORD: &[u8] = b"MatrixMarket";
    let line = line.strip_prefix(b"%%").or_else(|| line.strip_prefix(b"%"))?;
    let (word, rest) = line.trim_ascii_start().split_at_checked(WORD.len())?;
    word.eq_ignore_ascii_case(WORD).then(|| Cursor::new(rest))
}

pub fn is_banner(line: &[u8]) -> bool {
    banner_words(line).is_some()
}

pub fn missing_banner() -> Error {
    Error::invalid(format!(
        "this looks like Matrix Market, but has no banner; start it with a line like {EXAMPLE}. \
         If it is an edge list, name it .txt and give it the header `source target weight`"
    ))
}

impl Banner {
    fn parse(line: &[u8]) -> Result<Self> {
        let words = &mut banner_words(line).ok_or_else(missing_banner)?;
        let banner = Self {
            object: meaning(words, "object", OBJECTS)?,
            layout: meaning(words, "format", LAYOUTS)?,
            field: meaning(words, "field", FIELDS)?,
            symmetry: meaning(words, "symmetry", SYMMETRIES)?,
        };
        if let Some(word) = words.token() {
            refuse!("the banner goes on with {}; it should read like {EXAMPLE}", quoted(word));
        }
        if banner.layout == Layout::Array && banner.field == Field::Pattern {
            refuse!("an array lists values, so it cannot be a pattern; correct the banner");
        }
        if banner.object == Object::Vector && banner.symmetry.is_mirrored() {
            refuse!(
                "a vector cannot be {}; change the banner to `general`",
                banner.symmetry.name()
            );
        }
        Ok(banner)
    }

    /// What the numbers on the size line are.
    fn sizes(self) -> &'static [&'static str] {
        match (self.object, self.layout) {
            (Object::Matrix, Layout::Coordinate) => &["rows", "columns", "entries"],
            (Object::Matrix, Layout::Array) => &["rows", "columns"],
            (Object::Vector, Layout::Coordinate) => &["length", "entries"],
            (Object::Vector, Layout::Array) => &["length"],
        }
    }
}

fn meaning<T: Copy>(words: &mut Cursor, place: &str, known: &[(&str, T)]) -> Result<T> {
    let Some(word) = words.token() else {
        refuse!("the banner names no {place}; it should read like {EXAMPLE}");
    };
    let found = known.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|&(name, _)| name).collect();
        Error::invalid(format!(
            "the banner's {place} is {}; use one of {}",
            quoted(word),
            names.join(", ")
        ))
    })
}

impl fmt::Display for Banner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn word<T: PartialEq>(meaning: T, known: &[(&'static str, T)]) -> &'static str {
            known.iter().find(|entry| entry.1 == meaning).map_or("", |entry| entry.0)
        }
        write!(
            f,
            "{} {} {}",
            word(self.layout, LAYOUTS),
            word(self.field, FIELDS),
            self.symmetry.name()
        )
    }
}

impl Header {
    /// Reads from the banner, which is the next line, through the size line.
    pub fn read(job: &Job, text: &mut Text) -> Result<Self> {
        let mut at = text.line();
        let banner =
            Banner::parse(text.peek()?.unwrap_or_default()).map_err(|error| error.on_line(at))?;
        let dtype = job.text_dtype(banner.field == Field::Complex)?;
        loop {
            text.skip()?;
            let header = match text.peek()? {
                None => {
                    return Err(Error::invalid(
                        "the file ends before its size line; fetch it again",
                    )
                    .on_line(at));
                }
                Some([] | [b'%', ..]) => None,
                Some(line) => Some(Self::parse(job, banner, dtype, line)),
            };
            at = text.line();
            if let Some(header) = header {
                text.skip()?;
                return header.map_err(|error| error.on_line(at));
            }
        }
    }

    fn parse(job: &Job, banner: Banner, dtype: Dtype, line: &[u8]) -> Result<Self> {
        let tokens: Vec<_> = Cursor::new(line).tokens().collect();
        if tokens.len() != banner.sizes().len() {
            refuse!(
                "the size line should be `{}`, but is {}",
                banner.sizes().join(" "),
                quoted(line)
            );
        }
        let sizes: Vec<_> = tokens.into_iter().map(number::whole).collect::<Result<_>>()?;
        let limits = &job.options.limits;
        let shape = limits
            .check_shape(sizes[0], if banner.object == Object::Vector { 1 } else { sizes[1] })?;
        let (rows, columns) = (shape.0 as u128, shape.1 as u128);
        if banner.symmetry.is_mirrored() && rows != columns {
            refuse!(
                "a {rows}×{columns} matrix cannot be {}; correct the banner or the sizes",
                banner.symmetry.name()
            );
        }
        let (entries, indices) = match (banner.layout, banner.symmetry) {
            (Layout::Coordinate, _) => (sizes[sizes.len() - 1].into(), 2),
            (Layout::Array, Symmetry::General) => (rows * columns, 0),
            (Layout::Array, Symmetry::Skew) => ((rows * rows - rows) / 2, 0),
            (Layout::Array, _) => ((rows * rows + rows) / 2, 0),
        };
        Ok(Self { banner, shape, dtype, entries: limits.check_entries(entries, dtype, indices)? })
    }
}

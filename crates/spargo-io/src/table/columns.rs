//! Which of a table's columns mean what.

use std::ops::Range;

use super::fields::{Separator, is_numeric};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

// Names are compared in lower case, by their letters and digits.
const SOURCES: &str = "source src from fromnodeid fromnode sourceid row i u";
const TARGETS: &str = "target dst dest destination to tonodeid tonode targetid col column j v";
const VALUES: &str = "weight value val data w";

pub struct Columns {
    pub separator: Separator,
    /// How many fields a row has.
    pub count: usize,
    /// The source and the target; `None` in a vector.
    pub nodes: Option<[usize; 2]>,
    pub value: Option<usize>,
    /// Whether a header named the columns.
    pub headed: bool,
}

/// A line with its number.
type Line<'a> = (u64, &'a [u8]);

impl Columns {
    /// Finds the columns of a table with this last heading and this first row.
    pub fn find(
        heading: Option<Line>,
        (at, row): Line,
        vector: bool,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let separator = Separator::of(row);
        let fields = filled(separator.split(row)).len();
        let (heading_at, heading) = heading.unwrap_or_default();
        let names = split_header(separator, heading);
        if (names.len() == fields || fields == 1) && is_damaged_row(&names) {
            let cause = format!(
                "{} is neither a header nor a row of numbers; correct it, or start it with #",
                quoted(heading)
            );
            return Err(Error::invalid(cause).on_line(heading_at));
        }
        // pandas and R number the rows, in a first column with no name.
        let first = |count| {
            usize::from(names.len() == count && names.first().is_some_and(|name| name.is_empty()))
        };
        let (count, meaning) = match named_nodes(&names).filter(|_| !vector) {
            Some(nodes) => (
                names.len(),
                by_names(nodes, position(&names, VALUES), first(names.len())..names.len()),
            ),
            None => (fields, by_position(first(fields)..fields, vector, row)),
        };
        let (nodes, value) = meaning.map_err(|error| error.on_line(at))?;
        let unused =
            |at: &usize| value != Some(*at) && nodes.is_none_or(|nodes| !nodes.contains(at));
        let ignored = |at: usize| format!("ignored column {}, {}", at + 1, quoted(names[at]));
        notes.extend((0..count).filter(unused).map(ignored));
        Ok(Self { separator, count, nodes, value, headed: names.len() == count })
    }
}

/// Whether a heading names the source and the target, so that the next line is a row whatever it holds.
pub fn is_full_header(line: &[u8]) -> bool {
    named_nodes(&split_header(Separator::of(line), line)).is_some()
}

fn named_nodes(names: &[&[u8]]) -> Option<[usize; 2]> {
    Some([position(names, SOURCES)?, position(names, TARGETS)?])
}

fn position(names: &[&[u8]], known: &str) -> Option<usize> {
    names.iter().position(|name| {
        let plain =
            name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase);
        known.split(' ').any(|word| plain.clone().eq(word.bytes()))
    })
}

/// Whether a header has numbers for names, other than pandas' own `,0,1,2`.
fn is_damaged_row(names: &[&[u8]]) -> bool {
    let counting = names.iter().enumerate().all(|(at, name)| match at {
        0 => name.is_empty(),
        _ => *name == (at - 1).to_string().as_bytes(),
    });
    !counting && names.iter().any(|name| is_numeric(name))
}

/// The columns of the nodes, and of the value.
type Meaning = (Option<[usize; 2]>, Option<usize>);

fn by_names(nodes: [usize; 2], value: Option<usize>, columns: Range<usize>) -> Result<Meaning> {
    let last = columns.end - 1;
    match (value, columns.len()) {
        (Some(_), _) | (None, 2) => Ok((Some(nodes), value)),
        (None, 3) if !nodes.contains(&last) => Ok((Some(nodes), Some(last))),
        _ => refuse!(
            "it is not clear which column holds the weights; name it `weight`, or remove the others"
        ),
    }
}

fn by_position(columns: Range<usize>, vector: bool, row: &[u8]) -> Result<Meaning> {
    let first = columns.start;
    match columns.len() {
        1 if vector => Ok((None, Some(first))),
        1 => refuse!("{} has 1 field, like a vector, and an edge list has 2 or 3", quoted(row)),
        count if vector => refuse!(
            "{} has {count} fields; a vector has one number a line, written with a decimal point",
            quoted(row)
        ),
        2 => Ok((Some([first, first + 1]), None)),
        3 => Ok((Some([first, first + 1]), Some(first + 2))),
        count => refuse!(
            "{} has {count} fields, and an edge list has 2 or 3; remove the other columns, or \
             head the right ones `source`, `target` and `weight`",
            quoted(row)
        ),
    }
}

/// Names may hold spaces if tabs part them.
fn split_header(separator: Separator, line: &[u8]) -> Vec<&[u8]> {
    let tabbed = separator == Separator::Space && line.contains(&b'\t');
    filled(if tabbed { Separator::Byte(b'\t') } else { separator }.split(line))
}

/// The fields, without the empty ones that spreadsheets leave at the end.
fn filled<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    let mut fields: Vec<_> = fields.collect();
    fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
    fields
}

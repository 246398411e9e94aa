//! Which of a table's columns mean what.

use super::fields::{Separator, is_numeric};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

// Headers are compared in lower case, by their letters and digits.
const SOURCES: &[&str] =
    &["source", "src", "from", "fromnodeid", "fromnode", "sourceid", "row", "i", "u"];
const TARGETS: &[&str] = &[
    "target",
    "dst",
    "dest",
    "destination",
    "to",
    "tonodeid",
    "tonode",
    "targetid",
    "col",
    "column",
    "j",
    "v",
];
const VALUES: &[&str] = &["weight", "value", "val", "data", "w"];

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
        let mut names = heading.map_or(Vec::new(), |(_, line)| split_header(separator, line));
        let count = filled(&separator.split(row).collect::<Vec<_>>());
        names.truncate(filled(&names));
        // pandas and R number the rows, in a first column with no name.
        let numbered = names.len() == count && names[0].is_empty();
        if let Some((at, line)) = heading
            && names.len() == count
            && !numbered
            && names.iter().any(|name| is_numeric(name))
        {
            let cause = format!(
                "{} is neither a header nor a row of numbers; correct it, or start it with #",
                quoted(line)
            );
            return Err(Error::invalid(cause).on_line(at));
        }
        let first = usize::from(numbered);
        let named = |known: &[&str]| names.iter().position(|name| known.contains(&&*plain(name)));
        let by_name =
            named(SOURCES).zip(named(TARGETS)).filter(|_| names.len() >= count && !vector);
        let meaning = match by_name {
            Some((source, target)) => {
                by_names([source, target], named(VALUES), first..count.max(names.len()))
            }
            None => by_position(first..count, vector, row),
        };
        let (nodes, value) = meaning.map_err(|error| error.on_line(at))?;
        let count = if by_name.is_some() { names.len() } else { count };
        let unused =
            |at: &usize| value != Some(*at) && nodes.is_none_or(|nodes| !nodes.contains(at));
        notes.extend(
            (0..count)
                .filter(unused)
                .map(|at| format!("ignored column {}, {}", at + 1, quoted(names[at]))),
        );
        Ok(Self { separator, count, nodes, value, headed: names.len() == count })
    }
}

type Meaning = (Option<[usize; 2]>, Option<usize>);

fn by_names(
    nodes: [usize; 2],
    value: Option<usize>,
    columns: std::ops::Range<usize>,
) -> Result<Meaning> {
    let last = columns.end - 1;
    match (value, columns.len()) {
        (Some(_), _) | (None, 2) => Ok((Some(nodes), value)),
        (None, 3) if !nodes.contains(&last) => Ok((Some(nodes), Some(last))),
        _ => refuse!(
            "it is not clear which column holds the weights; name it `weight`, or remove the others"
        ),
    }
}

fn by_position(columns: std::ops::Range<usize>, vector: bool, row: &[u8]) -> Result<Meaning> {
    let first = columns.start;
    match columns.len() {
        1 => Ok((None, Some(first))),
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
    if tabbed { Separator::Byte(b'\t') } else { separator }.split(line).collect()
}

/// The number of fields, without the empty ones that spreadsheets leave at the end.
fn filled(fields: &[&[u8]]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

fn plain(name: &[u8]) -> String {
    let kept = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
    kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

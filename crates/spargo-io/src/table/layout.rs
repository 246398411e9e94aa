//! A table's separator and header, and so which fields of a row mean what.

use super::fields::{SPACE, cut_attributes, is_numeric, separator_of, texts};
use super::names::{self, ASK_FOR_COLUMNS, Positions};
use super::preamble::{Claims, Preamble};
use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::{Column, Options};

pub struct Layout {
    pub separator: u8,
    /// How many fields a row has.
    pub count: usize,
    /// The source and the target; `None` in a vector.
    pub nodes: Option<[usize; 2]>,
    pub value: Option<usize>,
    /// Whether rows end in networkx's dictionary, which then holds the weight.
    pub has_attributes: bool,
    /// The header's names, if there is one.
    pub names: Vec<String>,
}

impl Layout {
    /// Finds the layout of a table with this first row.
    pub fn find(options: &Options, before: &Preamble, claims: &Claims, row: &[u8]) -> Result<Self> {
        let stated = options.stated_columns();
        let edge = cut_attributes(row).map(|(edge, _)| edge).filter(|edge| {
            !options.vector && before.heading().is_none() && fields_of(edge).len() == 2
        });
        let (has_attributes, row) = (edge.is_some(), edge.unwrap_or(row));
        let (mut separator, names) = header(before, stated, row)?;
        let tabs_suffice = |column: &Column| names::position(column, &[], fields_of(row).len());
        if separator == b'\t' && names.is_empty() {
            let is_tabbed = !stated.is_empty() && stated.iter().all(|it| tabs_suffice(it).is_ok());
            separator = if is_tabbed { separator } else { SPACE };
        }
        let count = if names.is_empty() { texts(separator, row).len() } else { names.len() };
        // pandas and R number the rows, in a first column with no name.
        let first = usize::from(names.first().is_some_and(String::is_empty));

        let used: Positions = match count - first {
            1 if options.vector => vec![first],
            _ if options.vector => refuse!(
                "{} has {count} fields; a vector has one number a line, written with a decimal point",
                quoted(row)
            ),
            _ if !stated.is_empty() => (stated.iter().take(if has_attributes { 2 } else { 3 }))
                .map(|column| names::position(column, &names, count))
                .collect::<Result<_>>()?,
            1 => refuse!("{} has 1 field, like a vector, and an edge has 2 or 3", quoted(row)),
            _ if !names.is_empty() && !is_counting(&names) => names::understood(&names, first)?,
            2..=4 if claims.most_columns > 0 => (0..count.min(claims.most_columns)).collect(),
            2 | 3 => (first..count).collect(),
            _ => refuse!("{} has {count} fields; {ASK_FOR_COLUMNS}", quoted(row)),
        };
        // Where every field is a number, runs of tabs only align them.
        if separator == b'\t' && used.len() == count {
            separator = SPACE;
        }
        let (nodes, value) = match used[..] {
            [value] => (None, Some(value)),
            [from, to] if from != to => (Some([from, to]), None),
            [from, to, weight] if from != to && ![from, to].contains(&weight) => {
                (Some([from, to]), Some(weight))
            }
            _ => refuse!("`columns` names one column twice"),
        };
        Ok(Self { separator, count, nodes, value, has_attributes, names })
    }

    pub fn is_used(&self, at: usize) -> bool {
        self.value == Some(at) || self.nodes.is_some_and(|nodes| nodes.contains(&at))
    }
}

/// The fields of a line, by its own separator.
pub fn fields_of(line: &[u8]) -> Vec<String> {
    texts(separator_of(line), line)
}

/// The table's separator, and the names of its columns: the last heading's, unless that is a
/// title, or else those of a comment that names the nodes.
fn header(before: &Preamble, stated: &[Column], row: &[u8]) -> Result<(u8, Vec<String>)> {
    let own = separator_of(row);
    let parted_as = |line: &[u8]| match separator_of(line) {
        mark if mark != SPACE && row.contains(&mark) => mark,
        _ if own == b'\t' => SPACE,
        _ => own,
    };
    let fits = |separator, count| {
        texts(separator, row).len() == count || own == b'\t' && texts(SPACE, row).len() == count
    };
    if let Some(line) = before.heading() {
        let (separator, is_certain) = (parted_as(line), names::is_header(&fields_of(line), stated));
        let separator = if is_certain || own == b'\t' { separator } else { own };
        let is_parted = separator_of(line) != SPACE && fits(separator, fields_of(line).len());
        let mut names =
            if is_certain || is_parted { fields_of(line) } else { texts(separator, line) };
        // R's `write.table` quotes the row numbers, and gives their column no field in the header.
        if line.starts_with(b"\"") && is_numbered_by_r(row) && fits(separator, names.len() + 1) {
            names.insert(0, String::new());
        }
        // A row's last fields may be empty.
        let is_wider = separator != SPACE && names.len() > texts(separator, row).len().max(1);
        let is_header = is_certain || is_wider || fits(separator, names.len());
        let has_numbers = !is_counting(&names) && names.iter().any(|name| is_numeric(name));
        if has_numbers && !is_certain && (is_header || fits(separator, 1)) {
            refuse!(
                "{}, above this, is neither a header nor a row of numbers; correct it, or start it with #",
                quoted(line)
            );
        }
        if is_header {
            return Ok((separator, names));
        }
    }
    let comments = || before.comments().rev().map(|line| (parted_as(line), fields_of(line)));
    let names_nodes = |(separator, names): &(u8, Vec<String>)| {
        (names::is_header(names, stated) || names.len() > 2 && names::has_time(names))
            && fits(*separator, names.len())
    };
    if let Some(found) = comments().find(names_nodes) {
        return Ok(found);
    }
    let is_doubtful = |(separator, names): &(u8, Vec<String>)| {
        names::starts_with_no_node(names) && fits(*separator, names.len())
    };
    if let Some((_, names)) = comments().find(is_doubtful).filter(|_| stated.is_empty()) {
        refuse!(
            "a comment may say that the first column is {:?}, not a node; {ASK_FOR_COLUMNS}",
            names[0]
        );
    }
    Ok((own, Vec::new()))
}

/// Whether a header is pandas' own `,0,1,2`, which says nothing.
fn is_counting(names: &[String]) -> bool {
    names.split_first().is_some_and(|(first, rest)| {
        first.is_empty() && (0..).zip(rest).all(|(at, name)| name.parse() == Ok(at))
    })
}

/// Whether a row has a quoted first field, and bare numbers after it.
fn is_numbered_by_r(row: &[u8]) -> bool {
    let mut unquoted = row.split(|&byte| byte == b'"').step_by(2).flatten();
    row.starts_with(b"\"") && unquoted.any(u8::is_ascii_digit)
}

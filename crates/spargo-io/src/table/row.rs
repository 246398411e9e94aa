//! One line of a table's body.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use spargo::{Base, Dtype};

use super::fields::{SPACE, Splitter, cut_attributes, is_filler};
use super::layout::Layout;
use super::preamble::Claims;
use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::{Column, Options};
use crate::text::number::{self, Precision};
use crate::text::{Cursor, Dialect, Records};

pub struct Row<'a> {
    options: &'a Options,
    layout: &'a Layout,
    precision: Precision,
    /// Whether nothing has said if the edges have a direction.
    direction_is_assumed: bool,
    /// Whether a value had a decimal comma, and whether one had a point, where both are possible.
    marks: [AtomicBool; 2],
}

impl<'a> Row<'a> {
    pub fn new(options: &'a Options, layout: &'a Layout, claims: &Claims, dtype: Dtype) -> Self {
        let (precision, marks) = (Precision::of(dtype), Default::default());
        let direction_is_assumed = options.symmetric.or(claims.symmetric).is_none();
        Self { options, layout, precision, direction_is_assumed, marks }
    }

    /// Says so if commas were decimal marks. A point beside them could be one of thousands.
    pub fn note_on_decimal_marks(&self) -> Result<Option<String>> {
        match self.marks.each_ref().map(|seen| seen.load(Relaxed)) {
            [true, true] => refuse!(
                "some values have a comma and some a point; use one decimal mark, and no separator of thousands"
            ),
            [commas, _] => Ok(commas.then(|| "took commas for decimal marks".into())),
        }
    }

    /// Reads an edge in the form that programs write: bare numbers with one separator between.
    /// This is several times faster than splitting the line, and leaves all else to that.
    #[inline]
    fn plain_edge<'t>(&self, line: &'t [u8]) -> Option<(i64, i64, f64)> {
        let Layout { separator, count, nodes, value, has_attributes, .. } = *self.layout;
        let least = self.options.index_base.map_or(0, |base| base as u64);
        let node = |text: &'t [u8]| {
            let (node, len) = number::leading_digits(text);
            (len > 0 && (least..=self.options.limits.dimension as u64).contains(&node))
                .then(|| (node as i64, &text[len..]))
        };
        let next = |text: &'t [u8]| match (separator, text) {
            (SPACE, [b' ' | b'\t', rest @ ..]) | (b',', [b',', rest @ ..]) => Some(rest),
            _ => None,
        };
        let (source, rest) = node(line).filter(|_| nodes == Some([0, 1]) && !has_attributes)?;
        let (target, rest) = node(next(rest)?)?;
        match (count, value) {
            (2, None) => rest.is_empty().then_some((source, target, 1.0)),
            (3, Some(2)) => {
                let field = next(rest)?;
                let (weight, len) = self.precision.leading_real(field)?;
                (len == field.len() && weight.is_finite()).then_some((source, target, weight))
            }
            _ => None,
        }
    }

    fn node(&self, field: &[u8]) -> Result<i64> {
        let node = number::whole(field)?;
        if node == 0 && self.options.index_base == Some(Base::One) {
            refuse!(
                "node 0 is out of range when nodes count from 1; read the file with `index_base` 0"
            );
        }
        self.options.limits.check_shape(node, 0).map(|_| node as i64)
    }

    fn value(&self, field: &[u8]) -> Result<f64> {
        // Spreadsheets part fields by semicolons where the comma is the decimal mark.
        if self.layout.separator != b';' {
            return self.precision.real(field);
        }
        for (mark, seen) in b",.".iter().zip(&self.marks) {
            if !seen.load(Relaxed) && field.contains(mark) {
                seen.store(true, Relaxed);
            }
        }
        let pointed: Vec<_> =
            field.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        self.precision.real(&pointed).or_else(|_| self.precision.real(field))
    }

    /// The weight among the items of networkx's dictionary. An edge with none weighs 1, as there.
    fn attribute(&self, items: &[u8]) -> Result<f64> {
        let key = match self.options.stated_columns() {
            [_, _] => return Ok(1.0),
            [_, _, Column::Name(key)] => Some(key.as_str()),
            _ => None,
        };
        let (text, label) =
            (String::from_utf8_lossy(items), format!("'{}':", key.unwrap_or("weight")));
        match text.split(',').find_map(|item| item.trim().strip_prefix(&label)) {
            // numpy prints its numbers as `np.float64(2.5)`.
            Some(value) if !text.contains('{') => {
                let inner =
                    value.trim().strip_prefix("np.").and_then(|it| it.split(['(', ')']).nth(1));
                self.precision.real(inner.unwrap_or(value.trim()).as_bytes())
            }
            None if text.trim().is_empty() => Ok(1.0),
            _ => refuse!(
                "{} has no plain {label} item; name the weight's key, or none, in \
                 `columns([source, target, weight])`, with the nodes by position",
                quoted(items)
            ),
        }
    }

    fn parse_fields(&self, splitter: &mut Splitter, line: &[u8], into: &mut Records) -> Result<()> {
        let Layout { count, nodes, value, has_attributes, .. } = *self.layout;
        let (edge, items) = cut_attributes(line).filter(|_| has_attributes).unwrap_or((line, b""));
        let fields = splitter.split(edge)?;
        let filled = |at: usize| match fields.get(at) {
            Some(&field) if !field.is_empty() => Ok(field),
            _ => refuse!(
                "{} has nothing in column {}; fill it in, or remove the line",
                quoted(line),
                at + 1
            ),
        };
        let miscounted = |amount| {
            refuse!(
                "{} has {amount} fields than the table's {count}; give the header and every row \
                 the same number, and quote a field that holds the separator",
                quoted(line)
            )
        };
        if fields.iter().skip(count).any(|field| !field.is_empty()) {
            return miscounted("more");
        }
        if let Some([source, target]) = nodes {
            into.rows.push(self.node(filled(source)?)?);
            into.columns.push(self.node(filled(target)?)?);
        }
        into.parts.push(match value {
            Some(at) => self.value(filled(at)?)?,
            None if has_attributes => self.attribute(items)?,
            None => 1.0,
        });
        if fields.len() < count {
            return miscounted("fewer");
        }
        // Gephi gives each edge's direction in a column.
        let is_undirected = |field: &&[u8]| field.eq_ignore_ascii_case(b"undirected");
        if self.direction_is_assumed && fields.iter().any(is_undirected) {
            refuse!(
                "this edge is marked as undirected; if all are, say so with `symmetric(true)`, or \
                 read them as listed with `symmetric(false)`"
            );
        }
        Ok(())
    }
}

impl Dialect for Row<'_> {
    type Scratch = Splitter;

    fn scratch(&self) -> Splitter {
        Splitter::new(self.layout.separator)
    }

    fn parse(
        &self,
        splitter: &mut Splitter,
        line: &mut Cursor,
        into: &mut Records,
    ) -> Result<bool> {
        let is_tabbed = self.layout.separator == b'\t';
        let line = if is_tabbed { line.whole_line() } else { line.rest_of_line() };
        if let Some((source, target, weight)) = self.plain_edge(line) {
            into.rows.push(source);
            into.columns.push(target);
            into.parts.push(weight);
        } else if is_filler(line) {
            return Ok(false);
        } else {
            self.parse_fields(splitter, line, into)?;
        }
        Ok(true)
    }
}

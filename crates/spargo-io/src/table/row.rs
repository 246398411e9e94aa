//! One line of a table's body.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use spargo::{Base, Dtype};

use super::columns::Columns;
use super::fields::{Separator, is_filler};
use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::{Job, Limits};
use crate::text::number::{self, Precision};
use crate::text::{Cursor, Dialect, Records};

pub struct Row<'a> {
    columns: &'a Columns,
    precision: Precision,
    base: Option<Base>,
    limits: Limits,
    /// Whether a value had a decimal comma, and whether one had a point, where both are possible.
    marks: [AtomicBool; 2],
}

impl<'a> Row<'a> {
    pub fn new(job: &Job, columns: &'a Columns, dtype: Dtype) -> Self {
        let (base, limits) = (job.options.index_base, job.options.limits);
        Self { columns, precision: Precision::of(dtype), base, limits, marks: Default::default() }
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
        let Columns { separator, count, nodes, value, .. } = *self.columns;
        let least = self.base.map_or(0, |base| base as u64);
        let node = |text: &'t [u8]| {
            let (node, len) = number::leading_digits(text);
            (len > 0 && (least..=self.limits.dimension as u64).contains(&node))
                .then(|| (node as i64, &text[len..]))
        };
        let next = |text: &'t [u8]| match (separator, text) {
            (Separator::Space, [b' ' | b'\t', rest @ ..])
            | (Separator::Byte(b','), [b',', rest @ ..]) => Some(rest),
            _ => None,
        };
        let (source, rest) = node(line).filter(|_| nodes == Some([0, 1]))?;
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
        let node = number::whole(field).or_else(|error| printed_as_real(field).ok_or(error))?;
        if node == 0 && self.base == Some(Base::One) {
            refuse!(
                "node 0 is out of range when nodes count from 1; read the file with `index_base` 0"
            );
        }
        self.limits.check_shape(node, 0).map(|_| node as i64)
    }

    fn value(&self, field: &[u8]) -> Result<f64> {
        // Spreadsheets part fields by semicolons where the comma is the decimal mark.
        if self.columns.separator != Separator::Byte(b';') {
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
}

/// A node as `numpy.savetxt` and pandas print it: `3.0`, `3.000000e+00`. Not `3.000`, which may be
/// three thousand, nor `3.1E+07`, which a spreadsheet has rounded.
fn printed_as_real(field: &[u8]) -> Option<u64> {
    let value: f64 = fast_float2::parse(field).ok()?;
    let mantissa = field.split(|byte| byte.eq_ignore_ascii_case(&b'e')).next()?;
    let digits = mantissa.iter().filter(|byte| byte.is_ascii_digit()).count().min(15);
    let exact = value.fract() == 0.0 && (0.0..10f64.powi(digits as i32)).contains(&value);
    (exact && !field.ends_with(b".000")).then_some(value as u64)
}

impl Dialect for Row<'_> {
    fn parse(&self, line: &mut Cursor, into: &mut Records) -> Result<bool> {
        let line = line.rest_of_line();
        if let Some((source, target, weight)) = self.plain_edge(line) {
            into.rows.push(source);
            into.columns.push(target);
            into.parts.push(weight);
            return Ok(true);
        }
        if is_filler(line) {
            return Ok(false);
        }
        let Columns { separator, count, nodes, value, .. } = *self.columns;
        let mut fields = separator.split(line);
        for at in 0..count {
            let field = fields.next().unwrap_or_default();
            let filled = || match field {
                [] => refuse!(
                    "{} has nothing in column {}; fill it in, or remove the line",
                    quoted(line),
                    at + 1
                ),
                _ => Ok(field),
            };
            match nodes {
                Some([source, _]) if at == source => into.rows.push(self.node(filled()?)?),
                Some([_, target]) if at == target => into.columns.push(self.node(filled()?)?),
                _ if value == Some(at) => into.parts.push(self.value(filled()?)?),
                _ => {}
            }
        }
        if fields.any(|field| !field.is_empty()) {
            refuse!(
                "{} has more fields than the table's {count}; give the header and every row the same number",
                quoted(line)
            );
        }
        if value.is_none() {
            into.parts.push(1.0);
        }
        Ok(true)
    }
}

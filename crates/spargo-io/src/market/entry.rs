//! One line of a Matrix Market file's body.

use std::sync::atomic::{AtomicBool, Ordering};

use super::header::{Banner, Field, Layout, Object};
use crate::error::{quoted, refuse};
use crate::matrix::Symmetry;
use crate::text::number::Precision;
use crate::text::{Cursor, Dialect, Records};
use crate::{Error, Result};

pub struct Entry {
    pub banner: Banner,
    pub shape: (usize, usize),
    pub base: u64,
    pub precision: Precision,
    /// Whether a real Hermitian file gave a diagonal entry an imaginary part.
    pub imaginary_diagonal: AtomicBool,
}

impl Dialect for Entry {
    type Scratch = ();

    fn scratch(&self) {}

    #[inline]
    fn parse(&self, (): &mut (), line: &mut Cursor, into: &mut Records) -> Result<bool> {
        if matches!(line.peek(), None | Some(b'%')) {
            return Ok(false);
        }
        let start = *line;
        let miscounted = || self.miscounted(start);
        let mut on_diagonal = false;
        if self.banner.layout == Layout::Coordinate {
            let row = self.index(line.whole().ok_or_else(miscounted)??, "row", self.shape.0)?;
            let column = match self.banner.object {
                Object::Matrix => {
                    self.index(line.whole().ok_or_else(miscounted)??, "column", self.shape.1)?
                }
                Object::Vector => 0,
            };
            into.rows.push(row);
            into.columns.push(column);
            on_diagonal = row == column;
        }
        let (mut re, mut im) = (1.0, 0.0);
        if self.banner.field != Field::Pattern {
            re = line.real(self.precision).ok_or_else(miscounted)??;
        }
        into.parts.push(re);
        if self.banner.field == Field::Complex {
            im = line.real(self.precision).ok_or_else(miscounted)??;
            into.parts.push(im);
        }
        if line.peek().is_some() {
            // Such a diagonal is real by definition, so one number more can be left out, with a note.
            let is_spare = on_diagonal
                && (self.banner.field, self.banner.symmetry) == (Field::Real, Symmetry::Hermitian)
                && matches!(line.real(self.precision), Some(Ok(_)))
                && line.peek().is_none();
            if !is_spare {
                return Err(miscounted());
            }
            self.imaginary_diagonal.store(true, Ordering::Relaxed);
        }
        if self.banner.symmetry == Symmetry::Skew && on_diagonal && (re, im) != (0.0, 0.0) {
            refuse!(
                "a skew-symmetric matrix has zeros on its diagonal; remove this entry, or correct the banner"
            );
        }
        Ok(true)
    }
}

impl Entry {
    /// The index counted from 0.
    #[inline]
    fn index(&self, index: u64, what: &str, count: usize) -> Result<i64> {
        match index.wrapping_sub(self.base) {
            inside if inside < count as u64 => Ok(inside as i64),
            _ => Err(self.outside(index, what, count)),
        }
    }

    #[cold]
    fn outside(&self, index: u64, what: &str, count: usize) -> Error {
        let base = self.base;
        Error::invalid(if index < base {
            format!(
                "{what} 0 is out of range, as Matrix Market counts from 1; if this file counts from 0, read it with `index_base` 0"
            )
        } else {
            format!(
                "{what} {index} is out of range for {count} {what}s counted from {base}; correct the entry or the size line"
            )
        })
    }

    #[cold]
    fn miscounted(&self, mut line: Cursor) -> Error {
        let indices = match (self.banner.layout, self.banner.object) {
            (Layout::Array, _) => "",
            (Layout::Coordinate, Object::Vector) => "index ",
            (Layout::Coordinate, Object::Matrix) => "row column ",
        };
        let values = match self.banner.field {
            Field::Pattern => "",
            Field::Real | Field::Integer => "value",
            Field::Complex => "real imaginary",
        };
        let (form, found) = (format!("{indices}{values}"), line.tokens().count());
        let amount = if found < form.split_whitespace().count() { "few" } else { "many" };
        Error::invalid(format!(
            "{} has too {amount} tokens: under this banner an entry is `{}`; correct the line or the banner",
            quoted(line.rest_of_line()),
            form.trim_end()
        ))
    }
}

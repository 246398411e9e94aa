//! Tables with no banner: edge lists, and vectors of one number a line.

mod columns;
mod fields;
mod row;

use spargo::Base;

use self::columns::{Columns, is_full_header};
pub use self::fields::is_filler;
use self::row::Row;
use crate::error::quoted;
use crate::input::{Contents, Job};
use crate::matrix::{Dense, Matrix, Order, Triplets};
use crate::text::{LineMap, Records, Text};
use crate::{Error, Result, market};

/// More lines of words than this are no heading.
const MOST_HEADINGS: usize = 20;

/// Reads a table whose first line that is no comment comes next.
pub fn read(job: &Job, mut text: Text) -> Result<Contents> {
    let (mut notes, limits) = (Vec::new(), &job.options.limits);
    let columns = read_headings(job, &mut text, &mut notes)?;
    let dtype = job.text_dtype(false)?;
    let dialect = Row::new(job, &columns, dtype);
    let indices = if columns.nodes.is_some() { 2 } else { 0 };
    let mut triplets = Triplets::with_capacity((0, 0), dtype, job.capacity(usize::MAX, 32))?;
    if columns.nodes.is_none() {
        job.share().check_whole("a column of numbers")?;
    }
    let mut survey = Survey::default();
    let check =
        |lines: &LineMap| limits.check_entries(lines.records().into(), dtype, indices).map(drop);
    let lines = text.read_records(&dialect, &mut triplets, check, |records, _| {
        survey.cover(records);
        records.sift(job.share(), drop);
        Ok(())
    })?;
    notes.extend(dialect.note_on_decimal_marks()?);

    if columns.nodes.is_none() {
        let shape = limits.check_shape(lines.records(), 1)?;
        let dense = Dense { shape, order: Order::Rows, values: triplets.values };
        return Ok(Contents::new(Matrix::Dense(dense), "one number a line".into(), notes));
    }
    if !columns.headed && columns.value.is_some() && survey.starts_with_sizes(lines.records()) {
        return Err(market::missing_banner().on_line(lines.line_of(0)));
    }
    let weights = if columns.value.is_some() { "with weights" } else { "with weight 1" };
    let base = number_nodes(job, &survey, &mut triplets)?;
    notes
        .push(format!("read as a list of directed edges {weights}, whose nodes count from {base}"));
    Ok(Contents::new(Matrix::Sparse(triplets), "edge list".into(), notes))
}

/// Passes titles and the header, and finds the columns from that and the first row.
fn read_headings(job: &Job, text: &mut Text, notes: &mut Vec<String>) -> Result<Columns> {
    let mut headings: Vec<(u64, Vec<u8>)> = Vec::new();
    while headings.len() <= MOST_HEADINGS {
        let at = text.line();
        let Some(line) = text.peek()? else { break };
        let headed = headings.last().is_some_and(|(_, heading)| is_full_header(heading));
        if !is_filler(line) && (headed || fields::starts_with_number(line)) {
            let header = headings.last().map(|(at, line)| (*at, &line[..]));
            notes.extend(
                headings
                    .iter()
                    .map(|(at, line)| format!("took line {at}, {}, for a heading", quoted(line))),
            );
            return Columns::find(header, (at, line), job.options.vector, notes);
        }
        if !is_filler(line) {
            headings.push((at, line.to_vec()));
        }
        text.skip()?;
    }
    let (at, line) = headings.swap_remove(0);
    let cause = format!(
        "{} is no Matrix Market banner, and no row of numbers follows it; an edge list's nodes \
         must be numbers, not names",
        quoted(&line)
    );
    Err(Error::invalid(cause).on_line(at))
}

/// What is noted of the edges as they pass, since a share keeps only some.
#[derive(Default)]
struct Survey {
    /// The first edge's nodes, and its weight.
    first: Option<([i64; 2], f64)>,
    uses_zero: bool,
    /// The highest source and the highest target.
    highest: [i64; 2],
}

impl Survey {
    fn cover(&mut self, edges: &Records) {
        self.first =
            self.first.or_else(|| Some(([*edges.rows.first()?, edges.columns[0]], edges.parts[0])));
        for (highest, nodes) in self.highest.iter_mut().zip([&edges.rows, &edges.columns]) {
            *highest = nodes.iter().copied().fold(*highest, i64::max);
            self.uses_zero = self.uses_zero || nodes.contains(&0);
        }
    }

    /// Whether the first of `len` edges reads as `rows columns entries` for all the others.
    fn starts_with_sizes(&self, len: u64) -> bool {
        self.first == Some((self.highest, len as f64 - 1.0))
    }
}

/// Sets the shape, makes the nodes count from 0, and says what they counted from and why.
fn number_nodes(job: &Job, survey: &Survey, edges: &mut Triplets) -> Result<&'static str> {
    let (base, words) = match job.options.index_base {
        Some(Base::Zero) => (0, "0"),
        Some(Base::One) => (1, "1"),
        None if survey.uses_zero => (0, "0, since node 0 is used"),
        None => (1, "1, since node 0 is not used (`index_base` 0 overrides this)"),
    };
    if base == 1 {
        edges.rows.decrement();
        edges.columns.decrement();
    }
    let count = (survey.highest[0].max(survey.highest[1]) + 1 - base) as u64;
    edges.shape = job.options.limits.check_shape(count, count)?;
    Ok(words)
}

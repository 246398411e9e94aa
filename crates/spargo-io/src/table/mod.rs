//! Tables with no banner: edge lists, and vectors of one number a line.

mod edges;
mod fields;
mod layout;
mod names;
mod preamble;
mod row;
mod write;

use self::edges::Survey;
pub use self::fields::is_filler;
use self::fields::is_numeric;
use self::layout::{Layout, fields_of};
use self::names::ASK_FOR_COLUMNS;
pub use self::preamble::Preamble;
use self::row::Row;
pub use self::write::write_edges;
use crate::error::{quoted, refuse};
use crate::input::{Column, Contents, Job};
use crate::matrix::{Dense, Matrix, Order, Triplets};
use crate::text::{LineMap, Text};
use crate::{Error, ErrorKind, Result, market};

/// More lines of words than this are no heading.
const MOST_HEADINGS: usize = 20;

/// Reads a table, of which the comments in `before` have been passed.
pub fn read(job: &Job, mut text: Text, mut before: Preamble) -> Result<Contents> {
    let (options, limits) = (job.options, &job.options.limits);
    let stated = options.stated_columns();
    if !options.vector && options.columns.is_some() && !matches!(stated.len(), 2 | 3) {
        refuse!("`columns` takes a source, a target and perhaps a weight");
    }
    let (start, row) = first_row(job, &mut text, &mut before)?;
    // Until a row has been read, the file may be of any format.
    let layout = Layout::find(options, &before, &before.claims(0), &row)
        .map_err(|error| with_formats(error.on_line(start)))?;
    let is_headed = before.heading().is_some() && !layout.names.is_empty();
    let claims = before.claims(before.headings.len() - usize::from(is_headed));
    let mut notes = opening_notes(&before, &layout, stated);

    let dtype = job.text_dtype(false)?;
    let dialect = Row::new(options, &layout, &claims, dtype);
    let indices = if layout.nodes.is_some() { 2 } else { 0 };
    let mut triplets = Triplets::with_capacity((0, 0), dtype, job.capacity(usize::MAX, 32))?;
    if layout.nodes.is_none() {
        job.share().check_whole("a column of numbers")?;
    }
    let mut survey = Survey::default();
    let check =
        |lines: &LineMap| limits.check_entries(lines.records().into(), dtype, indices).map(drop);
    let lines = text.read_records(&dialect, &mut triplets, check, |records, before| {
        survey.cover(records, before);
        records.sift(job.share(), drop);
        Ok(())
    });
    let is_doubtful = |error: &Error| error.line() == Some(start) && layout.names.is_empty();
    let lines = lines.map_err(|it| if is_doubtful(&it) { with_formats(it) } else { it })?;
    notes.extend(dialect.note_on_decimal_marks()?);

    if layout.nodes.is_none() {
        let shape = limits.check_shape(lines.records(), 1)?;
        let dense = Dense { shape, order: Order::Rows, values: triplets.values };
        return Ok(Contents::new(Matrix::Dense(dense), "one number a line".into(), notes));
    }
    let is_unnamed = layout.names.is_empty() && stated.is_empty() && claims.most_columns == 0;
    if is_unnamed && layout.value.is_some() && survey.starts_with_sizes(lines.records()) {
        return Err(market::missing_banner().on_line(start));
    }
    edges::into_contents(options, &claims, &survey, &lines, triplets, notes)
}

/// Passes the titles and the header, and gives the first row with its line.
fn first_row(job: &Job, text: &mut Text, before: &mut Preamble) -> Result<(u64, Vec<u8>)> {
    let stated = job.options.stated_columns();
    let source = if let Some(&Column::Position(at)) = stated.first() { at } else { 0 };
    let mut is_headed = false;
    while before.headings.len() <= MOST_HEADINGS {
        let at = text.line();
        let Some(line) = text.peek_whole()? else { break };
        if is_filler(line) {
            before.push_comment(line);
        } else {
            let fields = fields_of(line);
            let is_named = |column: &Column| fields.iter().any(|it| *column == it.as_str().into());
            // An indented row of numbers starts with empty fields.
            let lead = fields.iter().skip(source).find(|it| !it.is_empty() || line[0] != b'\t');
            if is_headed || lead.is_some_and(|it| is_numeric(it)) && !stated.iter().any(is_named) {
                return Ok((at, line.into()));
            }
            is_headed = names::is_header(&fields, stated);
            before.headings.push((at, line.into()));
        }
        text.skip()?;
    }
    let claims = before.claims(0);
    let has_shape = job.options.shape.is_some() || claims.rows.and(claims.columns).is_some();
    match &before.headings[..] {
        // A header alone lists no edges, and stands in for a row.
        [.., header] if is_headed && has_shape => Ok(header.clone()),
        [.., (at, _)] if is_headed => {
            Err(Error::invalid("no row follows the header; give an empty matrix a `shape`")
                .on_line(*at))
        }
        [(at, line), ..] => {
            let mut cause = format!("no row that starts with a number follows {}", quoted(line));
            if !job.options.vector {
                cause += "; nodes must be numbers, not names. If they are in other columns, ";
                cause += ASK_FOR_COLUMNS;
            }
            Err(with_formats(Error::invalid(cause).on_line(*at)))
        }
        [] => refuse!("the file is empty, or holds only comments"),
    }
}

/// The lines and the columns that were passed over on our own judgement.
fn opening_notes(before: &Preamble, layout: &Layout, stated: &[Column]) -> Vec<String> {
    let is_title = |(_, line): &&(u64, Vec<u8>)| !names::is_header(&fields_of(line), stated);
    let titles = (before.headings.iter().filter(is_title))
        .map(|(at, line)| format!("took line {at}, {}, for a heading", quoted(line)));
    let ignored = (layout.names.iter().enumerate())
        .filter(|&(at, _)| stated.is_empty() && !layout.is_used(at))
        .map(|(at, name)| format!("ignored column {}, {}", at + 1, quoted(name.as_bytes())));
    titles.chain(ignored).collect()
}

fn with_formats(error: Error) -> Error {
    if error.kind() != ErrorKind::Invalid {
        return error;
    }
    error.followed_by(
        "A file of another format must be converted to one that spargo reads: Matrix Market, \
         scipy's .npz, numpy's .npy, an edge list, or one number a line",
    )
}

//! The Matrix Market format.

mod entry;
mod header;
mod write;

use spargo::Base;

use self::entry::Entry;
use self::header::{Header, Layout};
pub use self::header::{is_banner, missing_banner};
pub use self::write::{write_array, write_coordinate};
use crate::input::{Contents, Job};
use crate::matrix::{Dense, Integers, Matrix, Order, Triplets};
use crate::text::number::Precision;
use crate::text::{LineMap, Records, Text};
use crate::{Error, Result};

/// Reads a file whose banner is the next line.
pub fn read(job: &Job, mut text: Text) -> Result<Contents> {
    let header = Header::read(job, &mut text)?;
    let Header { shape, dtype, entries, banner } = header;
    let base = job.options.index_base.unwrap_or(Base::One) as u64;
    let dialect = Entry {
        banner,
        shape,
        base,
        precision: Precision::of(dtype),
        imaginary_diagonal: false.into(),
    };

    let capacity = job.capacity(entries, 2);
    let indexed = banner.layout == Layout::Coordinate;
    if !indexed {
        job.share().check_whole("a dense array")?;
        job.expect_dense(entries);
    }
    let mut triplets = Triplets::with_capacity(shape, dtype, if indexed { capacity } else { 0 })?;
    triplets.symmetry = banner.symmetry;
    // Where the entries of a share are in the file, if a fault may yet be found among them.
    let (mut positions, mut kept) = (Integers::with_capacity(0)?, Vec::new());
    let sift = |records: &mut Records, before: u64| {
        kept.clear();
        records.sift(job.share(), |at| kept.push(before as i64 + at as i64));
        if banner.symmetry.is_mirrored() { positions.extend(kept.iter().copied()) } else { Ok(()) }
    };
    let check = |lines: &LineMap| {
        if lines.records() <= entries as u64 {
            return Ok(());
        }
        let cause = format!(
            "there are more entries than the {entries} declared; correct the size line, or, if a \
             right-hand side starts here, move it to a file of its own"
        );
        Err(Error::invalid(cause).on_line(lines.line_of(entries)))
    };
    let lines = text.read_records(&dialect, &mut triplets, check, sift)?;
    if lines.records() < entries as u64 {
        let (found, missing) = (lines.records(), entries as u64 - lines.records());
        let cause = format!(
            "the file ends after {found} of the {entries} entries declared, with {missing} missing; \
             fetch it again, or correct the size line"
        );
        return Err(Error::invalid(cause).on_line(lines.len()));
    }

    let matrix = if indexed {
        let position = |at| if job.share().is_whole() { at } else { positions.get(at) as usize };
        check_one_triangle(&triplets, |at| lines.line_of(position(at)), base)?;
        Matrix::Sparse(triplets)
    } else {
        Matrix::Dense(Dense {
            shape,
            order: Order::Columns(banner.symmetry),
            values: triplets.values,
        })
    };
    let note = || {
        "a diagonal entry has an imaginary part, which a Hermitian matrix cannot; it is left out"
            .into()
    };
    let notes = dialect.imaginary_diagonal.into_inner().then(note).into_iter().collect();
    Ok(Contents::new(matrix, format!("Matrix Market ({banner})"), notes))
}

/// Entries may lie on either side of the diagonal, but a pair listed twice would be doubled.
fn check_one_triangle(
    triplets: &Triplets,
    line_of: impl Fn(usize) -> u64,
    base: u64,
) -> Result<()> {
    if triplets.symmetry.is_mirrored()
        && let Some((first, second)) = triplets.find_mirrored_pair()?
    {
        let (row, column) = triplets.place(second);
        let (row, column) = (row as u64 + base, column as u64 + base);
        let cause = format!(
            "({row}, {column}) mirrors ({column}, {row}) on line {}, but a {} file lists one \
             triangle; if this one lists both, change its banner to `general`",
            line_of(first),
            triplets.symmetry.name()
        );
        return Err(Error::invalid(cause).on_line(line_of(second)));
    }
    Ok(())
}

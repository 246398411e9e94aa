//! `spargo info`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::HumanCount;
use serde_json::json;
use spargo_dyn::files::matrix;

use crate::settings::Settings;
use crate::survey::{BlockCost, Survey};
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo info examples/plate.mtx
  spargo info bcsstk13.tar.gz --json";

/// The length of the histogram's longest bar.
const BAR: usize = 30;

/// Describe a matrix: its size, values, symmetry, bandwidth and row lengths
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Info {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let contents = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let format = contents.format().to_owned();
        let dtype = settings.dtype.unwrap_or(contents.dtype());
        let survey = Survey::of(&matrix(contents, dtype)?)?;
        let out = &mut io::stdout().lock();
        if self.json {
            writeln!(out, "{:#}", as_json(&self.matrix.to_string_lossy(), &format, &survey))?;
        } else {
            print(out, &files::input_name(&self.matrix), &format, &survey)?;
        }
        Ok(())
    }
}

fn mean_length(survey: &Survey) -> f64 {
    survey.entries as f64 / survey.shape.0.max(1) as f64
}

fn as_json(file: &str, format: &str, survey: &Survey) -> serde_json::Value {
    let lengths = &survey.row_lengths;
    let classes = lengths.histogram().into_iter();
    let classes: Vec<_> =
        classes.map(|(min, max, rows)| json!({"min": min, "max": max, "rows": rows})).collect();
    json!({
        "file": file,
        "format": format,
        "rows": survey.shape.0,
        "columns": survey.shape.1,
        "entries": survey.entries,
        "stored_zeros": survey.stored_zeros,
        "not_finite": survey.not_finite,
        "value_range": survey.range.map(|(min, max)| json!({"min": min, "max": max})),
        "zero_diagonals": survey.zero_diagonals,
        "dtype": survey.dtype.to_string(),
        "index_bits": {"offsets": survey.index_bits.0, "columns": survey.index_bits.1},
        "memory_bytes": survey.bytes,
        "best_block": survey.best_block.as_ref().map(|BlockCost { block, bytes, fill }| {
            json!({"rows": block.0, "columns": block.1, "memory_bytes": bytes, "fill": fill})
        }),
        "symmetry": survey.symmetry,
        "bandwidth": {"lower": survey.bandwidth.0, "upper": survey.bandwidth.1},
        "empty_rows": lengths.empty(),
        "row_lengths": {
            "min": lengths.least(),
            "median": lengths.median(),
            "mean": mean_length(survey),
            "max": lengths.most(),
            "histogram": classes,
        },
    })
}

/// A number to six digits, with an exponent if it is very large or very small.
fn rounded(number: f64) -> String {
    let short: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    if short == 0.0 || (1e-4..1e6).contains(&short.abs()) {
        short.to_string()
    } else {
        format!("{short:e}")
    }
}

fn print(out: &mut impl Write, file: &str, format: &str, survey: &Survey) -> io::Result<()> {
    let count = |count: usize| HumanCount(count as u64).to_string();
    let mut entries = count(survey.entries);
    for (odd, what) in [(survey.stored_zeros, "zero"), (survey.not_finite, "infinite or NaN")] {
        if odd > 0 {
            entries += &format!("; {} {what}", count(odd));
        }
    }
    let (lengths, (offset_bits, column_bits)) = (&survey.row_lengths, survey.index_bits);
    let [least, median, most] = [lengths.least(), lengths.median(), lengths.most()].map(count);
    let blocks = survey.best_block.as_ref().map_or("none would take less".into(), |best| {
        format!("{} as {}, {:.0}% full", terminal::bytes(best.bytes), best.block, best.fill * 100.0)
    });
    let values = survey.range.map_or("none that is finite".into(), |(least, greatest)| {
        let what = if survey.dtype.is_complex() { "magnitudes " } else { "" };
        format!("{what}from {} to {}", rounded(least), rounded(greatest))
    });
    let diagonal = match (survey.zero_diagonals, survey.shape.0.min(survey.shape.1)) {
        (0, _) => "no zeros".into(),
        (zeros, len) => format!("zero at {} of {} places", count(zeros), count(len)),
    };
    let fields = [
        ("file", file.into()),
        ("format", format.into()),
        ("shape", format!("{} × {}", count(survey.shape.0), count(survey.shape.1))),
        ("entries", entries),
        ("values", values),
        ("diagonal", diagonal),
        (
            "type",
            format!("{}, with i{offset_bits} offsets and i{column_bits} columns", survey.dtype),
        ),
        ("memory", format!("{} as CSR", terminal::bytes(survey.bytes))),
        ("blocks", blocks),
        ("symmetry", survey.symmetry.into()),
        (
            "bandwidth",
            format!(
                "{} below the diagonal, {} above",
                count(survey.bandwidth.0),
                count(survey.bandwidth.1)
            ),
        ),
        ("empty rows", count(lengths.empty())),
        (
            "row lengths",
            format!("min {least}, median {median}, mean {:.1}, max {most}", mean_length(survey)),
        ),
    ];
    fields.iter().try_for_each(|(name, text)| writeln!(out, "{name:<13}{text}"))?;

    let classes = lengths.histogram();
    let fullest = classes.iter().fold(1, |most, class| most.max(class.2));
    for (from, to, rows) in classes {
        let label =
            if from == to { count(from) } else { format!("{}–{}", count(from), count(to)) };
        let bar = match rows * BAR / fullest {
            0 if rows > 0 => "▏".into(),
            len => "█".repeat(len),
        };
        writeln!(
            out,
            "{label:>width$}  {bar:<BAR$} {}",
            count(rows),
            width = (2 * most.len() + 3).max(11)
        )?;
    }
    Ok(())
}

//! Inputs and outputs as the command line names them, with their progress and their notes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spargo::{Base, Dtype};
use spargo_io::internal::Draft;
use spargo_io::{Contents, Reader, Writer};

use crate::scalars::count;
use crate::terminal::{self, Progress};

#[derive(Args)]
#[command(next_help_heading = "Reading files", next_display_order = 200)]
pub struct Reading {
    /// What a text file's indices count from [default: 1, or 0 in an edge list that uses it]
    #[arg(long, global = true, value_name = "BASE", value_parser = base())]
    index_base: Option<Base>,
    /// The most rows or columns [default: 2^28]
    #[arg(long, global = true, hide_short_help = true, value_name = "N", value_parser = count)]
    max_dimension: Option<usize>,
    /// The most entries [default: 2^34]
    #[arg(long, global = true, hide_short_help = true, value_name = "N", value_parser = count)]
    max_entries: Option<usize>,
    /// The longest line [default: 2^20]
    #[arg(long, global = true, hide_short_help = true, value_name = "BYTES", value_parser = count)]
    max_line: Option<usize>,
    /// How many times its size compressed data may expand to, once past 32 MiB [default: 200]
    #[arg(long, global = true, hide_short_help = true, value_name = "RATIO", value_parser = count)]
    max_expansion: Option<usize>,
}

impl Reading {
    /// Reads a matrix whose values are meant for `dtype`, if that is known.
    pub fn matrix(&self, path: &Path, dtype: Option<Dtype>) -> Result<Contents> {
        load(self.reader(dtype), path)
    }

    /// Reads a vector whose values are meant for `dtype`.
    pub fn vector(&self, path: &Path, dtype: Dtype) -> Result<Contents> {
        load(self.reader(Some(dtype)).expect_vector(), path)
    }

    fn reader(&self, dtype: Option<Dtype>) -> Reader {
        let mut reader = Reader::new();
        reader = dtype.into_iter().fold(reader, Reader::dtype);
        reader = self.index_base.into_iter().fold(reader, Reader::index_base);
        reader = self.max_dimension.into_iter().fold(reader, Reader::max_dimension);
        reader = self.max_entries.into_iter().fold(reader, Reader::max_entries);
        reader = self.max_line.into_iter().fold(reader, Reader::max_line);
        self.max_expansion.into_iter().fold(reader, Reader::max_expansion)
    }
}

fn base() -> impl TypedValueParser<Value = Base> {
    PossibleValuesParser::new(["0", "1"])
        .map(|base| if base == "0" { Base::Zero } else { Base::One })
}

fn load(reader: Reader, path: &Path) -> Result<Contents> {
    let name = input_name(path);
    let size = path.metadata().ok().filter(|facts| facts.is_file()).map(|facts| facts.len());
    let progress = Progress::new(format_args!("reading {name}"), size);
    let reader = reader.progress(move |done| progress.set(done));
    let respelt = |error: spargo_io::Error| anyhow!(with_flags(&error.to_string()));
    let contents = if is_standard(path) {
        reader.load_from(io::stdin()).map_err(respelt).context(name.clone())?
    } else {
        reader.load(path).map_err(respelt)?
    };
    drop(reader);
    for note in contents.notes() {
        terminal::say(format_args!("note: {name}: {}", with_flags(note)));
    }
    Ok(contents)
}

/// A reader's message, with flags in place of the methods that it names.
fn with_flags(message: &str) -> String {
    let methods = ["index_base", "max_dimension", "max_entries", "max_line", "max_expansion"];
    methods.iter().fold(message.into(), |message, method| {
        message.replace(&format!("`{method}`"), &format!("--{}", method.replace('_', "-")))
    })
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { terminal::inert(path.display()) }
}

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens the place for a matrix or a vector. Call it before the work, so that a bad path fails early.
pub fn create(path: &Path) -> Result<Writer<'static>> {
    let (writer, name) = match is_standard(path) {
        // A bar would be drawn among the lines.
        true if io::stdout().is_terminal() => return Ok(Writer::new(io::stdout())),
        true => (Writer::new(io::stdout()), "standard output".into()),
        false => (Writer::create(path)?, path.display().to_string()),
    };
    // Made at the first report, so that its clock starts with the writing.
    let progress = OnceLock::new();
    Ok(writer.progress(move |share| {
        let start = || Progress::new(format_args!("writing {name}"), Some(1000));
        progress.get_or_init(start).set((share * 1000.0) as u64);
    }))
}

/// Saves a picture or a report, whole or not at all.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let save = || {
        let mut draft = Draft::create(path)?;
        draft.file().write_all(bytes)?;
        draft.publish()
    };
    save().with_context(|| path.display().to_string())
}

//! Inputs and outputs as the command line names them, with their progress and their notes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use spargo::{Base, Dtype};
use spargo_dyn::Matrix;
use spargo_io::internal::AtomicOutput;
use spargo_io::{Column, Contents, Reader, Writer};

use crate::block_shape::SIDE_MARKS;
use crate::scalars::count;
use crate::terminal::{self, Progress};

/// The options that the reader's messages name, as Rust spells them and as we do.
const SPELLINGS: [(&str, &str); 12] = [
    ("`columns([source, target, weight])`", "--columns SOURCE,TARGET,WEIGHT"),
    ("`shape((rows, columns))`", "--shape ROWSxCOLUMNS"),
    ("`symmetric(true)`", "--symmetric"),
    ("`symmetric(false)`", "--symmetric=false"),
    ("`columns`", "--columns"),
    ("`shape`", "--shape"),
    ("`symmetric`", "--symmetric"),
    ("`index_base`", "--index-base"),
    ("`max_dimension`", "--max-dimension"),
    ("`max_entries`", "--max-entries"),
    ("`max_line`", "--max-line"),
    ("`max_expansion`", "--max-expansion"),
];
const COLUMNS_HELP: &str =
    "An edge list's columns, by name or by position from 1 [default: by its header]";

#[derive(Clone)]
struct Columns(Vec<Column>);

#[derive(Args)]
#[command(next_help_heading = "Reading files", next_display_order = 200)]
pub struct Reading {
    /// What a text file's indices count from [default: 1, or 0 in an edge list that uses it]
    #[arg(long, global = true, value_name = "BASE", value_parser = base())]
    index_base: Option<Base>,
    #[arg(long = "columns", global = true, help = COLUMNS_HELP, value_name = "SOURCE,TARGET[,WEIGHT]", value_parser = columns)]
    edge_columns: Option<Columns>,
    /// An edge list's shape [default: by its comments, or square up to its highest node]
    #[arg(long, global = true, value_name = "ROWSxCOLUMNS", value_parser = shape)]
    shape: Option<(usize, usize)>,
    /// Whether each edge of a list also runs the other way [default: by its comments, or false]
    #[arg(long, global = true, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    symmetric: Option<bool>,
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
        load(self.matrix_reader(dtype), path).inspect(|matrix| say_notes(path, matrix))
    }

    /// Reads a matrix in `dtype`, or else in the file's own type.
    pub fn csr(&self, path: &Path, dtype: Option<Dtype>) -> Result<Matrix> {
        let contents = self.matrix(path, dtype)?;
        let dtype = dtype.unwrap_or(contents.dtype());
        Ok(spargo_dyn::files::matrix(contents, dtype)?)
    }

    /// Reads matrices over the same nodes, each for its type. Edge lists get one index base and one shape.
    pub fn alike<const N: usize>(
        &self,
        inputs: [(&Path, Option<Dtype>); N],
    ) -> Result<[Contents; N]> {
        let piped = inputs.iter().filter(|(path, _)| is_standard(path)).count();
        ensure!(
            piped <= 1,
            "standard input can be read only once, so give the other matrices as files"
        );
        let read = inputs.iter().map(|&(path, dtype)| load(self.matrix_reader(dtype), path));
        let mut all = read.collect::<Result<Vec<_>>>()?;
        // The first round spreads the base, on which the shapes depend.
        for pair in (0..N * N).cycle().take(2 * N * N) {
            if let Ok([own, other]) = all.get_disjoint_mut([pair / N, pair % N]) {
                own.number_like(other).map_err(respelt)?;
            }
        }
        inputs.iter().zip(&all).for_each(|((path, _), contents)| say_notes(path, contents));
        Ok(all.try_into().unwrap_or_else(|_| unreachable!("there is one for each input")))
    }

    /// Reads a vector whose values are meant for `dtype`.
    pub fn vector(&self, path: &Path, dtype: Dtype) -> Result<Contents> {
        load(self.reader(Some(dtype)).expect_vector(), path).inspect(|it| say_notes(path, it))
    }

    fn matrix_reader(&self, dtype: Option<Dtype>) -> Reader {
        let columns = self.edge_columns.clone().map(|columns| columns.0);
        let mut reader = columns.into_iter().fold(self.reader(dtype), Reader::columns);
        reader = self.shape.into_iter().fold(reader, Reader::shape);
        self.symmetric.into_iter().fold(reader, Reader::symmetric)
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

/// `--columns` under another name, for a command that has columns of its own.
pub fn edge_columns() -> Arg {
    let option = Arg::new("edge_columns").long("edge-columns").help(COLUMNS_HELP);
    option.value_name("SOURCE,TARGET[,WEIGHT]").value_parser(columns)
}

fn columns(text: &str) -> Result<Columns, &'static str> {
    let column = |word: &str| match word.parse::<usize>() {
        Ok(position) => position.checked_sub(1).map(Column::Position),
        Err(_) => (!word.is_empty()).then(|| word.into()),
    };
    let columns: Option<Vec<_>> = text.split(',').map(|word| column(word.trim())).collect();
    (columns.filter(|columns| matches!(columns.len(), 2 | 3)).map(Columns))
        .ok_or("give two or three names, or positions from 1, as in user,item,rating or 1,2")
}

fn shape(text: &str) -> Result<(usize, usize), &'static str> {
    let side = |text: &str| text.parse().ok().or_else(|| count(text).ok());
    let sides = text.split_once(SIDE_MARKS).or_else(|| text.split_once(','));
    (sides.and_then(|(rows, columns)| side(rows).zip(side(columns))))
        .ok_or("give rows and columns, as in 943x1682")
}

fn load(reader: Reader, path: &Path) -> Result<Contents> {
    let name = input_name(path);
    let size = path.metadata().ok().filter(|facts| facts.is_file()).map(|facts| facts.len());
    let progress = Progress::new(format_args!("reading {name}"), size);
    let reader = reader.progress(move |done| progress.set(done));
    if is_standard(path) {
        reader.load_from(io::stdin()).map_err(respelt).context(name)
    } else {
        reader.load(path).map_err(respelt)
    }
}

fn say_notes(path: &Path, contents: &Contents) {
    for note in contents.notes() {
        terminal::say(format_args!("note: {}: {}", input_name(path), with_flags(note)));
    }
}

fn respelt(error: spargo_io::Error) -> anyhow::Error {
    anyhow!(with_flags(&error.to_string()))
}

/// A reader's message, with flags in place of the methods that it names.
fn with_flags(message: &str) -> String {
    SPELLINGS.iter().fold(message.into(), |message, (method, flag)| message.replace(method, flag))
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
        let mut output = AtomicOutput::create(path)?;
        output.file().write_all(bytes)?;
        output.publish(|| Ok(()))
    };
    save().with_context(|| path.display().to_string())
}

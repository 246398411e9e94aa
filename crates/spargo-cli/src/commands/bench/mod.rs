//! `spargo bench`: our operations beside cuSPARSE's, in one run, with both results checked.

mod report;
mod source;
mod squares;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use spargo_bench::{Arena, Case, Operation};
use spargo_dyn::Width;
use spargo_io::Recipe;

use self::report::Report;
use self::source::Source;
use crate::block_shape::{BlockShape, Order};
use crate::files;
use crate::scalars::count;
use crate::settings::Settings;
use crate::terminal::{self, Progress};

/// Time an operation, beside cuSPARSE on an NVIDIA card
#[derive(Args)]
#[command(after_help = "Examples:
  spargo bench spmv                       the suite of ten matrices, in f32 and f64
  spargo bench spmv rmat plate.mtx --json
  spargo bench spmm --columns 32 --layout row
  spargo bench to-bsr fem3 --block 3x3,8x8
  spargo bench spmv --device cpu --entries 15M")]
#[command(arg = files::edge_columns())]
pub struct Bench {
    /// What to time
    #[arg(value_name = "OP")]
    operation: Operation,
    /// Patterns of `spargo generate`, or files [default: the suite's ten patterns]
    #[arg(value_name = "NAME|FILE")]
    matrices: Vec<Source>,
    /// Generate patterns with about this many entries, and repeat files along the diagonal to as many entries or rows
    #[arg(long, value_name = "N", value_parser = count)]
    entries: Option<usize>,
    /// The blocks of a block operation, or for reblock the new ones [default: 3x3, or 4x2]
    #[arg(long, value_name = "RxC", value_delimiter = ',')]
    block: Vec<BlockShape>,
    /// The index types of a product's matrix
    #[arg(long, value_name = "TYPES", default_value = "i32")]
    indices: Indices,
    /// The columns of the dense matrices in spmm and sddmm
    #[arg(long, value_name = "K", value_delimiter = ',', default_value = "8,32,128", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Vec<u16>,
    /// The order of the dense matrices in spmm and sddmm
    #[arg(long, value_delimiter = ',', default_value = "row,col")]
    layout: Vec<Order>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Also draw the ratios, as an SVG picture
    #[arg(long, value_name = "OUT.svg")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Indices {
    I32,
    /// 64-bit offsets and 32-bit columns
    I64I32,
    I64,
}

impl Bench {
    pub fn run(self, settings: &Settings) -> Result<()> {
        use Operation::{Spmv, SpmvSymmetric, SpmvTransposed};
        ensure!(
            self.indices == Indices::I32
                || matches!(self.operation, Spmv | SpmvTransposed | SpmvSymmetric),
            "--indices applies only to the products spmv, spmv-transposed and spmv-symmetric"
        );
        let device = settings.device()?;
        let arena = Arena::with_peer(device.clone()).unwrap_or_else(|error| {
            terminal::say(format_args!("timing spargo alone: {error:#}"));
            Arena::alone(device.clone())
        });
        ensure!(
            self.chart.is_none() || arena.peer().is_some(),
            "--chart draws ratios to cuSPARSE, which is not there to run on {device}"
        );
        let dtypes = settings
            .dtype
            .map_or_else(|| self.operation.usual_dtypes().to_vec(), |dtype| vec![dtype]);
        let mut sources = self.matrices.clone();
        if sources.is_empty() {
            sources = Source::suite();
            let is_wide = |source: &Source| matches!(source, Source::Generated(Recipe::Wide));
            sources.retain(|source| self.operation != Operation::SpmvSymmetric || !is_wide(source));
            // The first eight are square, and factoring the last three of those would take minutes.
            sources.truncate(match self.operation {
                Operation::Triangular => 8,
                Operation::Factors => 5,
                _ => usize::MAX,
            });
        }

        let is_piped =
            |source: &Source| matches!(source, Source::File(path) if files::is_standard(path));
        ensure!(
            dtypes.len() == 1 || !sources.iter().any(is_piped),
            "standard input can be read only once; choose a --dtype"
        );
        let mut report = Report::begin(&arena, self.json)?;
        for (done, source) in sources.iter().enumerate() {
            // A table shows its own progress.
            let progress = self.json.then(|| {
                Progress::new(format_args!("timing {}", source.name()), Some(sources.len() as u64))
            });
            progress.iter().for_each(|progress| progress.set(done as u64));
            for &dtype in &dtypes {
                let load = |entries| source.load(&settings.reading, dtype, entries);
                let a = match (self.operation, source) {
                    (Operation::Matmul, &Source::Generated(recipe)) => squares::tamed(
                        recipe,
                        load(self.entries.or(Some(squares::entries(recipe))))?,
                    )?,
                    _ => load(self.entries)?,
                };
                let measurements = self
                    .case()
                    .measure(&arena, &a)
                    .map_err(|error| error.context(source.name()))?;
                report.add(&source.name(), dtype, a.nnz(), measurements)?;
            }
        }
        let picture = report.end()?;
        self.chart.map_or(Ok(()), |path| files::save(&path, picture.draw().as_bytes()))
    }

    fn case(&self) -> Case {
        let operands = |&order: &Order| {
            self.columns.iter().map(move |&columns| (columns.into(), order.into()))
        };
        Case {
            operation: self.operation,
            blocks: self.block.iter().map(|&block| block.into()).collect(),
            width: match self.indices {
                Indices::I32 => Width::I32,
                Indices::I64I32 => Width::I64I32,
                Indices::I64 => Width::I64,
            },
            operands: self.layout.iter().flat_map(operands).collect(),
        }
    }
}

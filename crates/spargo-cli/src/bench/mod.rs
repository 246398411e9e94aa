//! `spargo bench`: our operations beside cuSPARSE's, in one run, with both results checked.

mod blocks;
mod chart;
mod clock;
mod cusparse;
mod editing;
mod plain;
mod report;
mod source;
mod spmm;
mod spmv;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use spargo::{Csr, Device, Dtype, I32, Indices, Scalar};
use spargo_io::Recipe;

use self::blocks::Conversion;
use self::cusparse::Cusparse;
use self::report::{Measurement, Report};
use self::source::Source;
use self::spmv::Product;
use crate::block_shape::BlockShape;
use crate::dispatch::{Job, Width, dispatch_dtype};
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
    /// Patterns of `spargo generate`, or files [default: all ten patterns]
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
    indices: Width,
    #[command(flatten)]
    batches: spmm::Batches,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Also draw the ratios, as an SVG picture
    #[arg(long, value_name = "OUT.svg")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Operation {
    /// y = A·x, with and without a plan
    Spmv,
    /// y = Aᵀ·x, with and without a plan
    SpmvTransposed,
    /// y = A·x with one triangle stored, against the peer's product with both
    SpmvSymmetric,
    /// Y = A·X, for a dense X
    Spmm,
    /// 2·A − 3·B, where B is A with each column raised by one
    Add,
    /// Dropping half of the entries
    Prune,
    /// Aᵀ as a new matrix, and into arrays as the C library writes it
    Transpose,
    /// From CSR to blocks
    ToBsr,
    /// From blocks to CSR
    ToCsr,
    /// From 3×3 blocks to others
    Reblock,
    /// y = A·x in blocks
    BsrSpmv,
}

/// Where a benchmark runs, and against whom.
struct Arena {
    device: Device,
    cusparse: Option<Cusparse>,
}

impl Bench {
    pub fn run(self, settings: &Settings) -> Result<()> {
        use Operation::{Spmv, SpmvSymmetric, SpmvTransposed};
        ensure!(
            self.indices == Width::I32
                || matches!(self.operation, Spmv | SpmvTransposed | SpmvSymmetric),
            "--indices applies only to the products spmv, spmv-transposed and spmv-symmetric"
        );
        let device = settings.device()?;
        let cusparse = Cusparse::open(&device).unwrap_or_else(|error| {
            terminal::say(format_args!("timing spargo alone: {error:#}"));
            None
        });
        ensure!(
            self.chart.is_none() || cusparse.is_some(),
            "--chart draws ratios to cuSPARSE, which is not there to run on {device}"
        );
        let arena = Arena { device, cusparse };
        let dtypes = settings
            .dtype
            .map_or_else(|| self.operation.usual_dtypes().to_vec(), |dtype| vec![dtype]);
        let mut sources = self.matrices.clone();
        if sources.is_empty() {
            sources = Source::suite();
            let is_wide = |source: &Source| matches!(source, Source::Generated(Recipe::Wide));
            sources.retain(|source| self.operation != Operation::SpmvSymmetric || !is_wide(source));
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
                dispatch_dtype::<I32, _>(
                    dtype,
                    Round { bench: &self, settings, arena: &arena, source, report: &mut report },
                )?;
            }
        }
        let picture = report.end()?;
        self.chart.map_or(Ok(()), |path| files::save(&path, picture.draw().as_bytes()))
    }
}

impl Operation {
    fn usual_dtypes(self) -> &'static [Dtype] {
        match self {
            Self::Spmv => &[Dtype::F32, Dtype::F64],
            Self::Spmm => &[Dtype::F32],
            _ => &[Dtype::F64],
        }
    }

    fn measure<T: Scalar>(
        self,
        arena: &Arena,
        a: &Csr<T>,
        Bench { block: blocks, indices, batches, .. }: &Bench,
    ) -> Result<Vec<Measurement>> {
        let usual = if self == Self::Reblock { BlockShape(4, 2) } else { BlockShape(3, 3) };
        let shapes = blocks.iter().copied().chain(blocks.is_empty().then_some(usual));
        let convert = |from, to| blocks::convert(arena, a, Conversion { from, to });
        match self {
            Self::Spmv => spmv::measure(arena, a, Product::Plain, *indices),
            Self::SpmvTransposed => spmv::measure(arena, a, Product::Transposed, *indices),
            Self::SpmvSymmetric => spmv::measure(arena, a, Product::Symmetric, *indices),
            Self::Spmm => batches.measure(arena, a),
            Self::Add => editing::add(arena, a),
            Self::Prune => editing::prune(arena, a),
            Self::Transpose => editing::transpose(arena, a),
            Self::ToBsr => shapes.map(|block| convert(None, Some(block))).collect(),
            Self::ToCsr => shapes.map(|block| convert(Some(block), None)).collect(),
            Self::Reblock => {
                shapes.map(|block| convert(Some(BlockShape(3, 3)), Some(block))).collect()
            }
            Self::BsrSpmv => shapes.map(|block| blocks::product(arena, a, block)).collect(),
        }
    }
}

/// One matrix in one value type.
struct Round<'a> {
    bench: &'a Bench,
    settings: &'a Settings,
    arena: &'a Arena,
    source: &'a Source,
    report: &'a mut Report,
}

impl Job for Round<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let a = self.source.load::<T>(&self.settings.reading, self.bench.entries)?;
        let measurements = self
            .bench
            .operation
            .measure(self.arena, &a, self.bench)
            .map_err(|error| error.context(self.source.name()))?;
        self.report.add(&self.source.name(), T::DTYPE, a.nnz(), measurements)
    }
}

/// The size of a matrix's three arrays.
fn bytes_of<T: Scalar>(a: &Csr<T>) -> usize {
    (a.shape().0 + 1) * size_of::<i32>() + a.nnz() * (size_of::<i32>() + size_of::<T>())
}

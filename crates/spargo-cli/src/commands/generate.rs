//! `spargo generate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spargo::{Dtype, Indices, Scalar};
use spargo_io::Recipe;

use crate::dispatch::{Job, Width, dispatch};
use crate::scalars::count;
use crate::settings::Settings;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo generate stencil7 --entries 1M -o grid.mtx
  spargo generate rmat --dtype f32 -o graph.npz
  spargo generate circuit --entries 50k -o - | spargo spy -";

/// Make a matrix of the benchmark suite, with random values
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// The pattern
    #[arg(value_parser = recipe())]
    name: Recipe,
    /// About how many entries [default: the suite's 40 to 65 million]
    #[arg(long, value_name = "N", value_parser = count)]
    entries: Option<usize>,
    /// Where to write it: .mtx, .mtx.gz, .npz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Generate {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let entries = self.entries.unwrap_or_else(|| self.name.suite_entries());
        // A matrix comes out within 1% of the size asked for, with two or more entries a row.
        let width =
            Width::fitting((entries / 2, entries / 2), entries.saturating_add(entries / 100));
        dispatch(settings.dtype.unwrap_or(Dtype::F64), width, self)
    }
}

impl Job for Generate {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = spargo_io::generate::<T, X>(self.name, self.entries)?;
        output.write(&a)?;
        terminal::say(format_args!("{}: {}", self.name, terminal::matrix(&a)));
        Ok(())
    }
}

fn recipe() -> impl TypedValueParser<Value = Recipe> {
    PossibleValuesParser::new(Recipe::ALL.iter().map(|recipe| recipe.name()))
        .try_map(|name| name.parse())
}

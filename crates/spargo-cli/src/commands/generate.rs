//! `spargo generate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spargo::Dtype;
use spargo_dyn::files::{generate, write};
use spargo_io::Recipe;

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
    /// Where to write it: .mtx, .mtx.gz, .npz, an edge list as .txt or .csv, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Generate {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = generate(self.name, settings.dtype.unwrap_or(Dtype::F64), self.entries)?;
        write(output, &a)?;
        terminal::say(format_args!("{}: {}", self.name, terminal::matrix(&a)));
        Ok(())
    }
}

fn recipe() -> impl TypedValueParser<Value = Recipe> {
    PossibleValuesParser::new(Recipe::ALL.iter().map(|recipe| recipe.name()))
        .try_map(|name| name.parse())
}

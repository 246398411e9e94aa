//! `spargo matmul`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use spargo_dyn::files::{matrix, write};

use crate::settings::Settings;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo matmul A.mtx B.mtx -o C.mtx
  spargo matmul graph.mtx graph.mtx --mask graph.mtx -o triangles.npz";

/// A product costs about as much as this many passes over its factors, if their rows are short.
const PASSES: usize = 50;

/// Multiply two sparse matrices: C = A·B, with an entry wherever two of theirs meet
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Matmul {
    /// The first matrix, or - for standard input
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The second matrix
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Compute C only at the places that this matrix stores
    #[arg(long, value_name = "M")]
    mask: Option<PathBuf>,
    /// Where to write C: .mtx, .mtx.gz, .npz, an edge list as .txt or .csv, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Matmul {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let [a, b] = [&self.first, &self.second].map(|path| (path.as_path(), settings.dtype));
        let (a, b, mask) = match &self.mask {
            Some(path) => {
                let [a, b, mask] = settings.reading.alike([a, b, (path, None)])?;
                let dtype = mask.dtype();
                (a, b, Some(matrix(mask, dtype)?))
            }
            None => settings.reading.alike([a, b]).map(|[a, b]| (a, b, None))?,
        };
        let dtype = settings.dtype.unwrap_or(a.dtype().promoted(b.dtype()));
        let (a, b) = (matrix(a, dtype)?, matrix(b, dtype)?);
        let device = settings.device_for(a.bytes() + b.bytes(), PASSES)?;
        let (a, b) = (a.into_device(&device)?, b.into_device(&device)?);
        let c = match mask {
            Some(mask) => a.matmul_masked(&b, &mask.into_device(&device)?)?,
            None => a.matmul(&b)?,
        };
        write(output, &c)?;
        terminal::say(format_args!("matmul on {device}: {}", terminal::matrix(&c)));
        Ok(())
    }
}

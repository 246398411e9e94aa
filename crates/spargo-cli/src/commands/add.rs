//! `spargo add`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use spargo_dyn::Number;
use spargo_dyn::files::{matrix, write};

use crate::settings::Settings;
use crate::{files, scalars, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo add M.mtx K.mtx --beta 0.01 -o system.mtx
  spargo add A.npz B.npz --beta -1 -o - | spargo info -";

/// Add two matrices: C = alpha·A + beta·B, with an entry wherever either has one
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Add {
    /// The first matrix, or - for standard input
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The second matrix
    #[arg(value_name = "B")]
    second: PathBuf,
    /// The factor of A, such as 2 or 1-0.5i
    #[arg(long, value_name = "a", default_value = "1", allow_hyphen_values = true, value_parser = scalars::parse)]
    alpha: Number,
    /// The factor of B
    #[arg(long, value_name = "b", default_value = "1", allow_hyphen_values = true, value_parser = scalars::parse)]
    beta: Number,
    /// Where to write C: .mtx, .mtx.gz, .npz, an edge list as .txt or .csv, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Add {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let inputs = [&self.first, &self.second].map(|path| (path.as_path(), settings.dtype));
        let [a, b] = settings.reading.alike(inputs)?;
        let (promoted, is_complex) =
            (a.dtype().promoted(b.dtype()), self.alpha.im != 0.0 || self.beta.im != 0.0);
        let dtype =
            settings.dtype.unwrap_or(if is_complex { promoted.complex() } else { promoted });
        let alpha = scalars::coefficient("--alpha", self.alpha, dtype)?;
        let beta = scalars::coefficient("--beta", self.beta, dtype)?;
        let (a, b) = (matrix(a, dtype)?, matrix(b, dtype)?);
        let device = settings.device_for(a.bytes() + b.bytes(), 2)?;
        let c = a.into_device(&device)?.add(alpha, beta, &b.into_device(&device)?)?;
        write(output, &c)?;
        terminal::say(format_args!("add on {device}: {}", terminal::matrix(&c)));
        Ok(())
    }
}

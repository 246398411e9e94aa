//! `spargo prune`

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use spargo_dyn::Cut;
use spargo_dyn::files::write;

use crate::block_shape::BlockShape;
use crate::settings::Settings;
use crate::{files, scalars, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo prune A.mtx --threshold 1e-6 -o lean.mtx
  spargo prune weights.npz --percent 90 -o pruned.npz
  spargo prune weights.npz --percent 90 --block 4x4 -o pruned.npz";

/// Drop the entries of small magnitude. NaN always stays
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("rule").required(true))]
pub struct Prune {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// Drop magnitudes up to and including this
    #[arg(long, group = "rule", value_name = "t", allow_hyphen_values = true, value_parser = |text: &str| within(text, f64::INFINITY, "give a number that is not negative"))]
    threshold: Option<f64>,
    /// Drop up to this share of the entries, smallest first. Equal magnitudes all go or all stay
    #[arg(long, group = "rule", value_name = "p", allow_hyphen_values = true, value_parser = |text: &str| within(text, 100.0, "give a number from 0 to 100"))]
    percent: Option<f64>,
    /// Judge whole blocks of this shape, by their Frobenius norms
    #[arg(long, value_name = "RxC")]
    block: Option<BlockShape>,
    /// Where to write the rest: .mtx, .mtx.gz, .npz, an edge list as .txt or .csv, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn within(text: &str, most: f64, advice: &'static str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or(advice)
}

impl Prune {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = settings.reading.csr(&self.matrix, settings.dtype)?;
        if let Some(threshold) = self.threshold.filter(|threshold| threshold.is_finite()) {
            scalars::coefficient("--threshold", threshold.into(), a.dtype().real())?;
        }
        let device = settings.device_for(a.bytes(), 2)?;
        let a = a.into_device(&device)?;
        let cut =
            self.threshold.map_or(Cut::Percent(self.percent.unwrap_or_default()), Cut::Threshold);
        let pruned = a.prune(cut, self.block.map(Into::into))?;
        write(output, &pruned)?;
        let dropped = terminal::counted(a.nnz() - pruned.nnz(), "entry", "entries");
        terminal::say(format_args!(
            "prune on {device}: {}; dropped {dropped}",
            terminal::matrix(&pruned)
        ));
        Ok(())
    }
}

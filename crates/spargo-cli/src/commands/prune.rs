//! `spargo prune`

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use spargo::{Indices, Scalar};
use spargo_io::{Contents, Writer};

use crate::block_shape::BlockShape;
use crate::dispatch::{Job, Width, dispatch};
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
    /// Where to write the rest: .mtx, .mtx.gz, .npz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn within(text: &str, most: f64, advice: &'static str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or(advice)
}

impl Prune {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        dispatch(
            settings.dtype.unwrap_or(a.dtype()),
            Width::of(&a),
            Pruning { command: self, settings, a, output },
        )
    }
}

struct Pruning<'a> {
    command: Prune,
    settings: &'a Settings,
    a: Contents,
    output: Writer<'static>,
}

impl Job for Pruning<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let a = self.a.into_csr::<T, X>()?;
        let device = self.settings.device_for(a.nnz() * size_of::<(T, X::Column)>(), 2)?;
        let a = a.into_device(&device)?;
        let Prune { threshold, percent, block, .. } = self.command;
        let convert = |threshold: f64| match threshold.is_finite() {
            true => scalars::convert("--threshold", threshold.into()),
            false => Ok(T::Real::from_re_im(threshold, 0.0)),
        };
        let threshold = threshold.map(convert).transpose()?;
        let pruned = match (block, threshold, percent.unwrap_or_default()) {
            (None, Some(threshold), _) => a.prune(threshold)?,
            (None, None, percent) => a.prune_percent(percent)?,
            (Some(block), Some(threshold), _) => a.prune_blocks(block.into(), threshold)?,
            (Some(block), None, percent) => a.prune_blocks_percent(block.into(), percent)?,
        };
        self.output.write(&pruned)?;
        let dropped = terminal::counted(a.nnz() - pruned.nnz(), "entry", "entries");
        terminal::say(format_args!(
            "prune on {device}: {}; dropped {dropped}",
            terminal::matrix(&pruned)
        ));
        Ok(())
    }
}

//! `spargo convert`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use spargo::{Device, Indices, Scalar};
use spargo_io::{Contents, Writer};

use crate::dispatch::{Job, Width, dispatch};
use crate::settings::Settings;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo convert A.mtx.gz -o A.npz
  spargo convert edges.txt --transpose --dtype f32 -o incoming.npz";

/// Write a matrix in another format, type or orientation
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Convert {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// Swap rows and columns
    #[arg(long)]
    transpose: bool,
    /// Where to write it: .mtx, .mtx.gz, .npz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Convert {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        dispatch(
            settings.dtype.unwrap_or(a.dtype()),
            Width::of(&a),
            Conversion { command: self, settings, a, output },
        )
    }
}

struct Conversion<'a> {
    command: Convert,
    settings: &'a Settings,
    a: Contents,
    output: Writer<'static>,
}

impl Job for Conversion<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let (mut a, mut device) = (self.a.into_csr::<T, X>()?, Device::cpu());
        if self.command.transpose {
            device = self.settings.device_for(a.nnz() * size_of::<(T, X::Column)>(), 4)?;
            a = a.into_device(&device)?.transpose()?;
        }
        self.output.write(&a)?;
        terminal::say(format_args!("convert on {device}: {}", terminal::matrix(&a)));
        Ok(())
    }
}

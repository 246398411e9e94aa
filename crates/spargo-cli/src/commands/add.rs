//! `spargo add`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use spargo::{Complex, Dtype, Indices, Scalar};
use spargo_io::{Contents, Writer};

use crate::dispatch::{Job, Width, dispatch};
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
    alpha: Complex<f64>,
    /// The factor of B
    #[arg(long, value_name = "b", default_value = "1", allow_hyphen_values = true, value_parser = scalars::parse)]
    beta: Complex<f64>,
    /// Where to write C: .mtx, .mtx.gz, .npz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Add {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let [a, b] = settings.reading.pair([&self.first, &self.second], settings.dtype)?;
        let dtypes = [a.dtype(), b.dtype()];
        let single = dtypes.iter().all(|dtype| matches!(dtype, Dtype::F32 | Dtype::C64));
        let complex = dtypes.iter().any(|dtype| dtype.is_complex())
            || self.alpha.im != 0.0
            || self.beta.im != 0.0;
        let real = if single { Dtype::F32 } else { Dtype::F64 };
        let dtype =
            settings.dtype.unwrap_or(if complex { scalars::complex_of(real) } else { real });
        let width = Width::fitting(a.shape(), a.nnz_bound().saturating_add(b.nnz_bound()))
            .max(Width::of(&b));
        dispatch(dtype, width, Sum { command: self, settings, a, b, output })
    }
}

struct Sum<'a> {
    command: Add,
    settings: &'a Settings,
    a: Contents,
    b: Contents,
    output: Writer<'static>,
}

impl Job for Sum<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let alpha: T = scalars::convert("--alpha", self.command.alpha)?;
        let beta: T = scalars::convert("--beta", self.command.beta)?;
        let (a, b) = (self.a.into_csr::<T, X>()?, self.b.into_csr::<T, X>()?);
        let device =
            self.settings.device_for((a.nnz() + b.nnz()) * size_of::<(T, X::Column)>(), 2)?;
        let c = spargo::add(alpha, &a.into_device(&device)?, beta, &b.into_device(&device)?)?;
        self.output.write(&c)?;
        terminal::say(format_args!("add on {device}: {}", terminal::matrix(&c)));
        Ok(())
    }
}
